"""The time by which the current call must be over, visible to every request that it makes."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_DEFAULT = 120.0
_deadline: ContextVar[float | None] = ContextVar("pressonce_deadline", default=None)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def time_left() -> float:
    deadline = _deadline.get()
    return _DEFAULT if deadline is None else deadline - time.monotonic()
