"""The calls to Meta's Graph API, and what its errors mean."""

from typing import Any, NamedTuple

import httpx

from pressonce.destinations.http import Http
from pressonce.destinations.http.doubt import DoubtAnyServerError
from pressonce.errors import Deferred, Failed, LoginRefused, PressonceError, Unanswered

LIMIT_PAUSE = 3600.0
"""Seconds to wait at a limit. Meta's are rolling, and no reply says when one will lift."""
_POST_FIELDS = "id,caption,permalink,timestamp"
_PAGE_SIZE = 100

_BAD_TOKEN = (102, 190)
_LIMITS = (4, 9, 17, 32, 613, 80002)
_PASSING_FAULTS = (-2, -1, 1, 2, 24, 9007)
_NO_SUCH_OBJECT = 33  # a subcode
# The subcodes that say why a container was not published: unknown, expired, not ready, no quota.
_NOT_PUBLISHED = (2207008, 2207020, 2207027, 2207042)


class NoSuchObject(Failed):
    """The id names nothing that this token may read."""


class Quota(NamedTuple):
    """The posts that the API has made for the account in 24 hours, and how many it may."""

    used: int
    total: int


class GraphApi:
    """One account's part of the API at `root`. Each method raises what `Http` raises."""

    def __init__(self, http: Http, root: httpx.URL, account_id: str, token: str) -> None:
        self.http = http
        self._root = root
        self._account_id = account_id
        self._headers = {"Authorization": f"Bearer {token}"}

    def quota(self) -> Quota:
        path = f"{self._account_id}/content_publishing_limit"
        reply = self._read(path, "data", fields="quota_usage,config")
        try:
            [usage] = reply["data"]
            return Quota(int(usage["quota_usage"]), int(usage["config"]["quota_total"]))
        except KeyError, TypeError, ValueError:
            raise Deferred("Instagram did not give the account's daily quota.") from None

    def feed_page(self, cursor: str | None) -> tuple[list[dict[str, Any]], str | None]:
        """Return a page of the account's posts, newest first, and the cursor of the next."""
        params = {"fields": _POST_FIELDS, "limit": str(_PAGE_SIZE)}
        if cursor:
            params["after"] = cursor
        reply = self._read(f"{self._account_id}/media", "data", **params)
        paging = reply.get("paging", {})
        # The address in `next` holds the token, so it is never used.
        if "next" in paging:
            return reply["data"], paging["cursors"]["after"]
        return reply["data"], None

    def post(self, post_id: str) -> dict[str, Any]:
        return self._read(post_id, "id", fields=_POST_FIELDS)

    def create_container(self, fields: dict[str, str]) -> str:
        """Return the id of a new container. Nobody sees it, and it expires after a day."""
        return self._write("media", fields, is_public=False)

    def container_status(self, container_id: str) -> str:
        """Return IN_PROGRESS, FINISHED, PUBLISHED, ERROR or EXPIRED."""
        return str(self._read(container_id, "status_code", fields="status_code")["status_code"])

    def publish(self, container_id: str) -> str:
        """Make the container a post, and return the post's id."""
        return self._write("media_publish", {"creation_id": container_id}, is_public=True)

    def _read(self, path: str, expected: str, **params: str) -> dict[str, Any]:
        url = self._root.join(path)
        response = self.http.read("GET", url, params=params, headers=self._headers)
        reply = self._reply(response)
        if expected not in reply:
            raise self._error(response, reply)
        return reply

    def _write(self, edge: str, fields: dict[str, str], *, is_public: bool) -> str:
        url = self._root.join(f"{self._account_id}/{edge}")
        doubt = DoubtAnyServerError() if is_public else None
        response = self.http.write("POST", url, data=fields, headers=self._headers, auth=doubt)
        reply = self._reply(response)
        if reply.get("id"):
            return str(reply["id"])
        error = self._error(response, reply)
        subcode = _details(reply).get("error_subcode")
        is_surely_refused = isinstance(error, LoginRefused) or subcode in _NOT_PUBLISHED
        if is_public and not is_surely_refused:
            # Meta does not promise that an error means no post.
            raise Unanswered(str(error))
        raise error

    def _reply(self, response: httpx.Response) -> dict[str, Any]:
        reply = self.http.json(response)
        return reply if isinstance(reply, dict) else {}

    def _error(self, response: httpx.Response, reply: dict[str, Any]) -> PressonceError:
        details = _details(reply)
        if not details:
            return self.http.foreign(response)
        code = details.get("code")
        words = details.get("error_user_msg") or details.get("message")
        said = f"Instagram said: {self.http.quote(words)} (code {self.http.quote(code)})."
        if code in _BAD_TOKEN:
            return LoginRefused(f"{said} Give a new access token; most last 60 days.")
        if code in _LIMITS:
            return Deferred(said, retry_after=LIMIT_PAUSE)
        if code in _PASSING_FAULTS or details.get("is_transient"):
            return Deferred(said)
        if details.get("error_subcode") == _NO_SUCH_OBJECT:
            return NoSuchObject(said)
        return Failed(said)


def _details(reply: dict[str, Any]) -> dict[str, Any]:
    details = reply.get("error")
    return details if isinstance(details, dict) else {}
