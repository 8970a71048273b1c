"""What a destination shows of one key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pressonce.errors import PressonceError
from pressonce.model.change import FieldValue
from pressonce.model.receipt import Receipt, Stamp


@dataclass(frozen=True, slots=True, kw_only=True)
class Copy:
    """A post that carries a key."""

    key: str
    id: str
    rank: int
    """Lower is older. Every writer must see the same order."""
    state: Literal["staged", "final", "removed"]
    status: str = "draft"
    url: str | None = None
    post_type: str = "post"
    title: str = ""
    body: str = field(default="", repr=False)
    """Without its marker."""
    date: datetime | None = None
    stamps: tuple[Stamp, ...] = ()
    fingerprint: str | None = None
    words: str = ""
    """A digest of the title and text. It tells a duplicate from a person's edited clone."""
    version: str = ""
    """A digest of all that a person could change, exactly as stored."""
    warnings: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    """Fields that its first publish could not give it, and that `Session.complete` now can."""

    # What its marker says of our last write, on sites that keep that:
    asked: str | None = None
    """The status."""
    source: str | None = None
    """`Article.source`."""
    was_dated: bool = False
    """It has been published or given a date, as a draft that was only saved has not."""

    # For changing it. Replies to writes and `Session.read_in_full` give these; a look need not.
    values: Mapping[str, FieldValue] = field(default_factory=dict)
    """Its fields, under the names that `Session.wanted` uses."""
    vouched: frozenset[str] = frozenset()
    """The fields that the post itself shows to be as we last sent them."""
    memo: str = field(default="", repr=False)
    """The last `Submission.memo` that was stored with it."""
    revision: int | None = None
    """The last revision that was stored with it, where there is no room for a memo."""
    last_save: str = ""
    """Text that changes whenever anyone saves it. `version` stands in where this is empty."""

    # Of a staged copy, and of one that was trashed while staged:
    owner: str | None = None
    """The token of the writer that last staged or claimed it."""
    age: float = 0.0
    """Seconds that have surely passed since it was last written, if the site itself can say.

    It must be the site's own time less the site's own time: never the worker's, nor a `Date`
    header's. Where that cannot be had, leave it at zero, and the engine times the draft itself.
    """
    edited: bool = False
    never_live: bool = False


@dataclass(frozen=True, slots=True)
class Look:
    """What a destination shows of one key, right now."""

    copies: tuple[Copy, ...] = ()
    hidden: int = 0
    """Posts that match the key but that this user may not read."""
    is_busy: bool = False
    """The site is in the middle of creating this key's post."""
    doubt: PressonceError | None = None
    """Why there may be more copies than these. With it, the key is never taken for absent."""
    under_recorded_id: Copy | None = None
    """The post that has the receipt's id but carries no key. The engine judges whose it is."""


def post_facts(post: Copy | Receipt | None) -> dict[str, Any]:
    """A post's id, URL and status, under the names that errors and receipts use."""
    if post is None:
        return {}
    post_id = post.id if isinstance(post, Copy) else post.post_id
    return {"post_id": post_id, "url": post.url, "status": post.status}
