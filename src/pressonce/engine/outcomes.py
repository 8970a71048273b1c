"""From what the site showed to what the caller is told."""

from collections.abc import Iterable

from pressonce.engine.baseline import baseline_of
from pressonce.engine.election import duplicates_of
from pressonce.errors import Held, Removed
from pressonce.ledger import Record
from pressonce.model.copy import Copy, post_facts
from pressonce.model.receipt import Outcome, Receipt


def receipt_for(
    post: Copy, record: Record, outcome: Outcome, copies: Iterable[Copy] = ()
) -> Receipt:
    """Return the post's receipt, with a warning for each of the other `copies` that is final."""
    stamps = set(post.stamps)
    # A cheap read cannot see the metadata, so the ledger's word for it stands.
    if record.receipt and record.receipt.post_id == post.id and "metadata" in record.receipt.stamps:
        stamps.add("metadata")
    others = [copy for copy in copies if copy.id != post.id and copy.state == "final"]
    return Receipt(
        job_id=record.job_id,
        key=post.key,
        outcome=outcome,
        post_type=post.post_type,
        date=post.date,
        stamps=tuple(sorted(stamps)),
        fingerprint=baseline_of(post, record).fingerprint,
        warnings=(*post.warnings, *(_about_other(post, other) for other in others)),
        **post_facts(post),
    )


def removed(post: Copy | None, record: Record) -> Removed:
    """Return the error for a job whose post is in the trash or, with no URL, is gone."""
    if post and post.never_live:
        return Removed(
            f"Its unfinished draft, post {post.id}, is in the trash and never went live. "
            "To publish the job after all, run `pressonce settle --retry`.",
            **post_facts(post),
        )
    if post and post.url:
        return Removed(
            f"Its post, {post.id}, was removed. "
            "It will not be published again; restore it on the site if need be.",
            **post_facts(post),
        )
    last_known = post_facts(record.receipt or post) | {"status": "deleted"}
    return Removed(
        f"Its post, {last_known['post_id']}, was deleted for good, or is now another post. "
        "It will not be published again.",
        **last_known,
    )


def held(why: str, post: Copy | None = None) -> Held:
    """Return the error for a job that only a person can settle."""
    advice = "Nothing was written. Look at the site, then run `pressonce settle`."
    return Held(f"The job is held: {why}. {advice}", **post_facts(post))


def _about_other(post: Copy, other: Copy) -> str:
    if duplicates_of(post, [other]):
        return f"Post {other.id} is a duplicate. `pressonce reap` removes it, if the site allows."
    return (
        f"Post {other.id} carries this key too, and is not the same. "
        "It looks like a clone, and was left alone."
    )
