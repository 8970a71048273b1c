"""A dry run: the same lookups, election and guards, with nothing written to site or ledger."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.protocol import Destination
from pressonce.engine.attempt import Attempt
from pressonce.engine.batches import LARGEST_WAVE
from pressonce.engine.election import Do
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.engine.phases import Electing
from pressonce.engine.preflight import Preflight
from pressonce.engine.results import ending_of, refused_update
from pressonce.errors import PressonceError
from pressonce.ledger import Ledger
from pressonce.model.article import Job
from pressonce.model.copy import post_facts
from pressonce.model.key import key_for
from pressonce.model.receipt import Result


class Planned(NamedTuple):
    """A write that publishing would make."""

    job_id: str
    key: str
    outcome: Literal["would-create", "would-finish", "would-update"]
    status: str
    post_id: str | None = None
    url: str | None = None


class Preview:
    def __init__(self, destination: Destination, ledger: Ledger, options: RunOptions) -> None:
        self._session = destination.open(writing=True)
        self._ledger = ledger
        self._options = options
        self._preflight = Preflight(self._session, ledger, options.repeats, is_preview=True)

    def of(self, jobs: Sequence[Job]) -> list[Result | Planned]:
        """Return, for each job, its result or the write that publishing would make."""
        self._session.expect([key_for(job.job_id) for job in jobs])
        results: list[Result | Planned] = []
        for wave in chunks(jobs, LARGEST_WAVE):
            attempts = [Attempt(job, self._options) for job in wave]
            with within(self._options.timeout):
                previewed = answers(self._preview_wave, attempts)
            for attempt, result in zip(attempts, previewed, strict=True):
                if isinstance(result, PressonceError):
                    result = result.about(job_id=attempt.job_id, key=attempt.key)
                results.append(result)
        return results

    def _preview_wave(self, attempts: Sequence[Attempt]) -> list[Result | Planned]:
        records = self._ledger.records([attempt.key for attempt in attempts])
        for attempt in attempts:
            attempt.follow(records.get(attempt.key, attempt.record))
            # As the job will stand once any lease and any write in flight are over.
            attempt.phase = Electing()
        looks, span = look_for(self._session, [attempt.query for attempt in attempts])

        results: dict[Attempt, Result | Planned] = {}
        for attempt, look in zip(attempts, looks, strict=True):
            step = attempt.decide(look, span)
            ending = ending_of(attempt, self._options.if_changed)
            if not ending and step.do is Do.UPDATE:
                ending = refused_update(self._session, attempt, self._options.if_changed)
            if ending:
                results[attempt] = ending.result
            elif look.doubt and step.do is Do.WAIT:
                results[attempt] = look.doubt

        writers = [attempt for attempt in attempts if attempt not in results]
        for attempt, refusal in zip(writers, answers(self._preflight.check, writers), strict=True):
            results[attempt] = refusal or _planned(attempt)
        return [results[attempt] for attempt in attempts]


def _planned(attempt: Attempt) -> Planned:
    facts = post_facts(attempt.step.copy) | {"status": attempt.submission.article.status}
    if attempt.step.do is Do.STAGE:
        return Planned(attempt.job_id, attempt.key, "would-create", **facts)
    if attempt.step.do in (Do.UPDATE, Do.COMPLETE):
        return Planned(attempt.job_id, attempt.key, "would-update", **facts)
    return Planned(attempt.job_id, attempt.key, "would-finish", **facts)
