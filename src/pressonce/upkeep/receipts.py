"""`list`: every job's receipt, as recorded or as the site has it now."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.capabilities import Rereading
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes
from pressonce.engine.evidence import own_post
from pressonce.engine.looking import look_for
from pressonce.ledger import Change, Ledger, Record
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Receipt

_JOBS_AT_ONCE = 200


def recorded(ledger: Ledger, since: datetime | None) -> list[Receipt]:
    """Return the receipts of the jobs whose records have changed since then, by job id."""
    records = ledger.having()
    if since:
        records = [record for record in records if record.changed_at >= since.timestamp()]
    receipts = [record.receipt for record in records if record.receipt]
    return sorted(receipts, key=lambda receipt: receipt.job_id or receipt.key)


def refreshed(
    session: Session, ledger: Ledger, receipts: Sequence[Receipt], timeout: float
) -> list[Receipt]:
    """Ask the site about each post, and record what it shows. Raises if it cannot be read."""
    current = []
    for some in chunks(receipts, _JOBS_AT_ONCE):
        keys = [receipt.key for receipt in some]
        before = ledger.records(keys)
        with within(timeout):
            looks = _looks(session, list(before.values()))
        after = ledger.change(keys, partial(_record, before, looks))
        current += [after[key] for key in keys if key in after]
    return current


def _looks(session: Session, records: Sequence[Record]) -> dict[str, Look]:
    looks: dict[str, Look] = {}
    receipts = [record.receipt for record in records if record.receipt]
    if isinstance(session, Rereading):
        # Where a post has a duplicate, that may be the one that a person kept.
        with_duplicates = {record.key for record in records if record.duplicates}
        for receipt, look in zip(receipts, session.reread(receipts), strict=True):
            if look and receipt.key not in with_duplicates:
                looks[receipt.key] = look
            elif receipt.status == "deleted":  # it has not come back, and was looked for before
                looks[receipt.key] = Look()
    queries = [Query(each.key, receipt=each) for each in receipts if each.key not in looks]
    if queries:
        session.expect([query.key for query in queries])
        full_looks, _ = look_for(session, queries)
        looks.update(zip((query.key for query in queries), full_looks, strict=True))
    return looks


def _record(
    before: dict[str, Record], looks: dict[str, Look], change: Change
) -> dict[str, Receipt]:
    """Return each job's receipt as it is afterwards."""
    receipts = {}
    for key, look in looks.items():
        record = change[key]
        post = own_post(look, record)
        doubt = None if post else _doubt(look)
        # A worker may have recorded something newer since our look.
        is_still_news = record == before[key]
        if is_still_news and post:
            change.keep(_with_news(record, post), post)
        elif is_still_news and not doubt:
            change.keep_deleted(key)
        if record.receipt:
            receipts[key] = _with_warning(record.receipt, doubt)
    return receipts


def _doubt(look: Look) -> str | None:
    """Return why a post that the look does not show may be there all the same."""
    if look.doubt:
        return str(look.doubt)
    if look.hidden:
        return "This user may no longer read the post."
    if look.is_busy or any(copy.state == "staged" for copy in look.copies):
        return "A writer is at work on the job."
    return None


def _with_news(record: Record, post: Copy) -> Receipt:
    if not record.receipt or record.receipt.post_id != post.id:
        return outcomes.receipt_for(post, record, "found")
    # Its warnings stay, as they say what the post lacks, which this read cannot see.
    news = {"outcome": "found", "url": post.url, "status": post.status, "date": post.date}
    return record.receipt.model_copy(update=news)


def _with_warning(receipt: Receipt, doubt: str | None) -> Receipt:
    if not doubt:
        return receipt
    warning = f"This is as last recorded, since the site could not tell. {doubt}"
    return receipt.model_copy(update={"warnings": (*receipt.warnings, warning)})
