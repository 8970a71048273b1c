"""One account's repository, over XRPC."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import httpx

from pressonce.destinations.http import Http
from pressonce.errors import Failed, LoginRefused


class XrpcError(Failed):
    """The server refused a call."""

    name: str = ""
    """The server's own name for the error, such as RecordNotFound."""


class RecordWrite(NamedTuple):
    """One change to a repository."""

    action: Literal["create", "delete"]
    collection: str
    rkey: str
    record: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        """Return it as `applyWrites` takes it."""
        write: dict[str, Any] = {
            "$type": f"com.atproto.repo.applyWrites#{self.action}",
            "collection": self.collection,
            "rkey": self.rkey,
        }
        if self.record:
            write["value"] = {"$type": self.collection, **self.record}
        return write


class Account:
    """Logs in on first use. Calls raise `LoginRefused`, `XrpcError` or what `Http` raises."""

    def __init__(self, http: Http, home: httpx.URL, user: str, password: str) -> None:
        self.http = http
        self._home = home
        self._login = {"identifier": user, "password": password}
        self._session: dict[str, str] | LoginRefused | None = None
        self._lock = threading.Lock()

    @property
    def did(self) -> str:
        """The account's permanent id."""
        return self._logged_in()["did"]

    def record(
        self, collection: str, rkey: str, *, as_stranger: bool = False
    ) -> dict[str, Any] | None:
        """Return a record, or None if there is none. `as_stranger` asks with no login."""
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
        while True:
            page = self.call("GET", "com.atproto.repo.listRecords", params=params)
            for record in page["records"]:
                rkey = record["uri"].rpartition("/")[2]
                yield rkey, record["value"]
            if not page["records"] or not page.get("cursor"):
                return
            params["cursor"] = page["cursor"]

    def apply(self, *writes: RecordWrite) -> None:
        """Make all of these writes in one commit, or none."""
        body = [write.as_json() for write in writes]
        self.call("POST", "com.atproto.repo.applyWrites", json={"repo": self.did, "writes": body})

    def call(
        self, method: str, name: str, *, headers: dict[str, str] | None = None, **request: Any
    ) -> Any:
        """Call the XRPC method `name` as this account, and return the reply's JSON."""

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
        send = self.http.read if is_read else self.http.write
        response = send(method, self._home.join(f"xrpc/{name}"), **request)
        body = self.http.json(response, wrote=not is_read)
        if response.is_success:
            return body
        said = self.http.quote(body.get("message") or body.get("error"))
        raise XrpcError(
            f"{self._home.host} said: {said} ({response.status_code}).", name=body.get("error")
        )
