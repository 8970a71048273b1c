"""A dry run: the same lookups, election and guards, with no write to the site or ledger."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.protocol import Destination, Session, Submission, look_for
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import Do
from pressonce.engine.preflight import Preflight
from pressonce.engine.results import ending_of, refused_update
from pressonce.engine.run import LARGEST_WAVE, RunOptions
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


def preview(
    destination: Destination, ledger: Ledger, options: RunOptions, jobs: Sequence[Job]
) -> list[Result | Planned]:
    session = destination.open(writing=True)
    results: list[Result | Planned] = []
    preflight = Preflight(session, ledger, options.repeats, is_preview=True)
    session.expect([key_for(job.job_id) for job in jobs])
    for some in chunks(jobs, LARGEST_WAVE):
        attempts = [
            Attempt(
                0,
                job_id,
                Submission(key_for(job_id), article, article.fingerprint, options.label),
                options.timing,
            )
            for job_id, article in some
        ]
        with within(options.timeout):
            walked = answers(
                lambda wave: _walk(wave, session, ledger, preflight, options), attempts
            )
        for attempt, result in zip(attempts, walked, strict=True):
            if isinstance(result, PressonceError):
                result = result.about(job_id=attempt.job_id, key=attempt.key)
            results.append(result)
    return results


def _walk(
    attempts: Sequence[Attempt],
    session: Session,
    ledger: Ledger,
    preflight: Preflight,
    options: RunOptions,
) -> list[Result | Planned]:
    records, now = ledger.records([attempt.key for attempt in attempts]), time.monotonic()
    for attempt in attempts:
        # As it will stand once any lease and any write in flight are over.
        attempt.resume(records.get(attempt.key, attempt.record), True, float("inf"), now)
        attempt.record.state = (
            "unfinished" if attempt.record.state == "idle" else attempt.record.state
        )
    results: dict[Attempt, Result | Planned] = {}
    for attempt, look in zip(
        attempts, look_for(session, [attempt.query for attempt in attempts]), strict=True
    ):
        is_adoption = attempt.decide(look, now, now).do is Do.ADOPT
        ending = ending_of(attempt, options.if_changed) or (
            is_adoption and refused_update(session, attempt, options.if_changed)
        )
        if ending:
            results[attempt] = ending.result
    writes = [attempt for attempt in attempts if attempt not in results]
    for attempt, refusal in zip(writes, preflight(writes) if writes else (), strict=True):
        do, facts = (
            attempt.step.do,
            post_facts(attempt.step.copy) | {"status": attempt.submission.article.status},
        )
        if do is Do.STAGE:
            results[attempt] = refusal or Planned(
                attempt.job_id, attempt.key, "would-create", **facts
            )
        else:
            planned = Planned(
                attempt.job_id,
                attempt.key,
                "would-update" if do is Do.ADOPT else "would-finish",
                **facts,
            )
            results[attempt] = refusal or planned
    return [results[attempt] for attempt in attempts]
