"""Facts about a site that are asked for once and shared between threads."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

_LIFETIME = 600.0  # a worker that runs for days must notice a new plugin or role


class _CachedAnswer(NamedTuple):
    expires_at: float
    value: Any


class TtlCache:
    """Remembers answers for a while, and errors not at all."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, _CachedAnswer] = {}
        self._locks: defaultdict[Hashable, threading.RLock] = defaultdict(threading.RLock)

    def __call__[T](self, name: Hashable, ask: Callable[[], T]) -> T:
        """Return the remembered answer, or call `ask` while other threads wait for it."""
        with self._locks[name]:
            cached = self._answers.get(name)
            if cached is None or cached.expires_at < time.monotonic():
                # Held here too, since another thread may clear the cache at any moment.
                cached = _CachedAnswer(time.monotonic() + _LIFETIME, ask())
                self._answers[name] = cached
            answer: T = cached.value
            return answer

    def set(self, name: Hashable, answer: object) -> None:
        """Remember an answer that was learned some other way."""
        self._answers[name] = _CachedAnswer(time.monotonic() + _LIFETIME, answer)

    def clear(self) -> None:
        """Forget every answer."""
        self._answers.clear()
