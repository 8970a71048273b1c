"""The object that an orchestrator calls."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Self, cast, get_args

from pressonce._util.deadline import within
from pressonce.content.marker import LABEL, check_label
from pressonce.destinations.capabilities import Listing, require
from pressonce.destinations.protocol import Destination, Session
from pressonce.engine.early_links import EarlyLinks
from pressonce.engine.families import Families
from pressonce.engine.held import held_jobs
from pressonce.engine.linking import Linking, Steps
from pressonce.engine.options import IfChanged, MarkerStyle, RunOptions
from pressonce.engine.preview import Planned, Preview
from pressonce.engine.recorder import announce_held
from pressonce.engine.run import Run
from pressonce.engine.timing import Timing
from pressonce.errors import Failed, InvalidInput, PressonceError, Refused
from pressonce.guards import RepeatGuard, WriterGuard
from pressonce.ledger import Ledger, LedgerEvent, Record, default_location
from pressonce.model.article import Article, Job
from pressonce.model.change import NewStatus, StatusChange, StatusRequest
from pressonce.model.events import Event, announce
from pressonce.model.key import identify, key_for
from pressonce.model.receipt import Receipt, Result
lazy from pressonce.guards.calibration import Calibration, calibrate
lazy from pressonce.upkeep import health, lookup, receipts
lazy from pressonce.upkeep.adoption import Adoption, Match
lazy from pressonce.upkeep.lookup import Absent
lazy from pressonce.upkeep.reap import Reaper, Surplus
lazy from pressonce.upkeep.reconcile import Reconciled, reconcile
lazy from pressonce.upkeep.settle import Settlement

Jobs = Mapping[str, Article] | Iterable[tuple[str, Article]]


class Publisher:
    """Publishes each job once on one destination. It is safe to share between threads.

    Args:
        destination: The site and login, such as `WordPress(...)`.
        ledger: The file or URL of the ledger. By default PRESSONCE_LEDGER, or a local file.
        grace: The seconds after which an untouched draft may be taken over. By default
            PRESSONCE_GRACE, or 30.
        timeout: The seconds allowed for a job. By default four grace periods and a minute.
        label: The words before the key in a post's visible marker.
        marker: "hidden" keeps the marker from visitors. It is still stored and searched.
        repeats: What counts as a repeat of an earlier post. By default `RepeatGuard()`.
        only_when: The condition under which this process may write. By default
            PRESSONCE_ONLY_WHEN.
        on_event: Called with an `Event` for each step of each job.

    Raises `InvalidInput` for a bad option. Any method that uses the ledger may raise
    `LedgerError`. Use it in a `with` block, or call `close`.
    """

    def __init__(
        self,
        destination: Destination,
        *,
        ledger: str | Path | None = None,
        grace: float | None = None,
        timeout: float | None = None,
        label: str = LABEL,
        marker: MarkerStyle = "visible",
        repeats: RepeatGuard | None = None,
        only_when: str | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        if grace is None:
            grace = _seconds("grace period", os.environ.get("PRESSONCE_GRACE") or 30, least=1)
        else:
            grace = _seconds("grace period", grace, least=1)
        if timeout is None:
            # Long enough to outwait a crashed writer's lease and draft, then claim that draft.
            timeout = 4 * grace + 60
        timeout = _seconds("timeout", timeout, least=0.001)

        _check_choice("marker", marker, MarkerStyle)
        self.destination = destination
        self.ledger = Ledger(ledger or default_location(), destination.address)
        if destination.memory:
            destination.memory.connect(self.ledger)
        self.options = RunOptions(
            timing=Timing(grace),
            timeout=timeout,
            label=check_label(label),
            marker=marker,
            repeats=repeats or RepeatGuard(),
            on_event=on_event,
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
        """Make the job's one post, or adopt the post that it has. Return its receipt.

        `if_changed` says what to do when the job has a post and `article` differs: raise a
        "conflict", "update" the post, or "force" the update over a person's edit. `allow_repeat`
        passes over the repeat guard.

        Raises `InvalidInput` before any write; `Deferred` when a later call can finish the job;
        and `Conflict`, `Removed`, `Refused`, `Held` or `Failed` when the job ends with no
        receipt.
        """
        [result] = self.publish_many(
            [(job_id, article)], if_changed=if_changed, allow_repeat=allow_repeat
        )
        if isinstance(result, PressonceError):
            raise result
        return result

    def publish_many(
        self, jobs: Jobs, *, if_changed: IfChanged = "conflict", allow_repeat: bool = False
    ) -> list[Result]:
        """Publish a mapping of job ids to articles, or pairs of them, as `publish` does.

        A job goes after its parent, if that is among them, and not at all if the parent gets no
        post. It also goes after those that it links to.

        Returns a receipt or an error for each job, in the order given: a job's error is not
        raised. Raises `InvalidInput`, before any write, for a bad job or option, or a circle of
        parents.
        """
        checked = _checked_jobs(jobs)
        families = Families(checked)
        options = self._options_for(if_changed, allow_repeat)
        try:
            self.check_writer()
        except Refused as refusal:
            return [self._refuse(job, refusal) for job in checked]

        memory = self.destination.memory
        if not memory:
            return self._publish_in_order(checked, families, options)
        with memory.saving():
            results = self._publish_in_order(checked, families, options)
            if memory.is_recalled() and any(isinstance(result, Failed) for result in results):
                memory.drop()  # the site may have changed, so the next call asks it
        return results

    def preview(
        self, jobs: Jobs, *, if_changed: IfChanged = "conflict", allow_repeat: bool = False
    ) -> list[Result | Planned]:
        """Say what `publish_many` would do. Nothing is written to the site, nor of any job.

        Returns for each job, in order, a `Planned` write, or the receipt or error that it would
        get. Raises `InvalidInput` for a bad job or option.
        """
        announce_held(self.destination, self.ledger, self.options.on_event)
        options = self._options_for(if_changed, allow_repeat)
        families = Families(_checked_jobs(jobs))
        return families.preview(Preview(self.destination, self.ledger, options))

    def set_status(
        self,
        job_id_or_key: str,
        status: NewStatus,
        *,
        date: datetime | str | None = None,
        revision: int | None = None,
    ) -> Receipt:
        """Approve, schedule, take down, trash or put back a job's post. Return its receipt.

        Nothing else of the post is touched. "future" needs a `date`, with an offset. A change whose
        `revision` is not higher than the post's writes nothing.

        Raises `Conflict` for what looks like a late delivery or would make public a post that was
        taken down, unless a revision says that it is meant; `Failed` if the job has no post; and
        otherwise as `publish` does.
        """
        job_id, key = identify(job_id_or_key)
        asked = StatusRequest(status=status, date=cast(datetime, date), revision=revision)
        change = StatusChange(
            job_id=job_id, key=key, status=asked.status, date=asked.date, revision=asked.revision
        )
        self.check_writer()
        [result] = Run(self.destination, self.ledger, self.options).publish([change])
        if isinstance(result, PressonceError):
            raise result
        return result

    def find(self, job_id_or_key: str) -> Receipt | None:
        """Ask the site for a job's post. Return its receipt, or None if it is surely absent.

        Raises `Staged` for an unfinished draft, `Removed` for a trashed post, `InvalidInput` for
        a bad id, and `Failed` or `Deferred` if the site cannot be read.
        """
        [result] = self.find_many([job_id_or_key])
        if isinstance(result, PressonceError):
            raise result
        if isinstance(result, Absent):
            return None
        return result

    def find_many(self, job_ids_or_keys: Iterable[str]) -> list[Result | Absent]:
        """Ask the site for the posts of many jobs.

        Returns for each, in order, a receipt, `Absent`, or the error that `find` would raise.
        Raises `InvalidInput` for a bad id.
        """
        records = [Record(job_id=job_id, key=key) for job_id, key in map(identify, job_ids_or_keys)]
        if self.destination.kind == "one-shot":  # only the ledger knows of a send that is under way
            stored = self.ledger.records([record.key for record in records])
            records = [stored.get(record.key, record) for record in records]
        session = self.destination.open(writing=False)
        results: list[Result | Absent] = []
        for batch in lookup.findings(session, records, self.options):
            results.extend(finding.result for finding in batch)
        return results

    def receipt(self, job_id_or_key: str) -> Receipt | None:
        """Return the receipt that the ledger last recorded, or None. It makes no request.

        Raises `InvalidInput` for a bad id.
        """
        _, key = identify(job_id_or_key)
        record = self.ledger.records([key]).get(key)
        return record.receipt if record else None

    def receipts(
        self, since: datetime | date | str | None = None, refresh: bool = False
    ) -> list[Receipt]:
        """Return the receipt of every job that has had a post, in the order of their ids.

        `since` keeps the jobs whose records have changed since then; with no offset, it is local
        time. There is no request and no write unless `refresh`, which asks the site in batches and
        records what it shows. A post that is gone has the status "trash" or "deleted".

        Raises `InvalidInput` for a bad time, and `Failed` or `Deferred` if the site cannot be read.
        """
        recorded = receipts.recorded(self.ledger, _moment(since))
        if not (refresh and recorded):
            return recorded
        session = self.destination.open(writing=False)
        return receipts.refreshed(session, self.ledger, recorded, self.options.timeout)

    def adopt(self, jobs: Jobs, *, apply: bool = False) -> list[Match | PressonceError]:
        """Match jobs to the site's posts that have no key. With `apply`, take over the sure ones.

        Returns a `Match` or an error for each job, in order. It never creates a post, and without
        `apply` it writes nothing.

        Raises `InvalidInput` for a bad job, `Refused` if the writer guard forbids `apply`, and
        `Failed` or `Deferred`, before any write, if the site cannot be read.
        """
        checked = _checked_jobs(jobs)
        if apply:
            self.check_writer()
        session = self.destination.open(writing=True)
        return Adoption(session, self.ledger, self.options).adopt(checked, apply=apply)

    def recover(self) -> list[Result | Absent]:
        """Look up every unfinished job and record what is final. It never creates or promotes.

        Returns a receipt, `Absent` or an error for each. Raises `Refused` where the writer guard
        forbids writing.
        """
        return lookup.recover(self._open_for_writing(), self.ledger, self.options)

    def settle(
        self,
        job_id_or_key: str,
        *,
        post: str | int | None = None,
        retry: bool = False,
        drop: bool = False,
    ) -> Receipt | None:
        """Record a person's verdict: this `post` is the job's, it may `retry`, or `drop` it.

        `post` is an id or a URL. Returns its receipt, or None for the other two verdicts.

        Raises `InvalidInput` unless exactly one verdict is given, `Conflict` if the site
        contradicts it, `Refused` where the writer guard forbids writing, and `Failed` or
        `Deferred` if the site cannot be read.
        """
        verdicts = [post is not None, retry, drop]
        if verdicts.count(True) != 1:
            raise InvalidInput("Give exactly one verdict: --post ID_OR_URL, --retry or --drop.")
        job_id, key = identify(job_id_or_key)
        settlement = Settlement(self._open_for_writing(), self.ledger, self.options, job_id, key)
        try:
            with within(self.options.timeout):
                if post is not None:
                    return settlement.adopt(str(post).strip())
                if retry:
                    settlement.retry()
                else:
                    settlement.drop()
        except PressonceError as error:
            raise error.about(job_id=job_id, key=key) from None
        return None

    def reconcile(self) -> Reconciled:
        """Add the site's keyed posts to the ledger, and note duplicates. Return the counts.

        Raises `Refused` where the writer guard forbids writing, and `Failed` or `Deferred` if
        the site cannot be read.
        """
        return reconcile(self._open_for_writing(), self.ledger)

    def reap(self, *, apply: bool = False) -> list[Surplus]:
        """Return the duplicates, edited clones and abandoned drafts on the site.

        With `apply`, all but the clones are removed, and each entry says whether that worked.
        Where there are unfinished drafts, it may watch them for a grace period first.
        Raises `Refused` if the writer guard forbids that, and `Failed` or `Deferred` if the site
        cannot be read.
        """
        if apply:
            self.check_writer()
        # Even a dry run needs a writer's session: a reader's may stop at the first final copy.
        session = self.destination.open(writing=True)
        return Reaper(session, self.ledger, self.options).reap(apply=apply)

    def status(self) -> health.Health:
        """Return the jobs that are held, unfinished, overdue or duplicated, with totals.

        Raises `Failed` or `Deferred` if the site cannot be read.
        """
        with within(self.options.timeout):
            return health.health(self.destination, self.ledger)

    def held(self) -> list[Record]:
        """Return the records of the jobs that wait for a person. It makes no request."""
        return held_jobs(self.destination, self.ledger)

    def history(self, job_id_or_key: str) -> list[LedgerEvent]:
        """Return what the ledger noted about a job. It makes no request.

        Raises `InvalidInput` for a bad id.
        """
        _, key = identify(job_id_or_key)
        return self.ledger.events(key=[key])

    def calibrate(self) -> Calibration:
        """Return how the site's recent posts score against each other, to tune `RepeatGuard`.

        Raises `Failed` or `Deferred` if the site cannot be read.
        """
        with within(self.options.timeout):
            session = self.destination.open(writing=False)
            return calibrate(require(session, Listing).recent())

    def check_writer(self) -> None:
        """Raise `Refused` if the writer guard (`only_when`) forbids writing here."""
        if self._writer_guard:
            self._writer_guard.check()

    def close(self) -> None:
        """Close the connections to the destination and to the ledger."""
        self.destination.close()
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _publish_in_order(
        self, jobs: Sequence[Job], families: Families, options: RunOptions
    ) -> list[Result]:
        """Publish parents before their children, and posts before those that link to them."""
        early_links = EarlyLinks(self.destination, options)
        if options.on_event:
            options = replace(options, on_event=early_links.on_event)

        def publish(some: Sequence[Job]) -> list[Result]:
            return Run(self.destination, self.ledger, options).publish(some)

        def preview(some: Sequence[Job]) -> list[Result | Planned]:
            return Families(some).preview(Preview(self.destination, self.ledger, options))

        def find(keys: Sequence[str]) -> list[Result | Absent]:
            session = self.destination.open(writing=False)
            return lookup.find_by_receipts(session, self.ledger, keys, options.timeout)

        def give_up(job: Job, error: PressonceError) -> Result:
            result = self._refuse(job, error)
            linking.note(job, result)
            return result

        steps = Steps(publish, preview, find, give_up)
        linking = Linking(jobs, self.destination, self.ledger, steps, early_links, options.timeout)
        try:
            return early_links.checked(families.run(linking.publish, give_up))
        finally:
            early_links.release()

    def _open_for_writing(self) -> Session:
        self.check_writer()
        return self.destination.open(writing=True)

    def _options_for(self, if_changed: IfChanged, allow_repeat: bool) -> RunOptions:
        _check_choice("if_changed", if_changed, IfChanged)
        options = replace(self.options, if_changed=if_changed)
        if allow_repeat:
            return replace(options, repeats=RepeatGuard(policy="off"))
        return options

    def _refuse(self, job: Job, refusal: PressonceError) -> Result:
        """Return the refusal as this job's result, and tell the listener."""
        result = refusal.about(job_id=job.job_id, key=key_for(job.job_id))
        event = Event(result.outcome, self.destination.address, result.job_id, result.key, result)
        announce(event, self.options.on_event)
        return result


def _checked_jobs(jobs: Jobs) -> list[Job]:
    pairs = jobs.items() if isinstance(jobs, Mapping) else jobs
    return [_checked_job(pair) for pair in pairs]


def _checked_job(pair: object) -> Job:
    if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[1], Article)):
        raise InvalidInput("Each job must be a pair: (job_id, Article).")
    job = Job(*pair)
    key_for(job.job_id)  # Raises for a bad id now, before any job of the batch is written.
    return job


def _check_choice(name: str, given: str, literal: object) -> None:
    choices = get_args(literal)
    if given not in choices:
        raise InvalidInput(f"{name} must be one of {', '.join(choices)}, not {given!r}.")


def _moment(given: datetime | date | str | None) -> datetime | None:
    if given is None:
        return None
    try:
        return datetime.fromisoformat(str(given)).astimezone()
    except ValueError, OverflowError:
        raise InvalidInput(
            f"since must be a date or a time such as 2031-03-09T14:00+01:00, not {given!r}."
        ) from None


def _seconds(name: str, given: str | float, *, least: float) -> float:
    try:
        if least <= float(given) < math.inf:
            return float(given)
    except ValueError:
        pass
    raise InvalidInput(f"The {name} must be a number of seconds, {least} or more, not {given!r}.")
