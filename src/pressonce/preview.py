"""A dry run: the same lookups, election and guards, with nothing written to the site or the ledger."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pressonce import outcomes
from pressonce.article import Job
from pressonce.attempt import Attempt
from pressonce.destinations.concurrency import chunks
from pressonce.destinations.deadline import within
from pressonce.destinations.protocol import Destination, Session, Submission, answers, look_for
from pressonce.election import Do
from pressonce.endings import ending_of, refused_update
from pressonce.errors import PressonceError
from pressonce.key import key_for
from pressonce.ledger import Ledger
from pressonce.receipt import Result
from pressonce.run import LARGEST_WAVE, Terms
from pressonce.screening import Screening


class Planned(NamedTuple):
    """A write that publishing would make."""

    job_id: str
    key: str
    outcome: Literal["would-create", "would-finish", "would-update"]
    status: str
    post_id: str | None = None
    url: str | None = None


def preview(destination: Destination, ledger: Ledger, terms: Terms, jobs: Sequence[Job]) -> list[Result | Planned]:
    session, results = destination.open(writing=True), []
    screening = Screening(session, ledger, terms.repeats, is_preview=True)
    session.expect([key_for(job.job_id) for job in jobs])
    for some in chunks(jobs, LARGEST_WAVE):
        attempts = [
            Attempt(0, job_id, Submission(key_for(job_id), article, article.fingerprint, terms.label), terms.timing)
            for job_id, article in some
        ]
        with within(terms.timeout):
            walked = answers(lambda wave: _walk(wave, session, ledger, screening, terms), attempts)
        for attempt, result in zip(attempts, walked, strict=True):
            is_error = isinstance(result, PressonceError)
            results.append(result.about(job_id=attempt.job_id, key=attempt.key) if is_error else result)  # type: ignore[union-attr]
    return results


def _walk(
    attempts: Sequence[Attempt], session: Session, ledger: Ledger, screening: Screening, terms: Terms
) -> list[Result | Planned]:
    records, now = ledger.records([attempt.key for attempt in attempts]), time.monotonic()
    for attempt in attempts:
        # As it will stand once any lease and any write in flight are over.
        attempt.resume(records.get(attempt.key, attempt.record), True, float("inf"), now)
        attempt.record.state = "unfinished" if attempt.record.state == "idle" else attempt.record.state
    results: dict[Attempt, Result | Planned] = {}
    for attempt, look in zip(attempts, look_for(session, [attempt.query for attempt in attempts]), strict=True):
        is_adoption = attempt.decide(look, now, now).do is Do.ADOPT
        ending = ending_of(attempt, terms.if_changed) or (
            is_adoption and refused_update(session, attempt, terms.if_changed)
        )
        if ending:
            results[attempt] = ending.result
    writes = [attempt for attempt in attempts if attempt not in results]
    for attempt, refusal in zip(writes, screening(writes) if writes else (), strict=True):
        do, facts = attempt.step.do, outcomes.facts(attempt.step.copy) | {"status": attempt.submission.article.status}
        if do is Do.STAGE:
            results[attempt] = refusal or Planned(attempt.job_id, attempt.key, "would-create", **facts)
        else:
            planned = Planned(
                attempt.job_id, attempt.key, "would-update" if do is Do.ADOPT else "would-finish", **facts
            )
            results[attempt] = refusal or planned
    return [results[attempt] for attempt in attempts]
