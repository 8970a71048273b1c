"""Queues deliver late and twice: whether a change is newer than what the post has. No I/O."""

from pressonce.ledger.records import Baseline, Pending
from pressonce.model.article import PUBLIC
from pressonce.model.copy import Copy

ON_PURPOSE = "To do it on purpose, give a revision (--revision) that is higher than the last."


def is_late(revision: int | None, base: Baseline, pending: Pending | None) -> bool:
    """Whether the post has, or is being given, a change with at least this revision."""
    if revision is None:
        return False
    if base.revision is not None and revision <= base.revision:
        # Unless this is that very change, of which the last steps are still to be written.
        return not (pending and pending.after.revision == revision == base.revision)
    begun = pending.after.revision if pending else None
    return begun is not None and revision < begun


def is_current(change: str, base: Baseline) -> bool:
    """Whether this input or status change is the last of its kind that the post was given."""
    return change in (base.fingerprint, base.status_change)


def was_replaced(change: str, base: Baseline) -> bool:
    """Whether the post has had this change before, and another since."""
    return change in base.past and not is_current(change, base)


def was_taken_down(post: Copy, base: Baseline) -> bool:
    """Whether the post is not public, and once was or may have been."""
    if post.status in PUBLIC:
        return False
    # A draft gets a date when it is published, which shows a spell in public that we never saw.
    got_a_date = post.status in ("draft", "pending") and post.was_dated and not base.was_dated
    return base.was_public or got_a_date or post.state == "removed"


def late_warnings(change: str, revision: int | None, base: Baseline) -> tuple[str, ...]:
    """Return what to tell the sender of a late change."""
    if is_current(change, base):
        return ()
    return (f"Revision {revision} is not later than what the post has, so it was not written.",)
