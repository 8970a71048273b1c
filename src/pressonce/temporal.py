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
from pressonce.model.receipt import Receipt

ACTIVITY = "pressonce.publish"
_OPTIONS = ("if_changed", "allow_repeat")
_ERROR_DETAILS = ("outcome", "job_id", "key", "post_id", "url", "status")


def publish_activity(
    publisher: AsyncPublisher, *, name: str = ACTIVITY
) -> Callable[[dict[str, Any]], Coroutine[Any, Any, dict[str, Any]]]:
    """Return an activity that publishes one job.

    The activity takes `job_id`, `Article`'s fields and `publish`'s options in one dict, and
    returns the receipt as a dict, so a workflow needs no import from pressonce and no data
    converter. It raises `ApplicationError`, retryable only where a retry can help.
    """

    @activity.defn(name=name)
    async def publish(job: dict[str, Any]) -> dict[str, Any]:
        heartbeat = asyncio.create_task(_send_heartbeats())
        try:
            receipt = await _publish(publisher, job)
        except PressonceError as error:
            raise _as_application_error(error) from None
        finally:
            heartbeat.cancel()
        return receipt.model_dump(mode="json") | {"is_live": receipt.is_live}

    return publish


async def _publish(publisher: AsyncPublisher, job: dict[str, Any]) -> Receipt:
    if "job_id" not in job:
        raise InvalidInput("The activity's input has no job_id.")
    fields = dict(job)
    job_id = fields.pop("job_id")
    options = {name: fields.pop(name) for name in _OPTIONS if name in fields}
    # Making an article may read images and render Markdown, which would stall the heartbeat.
    article = await asyncio.to_thread(lambda: Article(**fields))
    return await publisher.publish(article, job_id=job_id, **options)


def _as_application_error(error: PressonceError) -> ApplicationError:
    details = {name: getattr(error, name) for name in _ERROR_DETAILS}
    delay = timedelta(seconds=error.retry_after) if error.retry_after else None
    return ApplicationError(
        str(error),
        details,
        type=type(error).__name__,
        non_retryable=not error.retryable,
        next_retry_delay=delay,
    )


async def _send_heartbeats() -> None:
    while True:
        activity.heartbeat()  # Temporal throttles these to suit the heartbeat timeout
        await asyncio.sleep(0.5)
