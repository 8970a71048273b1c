"""Running a few requests side by side."""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

_THREADS = 8  # `Http` sets the real limit on requests in flight


def in_parallel[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Like `map`, under the caller's deadline. The first item is done in the caller's own thread.

    After an error, what has not started never does.
    """
    pending = list(items)
    threads = min(len(pending), _THREADS)
    if threads < 2:
        return [work(item) for item in pending]
    pool = ThreadPoolExecutor(threads - 1, thread_name_prefix="pressonce")
    is_interrupted = False
    try:
        futures = [pool.submit(copy_context().run, work, item) for item in pending[1:]]
        first = work(pending[0])
        others = [future.result() for future in futures]
        return [first, *others]
    except KeyboardInterrupt:
        is_interrupted = True  # a request in flight may take a minute to answer
        raise
    finally:
        pool.shutdown(wait=not is_interrupted, cancel_futures=True)


def together(*tasks: Callable[[], object]) -> None:
    """Run the tasks side by side, the first in the caller's own thread."""
    in_parallel(lambda task: task(), tasks)


def chunks[T](items: Sequence[T], most: int, lanes: int = 1) -> list[Sequence[T]]:
    """Split the items into even chunks of at most `most`.

    Where it can be, their number is a multiple of `lanes`, so that every request in flight has
    a like share of the work.
    """
    if not items:
        return []
    rounds = math.ceil(len(items) / most / lanes)
    chunk_count = rounds * lanes
    size = math.ceil(len(items) / chunk_count)
    return [items[start : start + size] for start in range(0, len(items), size)]
