"""`status`: whether a person is needed."""

from __future__ import annotations

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pressonce._util.concurrency import chunks
from pressonce.destinations.protocol import Destination, Query, look_for
from pressonce.engine.election import original
from pressonce.engine.held import held_jobs
from pressonce.engine.outcomes import had
from pressonce.ledger import Ledger, Record

_OVERDUE = timedelta(minutes=5)
_STUCK = 24 * 3600  # seconds after which no retry seems to be coming


@dataclass(frozen=True)
class Health:
    done: int
    unfinished: list[Record]
    held: list[Record]
    overdue: list[Record]
    with_duplicates: list[Record]
    duplicates_detected: int
    duplicates_removed: int

    @property
    def needs_a_person(self) -> bool:
        is_stuck = any(time.time() - record.changed_at > _STUCK for record in self.unfinished)
        return bool(self.held or self.overdue or self.with_duplicates or is_stuck)


def health(destination: Destination, ledger: Ledger) -> Health:
    held = held_jobs(destination, ledger)
    keys = {record.key for record in held}
    events = [event.name for event in ledger.events(name=["duplicate", "reaped"])]
    return Health(
        done=ledger.store.read(
            lambda transaction: transaction.count(ledger.destination, state=["done"])
        ),
        unfinished=[
            record for record in ledger.having(state=["unfinished"]) if record.key not in keys
        ],
        held=held,
        overdue=_overdue(destination, ledger),
        with_duplicates=ledger.having(has_duplicates=[True]),
        duplicates_detected=events.count("duplicate"),
        duplicates_removed=events.count("reaped"),
    )


def _overdue(destination: Destination, ledger: Ledger) -> list[Record]:
    """Ask the site about posts that are due: the ledger only knows that they were scheduled."""
    limit, session = datetime.now(UTC) - _OVERDUE, destination.open(writing=False)
    due = [
        r
        for r in ledger.having(is_scheduled=[True])
        if r.receipt and r.receipt.date and r.receipt.date < limit
    ]
    overdue = []
    for some in chunks(due, 200):
        for record, look in zip(
            some, look_for(session, [Query(r.key, receipt=r.receipt) for r in some]), strict=True
        ):
            post = original(look.copies, had(record))
            if post and post.status == "future" and post.date and post.date < limit:
                overdue.append(record)
    return overdue
