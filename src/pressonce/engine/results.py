"""How a job's turn ends, and what the ledger keeps of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pressonce.destinations.capabilities import Updates, require
from pressonce.destinations.protocol import Session
from pressonce.engine import outcomes
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import Do, duplicates_of
from pressonce.engine.updates import objection
from pressonce.errors import Conflict, Failed, Held, PressonceError, Refused
from pressonce.ledger import Change
from pressonce.model.copy import Copy, post_facts
from pressonce.model.key import field_digest
from pressonce.model.receipt import Outcome, Receipt, Result

IfChanged = Literal["conflict", "adopt", "update", "force"]


@dataclass(frozen=True)
class Ending:
    attempt: Attempt
    result: Result
    post: Copy | None = None
    receipt: Receipt | None = None
    """To be recorded even when the result is a conflict."""


def ending_of(attempt: Attempt, if_changed: IfChanged) -> Ending | None:
    """None while there is more to do, as there is for a post that is to be updated."""
    step, post = attempt.step, attempt.step.copy
    if step.do is Do.ADOPT and post:
        return _adoption(attempt, post, if_changed)
    if attempt.record.state == "dropped":
        said = "A person dropped this job. `pressonce settle --retry` brings it back."
        return Ending(attempt, Refused(said, guard="dropped"))
    if step.do is Do.REMOVED:
        return Ending(attempt, outcomes.removed(post, attempt.record), post)
    if step.do is Do.HOLD and not isinstance(attempt.error, Held):
        return Ending(attempt, outcomes.held(step.why, post))
    if step.do is Do.CLAIM and post and post.post_type != attempt.submission.article.post_type:
        return Ending(attempt, _other_type(post))
    return Ending(attempt, attempt.error) if attempt.error else None


def success(attempt: Attempt, post: Copy, outcome: Outcome) -> Ending:
    receipt = outcomes.receipt_for(post, attempt.record, outcome, attempt.look.copies)
    if outcome != "adopted":
        receipt = receipt.model_copy(update={"fingerprint": attempt.submission.fingerprint})
    return Ending(attempt, receipt, post, receipt)


def failure(attempt: Attempt, post: Copy, error: PressonceError) -> Ending:
    """The job has its post, which is recorded, but the call did not get what it asked for."""
    return Ending(
        attempt, error.about(**post_facts(post)), post, success(attempt, post, "adopted").receipt
    )


def refused_update(session: Session, attempt: Attempt, if_changed: IfChanged) -> Ending | None:
    post, article = attempt.step.copy, attempt.submission.article
    assert post
    try:
        require(session, Updates)
    except Failed as error:
        return failure(attempt, post, error)
    stored = session.custom_fields(post) if article.custom_fields else {}
    if why := objection(post, stored, attempt.record, article, force=if_changed == "force"):
        return failure(attempt, post, Conflict(f"Post {post.id} was left as it is: {why}"))
    return None


def record(change: Change, ending: Ending, holder: str) -> None:
    attempt, result, post = ending.attempt, ending.result, ending.post
    job = change[attempt.key]
    job.job_id = job.job_id or attempt.job_id
    if is_holder := job.holder == holder:
        job.holder, job.intent = None, attempt.intent
        job.loose |= attempt.lost_creates > 0
    if post and not post.never_live:
        # A post that was seen in the trash must stay known after the trash is emptied.
        receipt = ending.receipt or outcomes.receipt_for(post, attempt.record, "found")
        if written := receipt.outcome in ("created", "updated"):
            job.custom_fields = {
                name: field_digest(value)
                for name, value in attempt.submission.article.custom_fields.items()
            }
        job.source = job.source or attempt.submission.article.source
        change.keep(receipt, post, written=written, force=is_holder)
        if twins := [twin.id for twin in duplicates_of(post, attempt.look.copies)]:
            change.note_duplicates(job, twins)
    if isinstance(result, PressonceError):
        if is_holder and not (job.receipt or job.alarm or job.state == "dropped"):
            is_open = result.retryable or job.intent.sent or job.intent.pledged
            job.state = "held" if isinstance(result, Held) else "unfinished" if is_open else "idle"
            job.note = str(result)
        change.save(job, result.outcome, str(result))


def _adoption(attempt: Attempt, post: Copy, if_changed: IfChanged) -> Ending | None:
    if attempt.has_promoted and post.id == attempt.intent.pledged:
        return success(attempt, post, "created")
    adopted = success(attempt, post, "adopted")
    assert adopted.receipt
    if if_changed == "adopt":
        return adopted
    if post.post_type != attempt.submission.article.post_type:
        return failure(attempt, post, _other_type(post))
    if adopted.receipt.fingerprint == attempt.submission.fingerprint:
        return success(attempt, post, "updated") if attempt.has_updated else adopted
    if if_changed != "conflict":
        return failure(attempt, post, attempt.error) if attempt.error else None
    if adopted.receipt.fingerprint is None:  # unknown is not different
        return adopted
    said = (
        f"The job already has post {post.id}, made from other input. Nothing was written. "
        "To change that post pass --update; for a new post, use a new job id."
    )
    return failure(attempt, post, Conflict(said))


def _other_type(post: Copy) -> Conflict:
    said = (
        f"The job already has a {post.post_type}, {post.id}, and its type cannot change. "
        "Nothing was written."
    )
    return Conflict(said, **post_facts(post))
