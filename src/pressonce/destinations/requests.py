"""What the engine hands to a session, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass

from pressonce.errors import PressonceError
from pressonce.model.article import Article
from pressonce.model.change import Edit
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt

Answer = Copy | PressonceError
"""What came of one write. `protocol.py` says what each kind of error promises."""


@dataclass(frozen=True, slots=True)
class Query:
    """A key to look for."""

    key: str
    article: Article | None = None
    """A hint at where else to look, such as the slug."""
    receipt: Receipt | None = None
    """The post that the ledger knows. If it has no stamp, it is `Look.under_recorded_id`."""
    unread_send: str | None = None
    """If the job has a one-shot send whose outcome was not read, its `Session.traces` entry."""
    hides_marker: bool = False
    """The post was made with a hidden marker, which some destinations leave out altogether."""


@dataclass(frozen=True, slots=True)
class Submission:
    """An article to write, with the stamps that must go on it."""

    key: str
    article: Article
    fingerprint: str
    label: str
    token: str = ""
    """To be stored with a staged draft, and given back as `Copy.owner`."""
    ignored: tuple[str, ...] = ()
    """The ids of copies that a person has said do not count."""
    hides_marker: bool = False
    """The marker must be stored and searchable as ever, but not shown to visitors."""
    memo: str = ""
    """Our record of this write, for workers with another ledger. Keep it with the post if there is
    room, and give it back as `Copy.memo`. In an update it goes last, or with the last write.
    """
    edit: Edit | None = None
    """For an update: which fields to write."""
    grace: float = 0.0
    """After this long, a rival that was about to make the post public has stopped."""
    may_repeat: bool = False
    """The repeat guard is off for it."""
    is_blind: bool = False
    """No look came first. See `Session.creates_blind`."""


Pairs = Sequence[tuple[Copy, Submission]]
"""Existing posts, each with what is to be written to it."""
