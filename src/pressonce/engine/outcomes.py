"""From what the site showed to what the caller is told."""

from __future__ import annotations

from collections.abc import Iterable

from pressonce.engine.election import duplicates_of
from pressonce.errors import Held, Removed
from pressonce.ledger import Record
from pressonce.model.copy import Copy, post_facts
from pressonce.model.receipt import Outcome, Receipt


def had(record: Record | None) -> tuple[str, str] | None:
    return (record.receipt.post_id, record.words) if record and record.receipt else None


def receipt_for(
    post: Copy, record: Record, outcome: Outcome, copies: Iterable[Copy] = ()
) -> Receipt:
    """The ledger fills in what a site strips or a cheap read cannot see."""
    earlier = record.receipt if record.receipt and record.receipt.post_id == post.id else None
    remembered = earlier.fingerprint if earlier else None
    if record.intent.pledged == post.id:
        remembered = record.intent.fingerprint
    stamps = {*post.stamps, *({"metadata"} & set(earlier.stamps if earlier else ()))}
    others = [copy for copy in copies if copy.id != post.id and copy.state == "final"]
    return Receipt(
        job_id=record.job_id,
        key=post.key,
        outcome=outcome,
        post_type=post.post_type,
        date=post.date,
        stamps=tuple(sorted(stamps)),  # type: ignore[arg-type]
        fingerprint=post.fingerprint or remembered,
        warnings=(*post.warnings, *(_about_other(post, other) for other in others)),
        **post_facts(post),
    )


def removed(post: Copy | None, record: Record) -> Removed:
    if post and post.never_live:
        said = (
            f"Its unfinished draft, post {post.id}, is in the trash and never went live. "
            "To publish the job after all, run `pressonce settle --retry`."
        )
    elif post and post.url:
        said = (
            f"Its post, {post.id}, was removed. "
            "It will not be published again; restore it on the site if need be."
        )
    else:
        number = post_facts(post or record.receipt)["post_id"]
        said = (
            f"Its post, {number}, was deleted for good, or is now another post. "
            "It will not be published again."
        )
    return Removed(
        said,
        **(
            post_facts(record.receipt or post)
            | {"status": "deleted"}
            | post_facts(post if post and post.url else None)
        ),
    )


def held(why: str, post: Copy | None = None) -> Held:
    advice = "Nothing was written. Look at the site, then run `pressonce settle`."
    return Held(f"The job is held: {why}. {advice}", **post_facts(post))


def _about_other(post: Copy, other: Copy) -> str:
    if duplicates_of(post, [other]):
        return f"Post {other.id} is a duplicate. `pressonce reap` can remove it."
    return (
        f"Post {other.id} carries this key too, and is not the same. "
        "It looks like a clone, and was left alone."
    )
