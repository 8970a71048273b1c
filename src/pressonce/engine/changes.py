"""Reading what a change to an existing post depends on, a batch at a time, and judging it."""

from collections.abc import Sequence
from dataclasses import replace

from pressonce._util import clock
from pressonce.destinations.capabilities import Statuses, Updates, require
from pressonce.destinations.protocol import Session
from pressonce.engine import baseline
from pressonce.engine.attempt import Attempt
from pressonce.engine.evidence import own_post
from pressonce.engine.phases import InDoubt
from pressonce.engine.results import Ending, failure, unchanged
from pressonce.engine.updates import NothingToWrite
from pressonce.errors import Deferred, PressonceError
from pressonce.model.copy import Look


def judge(session: Session, attempts: Sequence[Attempt]) -> list[Ending]:
    """Return the endings of the jobs, all with the step UPDATE, that must write nothing."""
    if not attempts:
        return []
    try:
        _read(session, attempts)
    except Deferred as error:
        for attempt in attempts:
            attempt.forget_look()
            attempt.patience.back_off(error, clock.now())
        return []
    except PressonceError as error:
        return [failure(attempt, attempt.targets[0], error) for attempt in attempts]
    endings = []
    for attempt in attempts:
        verdict = attempt.plan_change()
        if isinstance(verdict, NothingToWrite):
            endings.append(unchanged(attempt, attempt.targets[0], verdict))
        elif isinstance(verdict, PressonceError):
            endings.append(failure(attempt, attempt.targets[0], verdict))
    return endings


def landed_changes(session: Session, looks: Sequence[tuple[Attempt, Look]]) -> set[str]:
    """Return the keys of the jobs whose unanswered change is all on the site."""
    in_doubt = []
    for attempt, look in looks:
        if isinstance(attempt.phase, InDoubt) and attempt.phase.write.kind == "update":
            post = own_post(look, attempt.record)
            if post and attempt.intent.pending:
                in_doubt.append((attempt.intent.pending, post))
    try:
        posts = session.read_in_full([post for _, post in in_doubt]) if in_doubt else []
    except Deferred:
        return set()  # it stays in doubt
    return {
        post.key
        for (pending, _), post in zip(in_doubt, posts, strict=True)
        if baseline.has_landed(pending, post)
    }


def _read(session: Session, attempts: Sequence[Attempt]) -> None:
    require(session, Updates if attempts[0].article else Statuses)
    posts = session.read_in_full([attempt.targets[0] for attempt in attempts])
    for attempt, post in zip(attempts, posts, strict=True):
        attempt.step = replace(attempt.step, copy=post)
    unread = [attempt for attempt in attempts if attempt.article and not attempt.wanted]
    if unread:
        wanted = session.wanted([attempt.submission for attempt in unread])
        for attempt, fields in zip(unread, wanted, strict=True):
            attempt.wanted = fields
