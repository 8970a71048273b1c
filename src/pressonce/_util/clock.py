"""The worker's own clock. The engine reads time and waits only through it, so tests can replace it.

Its readings mean nothing to a site or a ledger: compare them only with each other.
"""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar


class Clock:
    """Real time."""

    def now(self) -> float:
        """Return seconds from an arbitrary start. It never goes back."""
        return time.monotonic()

    def sleep(self, seconds: float, wake: threading.Event | None) -> None:
        """Wait, but only until `wake` is set."""
        (wake or threading.Event()).wait(max(0.0, seconds))

    def repeat(self, seconds: float, work: Callable[[], object]) -> Callable[[], None]:
        """Do `work` at this interval in the background. Returns the function that stops it."""
        stopped = threading.Event()

        def loop() -> None:
            while not stopped.wait(seconds):
                work()

        thread = threading.Thread(target=loop, name="pressonce-repeat", daemon=True)
        thread.start()

        def stop() -> None:
            stopped.set()
            thread.join()

        return stop


_REAL = Clock()
current: ContextVar[Clock] = ContextVar("pressonce_clock", default=_REAL)


def now() -> float:
    """Return the time on the current clock."""
    return current.get().now()
