"""Ctrl-C and SIGTERM: both unwind the command, so that it lets its jobs go and reports."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Supervisors often signal a process and then its group. That must not cut the clean-up short.
_SECONDS_TO_CLEAN_UP = 2.0


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raise `KeyboardInterrupt` on either signal, then exit with 128 and the signal's number."""
    received: signal.Signals | None = None
    deaf_until = 0.0

    def interrupt(number: int, frame: object) -> None:
        nonlocal received, deaf_until
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _SECONDS_TO_CLEAN_UP
            received = signal.Signals(number)
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        if received:
            with suppress(OSError):
                print(f"Stopped by {received.name}.", file=sys.stderr, flush=True)
                sys.stdout.flush()
            # An ordinary exit would wait for every thread whose request is still unanswered.
            os._exit(128 + received)
