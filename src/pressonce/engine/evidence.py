"""An id proves nothing: which of the posts in a look are the job's.

A restored backup hands out old ids again. So a post counts only while it carries the key, which
the destination checks, or has something else that a stranger's post could not have.
"""

from dataclasses import replace

from pressonce.content.similarity import traits_of
from pressonce.engine.election import RecordedPost, original
from pressonce.ledger import Record
from pressonce.model.copy import Copy, Look


def own_copies(look: Look, record: Record) -> Look:
    """Return the look with just the copies that count for this job."""
    copies = [copy for copy in look.copies if copy.id not in record.ignored]
    unkeyed = look.under_recorded_id
    if unkeyed and _is_recorded_post(unkeyed, record):
        copies.append(unkeyed)
    return replace(look, copies=tuple(copies), under_recorded_id=None)


def recorded_post(record: Record) -> RecordedPost | None:
    """Return the post that the job's receipt names, if it has one."""
    return RecordedPost(record.receipt.post_id, record.words) if record.receipt else None


def own_post(look: Look, record: Record) -> Copy | None:
    """Return the job's post, final or removed, if the look shows it."""
    return original(own_copies(look, record).copies, recorded_post(record))


def _is_recorded_post(post: Copy, record: Record) -> bool:
    receipt = record.receipt
    if not receipt:
        return False
    if post.words == record.words:
        return True
    # A date alone will not do, as people schedule their posts for the same round hours.
    has_its_date = post.date is not None and post.date == receipt.date
    has_its_title = (
        bool(record.traits.title) and traits_of(post.title, "").title == record.traits.title
    )
    # An address with a query, such as ?p=7, only repeats the id.
    has_its_address = post.url is not None and "?" not in post.url and post.url == receipt.url
    return has_its_date and (has_its_title or has_its_address)
