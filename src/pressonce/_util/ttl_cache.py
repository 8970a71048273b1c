"""Facts about a site that are asked for once and shared between threads."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
_LIFETIME = 600.0  # a worker that runs for days must notice a new plugin or role


class TtlCache:
    """Remembers answers for a while, and errors not at all."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[float, Any]] = {}
        self._locks: defaultdict[Hashable, threading.RLock] = defaultdict(threading.RLock)

    def __call__(self, name: Hashable, ask: Callable[[], T]) -> T:
        with self._locks[name]:
            if name not in self._answers or self._answers[name][0] < time.monotonic():
                self.set(name, ask())
            answer: T = self._answers[name][1]
            return answer

    def set(self, name: Hashable, answer: object) -> None:
        self._answers[name] = (time.monotonic() + _LIFETIME, answer)

    def clear(self) -> None:
        self._answers.clear()
