"""One call's bookkeeping: the jobs under way, their ledger records, and what the caller is told."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from pressonce.destinations.protocol import Destination, Session
from pressonce.engine.attempt import MAY_BE_LIVE, Attempt
from pressonce.engine.held import held_jobs
from pressonce.engine.results import Ending, record
from pressonce.engine.sweep import sweep
from pressonce.errors import Deferred, LedgerError, PressonceError, Staged
from pressonce.ledger import Change, Lease, Ledger, Record
from pressonce.model.copy import post_facts
from pressonce.model.events import Event, announce
from pressonce.model.receipt import Result

Listener = Callable[[Event], object] | None


def announce_held(destination: Destination, ledger: Ledger, listener: Listener) -> None:
    """At the start of every run, so that a held job is never forgotten."""
    with suppress(PressonceError):  # each job will report a ledger that cannot be read
        for job in held_jobs(destination, ledger):
            note = job.alarm or job.note
            announce(
                Event("still-held", destination.address, job.job_id, job.key, detail=note), listener
            )


class Recorder:
    def __init__(self, ledger: Ledger, grace: float, listener: Listener) -> None:
        self._ledger, self._address, self._listener = ledger, ledger.destination, listener
        self.lease = Lease(ledger, grace)
        self.active: dict[str, Attempt] = {}
        self.results: dict[int, Result] = {}

    def begin(self, attempts: list[Attempt]) -> None:
        """Save each job's intent and take its lease, in one transaction."""

        def edit(change: Change) -> list[tuple[Record, bool, float]]:
            records = [change[attempt.key] for attempt in attempts]
            for known, attempt in zip(records, attempts, strict=True):
                known.job_id = known.job_id or attempt.job_id
            taken = [
                (a.wants_update or not r.receipt) and self.lease.take(change, r)
                for a, r in zip(attempts, records, strict=True)
            ]
            if any(taken):
                self.lease.renew(change.transaction)
            return [
                (known, is_leased, change.now)
                for known, is_leased in zip(records, taken, strict=True)
            ]

        if attempts:
            for attempt, known in zip(
                attempts, self._ledger.change((a.key for a in attempts), edit), strict=True
            ):
                attempt.resume(*known, time.monotonic())

    def sweep(self, session: Session, endings: list[Ending]) -> None:
        """Clear away drafts that can no longer win. `recover` gets whatever is missed."""
        drafts = [draft for ending in endings for draft in ending.attempt.leftovers()]
        with suppress(PressonceError):
            sweep(session, self._ledger, drafts)

    def end(self, endings: list[Ending]) -> None:
        """Record ids and URLs before anything else runs, and only then report."""

        def edit(change: Change) -> None:
            for ending in endings:
                record(change, ending, self.lease.holder)

        try:
            if endings:
                self._ledger.change((ending.attempt.key for ending in endings), edit)
        except (LedgerError, Deferred) as error:
            on_site = "The post is on the site, and publishing again will adopt it."
            endings = [
                Ending(e.attempt, error.saying(on_site).about(**post_facts(e.post)))
                if e.receipt
                else e
                for e in endings
            ]
        for ending in endings:
            attempt, result = self.active.pop(ending.attempt.key), ending.result
            if isinstance(result, PressonceError):
                result = result.about(job_id=attempt.job_id, key=attempt.key)
            self.report(attempt.position, result)

    def abandon(self, error: PressonceError) -> None:
        endings = []
        for attempt in self.active.values():
            known = attempt.record.receipt or attempt.draft
            result = attempt.error or error.about(**post_facts(known))
            if attempt.intent.pledged:
                result = result.saying(MAY_BE_LIVE)
            elif attempt.draft and result.retryable:
                result = Staged(f"{result} Only an unfinished draft exists.", **vars(result))
            endings.append(Ending(attempt, result))
        self.end(endings)

    def still_active(self, attempts: list[Attempt]) -> Iterator[Attempt]:
        return (attempt for attempt in attempts if self.active.get(attempt.key) is attempt)

    def tell(self, attempt: Attempt, step: str) -> None:
        announce(Event(step, self._address, attempt.job_id, attempt.key), self._listener)

    def report(self, position: int, result: Result) -> None:
        self.results[position] = result
        announce(
            Event(result.outcome, self._address, result.job_id, result.key, result), self._listener
        )
