"""`status`: whether a person is needed."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pressonce._util.concurrency import chunks
from pressonce.destinations.protocol import Destination, Query
from pressonce.engine.evidence import own_post
from pressonce.engine.held import held_jobs
from pressonce.engine.looking import look_for
from pressonce.ledger import Ledger, Record

_OVERDUE = timedelta(minutes=5)
_STUCK = 24 * 3600  # seconds after which retries do not seem to help, or are not coming


@dataclass(frozen=True)
class Health:
    """The state of a destination's jobs."""

    done: int
    unfinished: list[Record]
    stuck: list[Record]
    """Those of the unfinished that have been so for a day, however often they were tried."""
    held: list[Record]
    overdue: list[Record]
    with_duplicates: list[Record]
    duplicates_detected: int
    duplicates_removed: int

    @property
    def needs_a_person(self) -> bool:
        return bool(self.held or self.overdue or self.with_duplicates or self.stuck)


def health(destination: Destination, ledger: Ledger) -> Health:
    """Return the state of the jobs. The site is asked only about scheduled posts that are due."""
    held = held_jobs(destination, ledger)
    held_keys = {record.key for record in held}
    unfinished = [job for job in ledger.having(state=["unfinished"]) if job.key not in held_keys]
    events = [event.name for event in ledger.events(name=["duplicate", "reaped"])]
    done, now = ledger.store.read(
        lambda transaction: (transaction.count(ledger.destination, state=["done"]), transaction.now)
    )
    return Health(
        done=done,
        unfinished=unfinished,
        stuck=[
            job for job in unfinished if now - (job.unfinished_since or job.changed_at) > _STUCK
        ],
        held=held,
        overdue=_overdue(destination, ledger),
        with_duplicates=ledger.having(has_duplicates=[True]),
        duplicates_detected=events.count("duplicate"),
        duplicates_removed=events.count("reaped"),
    )


def _overdue(destination: Destination, ledger: Ledger) -> list[Record]:
    """The ledger only knows that they were scheduled, so the site is asked about those now due."""
    limit = datetime.now(UTC) - _OVERDUE

    def is_past(date: datetime | None) -> bool:
        return date is not None and date < limit

    scheduled = ledger.having(is_scheduled=[True])
    due = [record for record in scheduled if record.receipt and is_past(record.receipt.date)]
    session = destination.open(writing=False)
    overdue = []
    for some in chunks(due, 200):
        looks, _ = look_for(session, [Query(job.key, receipt=job.receipt) for job in some])
        for record, look in zip(some, looks, strict=True):
            post = own_post(look, record)
            if post and post.status == "future" and is_past(post.date):
                overdue.append(record)
    return overdue
