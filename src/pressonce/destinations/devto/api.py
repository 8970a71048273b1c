"""Forem's API: its rate limits, and what its refusals mean."""

import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Unpack

import httpx

from pressonce._util.deadline import is_too_late_to_write
from pressonce._util.ttl_cache import TtlCache
from pressonce.destinations.devto.throttle import Throttle
from pressonce.destinations.http import Http, HttpOptions
from pressonce.errors import Deferred, Failed, LoginRefused

# The site takes 3 reads a second and 30 a minute. A burst and a minute's steady reads make 29.
_READ_GAP = 0.34
_READ_BURST = 9
_STEADY_READ_GAP = 3.0
# It takes 1 write a second, which also keeps within its 30 updates in 30 seconds.
_WRITE_GAP = 1.0
_TITLE_WINDOW = 300.0
# Only the limit on new articles asks a write to pause for longer.
_LONGEST_WRITE_PAUSE = 2.0


class TitleJustUsed(Deferred):
    """A create was refused, as the account made an article of that title a moment ago."""


class ForemApi:
    """One account's requests, safe to share between threads.

    `time_scale` multiplies every span of time that the site's limits are counted in.
    """

    def __init__(
        self,
        home: httpx.URL,
        user: str,
        api_key: str,
        time_scale: float,
        **http: Unpack[HttpOptions],
    ) -> None:
        self.home = home
        self.http = Http([api_key], **http)
        # A client obeys a pause in all that it sends. One of five minutes for new articles must
        # not hold up a lookup, a takedown, or the promote of a draft that exists.
        self._http_for_creates = Http([api_key], **http)
        self._no_creates_until = 0.0
        self._user = user
        self._headers = {"api-key": api_key, "Accept": "application/vnd.forem.api-v1+json"}
        self._cache = TtlCache()
        self._reads = Throttle(
            _READ_GAP * time_scale, burst=_READ_BURST, steady_gap=_STEADY_READ_GAP * time_scale
        )
        self._writes = Throttle(_WRITE_GAP * time_scale)
        self._title_window = _TITLE_WINDOW * time_scale

    def close(self) -> None:
        """Close the connections to the site."""
        self.http.close()
        self._http_for_creates.close()

    def check_account(self) -> None:
        """Raise `LoginRefused` unless the API key is the named user's.

        The ledger knows the account by its name, so a key of another account must not pass.
        """
        owner = self._cache("user", lambda: self.read("users/me")["username"])
        if owner.lower() != self._user:
            raise LoginRefused(
                f"The API key belongs to {self.http.quote(owner)}, not to {self._user}."
            )

    def read(self, path: str, **params: int) -> Any:
        """Return the JSON at this path.

        Raises `LoginRefused` for a bad key, `Failed` for any other refusal, and as `Http` does.
        """
        with self._reads.turn():
            response = self.http.read("GET", self._url(path), headers=self._headers, params=params)
        return self._result(response)

    def create(self, fields: dict[str, Any]) -> Any:
        """Create an article and return it. Raises `TitleJustUsed`, and as `read` does."""
        pause = self._no_creates_until - time.monotonic()
        if pause > 0:  # at once, as each job of a batch would otherwise wait for a turn
            raise self._too_many_articles(pause)
        try:
            response = self._write(self._http_for_creates, "POST", "articles", fields)
        except Deferred as error:
            pause = error.retry_after or 0
            if pause <= _LONGEST_WRITE_PAUSE:
                raise
            self._no_creates_until = time.monotonic() + pause
            raise self._too_many_articles(pause) from None
        return self._result(response)

    def update(self, article_id: str, fields: dict[str, Any]) -> Any:
        """Change an article and return it. Raises as `read` does."""
        return self._result(self._write(self.http, "PUT", f"articles/{article_id}", fields))

    def _too_many_articles(self, pause: float) -> Deferred:
        return Deferred(
            f"{self.home.host} takes no new article for {pause:.0f} s. It asks for such a pause "
            "after 10 were published in 30 seconds, or after 2 in five minutes while the account "
            "is under three days old.",
            retry_after=pause,
        )

    def _url(self, path: str) -> httpx.URL:
        return self.home.join(f"api/{path}")

    def _write(self, http: Http, method: str, path: str, fields: dict[str, Any]) -> httpx.Response:
        turn: AbstractContextManager[None] = self._writes.turn()
        if is_too_late_to_write():  # `Http` will not send it, so it must not use up a turn
            turn = nullcontext()
        with turn:
            body = {"article": fields}
            return http.write(method, self._url(path), headers=self._headers, json=body)

    def _result(self, response: httpx.Response) -> Any:
        body = self.http.json(response)
        if response.is_success:
            return body

        reason = self.http.quote(body.get("error"))
        if "last five minutes" in reason:
            raise TitleJustUsed(
                f"{self.home.host} refuses a title that the account has used in the last five "
                "minutes. Nothing was written. Wait that long, or change the title.",
                retry_after=self._title_window,
            )
        message = f"{self.home.host} said: {reason} ({response.status_code})."
        if response.status_code == 401:
            raise LoginRefused(f"{message} Check the API key.")
        raise Failed(message)
