"""One account's repository, over XRPC."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import Any

import httpx

from pressonce.destinations.http import Http
from pressonce.errors import Failed, LoginRefused


class XrpcError(Failed):
    name: str = ""


class Account:
    def __init__(self, http: Http, home: httpx.URL, user: str, password: str) -> None:
        self.http, self._home = http, home
        self._login = {"identifier": user, "password": password}
        self._session: dict[str, str] | LoginRefused | None = None
        self._lock = threading.Lock()

    @property
    def did(self) -> str:
        return self._logged_in()["did"]

    def record(
        self, collection: str, rkey: str, *, as_stranger: bool = False
    ) -> dict[str, Any] | None:
        params = {"repo": self.did, "collection": collection, "rkey": rkey}
        try:
            send = self._send if as_stranger else self.call
            return dict(send("GET", "com.atproto.repo.getRecord", params=params)["value"])
        except XrpcError as error:
            if error.name == "RecordNotFound":
                return None
            raise

    def records(self, collection: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each record key and record, highest key first."""
        params = {"repo": self.did, "collection": collection, "limit": "100"}
        while (page := self.call("GET", "com.atproto.repo.listRecords", params=params))["records"]:
            yield from (
                (record["uri"].rpartition("/")[2], record["value"]) for record in page["records"]
            )
            if not page.get("cursor"):
                return
            params["cursor"] = page["cursor"]

    def apply(self, *writes: tuple[str, str, str, dict[str, Any] | None]) -> None:
        """All of these, or none: each an action, a collection, a record key and a record."""
        body = [
            {
                "$type": f"com.atproto.repo.applyWrites#{action}",
                "collection": collection,
                "rkey": rkey,
            }
            | ({"value": {"$type": collection, **record}} if record else {})
            for action, collection, rkey, record in writes
        ]
        self.call("POST", "com.atproto.repo.applyWrites", json={"repo": self.did, "writes": body})

    def call(
        self, method: str, name: str, *, headers: dict[str, str] | None = None, **request: Any
    ) -> Any:
        def send() -> Any:
            login = {"Authorization": f"Bearer {self._logged_in()['accessJwt']}"}
            return self._send(method, name, headers=login | (headers or {}), **request)

        try:
            return send()
        except XrpcError as error:
            if error.name != "ExpiredToken":
                raise
        self._session = None  # it was refused before it was acted on, so sending it again is safe
        return send()

    def _logged_in(self) -> dict[str, str]:
        with self._lock:
            if self._session is None:
                try:
                    self._session = self._send(
                        "POST", "com.atproto.server.createSession", is_read=True, json=self._login
                    )
                except XrpcError as error:
                    self._session = LoginRefused(
                        f"{error} Nothing was sent. Check the handle and the app password."
                    )
            if isinstance(self._session, LoginRefused):
                raise self._session.about()
            assert self._session
            return self._session

    def _send(self, method: str, name: str, *, is_read: bool = False, **request: Any) -> Any:
        is_read = is_read or method == "GET"
        response = (self.http.read if is_read else self.http.write)(
            method, self._home.join(f"xrpc/{name}"), **request
        )
        body = self.http.json(response, wrote=not is_read)
        if response.is_success:
            return body
        said = self.http.quote(body.get("message") or body.get("error"))
        raise XrpcError(
            f"{self._home.host} said: {said} ({response.status_code}).", name=body.get("error")
        )
