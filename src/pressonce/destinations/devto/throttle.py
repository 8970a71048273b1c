"""Keeping our requests within a limit that is known beforehand, so that none is refused."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pressonce._util.deadline import pause, time_left
from pressonce.errors import Deferred


class Throttle:
    """Spaces requests out, across all the threads that share it.

    The first `burst` go `gap` seconds apart, and the rest `steady_gap`. Spending a whole minute's
    allowance at once would leave a draft waiting for the next minute, by when it may be stale.
    """

    def __init__(self, gap: float, *, burst: int = 1, steady_gap: float = 0.0) -> None:
        self._gap = gap
        self._steady_gap = steady_gap
        self._head_start = (burst - 1) * steady_gap
        self._free_at = -math.inf
        self._steady_turn = -math.inf
        """When the next request would go if there were no bursts."""
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may go. Raises `Deferred` if the call's time would end first."""
        pause(self._book_turn())
        try:
            yield
        finally:
            # Counted from the reply, the gap is as long at the site, whatever the network does.
            with self._lock:
                self._free_at = max(self._free_at, time.monotonic() + self._gap)

    def _book_turn(self) -> float:
        """Take the next free turn, and return the seconds until it."""
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._free_at, self._steady_turn - self._head_start)
            wait = turn - now
            if wait > max(time_left(), 0):
                raise Deferred("dev.to's rate limit allows no request in time.", retry_after=wait)
            self._free_at = turn + self._gap
            self._steady_turn = max(self._steady_turn, turn) + self._steady_gap
            return wait
