"""Connections and threads, which must not cross a fork."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class PerProcess(Generic[T]):
    """Made on first use in each process. Forked workers that shared a socket would read each other's replies."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: dict[int, T] = {}
        self._making = threading.Lock()

    def get(self) -> T:
        with self._making:
            if (pid := os.getpid()) not in self._made:
                self._made[pid] = self._make()
            return self._made[pid]

    def close(self, close: Callable[[T], object]) -> None:
        """This process's own, if it has one. The parent's is still in use."""
        if (made := self._made.pop(os.getpid(), None)) is not None:
            close(made)
