"""The same operations, to be awaited. Each runs the one implementation in a thread."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, Self

from pressonce._util.deadline import cancelled
from pressonce._util.per_process import PerProcess
from pressonce.content.marker import LABEL
from pressonce.destinations.protocol import Destination
from pressonce.engine.options import MarkerStyle
from pressonce.guards import RepeatGuard
from pressonce.model.events import Event
from pressonce.publisher import Publisher

# A job that waits for a rival holds a thread, and must not use up the event loop's own pool.
_THREADS = 64


def _awaitable[**P, R](
    method: Callable[Concatenate[Publisher, P], R],
) -> Callable[Concatenate[AsyncPublisher, P], Coroutine[Any, Any, R]]:
    """Return `method` as a coroutine function, with the same signature and docstring."""

    @wraps(method)
    async def call(self: AsyncPublisher, /, *args: P.args, **options: P.kwargs) -> R:
        stop = threading.Event()
        context = copy_context()
        context.run(cancelled.set, stop)
        work = partial(method, self.publisher, *args, **options)
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._threads.get(), context.run, work)
        finally:
            # A thread cannot be cancelled, so it is asked to stop before its next request.
            stop.set()

    return call


class AsyncPublisher:
    """A `Publisher` whose methods are awaited. They take, return and raise the same.

    A cancelled call sends no further request, records what it knows and gives up its lease.
    Publishing again finishes the job. `on_event` is called in a worker thread.

    Raises `InvalidInput` for a bad option. Use it in an `async with` block, or await `close`.
    """

    def __init__(
        self,
        destination: Destination,
        *,
        ledger: str | Path | None = None,
        grace: float | None = None,
        timeout: float | None = None,
        label: str = LABEL,
        marker: MarkerStyle = "visible",
        repeats: RepeatGuard | None = None,
        only_when: str | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        self.publisher = Publisher(
            destination,
            ledger=ledger,
            grace=grace,
            timeout=timeout,
            label=label,
            marker=marker,
            repeats=repeats,
            only_when=only_when,
            on_event=on_event,
        )
        self._threads = PerProcess(
            lambda: ThreadPoolExecutor(_THREADS, thread_name_prefix="pressonce")
        )

    publish = _awaitable(Publisher.publish)
    publish_many = _awaitable(Publisher.publish_many)
    set_status = _awaitable(Publisher.set_status)
    preview = _awaitable(Publisher.preview)
    find = _awaitable(Publisher.find)
    find_many = _awaitable(Publisher.find_many)
    receipt = _awaitable(Publisher.receipt)
    receipts = _awaitable(Publisher.receipts)
    adopt = _awaitable(Publisher.adopt)
    recover = _awaitable(Publisher.recover)
    settle = _awaitable(Publisher.settle)
    reconcile = _awaitable(Publisher.reconcile)
    reap = _awaitable(Publisher.reap)
    status = _awaitable(Publisher.status)
    held = _awaitable(Publisher.held)
    history = _awaitable(Publisher.history)
    calibrate = _awaitable(Publisher.calibrate)

    async def close(self) -> None:
        """Wait for calls to wind down, then close the destination and the ledger."""
        await asyncio.to_thread(self._threads.close, ThreadPoolExecutor.shutdown)
        await asyncio.to_thread(self.publisher.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()
