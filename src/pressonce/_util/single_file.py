"""Sending one request at a time until a login is known to work."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pressonce._util.deadline import time_left
from pressonce.errors import Deferred

_STAYS_OPEN = 30.0  # seconds; a password may be revoked while a worker is idle


class SingleFile:
    """Lets threads through one by one while it is closed, so a wrong password is sent once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open_until = -math.inf

    @property
    def is_open(self) -> bool:
        """Whether the login has worked just now."""
        return time.monotonic() < self._open_until

    def open(self) -> None:
        """Let all threads through for a while."""
        self._open_until = time.monotonic() + _STAYS_OPEN

    def close(self) -> None:
        """Go back to one at a time."""
        self._open_until = -math.inf

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Wait until it is open, and yield False, or until this thread is alone, and yield True.

        Raises `Deferred` if the time allowed runs out first.
        """
        if not self.is_open:
            if not self._lock.acquire(timeout=max(0, min(time_left(), threading.TIMEOUT_MAX))):
                raise Deferred("The time allowed ran out while logging in.")
            try:
                if not self.is_open:
                    yield True
                    return
            finally:
                self._lock.release()
        yield False
