"""Whether a job's step ends it, and with what result."""

from dataclasses import dataclass, replace

from pressonce.engine import order, outcomes
from pressonce.engine.attempt import Attempt
from pressonce.engine.baseline import as_written, baseline_of, is_only_read_anew, pending_of
from pressonce.engine.election import Do
from pressonce.engine.options import IfChanged
from pressonce.engine.updates import NothingToWrite
from pressonce.errors import Conflict, Deferred, Failed, Held, PressonceError, Refused, Staged
from pressonce.ledger.records import Baseline
from pressonce.model.copy import Copy, post_facts
from pressonce.model.receipt import Outcome, Receipt, Result

MAY_BE_LIVE = "An earlier request may have made the post live. If so, publishing again adopts it."
_MOMENT = 1.0  # a shorter pause that outlasts a job is not why its time ran out
_READ_ANEW = (
    "An earlier release made this post from the same file, and read that file differently. "
    "The post was left as it is; --update --force brings it in line."
)


@dataclass(frozen=True)
class Ending:
    attempt: Attempt
    result: Result
    post: Copy | None = None
    receipt: Receipt | None = None
    """To be recorded even when the result is a conflict."""
    baseline: Baseline | None = None
    """To be recorded as the base of the next change."""
    read_anew_as: str | None = None


def ending_of(attempt: Attempt, if_changed: IfChanged) -> Ending | None:
    """Return how the job ends on its present step, or None if there is more to do."""
    step = attempt.step
    post = step.copy
    if post and step.do is Do.ADOPT:
        return _adoption(attempt, post, if_changed)
    if post and post.state != "staged" and step.do is not Do.REMOVED:  # it is being changed
        return failure(attempt, post, attempt.error) if attempt.error else None
    if attempt.record.state == "dropped":
        said = "A person dropped this job. `pressonce settle --retry` brings it back."
        return Ending(attempt, Refused(said, guard="dropped"))
    if step.do is Do.REMOVED:
        late = _late(attempt, post) if post and post.url and not post.never_live else None
        return late or Ending(attempt, outcomes.removed(post, attempt.record), post)
    if not attempt.article and step.do not in (Do.WAIT, Do.HOLD):
        return Ending(attempt, _no_post_yet(attempt))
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


def written(attempt: Attempt, do: Do, before: Copy | None, reply: Copy) -> Ending:
    """Return the ending of a job whose write was answered with its post."""
    pending = attempt.intent.pending
    if do is Do.COMPLETE or not pending:
        return _with_post(attempt, reply, "adopted" if do is Do.COMPLETE else "created")
    if do is not Do.UPDATE:
        return _with_post(attempt, reply, "created", as_written(pending, before or reply, reply))
    outcome: Outcome = "updated" if pending.changes_the_post else "adopted"
    ending = _with_post(attempt, reply, outcome, as_written(pending, before or reply, reply))
    if reply.state == "removed" and attempt.article:  # a person trashed it in that instant
        return replace(ending, result=outcomes.removed(reply, attempt.record))
    return ending


def unchanged(attempt: Attempt, post: Copy, verdict: NothingToWrite) -> Ending:
    """Return the ending of a change that has nothing to write."""
    post = replace(post, warnings=post.warnings + verdict.warnings)
    return _with_post(attempt, post, "adopted", verdict.baseline)


def failure(attempt: Attempt, post: Copy, error: PressonceError) -> Ending:
    """Return the ending of a job that has its post, when the call did not get what it asked for."""
    return replace(_with_post(attempt, post, "adopted"), result=error.about(**post_facts(post)))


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
    facts = post_facts(attempt.draft or attempt.record.receipt)
    pause = attempt.patience.pause_too_long
    if pause and pause > _MOMENT:  # the site is not slow: it has said why, and until when
        said = attempt.patience.last_setback
        facts = {**facts, "retry_after": pause}
    if attempt.intent.promote_sent_for:
        return Ending(attempt, Deferred(f"{said} {MAY_BE_LIVE}", **facts))
    kind = Staged if attempt.draft else Deferred
    return Ending(attempt, kind(f"{said} Publishing again is safe.", **facts))


def _with_post(
    attempt: Attempt, post: Copy, outcome: Outcome, baseline: Baseline | None = None
) -> Ending:
    receipt = outcomes.receipt_for(post, attempt.record, outcome, attempt.look.copies)
    if baseline:
        receipt = receipt.model_copy(update={"fingerprint": baseline.fingerprint})
    return Ending(attempt, receipt, post, receipt, baseline)


def _late(attempt: Attempt, post: Copy) -> Ending | None:
    base = baseline_of(post, attempt.record)
    if not order.is_late(attempt.revision, base, pending_of(post, attempt.record)):
        return None
    warnings = order.late_warnings(attempt.request.fingerprint, attempt.revision, base)
    return unchanged(attempt, post, NothingToWrite(warnings=warnings))


def _adoption(attempt: Attempt, post: Copy, if_changed: IfChanged) -> Ending:
    base = baseline_of(post, attempt.record)
    made_from = base.fingerprint
    is_same_input = made_from == attempt.submission.fingerprint
    if attempt.has_promoted(post) and is_same_input:
        return _with_post(attempt, post, "created")
    if if_changed == "adopt":
        return _with_post(attempt, post, "adopted")
    if post.post_type != attempt.submission.article.post_type:
        return failure(attempt, post, _other_type(post))
    late = _late(attempt, post)
    if late:
        return late
    if not is_same_input and is_only_read_anew(base, attempt.record, attempt.submission.article):
        warnings = () if attempt.record.read_anew_as else (_READ_ANEW,)
        ending = unchanged(attempt, post, NothingToWrite(warnings=warnings))
        return replace(ending, read_anew_as=attempt.submission.fingerprint)
    is_unknown = made_from is None and not pending_of(post, attempt.record)
    if is_same_input or is_unknown:  # unknown is not different
        return _with_post(attempt, post, "adopted")
    said = (
        f"The job already has post {post.id}, made from other input. Nothing was written. "
        "To change that post pass --update; for a new post, use a new job id."
    )
    return failure(attempt, post, Conflict(said))


def _no_post_yet(attempt: Attempt) -> PressonceError:
    if attempt.draft:
        said = "Only an unfinished draft exists. Publish the job again, and then set its status."
        return Staged(said, **post_facts(attempt.draft))
    said = "The job has no post on the site, so its status was not set."
    if attempt.revision is None:
        return Failed(f"{said} Check the job id, or publish the job first.")
    return Deferred(f"{said} If its first revision is still on its way, try again after that.")


def _other_type(post: Copy) -> Conflict:
    return Conflict(
        f"The job already has a {post.post_type}, {post.id}, and its type cannot change. "
        "Nothing was written.",
        **post_facts(post),
    )
