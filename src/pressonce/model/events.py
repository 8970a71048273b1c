"""Telling the caller what is going on, in a way that cannot affect it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from pressonce.model.receipt import Result

log = logging.getLogger("pressonce")
log.addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Event:
    """One step of a job, as the event callback receives it."""

    step: str
    """The write about to be sent, "wait", "still-held", or the job's outcome."""
    destination: str
    job_id: str | None
    key: str | None
    result: Result | None = None
    """Set on a job's last event, once the ledger has it."""
    detail: str = ""


def announce(event: Event, listener: Callable[[Event], object] | None) -> None:
    """Log the event and pass it to the listener."""
    if event.step == "still-held":
        level = logging.WARNING
    elif event.result:
        level = logging.INFO
    else:
        level = logging.DEBUG
    log.log(
        level,
        "%s: job %r (%s) on %s",
        event.step,
        event.job_id,
        event.key,
        event.destination,
        extra=_about(event),
    )
    pass_on(event, listener)


def pass_on(event: Event, listener: Callable[[Event], object] | None) -> None:
    """Give the listener an event that has been logged. What it raises is only logged."""
    try:
        if listener:
            listener(event)
    except Exception:
        message = "The event callback failed, which changes nothing for the job."
        log.exception(message, extra=_about(event))


def _about(event: Event) -> dict[str, str | None]:
    return {
        "job_id": event.job_id,
        "key": event.key,
        "step": event.step,
        "destination": event.destination,
    }
