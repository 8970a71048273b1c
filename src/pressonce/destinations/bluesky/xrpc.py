"""Calls to a PDS, the server that holds an account."""

from typing import Any

import httpx

from pressonce.destinations.http import Http
from pressonce.errors import Failed


class XrpcError(Failed):
    """The server refused a call."""

    name: str = ""
    """The server's own name for the error, such as RecordNotFound."""


class Xrpc:
    """The API of the server at `home`."""

    def __init__(self, http: Http, home: httpx.URL) -> None:
        self.http = http
        self.home = home

    def send(
        self, method: str, name: str, *, token: str = "", is_read: bool = False, **request: Any
    ) -> Any:
        """Call the method `name` and return the reply's JSON.

        `is_read` marks a POST that is safe to repeat. Raises `XrpcError`, or what `Http` raises.
        """
        if token:
            request["headers"] = {"Authorization": f"Bearer {token}", **request.get("headers", {})}
        is_read = is_read or method == "GET"
        send = self.http.read if is_read else self.http.write
        response = send(method, self.home.join(f"xrpc/{name}"), **request)
        body = self.http.json(response, wrote=not is_read)
        if response.is_success:
            return body
        said = self.http.quote(body.get("message") or body.get("error"))
        raise XrpcError(
            f"{self.home.host} said: {said} ({response.status_code}).", name=body.get("error")
        )
