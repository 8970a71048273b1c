"""One account's repository, over XRPC."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pressonce.destinations.bluesky.login import Login
from pressonce.destinations.bluesky.xrpc import Xrpc, XrpcError

_TOKEN_ERRORS = ("ExpiredToken", "InvalidToken")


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

    def __init__(self, xrpc: Xrpc, login: Login) -> None:
        self.http = xrpc.http
        self._xrpc = xrpc
        self.login = login

    @property
    def did(self) -> str:
        """The account's permanent id."""
        return self.login.access().did

    def record(
        self, collection: str, rkey: str, *, as_stranger: bool = False
    ) -> dict[str, Any] | None:
        """Return a record, or None if there is none. `as_stranger` asks with no login."""
        params = {"repo": self.did, "collection": collection, "rkey": rkey}
        try:
            send = self._xrpc.send if as_stranger else self.call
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

    def call(self, method: str, name: str, **request: Any) -> Any:
        """Call the XRPC method `name` as this account, and return the reply's JSON."""

        def send() -> Any:
            return self._xrpc.send(method, name, token=self.login.access().token, **request)

        try:
            return send()
        except XrpcError as error:
            if error.name not in _TOKEN_ERRORS:
                raise
        self.login.expire()
        return send()  # it was refused before it was acted on, so sending it again is safe
