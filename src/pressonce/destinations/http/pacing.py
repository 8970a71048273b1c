"""When a request may go: how many at once, the pauses that a site asks for, and retries."""

from __future__ import annotations

import threading
import time
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from pressonce._util.deadline import time_left
from pressonce.errors import Deferred

_READ_TRIES = 3
_RECOVERY_SECONDS = 10  # how long an overloaded site gets one request at a time
_DEFAULT_PAUSE = 2.0


class Pacer:
    """Limits the requests to one site, for all the threads that share it."""

    def __init__(self, max_in_flight: int) -> None:
        self._slots = threading.Semaphore(max_in_flight)
        self._single_slot = threading.Lock()
        self._paused_until = 0.0
        self._slowed_until = 0.0

    def wait_out_pause(self, host: str, *, is_write: bool) -> None:
        """Sleep through a pause that the site asked for, or raise `Deferred` if we may not."""
        pause = self._paused_until - time.monotonic()
        if pause <= 0:
            return
        # A write that waited here would go out on a look that is no longer fresh.
        if is_write or pause >= time_left():
            raise Deferred(f"{host} asked for a pause of {pause:.0f} s.", retry_after=pause)
        time.sleep(pause)

    def slot(self) -> AbstractContextManager[bool]:
        """Return the lock to hold while a request is in flight."""
        if time.monotonic() < self._slowed_until:
            return self._single_slot
        return self._slots

    def pause(self, seconds: float) -> None:
        """Send nothing for this long, and then one request at a time for a while."""
        self._paused_until = time.monotonic() + seconds
        self._slowed_until = self._paused_until + _RECOVERY_SECONDS

    def slow_down(self) -> None:
        """Send one request at a time for a while."""
        self._slowed_until = time.monotonic() + _RECOVERY_SECONDS


def is_rate_limit(response: httpx.Response) -> bool:
    """Whether the site turned the request away unread, and asks us to come back later."""
    if response.status_code == 503:
        return "retry-after" in response.headers
    return response.status_code == 429


def retry_after(response: httpx.Response, site_time: datetime) -> float:
    """Return the seconds to wait. The header may hold a number or a date, or be missing."""
    header = response.headers.get("retry-after", "")
    if header.isdecimal():
        return max(float(header), 0.1)
    with suppress(ValueError, TypeError):
        wait = parsedate_to_datetime(header) - site_time
        return max(wait.total_seconds(), 1.0)
    return _DEFAULT_PAUSE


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
