"""When a request may go: how many at once, how far apart, the site's pauses, and retries."""

import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from pressonce._util.deadline import is_too_late_to_write, time_left
from pressonce.errors import Deferred

_READ_TRIES = 3
_RECOVERY_SECONDS = 10  # how long a site that refused one request is spared
_LASTING_SECONDS = 900  # the same, for a site that has shown a standing limit
_DEFAULT_PAUSE = 2.0
_FIRST_GAP = 1.0
_WIDEST_GAP = 4.0  # a write must still fit in the 5 s for which a look is fresh
_OUTAGE = 5  # refusals in a row
_EARLIEST_TIMESTAMP = 1e9  # the year 2001; as a number of seconds to wait, 31 years
_NGINX_503 = re.compile(
    rb"<h1>503 Service Temporarily Unavailable</h1></center>\s*<hr><center>(nginx|openresty)"
)


class Pacer:
    """Limits the requests to one site, for all the threads that share it.

    A site that refuses requests gets one at a time, with a gap after each reply. Counted from the
    reply, the gap is at least as long at the site, whatever the network does.
    """

    def __init__(self, max_in_flight: int) -> None:
        self._max_in_flight = max_in_flight
        self._changed = threading.Condition()
        self._in_flight = 0
        self._writes_waiting = 0
        self._replied_at = -math.inf
        self._refused_at = -math.inf
        self._served_since_refusal = 0
        self._refusals_in_a_row = 0
        self._paused_until = 0.0
        self._slowed_until = 0.0
        self.gap = 0.0
        """Seconds from a reply to the next request, while the site is being spared."""
        self.has_seen_limit = False
        """Whether the refusals came from a standing limit, and not from one bad moment."""

    @property
    def max_in_flight(self) -> int:
        """How many requests may run at once, as things stand."""
        return 1 if time.monotonic() < self._slowed_until else self._max_in_flight

    @property
    def is_down(self) -> bool:
        """Whether the site refuses every request, however slowly they come."""
        return self._refusals_in_a_row >= _OUTAGE

    @contextmanager
    def turn(self, host: str, *, is_write: bool) -> Iterator[None]:
        """Wait until a request may go, and count it as in flight. Raises `Deferred` if too late."""
        with self._changed:
            self._writes_waiting += is_write
            try:
                self._wait_for_turn(host, is_write=is_write)
            finally:
                self._writes_waiting -= is_write
                self._changed.notify_all()
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._replied_at = time.monotonic()
                self._changed.notify_all()

    def keep_gap(self, seconds: float) -> None:
        """Start at a pace that is known to suit the site."""
        with self._changed:
            self.gap = min(seconds, _WIDEST_GAP)
            self._slowed_until = time.monotonic() + _LASTING_SECONDS

    def pause(self, seconds: float) -> None:
        """Send nothing for this long, and then one request at a time for a while."""
        with self._changed:
            self._paused_until = time.monotonic() + seconds
            self._slowed_until = max(self._slowed_until, self._paused_until + _RECOVERY_SECONDS)

    def learn(self, response: httpx.Response, *, sent_at: float) -> None:
        """Adjust the pace to a reply."""
        with self._changed:
            if sent_at < self._refused_at:
                return  # it went at the old pace, and says nothing of the new one
            if response.status_code in (429, 503):
                self._slow_down(response)
            else:
                self._served_since_refusal += 1
                self._refusals_in_a_row = 0

    def _slow_down(self, refusal: httpx.Response) -> None:
        now = time.monotonic()
        was_slowed = now < self._slowed_until
        # A pace that is too fast has every other request refused. An outage has all refused.
        is_still_too_fast = was_slowed and self._served_since_refusal == 1
        has_come_back = not was_slowed and now - self._refused_at < _LASTING_SECONDS
        names_a_pause = "retry-after" in refusal.headers or _limit_reset(refusal) is not None
        if is_still_too_fast:
            self.gap = min(max(2 * self.gap, _FIRST_GAP), _WIDEST_GAP)
        elif not names_a_pause:
            self.gap = max(self.gap, _FIRST_GAP)
        self.has_seen_limit |= is_still_too_fast or has_come_back

        spared_for = _LASTING_SECONDS if self.has_seen_limit else _RECOVERY_SECONDS
        self._slowed_until = max(self._slowed_until, now + spared_for)
        self._refused_at = now
        self._served_since_refusal = 0
        self._refusals_in_a_row += 1

    def _wait_for_turn(self, host: str, *, is_write: bool) -> None:
        while True:
            now = time.monotonic()
            pause = self._paused_until - now
            # A write that waited out a pause would go on a look that is no longer fresh.
            if pause > 0 and (is_write or pause >= time_left()):
                raise Deferred(f"{host} asked for a pause of {pause:.0f} s.", retry_after=pause)
            if is_write and is_too_late_to_write():
                raise Deferred(f"A write to {host} waited too long for its turn.", retry_after=0.01)
            if time_left() <= 0:
                raise Deferred(f"The time allowed ran out while working with {host}.")

            wait = max(pause, self._replied_at + self._gap_at(now, is_write=is_write) - now)
            # Writes go first, as they have only so long. Other threads' reads could starve them.
            is_next = is_write or not self._writes_waiting
            if wait <= 0 and is_next and self._in_flight < self.max_in_flight:
                return
            self._changed.wait(min(wait, 0.1) if wait > 0 else 0.1)

    def _gap_at(self, now: float, *, is_write: bool) -> float:
        # Only reads try whether the limit has gone, as a refused write may be left in doubt.
        if now < self._slowed_until + (_LASTING_SECONDS if is_write else 0):
            return self.gap
        return 0.0


def asks_for_pause(response: httpx.Response) -> bool:
    """Whether the site turned the request away unread, and asks us to come back later."""
    if response.status_code == 503:
        return "retry-after" in response.headers
    return response.status_code == 429


def is_nginx_refusal(response: httpx.Response) -> bool:
    """Whether this is nginx's own 503 page, which proves that the request was not passed on.

    When PHP fails, nginx says 502 or 504. Varnish, Apache and LiteSpeed say 503 for a request that
    PHP may have begun, so any other bare 503 leaves a write in doubt.
    """
    return response.status_code == 503 and bool(_NGINX_503.search(response.content))


def retry_after(response: httpx.Response, site_time: datetime) -> float:
    """Return the seconds to wait, from `Retry-After` or else `RateLimit-Reset`, if there is one."""
    header = response.headers.get("retry-after", "")
    if header.isdecimal():
        return max(float(header), 0.1)
    with suppress(ValueError, TypeError):
        wait = parsedate_to_datetime(header) - site_time
        return max(wait.total_seconds(), 1.0)

    reset = _limit_reset(response)
    if reset is None:
        return _DEFAULT_PAUSE
    # The IETF's draft gives the seconds to wait. Bluesky gives a Unix time, rounded down.
    if reset >= _EARLIEST_TIMESTAMP:
        reset = reset + 1 - site_time.timestamp()
    return max(reset, 1.0)


def _limit_reset(response: httpx.Response) -> float | None:
    """Return a 429's `RateLimit-Reset`. Other replies carry it too, without asking for a pause."""
    header = response.headers.get("ratelimit-reset", "")
    if response.status_code == 429 and header.isdecimal():
        return float(header)
    return None


def read_retries() -> Retrying:
    """Return the retry policy for a request that changes nothing."""
    return Retrying(
        retry=retry_if_exception_type(Deferred), wait=_backoff, stop=_should_give_up, reraise=True
    )


def _requested_pause(state: RetryCallState) -> float | None:
    error = state.outcome and state.outcome.exception()
    return getattr(error, "retry_after", None)


def _backoff(state: RetryCallState) -> float:
    return _requested_pause(state) or 0.2 * 2.0**state.attempt_number


def _should_give_up(state: RetryCallState) -> bool:
    if _backoff(state) >= time_left():
        return True
    # A site that names a pause is working, so only the deadline ends those retries.
    return state.attempt_number >= _READ_TRIES and not _requested_pause(state)
