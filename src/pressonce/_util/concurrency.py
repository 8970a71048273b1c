"""Running a few requests side by side."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_THREADS = 8  # `Http` sets the real limit on requests in flight


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Like `map`, under the caller's deadline. The first item is done in the caller's own thread.

    After an error, what has not started never does.
    """
    todo = list(items)
    threads = min(len(todo), _THREADS)
    if threads < 2:
        return [work(item) for item in todo]
    pool = ThreadPoolExecutor(threads - 1, thread_name_prefix="pressonce")
    try:
        futures = [pool.submit(copy_context().run, work, item) for item in todo[1:]]
        first = work(todo[0])
        return [first, *(future.result() for future in futures)]
    finally:
        pool.shutdown(cancel_futures=True)


def together(*tasks: Callable[[], object]) -> None:
    """Run the tasks side by side, the first in the caller's own thread."""
    in_parallel(lambda task: task(), tasks)


def chunks(items: Sequence[T], most: int, ways: int = 1) -> list[Sequence[T]]:
    """Even chunks of at most `most` items, whose number is a multiple of `ways` where it can be."""
    count = math.ceil(len(items) / most / ways) * ways
    size = math.ceil(len(items) / count) if items else 1
    return [items[start : start + size] for start in range(0, len(items), size)]
