"""The object that an orchestrator calls."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self, get_args

from pressonce._util.deadline import within
from pressonce.content.marker import LABEL, check_label
from pressonce.destinations.capabilities import Listing, require
from pressonce.destinations.protocol import Destination, Session
from pressonce.engine.election import Timing
from pressonce.engine.held import held_jobs
from pressonce.engine.preview import Planned, preview
from pressonce.engine.recorder import announce_held
from pressonce.engine.results import IfChanged
from pressonce.engine.run import Run, RunOptions
from pressonce.errors import InvalidInput, PressonceError, Refused
from pressonce.guards import RepeatGuard, WriterGuard
from pressonce.guards.calibration import Calibration, calibrate
from pressonce.ledger import Ledger, LedgerEvent, Record, default_location
from pressonce.model.article import Article, Job
from pressonce.model.events import Event, announce
from pressonce.model.key import identify, key_for
from pressonce.model.receipt import Receipt, Result
from pressonce.upkeep import duplicates, health, lookup, settle
from pressonce.upkeep.lookup import Absent

Jobs = Mapping[str, Article] | Iterable[tuple[str, Article]]


class Publisher:
    """Publishes each job once on one destination. It is safe to share between threads."""

    def __init__(
        self,
        destination: Destination,
        *,
        ledger: str | Path | None = None,
        grace: float | None = None,
        timeout: float | None = None,
        label: str = LABEL,
        repeats: RepeatGuard | None = None,
        only_when: str | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        grace = _seconds(
            "grace period", os.environ.get("PRESSONCE_GRACE") or 30 if grace is None else grace, 1
        )
        # Long enough to outwait a crashed writer's lease and draft, and then to claim that draft.
        timeout = _seconds("timeout", 4 * grace + 60 if timeout is None else timeout, 0.001)
        self.destination = destination
        self.ledger = Ledger(ledger or default_location(), destination.address)
        label, repeats = check_label(label), repeats or RepeatGuard()
        self.options = RunOptions(
            timing=Timing(grace), timeout=timeout, label=label, repeats=repeats, on_event=on_event
        )
        only_when = only_when or os.environ.get("PRESSONCE_ONLY_WHEN")
        self._writer_guard = WriterGuard.parse(only_when) if only_when else None

    def publish(
        self,
        article: Article,
        *,
        job_id: str,
        if_changed: IfChanged = "conflict",
        allow_repeat: bool = False,
    ) -> Receipt:
        """The job's one post, made now or adopted. Any other outcome is raised."""
        [result] = self.publish_many(
            [(job_id, article)], if_changed=if_changed, allow_repeat=allow_repeat
        )
        if isinstance(result, PressonceError):
            raise result
        return result

    def publish_many(
        self, jobs: Jobs, *, if_changed: IfChanged = "conflict", allow_repeat: bool = False
    ) -> list[Result]:
        """A receipt or an error for each job, in order. Bad input is raised before any write."""
        checked, options = _checked(jobs), self._options_for(if_changed, allow_repeat)
        try:
            self.check_writer()
        except Refused as refusal:
            return [
                self._announced(refusal.about(job_id=job.job_id, key=key_for(job.job_id)))
                for job in checked
            ]
        return Run(self.destination, self.ledger, options).publish(checked)

    def preview(
        self, jobs: Jobs, *, if_changed: IfChanged = "conflict", allow_repeat: bool = False
    ) -> list[Result | Planned]:
        """What `publish_many` would do with each job. It writes nothing, to the site or to the ledger."""
        announce_held(self.destination, self.ledger, self.options.on_event)
        return preview(
            self.destination,
            self.ledger,
            self._options_for(if_changed, allow_repeat),
            _checked(jobs),
        )

    def find(self, job_id_or_key: str) -> Receipt | None:
        """Ask the site. None means surely absent; a draft, a trashed post or a failed lookup is raised."""
        [result] = self.find_many([job_id_or_key])
        if isinstance(result, PressonceError):
            raise result
        return None if isinstance(result, Absent) else result

    def find_many(self, job_ids_or_keys: Iterable[str]) -> list[Result | Absent]:
        records = [Record(job_id=job_id, key=key) for job_id, key in map(identify, job_ids_or_keys)]
        found = lookup.findings(self.destination.open(writing=False), records, self.options.timeout)
        return [each.result for some in found for each in some]

    def receipt(self, job_id_or_key: str) -> Receipt | None:
        """What the ledger last recorded. It makes no request."""
        key = identify(job_id_or_key)[1]
        record = self.ledger.records([key]).get(key)
        return record.receipt if record else None

    def recover(self) -> list[Result | Absent]:
        """Look up every unfinished job and record what is final. It never creates or promotes."""
        return lookup.recover(self._writing(), self.ledger, self.options.timeout)

    def settle(
        self,
        job_id_or_key: str,
        *,
        post: str | int | None = None,
        retry: bool = False,
        drop: bool = False,
    ) -> Receipt | None:
        """Record a person's verdict: this `post` is the job's, it may `retry`, or `drop` it."""
        if [post is not None, retry, drop].count(True) != 1:
            raise InvalidInput("Give exactly one verdict: --post ID_OR_URL, --retry or --drop.")
        job_id, key = identify(job_id_or_key)
        session = self._writing()
        job = self.ledger.records([key]).get(key) or Record(key=key, job_id=job_id)
        try:
            with within(self.options.timeout):
                if post is not None:
                    return settle.adopt(
                        session, self.ledger, job, str(post).strip(), self.options.label
                    )
                if retry:
                    settle.retry(session, self.ledger, job)
                else:
                    settle.drop(self.ledger, job)
        except PressonceError as error:
            raise error.about(job_id=job.job_id, key=key) from None
        return None

    def reconcile(self) -> duplicates.Reconciled:
        """Add the site's keyed posts to the ledger, and note duplicates."""
        return duplicates.reconcile(self._writing(), self.ledger)

    def reap(self, *, apply: bool = False) -> list[duplicates.Surplus]:
        """Duplicates, clones and abandoned drafts. With `apply`, all but the clones are removed."""
        session = self._writing() if apply else self.destination.open(writing=True)
        return duplicates.reap(
            session, self.ledger, self.options.timing.grace, self.options.timeout, apply=apply
        )

    def status(self) -> health.Health:
        with within(self.options.timeout):
            return health.health(self.destination, self.ledger)

    def held(self) -> list[Record]:
        """The jobs that wait for a person. It makes no request."""
        return held_jobs(self.destination, self.ledger)

    def history(self, job_id_or_key: str) -> list[LedgerEvent]:
        return self.ledger.events(key=[identify(job_id_or_key)[1]])

    def calibrate(self) -> Calibration:
        """How the site's recent posts score against each other."""
        with within(self.options.timeout):
            return calibrate(require(self.destination.open(writing=False), Listing).recent())

    def check_writer(self) -> None:
        """Raises `Refused` where the writer guard forbids writing."""
        if self._writer_guard:
            self._writer_guard.check()

    def close(self) -> None:
        self.destination.close()
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _writing(self) -> Session:
        self.check_writer()
        return self.destination.open(writing=True)

    def _options_for(self, if_changed: IfChanged, allow_repeat: bool) -> RunOptions:
        if if_changed not in get_args(IfChanged):
            raise InvalidInput(
                f"if_changed must be one of {', '.join(get_args(IfChanged))}, not {if_changed!r}."
            )
        repeats = RepeatGuard(policy="off") if allow_repeat else self.options.repeats
        return replace(self.options, if_changed=if_changed, repeats=repeats)

    def _announced(self, result: Result) -> Result:
        announce(
            Event(result.outcome, self.destination.address, result.job_id, result.key, result),
            self.options.on_event,
        )
        return result


def _checked(jobs: Jobs) -> list[Job]:
    return [_job(job) for job in (jobs.items() if isinstance(jobs, Mapping) else jobs)]


def _job(job: object) -> Job:
    if not (isinstance(job, tuple | list) and len(job) == 2 and isinstance(job[1], Article)):
        raise InvalidInput("Each job must be a pair: (job_id, Article).")
    key_for(job[0])
    return Job(*job)


def _seconds(name: str, given: str | float, least: float) -> float:
    try:
        if least <= float(given) < math.inf:
            return float(given)
    except ValueError:
        pass
    raise InvalidInput(f"The {name} must be a number of seconds, {least} or more, not {given!r}.")
