"""A ready-made Temporal activity. It needs pressonce[temporal]."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from pressonce.aio import AsyncPublisher
from pressonce.errors import InvalidInput, PressonceError
from pressonce.model.article import Article

ACTIVITY = "pressonce.publish"
_OPTIONS = ("if_changed", "allow_repeat")


def publish_activity(
    publisher: AsyncPublisher, *, name: str = ACTIVITY
) -> Callable[[dict[str, Any]], Coroutine[Any, Any, dict[str, Any]]]:
    """It takes `job_id`, `Article`'s fields and `publish`'s options in one dict, and returns the receipt as one.

    Plain dicts, so that a workflow needs no import from pressonce and no data converter.
    """

    @activity.defn(name=name)
    async def publish(job: dict[str, Any]) -> dict[str, Any]:
        heartbeat = asyncio.create_task(_beat())
        try:
            fields = {
                name: value for name, value in job.items() if name not in ("job_id", *_OPTIONS)
            }
            if "job_id" not in job:
                raise InvalidInput("The activity's input has no job_id.")
            article = await asyncio.to_thread(lambda: Article(**fields))
            receipt = await publisher.publish(
                article, job_id=job["job_id"], **{o: job[o] for o in _OPTIONS if o in job}
            )
        except PressonceError as error:
            raise ApplicationError(
                str(error),
                {
                    name: getattr(error, name)
                    for name in ("outcome", "job_id", "key", "post_id", "url", "status")
                },
                type=type(error).__name__,
                non_retryable=not error.retryable,
                next_retry_delay=timedelta(seconds=error.retry_after)
                if error.retry_after
                else None,
            ) from None
        finally:
            heartbeat.cancel()
        return receipt.model_dump(mode="json") | {"is_live": receipt.is_live}

    return publish


async def _beat() -> None:
    while True:
        activity.heartbeat()  # Temporal throttles these to suit the heartbeat timeout
        await asyncio.sleep(0.5)
