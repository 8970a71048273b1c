"""Ready-made Temporal activities. They need pressonce[temporal]."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from pressonce.aio import AsyncPublisher
from pressonce.errors import InvalidInput, PressonceError
from pressonce.model.article import Article
from pressonce.model.receipt import Receipt

ACTIVITY = "pressonce.publish"
SET_STATUS_ACTIVITY = "pressonce.set_status"
_STATUS_FIELDS = ("job_id", "status", "date", "revision")
_OPTIONS = ("if_changed", "allow_repeat")
_ERROR_DETAILS = ("outcome", "job_id", "key", "post_id", "url", "status")

Activity = Callable[[dict[str, Any]], Coroutine[Any, Any, dict[str, Any]]]


def publish_activity(
    publisher: AsyncPublisher,
    *,
    name: str = ACTIVITY,
    folder: str | Path | None = None,
    fetch_images_from: Sequence[str] = (),
) -> Activity:
    """Return an activity that publishes one job.

    The activity takes `job_id`, `Article`'s fields (`revision` among them) and `publish`'s options
    in one dict, and returns the receipt as a dict, so a workflow needs no import from pressonce and
    no data converter. It raises `ApplicationError`, retryable only where a retry can help.

    The fields may be all of `article.model_dump(mode="json")`, with its images. `folder` and
    `fetch_images_from` are those of `Article.from_json`.
    """
    read = partial(Article.from_json, folder=folder, fetch_images_from=fetch_images_from)
    return _activity(name, partial(_publish, publisher, read))


def set_status_activity(publisher: AsyncPublisher, *, name: str = SET_STATUS_ACTIVITY) -> Activity:
    """Return an activity that sets the status of one job's post.

    It takes `job_id`, `status`, and perhaps `date` and `revision`, in one dict. It returns and
    raises as the activity that publishes does.
    """
    return _activity(name, partial(_set_status, publisher))


def _activity(name: str, work: Callable[[dict[str, Any]], Awaitable[Receipt]]) -> Activity:
    @activity.defn(name=name)
    async def run(job: dict[str, Any]) -> dict[str, Any]:
        heartbeat = asyncio.create_task(_send_heartbeats())
        try:
            receipt = await work(job)
        except PressonceError as error:
            raise _as_application_error(error) from None
        finally:
            heartbeat.cancel()
        return receipt.model_dump(mode="json") | {"is_live": receipt.is_live}

    return run


async def _publish(
    publisher: AsyncPublisher, read: Callable[[dict[str, Any]], Article], job: dict[str, Any]
) -> Receipt:
    _require(job, "job_id")
    fields = dict(job)
    job_id = fields.pop("job_id")
    options = {name: fields.pop(name) for name in _OPTIONS if name in fields}
    # Making an article may read images and render Markdown, which would stall the heartbeat.
    article = await asyncio.to_thread(read, fields)
    return await publisher.publish(article, job_id=job_id, **options)


async def _set_status(publisher: AsyncPublisher, job: dict[str, Any]) -> Receipt:
    _require(job, "job_id")
    _require(job, "status")
    unknown = sorted(job.keys() - _STATUS_FIELDS)
    if unknown:
        raise InvalidInput(
            f"The activity takes {', '.join(_STATUS_FIELDS)}, and not {', '.join(unknown)}."
        )
    return await publisher.set_status(
        job["job_id"], job["status"], date=job.get("date"), revision=job.get("revision")
    )


def _require(job: dict[str, Any], name: str) -> None:
    if name not in job:
        raise InvalidInput(f"The activity's input has no {name}.")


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
