"""The same operations, to be awaited. Each runs the one implementation in a thread."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from pressonce._util.deadline import cancelled
from pressonce._util.per_process import PerProcess
from pressonce.destinations.protocol import Destination
from pressonce.publisher import Publisher

P = ParamSpec("P")
R = TypeVar("R")
_THREADS = 64  # jobs that wait for a rival hold one each, and must not use up the loop's own


def _awaitable(
    method: Callable[Concatenate[Publisher, P], R],
) -> Callable[Concatenate[AsyncPublisher, P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call(self: AsyncPublisher, /, *args: P.args, **options: P.kwargs) -> R:
        context, stop = copy_context(), threading.Event()
        context.run(cancelled.set, stop)
        work = partial(context.run, partial(method, self.publisher, *args, **options))
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads.get(), work)
        finally:
            stop.set()

    return call


class AsyncPublisher:
    """Takes what `Publisher` takes.

    A cancelled call sends no further request, records what it knows and gives up its lease. Publishing
    again finishes the job.
    """

    def __init__(self, destination: Destination, **options: Any) -> None:
        self.publisher = Publisher(destination, **options)
        self._threads = PerProcess(
            lambda: ThreadPoolExecutor(_THREADS, thread_name_prefix="pressonce")
        )

    publish = _awaitable(Publisher.publish)
    publish_many = _awaitable(Publisher.publish_many)
    preview = _awaitable(Publisher.preview)
    find = _awaitable(Publisher.find)
    find_many = _awaitable(Publisher.find_many)
    receipt = _awaitable(Publisher.receipt)
    recover = _awaitable(Publisher.recover)
    settle = _awaitable(Publisher.settle)
    reconcile = _awaitable(Publisher.reconcile)
    reap = _awaitable(Publisher.reap)
    status = _awaitable(Publisher.status)
    held = _awaitable(Publisher.held)
    history = _awaitable(Publisher.history)
    calibrate = _awaitable(Publisher.calibrate)

    async def close(self) -> None:
        """Waits for cancelled calls to wind down."""
        await asyncio.to_thread(self._threads.close, ThreadPoolExecutor.shutdown)
        await asyncio.to_thread(self.publisher.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()
