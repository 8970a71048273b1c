"""Sending one request at a time until a login is known to work."""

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
        self._changed = threading.Condition()
        self._trying = 0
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
    def turn(self, abreast: int = 1) -> Iterator[bool]:
        """Wait until it is open, and yield False, or until this thread may try, and yield True.

        `abreast` threads may try at once. Raises `Deferred` if the time allowed runs out first.
        """
        with self._changed:
            timeout = max(0, min(time_left(), threading.TIMEOUT_MAX))
            if not self._changed.wait_for(lambda: self.is_open or self._trying < abreast, timeout):
                raise Deferred("The time allowed ran out while logging in.")
            is_trying = not self.is_open
            self._trying += is_trying
        try:
            yield is_trying
        finally:
            with self._changed:
                self._trying -= is_trying
                self._changed.notify_all()
