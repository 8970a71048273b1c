"""The time by which the current call must be over, visible to every request that it makes."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pressonce._util import clock

_SECONDS_WITHOUT_DEADLINE = 120.0
_deadline: ContextVar[float | None] = ContextVar("pressonce_deadline", default=None)
cancelled: ContextVar[threading.Event | None] = ContextVar("pressonce_cancelled", default=None)
"""Once it is set, no time is left."""
_start_by: ContextVar[float] = ContextVar("pressonce_start_by", default=math.inf)


@contextmanager
def starting_by(moment: float) -> Iterator[None]:
    """Set the time on our clock after which a queued write must not be sent.

    By then, the lookup that allowed the write is too old to trust.
    """
    token = _start_by.set(moment)
    try:
        yield
    finally:
        _start_by.reset(token)


def is_too_late_to_write() -> bool:
    """Tell whether the moment given to `starting_by` has passed."""
    return clock.now() > _start_by.get()


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Give the code inside this many seconds, as counted by `time_left`."""
    token = _deadline.set(clock.now() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def pause(seconds: float) -> None:
    """Sleep, but not past a cancellation."""
    clock.current.get().sleep(seconds, cancelled.get())


def time_left() -> float:
    """Return the seconds until the deadline: negative after it, and zero once cancelled."""
    cancellation = cancelled.get()
    if cancellation and cancellation.is_set():
        return 0.0
    deadline = _deadline.get()
    if deadline is None:
        return _SECONDS_WITHOUT_DEADLINE
    return deadline - clock.now()
