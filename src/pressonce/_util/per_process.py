"""Connections and threads, which must not cross a fork."""

import os
import threading
from collections.abc import Callable


class PerProcess[T]:
    """Holds a value that is made on first use in each process.

    Forked workers that shared a socket would read each other's replies.
    """

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._by_pid: dict[int, T] = {}
        self._lock = threading.Lock()

    def get(self) -> T:
        """Return this process's value, making it if need be."""
        with self._lock:
            pid = os.getpid()
            if pid not in self._by_pid:
                self._by_pid[pid] = self._make()
            return self._by_pid[pid]

    def close(self, close: Callable[[T], object]) -> None:
        """Close this process's value, if it has one. The parent's is still in use."""
        value = self._by_pid.pop(os.getpid(), None)
        if value is not None:
            close(value)
