"""The base of a merge: how our last write left a post, from whatever can tell. It does no I/O.

In order of trust: the later of the ledger's baseline and the post's memo; what has landed of a
change that was begun; and what the post's marker, or a record of format 1, vouches for.
"""

from collections.abc import Mapping

from pydantic import ValidationError

from pressonce.ledger import Record
from pressonce.ledger.records import Baseline, FieldBase, Pending
from pressonce.model.article import PUBLIC, Article
from pressonce.model.change import (
    BODY,
    CUSTOM_FIELD,
    DATE,
    SLUG,
    UNREADABLE,
    FieldValue,
    UnheardWrite,
    custom_field,
)
from pressonce.model.copy import Copy

_PAST_IN_A_MEMO = 20
FOLLOW_THE_STATUS = (DATE, SLUG)
"""Sites fill these in by themselves when a post is published."""


def values_of(post: Copy) -> Mapping[str, FieldValue]:
    """Return the post's fields. A destination that tells none has one, which is all of it."""
    return post.values or {BODY: post.version}


def last_save_of(post: Copy) -> str:
    return post.last_save or post.version


def for_storing(value: FieldValue | None) -> str | tuple[str, ...] | None:
    return tuple(sorted(value)) if isinstance(value, frozenset) else value


def is_same_status(one: str | None, other: str | None) -> bool:
    """A scheduled post goes live with nobody touching it, so the two count as one."""
    return one == other or (one in PUBLIC and other in PUBLIC)


def memo_of(baseline: Baseline) -> str:
    """Return the baseline as the line of text that is kept with the post."""
    short = baseline.model_copy(update={"past": baseline.past[-_PAST_IN_A_MEMO:]})
    return short.model_dump_json(exclude_defaults=True)


def pending_of(post: Copy, record: Record) -> Pending | None:
    """Return the change to this post that was begun and is not known to be finished."""
    pending = record.intent.unfinished_change
    if not pending:
        return None
    memo = _read_memo(post)
    is_overtaken = memo and memo.serial > pending.after.serial
    return None if is_overtaken else pending


def baseline_of(post: Copy, record: Record) -> Baseline:
    """Return the baseline of a job's post, as a copy that the caller may change."""
    is_recorded = record.receipt and record.receipt.post_id == post.id
    in_ledger = record.baseline if is_recorded else record.intent.first_baseline(post)
    memo = _read_memo(post)
    pending = pending_of(post, record)
    if pending:
        in_ledger = pending.before

    base = (_later(in_ledger, memo) or _without_baseline(post, record)).model_copy()
    base.fields = dict(base.fields)
    if pending:
        _add_what_has_landed(base, pending, post)
    if post.fingerprint not in (None, base.marker, base.fingerprint):
        # A restore, or a writer that left no memo, has put other input there.
        base.fields = {}
        base.fingerprint = base.marker = post.fingerprint
        base.asked = base.status = post.asked
        base.last_save = None
    for name in post.vouched:
        known = base.fields.get(name, FieldBase(None, None))
        if known.stored is None:  # the marker is only as new as the body, so a baseline knows more
            base.fields[name] = known._replace(stored=for_storing(values_of(post).get(name, "")))
    if base.last_save != last_save_of(post):
        _doubt_the_unreadable(base)

    # What orders changes only ever grows, whichever of them knows it.
    known_baselines = [each for each in (base, in_ledger, memo) if each]
    revisions = [post.revision, *(each.revision for each in known_baselines)]
    base.revision = max((each for each in revisions if each is not None), default=None)
    past = [change for each in reversed(known_baselines) for change in each.past]
    base.past = list(dict.fromkeys([*past, *filter(None, [base.fingerprint])]))
    base.was_public = any(each.was_public for each in known_baselines) or any(
        status in PUBLIC for status in (post.status, post.asked, record.last_status)
    )
    return base


def is_only_read_anew(base: Baseline, record: Record, article: Article) -> bool:
    """Whether the post was made from this very file, by a release that read less of it.

    Once the ledger has the file's new fingerprint, a change to a newly read field shows too.
    """
    if not base.fingerprint or base.fingerprint != article.former_fingerprint:
        return False
    if record.read_anew_as:
        return record.read_anew_as == article.fingerprint
    return base.is_from_format_1


def has_landed(pending: Pending, post: Copy) -> bool:
    """Whether the post shows every field of the change, and its status."""
    if pending.status and not is_same_status(post.status, pending.status):
        return False
    return all(_has_field_landed(name, pending, post) for name in pending.fields)


def unheard_write(pending: Pending | None, post: Copy) -> UnheardWrite | None:
    """Return what has landed of a change that was left unfinished."""
    if not pending:
        return None
    landed = [name for name in pending.replaced if _has_field_landed(name, pending, post)]
    return UnheardWrite({name: pending.replaced[name] for name in landed}, pending.saw_save)


def as_staged(pending: Pending, reply: Copy) -> Pending:
    """Return a first write, with what the site said that it stored.

    That includes what the site added by itself, such as a default category.
    """
    fields = dict(pending.after.fields)
    for name, stored in values_of(reply).items():
        if name in fields:
            fields[name] = fields[name]._replace(stored=for_storing(stored))
    return pending.model_copy(update={"after": pending.after.model_copy(update={"fields": fields})})


def as_written(pending: Pending, before: Copy, reply: Copy) -> Baseline:
    """Return the baseline after a promote or a change, from the post before it and the reply.

    Only what we sent is taken from the reply: the rest may show a person's edit of just now.
    """
    base = pending.after.model_copy()
    base.marker = reply.fingerprint or base.marker
    sent_status = pending.is_first_write or pending.status
    if not (pending.fields or sent_status):
        return base
    base.last_save = last_save_of(reply)
    if sent_status:
        base.status = reply.status
    base.fields = dict(base.fields)
    for name, known in base.fields.items():
        stored = values_of(reply).get(name)
        was_ours = pending.is_first_write or known.stored == values_of(before).get(name)
        # The one field of a whole post holds its status too.
        follows_the_status = name in FOLLOW_THE_STATUS or not reply.values
        was_sent = name in pending.fields or name in reply.vouched
        is_our_work = was_sent or (follows_the_status and was_ours)
        if is_our_work and isinstance(stored, str):
            base.fields[name] = known._replace(stored=stored)
        elif pending.is_first_write and known.stored is None and isinstance(stored, frozenset):
            # These terms were sent by name, and the create crashed before it saved the memo.
            base.fields[name] = known._replace(stored=for_storing(stored))
    return base


def _read_memo(post: Copy) -> Baseline | None:
    try:
        return Baseline.model_validate_json(post.memo) if post.memo else None
    except ValidationError:  # anyone who may edit the post may have mangled it
        return None


def _later(in_ledger: Baseline | None, memo: Baseline | None) -> Baseline | None:
    if not (in_ledger and memo):
        return in_ledger or memo
    if in_ledger.token == memo.token:
        return _joined(in_ledger, memo)
    return in_ledger if in_ledger.serial > memo.serial else memo


def _joined(in_ledger: Baseline, memo: Baseline) -> Baseline:
    """Of one write the ledger knows more, if it has heard what the site really stored.

    If the reply was lost, only the memo has the ids that the site gave to terms sent by name.
    """
    fields = dict(in_ledger.fields)
    for name, known in in_ledger.fields.items():
        if known.stored is None and name in memo.fields:
            fields[name] = known._replace(stored=memo.fields[name].stored)
    return in_ledger.model_copy(update={"fields": fields})


def _without_baseline(post: Copy, record: Record) -> Baseline:
    """Return what is known of a post that was last written under format 1, or not by us."""
    receipt = record.receipt if record.receipt and record.receipt.post_id == post.id else None
    fingerprint = post.fingerprint or (receipt.fingerprint if receipt else None)
    if record.intent.promote_sent_for == post.id:
        fingerprint = post.fingerprint or record.intent.fingerprint
    asked = post.asked or record.last_status
    base = Baseline(fingerprint=fingerprint, marker=fingerprint, asked=asked, status=asked)
    if not receipt or receipt.fingerprint != fingerprint:
        return base
    if record.version == post.version:
        base.last_save = last_save_of(post)
        base.was_dated = post.was_dated
        for name, value in values_of(post).items():
            # The version covers no custom field, and does not say who added to a set.
            if isinstance(value, str) and not name.startswith(CUSTOM_FIELD):
                base.fields[name] = FieldBase(None, value)
    for name, value_digest in record.custom_fields.items():
        base.fields[custom_field(name)] = FieldBase(value_digest, value_digest)
    return base


def _doubt_the_unreadable(base: Baseline) -> None:
    """Whoever saved the post may have changed them. The doubt outlasts our own later saves."""
    for name, known in base.fields.items():
        if known.stored == UNREADABLE:
            base.fields[name] = known._replace(stored=None)


def _add_what_has_landed(base: Baseline, pending: Pending, post: Copy) -> None:
    """So that our own first steps are never taken for a person's edit."""
    landed = [name for name in pending.fields if _has_field_landed(name, pending, post)]
    for name in landed:
        base.fields[name] = pending.after.fields[name]
    if post.fingerprint == pending.change:
        base.marker = pending.change
    if landed:
        base.fingerprint = None
    if pending.status and is_same_status(post.status, pending.status):
        base.status = pending.after.status
        base.asked = pending.after.asked
        base.status_change = pending.after.status_change
    if has_landed(pending, post) and (pending.fields or pending.status):
        base.fingerprint = pending.after.fingerprint
        base.past = pending.after.past
    if base.last_save == pending.saw_save != last_save_of(post):
        base.last_save = None  # that save may have been ours


def _has_field_landed(name: str, pending: Pending, post: Copy) -> bool:
    if name == BODY and post.fingerprint:  # the site may have rewritten it as it saved
        return post.fingerprint == pending.change
    sent = pending.after.fields[name].stored
    if sent == UNREADABLE:
        return _has_a_later_step_landed(pending, post)
    stored = values_of(post).get(name, "")
    if name == DATE and not sent:
        return post.status == "publish" or not stored
    if isinstance(stored, frozenset):
        return for_storing(stored) == pending.sets.get(name)
    return stored == sent


def _has_a_later_step_landed(pending: Pending, post: Copy) -> bool:
    """Unreadable fields are written first, so any other part of the change vouches for them."""
    if pending.status and is_same_status(post.status, pending.status):
        return True
    readable = [name for name in pending.fields if pending.after.fields[name].stored != UNREADABLE]
    return any(_has_field_landed(name, pending, post) for name in readable)
