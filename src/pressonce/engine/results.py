"""Whether a job's step ends it, and with what result."""

from __future__ import annotations

from dataclasses import dataclass

from pressonce.destinations.capabilities import Updates, require
from pressonce.destinations.protocol import Session
from pressonce.engine import outcomes
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import Do
from pressonce.engine.options import IfChanged
from pressonce.engine.updates import objection
from pressonce.errors import Conflict, Deferred, Failed, Held, PressonceError, Refused, Staged
from pressonce.model.copy import Copy, post_facts
from pressonce.model.receipt import Outcome, Receipt, Result

MAY_BE_LIVE = "An earlier request may have made the post live. If so, publishing again adopts it."


@dataclass(frozen=True)
class Ending:
    attempt: Attempt
    result: Result
    post: Copy | None = None
    receipt: Receipt | None = None
    """To be recorded even when the result is a conflict."""


def ending_of(attempt: Attempt, if_changed: IfChanged) -> Ending | None:
    """Return how the job ends on its present step, or None if there is more to do."""
    step = attempt.step
    post = step.copy
    if post and post.state == "final":
        if step.do is Do.ADOPT:
            return _adoption(attempt, post, if_changed)
        return failure(attempt, post, attempt.error) if attempt.error else None
    if attempt.record.state == "dropped":
        said = "A person dropped this job. `pressonce settle --retry` brings it back."
        return Ending(attempt, Refused(said, guard="dropped"))
    if step.do is Do.REMOVED:
        return Ending(attempt, outcomes.removed(post, attempt.record), post)
    # A one-shot sender's own account of why it is held says more.
    if step.do is Do.HOLD and not isinstance(attempt.error, Held):
        return Ending(attempt, outcomes.held(step.why, post))
    if step.do is Do.CLAIM and post and post.post_type != attempt.submission.article.post_type:
        return Ending(attempt, _other_type(post))
    if attempt.error:
        return Ending(attempt, attempt.error)
    if attempt.look.doubt and not attempt.look.doubt.retryable:
        return cut_short(attempt, attempt.look.doubt)
    return None


def success(attempt: Attempt, post: Copy, outcome: Outcome) -> Ending:
    """Return the ending of a job that has the post it asked for."""
    receipt = outcomes.receipt_for(post, attempt.record, outcome, attempt.look.copies)
    if outcome != "adopted":
        receipt = receipt.model_copy(update={"fingerprint": attempt.submission.fingerprint})
    return Ending(attempt, receipt, post, receipt)


def failure(attempt: Attempt, post: Copy, error: PressonceError) -> Ending:
    """Return the ending of a job that has its post, when the call did not get what it asked for."""
    receipt = success(attempt, post, "adopted").receipt
    return Ending(attempt, error.about(**post_facts(post)), post, receipt)


def cut_short(attempt: Attempt, error: PressonceError) -> Ending:
    """Return the ending of a job that an outside error stopped, saying what is now on the site."""
    result = attempt.error or error.about(**post_facts(attempt.record.receipt or attempt.draft))
    if attempt.intent.promote_sent_for:
        result = result.saying(MAY_BE_LIVE)
    elif attempt.draft and result.retryable:
        result = Staged(f"{result} Only an unfinished draft exists.", **vars(result))
    return Ending(attempt, result)


def out_of_time(attempt: Attempt) -> Ending:
    """Return the ending of a job whose time or tries have run out."""
    if attempt.error:
        return Ending(attempt, attempt.error)
    why = attempt.step.why or "the site is slow"
    if not attempt.is_leased:
        why = "another worker holds its lease"
    said = f"The time allowed ran out: {why}. {attempt.patience.last_setback}".strip()
    facts = post_facts(attempt.draft)
    if attempt.intent.promote_sent_for:
        return Ending(attempt, Deferred(f"{said} {MAY_BE_LIVE}", **facts))
    kind = Staged if attempt.draft else Deferred
    return Ending(attempt, kind(f"{said} Publishing again is safe.", **facts))


def refused_update(session: Session, attempt: Attempt, if_changed: IfChanged) -> Ending | None:
    """Return the ending of an update that must not be sent, or None if it may be."""
    post = attempt.step.copy
    article = attempt.submission.article
    assert post
    try:
        require(session, Updates)
    except Failed as error:
        return failure(attempt, post, error)
    stored = session.custom_fields(post) if article.custom_fields else {}
    why = objection(post, stored, attempt.record, article, force=if_changed == "force")
    if why:
        return failure(attempt, post, Conflict(f"Post {post.id} was left as it is: {why}"))
    return None


def _adoption(attempt: Attempt, post: Copy, if_changed: IfChanged) -> Ending:
    made_from = outcomes.fingerprint_of(post, attempt.record)
    is_same_input = made_from == attempt.submission.fingerprint
    if attempt.has_promoted(post) and is_same_input:
        return success(attempt, post, "created")
    if if_changed == "adopt":
        return success(attempt, post, "adopted")
    if post.post_type != attempt.submission.article.post_type:
        return failure(attempt, post, _other_type(post))
    if is_same_input and Do.UPDATE in attempt.sent:
        return success(attempt, post, "updated")
    if is_same_input or made_from is None:  # unknown is not different
        return success(attempt, post, "adopted")
    said = (
        f"The job already has post {post.id}, made from other input. Nothing was written. "
        "To change that post pass --update; for a new post, use a new job id."
    )
    return failure(attempt, post, Conflict(said))


def _other_type(post: Copy) -> Conflict:
    return Conflict(
        f"The job already has a {post.post_type}, {post.id}, and its type cannot change. "
        "Nothing was written.",
        **post_facts(post),
    )
