"""The time by which the current call must be over, visible to every request that it makes."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_DEFAULT = 120.0
_deadline: ContextVar[float | None] = ContextVar("pressonce_deadline", default=None)
cancelled: ContextVar[threading.Event | None] = ContextVar("pressonce_cancelled", default=None)
"""Once it is set, no time is left."""
_start_by: ContextVar[float] = ContextVar("pressonce_start_by", default=math.inf)


@contextmanager
def starting_by(moment: float) -> Iterator[None]:
    """Writes that are still queued at this `time.monotonic()` must not be sent: their look is too old."""
    token = _start_by.set(moment)
    try:
        yield
    finally:
        _start_by.reset(token)


def is_too_late_to_write() -> bool:
    return time.monotonic() > _start_by.get()


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def pause(seconds: float) -> None:
    """Sleep, but not past a cancellation."""
    (cancelled.get() or threading.Event()).wait(max(0.0, seconds))


def time_left() -> float:
    if (stop := cancelled.get()) and stop.is_set():
        return 0.0
    deadline = _deadline.get()
    return _DEFAULT if deadline is None else deadline - time.monotonic()
