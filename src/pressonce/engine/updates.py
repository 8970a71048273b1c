"""From a new input or status, and the post as it is, to what may be written. No I/O."""

from collections.abc import Mapping
from typing import NamedTuple

from pressonce.content.markup import letters
from pressonce.content.similarity import grams, opening_line, similarity
from pressonce.destinations.requests import Submission
from pressonce.engine import order
from pressonce.engine.baseline import (
    FOLLOW_THE_STATUS,
    baseline_of,
    for_storing,
    is_same_status,
    last_save_of,
    pending_of,
    unheard_write,
    values_of,
)
from pressonce.engine.merge import Merged, merge
from pressonce.errors import Conflict, Deferred, PressonceError
from pressonce.ledger import Record
from pressonce.ledger.records import Baseline, FieldBase, Pending
from pressonce.model.article import PUBLIC, Article
from pressonce.model.change import BODY, DATE, Edit, StatusChange, Wanted
from pressonce.model.copy import Copy

_ALIKE = 0.5
_LONGEST_PAST = 500
_FORCE = "To overwrite it all the same, pass --force."
_USE_SET_STATUS = "Publish it on the site, or with `pressonce set-status`."


class Plan(NamedTuple):
    """A change to send."""

    edit: Edit
    pending: Pending


class NothingToWrite(NamedTuple):
    baseline: Baseline | None = None
    """To be recorded, if the change counts although the post has all of it."""
    warnings: tuple[str, ...] = ()


Verdict = Plan | NothingToWrite | PressonceError


def first_write(submission: Submission, wanted: Mapping[str, Wanted]) -> Pending:
    """Return what a job's draft will hold, and so what its post starts from."""
    article = submission.article
    fields = {name: FieldBase(want.input, for_storing(want.value)) for name, want in wanted.items()}
    after = _advanced(Baseline(), submission.fingerprint, article.revision, submission.token)
    after.fingerprint = after.marker = submission.fingerprint
    after.fields = fields
    after.asked = after.status = article.status
    after.was_dated = bool(article.date or article.local_date)
    after.was_public = article.status in PUBLIC
    return Pending(change=submission.fingerprint, after=after, is_first_write=True)


def plan_update(
    post: Copy, record: Record, submission: Submission, wanted: Mapping[str, Wanted], *, force: bool
) -> Verdict:
    """Return what this input may write to the post, which must have been read in full."""
    article = submission.article
    change = submission.fingerprint
    base = baseline_of(post, record)
    pending = pending_of(post, record)
    out_of_order = _out_of_order(post, change, article.revision, base, pending)
    if out_of_order:
        return out_of_order
    if change == base.fingerprint and not pending:
        return NothingToWrite(_with_revision(base, article.revision))

    merged = merge(base.fields, wanted, values_of(post))
    if post.status == "publish" and not (article.date or article.local_date):
        _keep_the_date(merged)
    status = _new_status(post, article, base, is_whole_post=not post.values and bool(merged.fields))
    why_not = _objection_to_status(post, article, base, status, force=force)
    if not force:
        why_not = why_not or _objection_to_fields(post, article, record, merged)
    if why_not:
        return _conflict(post, why_not)

    after = _advanced(base, change, article.revision, submission.token)
    after.fingerprint = change
    after.fields = merged.after
    after.asked = article.status
    after.was_dated |= bool(article.date or article.local_date)
    if BODY in merged.fields:
        after.marker = change
    if status:
        after.status_change = None
    has_asked_for_it = not is_same_status(base.asked, article.status)
    if status or has_asked_for_it:
        after.status = article.status
    edit = Edit(
        fields=frozenset(merged.fields),
        sets=merged.sets,
        status=status,
        unheard=unheard_write(pending, post),
    )
    return _plan(post, change, edit, base, after, pending)


def plan_status(post: Copy, record: Record, change: StatusChange) -> Verdict:
    """Return whether the post, which must have been read in full, may be given this status."""
    base = baseline_of(post, record)
    pending = pending_of(post, record)
    out_of_order = _out_of_order(post, change.fingerprint, change.revision, base, pending)
    has_it = _has_status(post, change)
    if isinstance(out_of_order, Conflict) and has_it:
        return NothingToWrite()
    if out_of_order:
        return out_of_order
    refusal = None if has_it else _objection_to_status_change(post, change, base, pending)
    if refusal:
        return refusal

    after = _advanced(base, change.fingerprint, change.revision, change.token)
    after.status = change.status
    after.status_change = change.fingerprint
    after.was_dated |= bool(change.date)
    edit = Edit(status=None if has_it else change.status)
    return _plan(post, change.fingerprint, edit, base, after, pending)


# Order.


def _out_of_order(
    post: Copy, change: str, revision: int | None, base: Baseline, pending: Pending | None
) -> NothingToWrite | Conflict | None:
    if order.is_late(revision, base, pending):
        return NothingToWrite(warnings=order.late_warnings(change, revision, base))
    if revision is None and order.was_replaced(change, base):
        why = "it has had this change before, and another since, so this may be a late delivery."
        return _conflict(post, f"{why} {order.ON_PURPOSE}")
    return None


def _with_revision(base: Baseline, revision: int | None) -> Baseline:
    if revision is None:
        return base
    return base.model_copy(update={"revision": revision})


def _advanced(base: Baseline, change: str, revision: int | None, token: str) -> Baseline:
    past = [*(each for each in base.past if each != change), change]
    news = {"serial": base.serial + 1, "token": token, "past": past[-_LONGEST_PAST:]}
    return _with_revision(base, revision).model_copy(update=news)


def _plan(
    post: Copy, change: str, edit: Edit, base: Baseline, after: Baseline, begun: Pending | None
) -> Plan | NothingToWrite:
    if edit.names:
        after.last_save = None  # until the reply is heard
        after.was_public |= edit.status in PUBLIC
    elif not begun and after.revision == base.revision:
        return NothingToWrite(after.model_copy(update={"serial": base.serial, "token": base.token}))
    # With nothing else to write, the memo still ends a change that was begun, or tells workers
    # with other ledgers that lower revisions are late.
    pending = Pending(
        change=change,
        after=after,
        before=base,
        fields=[*sorted(edit.fields), *edit.sets],
        sets={name: tuple(sorted(members)) for name, members in edit.sets.items()},
        status=edit.status,
        replaced={name: str(values_of(post).get(name, "")) for name in edit.fields},
        saw_save=last_save_of(post),
        changes_the_post=bool(edit.names or (begun and begun.changes_the_post)),
    )
    return Plan(edit, pending)


# Fields.


def _keep_the_date(merged: Merged) -> None:
    """A post that is live was published when it was, whatever the input no longer says."""
    merged.fields.discard(DATE)
    for names in (merged.changed_by_a_person, merged.in_doubt):
        if DATE in names:
            names.remove(DATE)


def _objection_to_fields(
    post: Copy, article: Article, record: Record, merged: Merged
) -> str | None:
    if merged.changed_by_a_person:
        names = " and ".join(merged.changed_by_a_person)
        return f"a person changed its {names} since it was last written. {_FORCE}"
    if merged.in_doubt:
        names = " and ".join(merged.in_doubt)
        return f"it cannot be told whether a person changed its {names}. {_FORCE}"
    if BODY in merged.fields and _is_another_article(post, record, article):
        return f"the input looks like a different article. Give that a job id of its own. {_FORCE}"
    return None


def _is_another_article(post: Copy, record: Record, article: Article) -> bool:
    if record.source and article.source:
        return record.source != article.source
    titles = (letters(post.title), letters(article.title))
    openings = (opening_line(post.body), opening_line(article.html))
    return all(similarity(grams(old), grams(new)) < _ALIKE for old, new in (titles, openings))


# The status. It leaves no history, so it is changed only where nobody else can have meant it.


def _new_status(post: Copy, article: Article, base: Baseline, *, is_whole_post: bool) -> str | None:
    """Return the status to send. Replacing a whole post sends one whether it changed or not."""
    if is_same_status(post.status, article.status):
        return None
    if is_same_status(base.asked, article.status) and not is_whole_post:
        return None
    return article.status


def _objection_to_status(
    post: Copy, article: Article, base: Baseline, status: str | None, *, force: bool
) -> str | None:
    if not status:
        return None
    if status not in PUBLIC:
        if force or is_same_status(post.status, base.status):
            return None
        return f"a person changed its status to {post.status}, or may have. {_FORCE}"
    is_as_we_left_it = post.status == base.status and _nobody_has_saved(post, base)
    if order.was_taken_down(post, base):
        if not is_as_we_left_it:
            why = f"it is {post.status} because a person unpublished it, or may have."
            return f"{why} {_USE_SET_STATUS}"
        if article.revision is None:
            return f"it was taken down, and this would make it public again. {order.ON_PURPOSE}"
    if is_as_we_left_it or (force and base.status):
        return None
    why = "it may have been saved since we last wrote it, so an update will not make it public."
    return f"{why} {_USE_SET_STATUS}"


def _nobody_has_saved(post: Copy, base: Baseline) -> bool:
    if base.last_save:
        return base.last_save == last_save_of(post)
    # We never heard how our last write left it, so only its fields can tell.
    if post.was_dated or BODY not in base.fields:
        return False
    return all(
        known.stored == for_storing(values_of(post).get(name, ""))
        for name, known in base.fields.items()
        if name == BODY or (known.stored and name not in FOLLOW_THE_STATUS)
    )


def _has_status(post: Copy, change: StatusChange) -> bool:
    if change.date:
        return is_same_status(post.status, change.status) and post.date == change.date
    return post.status == change.status


def _objection_to_status_change(
    post: Copy, change: StatusChange, base: Baseline, pending: Pending | None
) -> PressonceError | None:
    if change.revision is None and change.fingerprint == base.status_change:
        why = f"it was given this status before, and a person has made it {post.status} since."
        return _conflict(post, f"{why} {order.ON_PURPOSE}")
    if change.status not in PUBLIC or post.status in PUBLIC:
        return None
    if change.revision is None and order.was_taken_down(post, base):
        why = "it was taken down, or may have been, and this would make it public again."
        return _conflict(post, f"{why} {order.ON_PURPOSE}")
    if not pending:
        return None
    is_retry = pending.change == change.fingerprint and pending.after.revision == change.revision
    is_saved_since = pending.saw_save != last_save_of(post)
    if is_retry and post.was_dated and is_saved_since and not _rival_set_it(post, base, pending):
        why = "an earlier try may have made it public, and a person has saved it since."
        return _conflict(post, f"{why} {order.ON_PURPOSE}")
    if pending.fields and base.fingerprint is None:
        return Deferred(
            f"Post {post.id} holds only part of an update, and was not made public. "
            "Publish that update again to finish it, and then set the status."
        )
    return None


def _rival_set_it(post: Copy, base: Baseline, pending: Pending) -> bool:
    """Whether a worker with another ledger gave the post its status while this change was open."""
    own_writes = [each.token for each in (pending.before, pending.after) if each]
    return base.token not in own_writes and bool(base.status_change) and post.status == base.status


def _conflict(post: Copy, why: str) -> Conflict:
    return Conflict(f"Post {post.id} was left as it is: {why}")
