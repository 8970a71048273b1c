"""What the ledger keeps.

These shapes are its stored format: add fields with defaults, and change none.
"""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from pressonce.content.similarity import Traits
from pressonce.model.receipt import Receipt

FORMAT = 2
"""The format that is written."""
READABLE_FORMATS = (1, 2)
# Where a field has an alias, that is the name it is stored under.
_STORED_NAMES = ConfigDict(populate_by_name=True)


WriteKind = Literal["stage", "claim", "promote", "discard", "update", "stamp", "trash"]


class Write(BaseModel):
    """A request that was about to be sent, and whose answer has not been read."""

    kind: WriteKind
    token: str | None = None
    ids: tuple[str, ...] = ()
    at: float = 0.0
    """When it was noted, by the ledger's clock."""
    is_contested: bool = False
    """It is a claim that a rival may be making too."""
    batch: str | None = None
    """A name shared by the writes that were sent together, if a request may hold several."""
    batch_size: int = 1
    depth: int = 1
    """The most writes in one request of its batch. The site does those one after another."""


class Intent(BaseModel):
    """What has been sent for a job so far, saved so that a retry can carry on from there."""

    model_config = _STORED_NAMES

    fingerprint: str | None = None
    tokens: list[str] = []
    """One for each stage and claim that was sent. A draft that carries one of them is ours."""
    owned_from: float | None = None
    """When the last token was noted, by the ledger's clock, if no rival could have contested it."""
    promote_sent_for: str | None = Field(default=None, alias="pledged")
    """The id of the draft that a promote was sent for, which may go live at any time."""
    sent: Write | None = None
    drafts_seen: dict[str, float] = {}
    """When each draft was first seen with its present owner, by the ledger's clock."""


class Record(BaseModel):
    """All that is known of one job on one destination."""

    model_config = _STORED_NAMES

    key: str
    job_id: str | None = None
    state: Literal["idle", "unfinished", "held", "done", "dropped"] = "idle"
    holder: str | None = None
    """The lease that may write for this job."""
    intent: Intent = Intent()
    receipt: Receipt | None = None
    words: str = ""
    """`Copy.words` when the post was last seen."""
    version: str | None = None
    """`Copy.version` just after our last write."""
    last_status: str | None = None
    """The status that we last wrote, or a public one that was seen since."""
    custom_fields: dict[str, str] = {}
    """Digests of the values that we last wrote."""
    source: str | None = None
    traits: Traits = Traits()
    duplicates: list[str] = []
    """The ids of those still on the site."""
    ignored: list[str] = []
    """The ids of copies that a person has said do not count."""
    may_have_stray_draft: bool = Field(default=False, alias="loose")
    """A draft of ours may still be on the site, or yet land there."""
    note: str = ""
    alarm: str = ""
    """A problem that keeps the job held, post or no post, until a person settles it."""
    unfinished_since: float | None = None
    """When the job was first tried, if it has not been finished or settled since."""
    changed_at: float = 0.0

    def index(self) -> dict[str, object]:
        """Return the values that a store can find this record by."""
        return {
            "key": self.key,
            "state": self.state,
            "loose": self.may_have_stray_draft,
            "has_duplicates": bool(self.duplicates),
            "is_scheduled": bool(self.receipt and self.receipt.status == "future"),
            "source": self.source,
            "title": self.traits.title or None,
            "both": self.traits.both or None,
            "changed_at": self.changed_at,
        }


class Fact(NamedTuple):
    """One thing that a site was seen to support."""

    value: Any
    """Anything that JSON can hold."""
    at: float
    """When it was noted, by the ledger's clock."""


class LedgerEvent(NamedTuple):
    """One line of the add-only log."""

    at: float
    destination: str
    key: str
    name: str
    detail: str = ""
