"""One call's bookkeeping: the jobs under way, their ledger records, and what the caller is told."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Literal

from pressonce._util import clock
from pressonce._util.concurrency import chunks
from pressonce.destinations.protocol import Destination
from pressonce.engine import outcomes
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import duplicates_of
from pressonce.engine.errand import lease_for
from pressonce.engine.held import held_jobs
from pressonce.engine.options import EventListener, RunOptions
from pressonce.engine.results import Ending
from pressonce.engine.timing import LedgerReading, Span
from pressonce.errors import Deferred, Held, LedgerError, PressonceError, Removed
from pressonce.ledger import Change, Intent, Lease, Ledger, Record
from pressonce.model.copy import Copy, post_facts
from pressonce.model.events import Event, announce
from pressonce.model.key import key_for
from pressonce.model.receipt import Result


def announce_held(destination: Destination, ledger: Ledger, listener: EventListener) -> None:
    """Tell of each held job. It is done at the start of every run, so that none is forgotten."""
    with suppress(PressonceError):  # each job will report a ledger that cannot be read
        for job in held_jobs(destination, ledger):
            note = job.alarm or job.note
            event = Event("still-held", destination.address, job.job_id, job.key, detail=note)
            announce(event, listener)


class Recorder:
    def __init__(self, destination: Destination, ledger: Ledger, options: RunOptions) -> None:
        self._memory = destination.memory
        self._ledger = ledger
        self._options = options
        self._is_one_shot = destination.kind == "one-shot"
        self._positions: dict[str, int] = {}
        self.active: dict[str, Attempt] = {}
        self.results: dict[int, Result] = {}

    @cached_property
    def lease(self) -> Lease:
        if self._is_one_shot:
            # A send whose lease has run out counts as unread, so a short stall must not end it.
            return Lease(self._ledger, self._options.timing.grace)
        return lease_for(self._ledger, self._options.timing)

    def admit(self, position: int, attempt: Attempt) -> None:
        self.active[attempt.key] = attempt
        self._positions[attempt.key] = position

    def take_leases(self, attempts: list[Attempt]) -> dict[str, float]:
        """Save each job's intent and take its lease, in one transaction, which may be postponed.

        Returns, for each job that another worker holds, the seconds left of that lease.
        """
        if not attempts:
            return {}
        by_key = {attempt.key: attempt for attempt in attempts}

        def take(change: Change, keys: Sequence[str]) -> dict[str, float]:
            """Return the jobs that are not taken, each with how long it must wait for that."""
            not_taken = {}
            for key in keys:
                record = change[key]
                record.job_id = record.job_id or by_key[key].job_id
                if not _needs_lease(by_key[key], record):
                    not_taken[key] = 0.0
                elif self.lease.take(change, record):
                    if record.state == "idle":
                        record.state = "unfinished"
                    if not record.receipt:
                        change.log(key, "intent")
                else:
                    not_taken[key] = change.lease_left(record)
            return not_taken

        asked_at = clock.now()
        not_taken, records, ledger_now = self.lease.admit(list(by_key), take)
        reading = None
        if self._ledger.store.has_one_clock:
            reading = LedgerReading(ledger_now, Span(asked_at, clock.now()))
        for key, attempt in by_key.items():
            if records[key].holder == self.lease.holder:
                attempt.resume(records[key], reading, clock.now())
                attempt.is_prepared = False  # the repeat guard may be why it lost an earlier lease
            else:
                attempt.follow(records[key])
        return {key: seconds for key, seconds in not_taken.items() if seconds}

    def secure(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Make sure that their leases are stored. Return those that are lost, and start over."""
        lost = self.lease.secure(attempt.key for attempt in attempts)
        return self._start_over(lost)

    def still_standing(self, endings: list[Ending]) -> list[Ending]:
        """Leave out verdicts on a record that another worker has changed. Those jobs start over."""
        lost = self.lease.drop_overtaken(ending.attempt.key for ending in endings)
        self._start_over(lost)
        return [ending for ending in endings if ending.attempt.key not in lost]

    def end(self, endings: list[Ending]) -> None:
        """Record ids and URLs before anything else runs, and only then report."""
        if not endings:
            return
        ended_at = clock.now()
        is_last = len(endings) == len(self.active)

        def edit(change: Change) -> None:
            for ending in endings:
                self._record(change, ending, ended_at)
            if is_last and self._memory:
                self._memory.save_with(change.remember)

        try:
            self.lease.change([ending.attempt.key for ending in endings], edit, is_last=is_last)
        except (LedgerError, Deferred) as error:
            endings = [_unrecorded(ending, error) for ending in endings]
        for ending in endings:
            attempt = self.active.pop(ending.attempt.key)
            result = ending.result
            if isinstance(result, PressonceError):
                result = result.about(job_id=attempt.job_id, key=attempt.key)
            self.report(self._positions.pop(attempt.key), result)

    def note_unstarted(self, job_ids: list[str], error: PressonceError) -> None:
        """Record jobs that were deferred before their turn, so that `status` counts them."""
        job_ids_by_key = {key_for(job_id): job_id for job_id in job_ids}

        def edit(keys: Sequence[str], change: Change) -> None:
            for key in keys:
                job = change[key]
                if job.state == "idle":
                    job.job_id = job_ids_by_key[key]
                    job.state = "unfinished"
                    job.note = str(error)
                    change.save(job, error.outcome, str(error))

        with suppress(PressonceError):  # it may be the ledger that is out
            for keys in chunks(list(job_ids_by_key), 1000):
                self._ledger.change(keys, partial(edit, keys))

    def tell(self, attempt: Attempt, step: str) -> None:
        event = Event(step, self._ledger.destination, attempt.job_id, attempt.key)
        announce(event, self._options.on_event)

    def report(self, position: int, result: Result) -> None:
        self.results[position] = result
        event = Event(result.outcome, self._ledger.destination, result.job_id, result.key, result)
        announce(event, self._options.on_event)

    def close(self) -> None:
        """Give the lease up, if one was taken."""
        if "lease" in vars(self):
            self.lease.end()

    def _start_over(self, keys: set[str]) -> list[Attempt]:
        attempts = [self.active[key] for key in keys]
        for attempt in attempts:
            attempt.follow(attempt.record)
        return attempts

    def _record(self, change: Change, ending: Ending, ended_at: float) -> None:
        attempt = ending.attempt
        job = change[attempt.key]
        job.job_id = job.job_id or attempt.job_id
        is_holder = job.holder == self.lease.holder
        if is_holder:
            job.holder = None
            job.intent = attempt.intent
            change.put(job)
            job.may_have_stray_draft |= bool(attempt.lost_creates)
            job.intent.drafts_seen = attempt.drafts.sightings(change.now, ended_at)
        if ending.post and not ending.post.never_live:
            _keep_post(change, ending, ending.post, is_holder=is_holder)
        elif isinstance(ending.result, Removed) and job.receipt == attempt.record.receipt:
            change.keep_deleted(attempt.key)
        if isinstance(ending.result, PressonceError):
            if is_holder and not (job.receipt or job.alarm or job.state == "dropped"):
                job.state = _state_after(ending.result, job)
                job.note = str(ending.result)
            change.save(job, ending.result.outcome, str(ending.result))


def _needs_lease(attempt: Attempt, record: Record) -> bool:
    """A job that has its post only reads, unless it may change it or a look shows that it must."""
    has_seen_its_post = any(copy.state == "final" for copy in attempt.look.copies)
    return not record.receipt or attempt.may_change_its_post or has_seen_its_post


def _keep_post(change: Change, ending: Ending, post: Copy, *, is_holder: bool) -> None:
    attempt = ending.attempt
    job = change[attempt.key]
    if not is_holder and job.receipt and job.receipt != attempt.record.receipt:
        return  # another worker has recorded something since, which may well be newer
    # A post that was seen in the trash must stay known after the trash is emptied.
    receipt = ending.receipt or outcomes.receipt_for(post, attempt.record, "found")
    if attempt.article:
        job.source = job.source or attempt.article.source
    change.keep(receipt, post, written=receipt.outcome in ("created", "updated"))
    if ending.read_anew_as and not job.read_anew_as:
        job.read_anew_as = ending.read_anew_as
        change.put(job)
    if ending.baseline and is_holder:
        job.baseline = ending.baseline
        job.intent = Intent()
        job.version = None
        job.custom_fields = {}
    twins = duplicates_of(post, attempt.look.copies)
    if twins:
        change.note_duplicates(job, [twin.id for twin in twins])


def _state_after(error: PressonceError, job: Record) -> Literal["held", "unfinished", "idle"]:
    if isinstance(error, Held):
        return "held"
    if error.retryable or job.intent.sent or job.intent.promote_sent_for:
        return "unfinished"
    return "idle"


def _unrecorded(ending: Ending, error: PressonceError) -> Ending:
    """A receipt that the ledger could not take becomes an error that still names the post."""
    if not ending.receipt:
        return ending
    error = error.saying("The post is on the site, and publishing again will adopt it.")
    return Ending(ending.attempt, error.about(**post_facts(ending.post)))
