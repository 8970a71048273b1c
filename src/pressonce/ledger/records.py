"""What the ledger keeps.

These shapes are its stored format: add fields with defaults, and change none.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from pydantic import BaseModel

from pressonce.content.similarity import Traits
from pressonce.model.receipt import Receipt

FORMAT = 1


class Write(BaseModel):
    """A request that was about to be sent, and whose answer has not been read."""

    kind: Literal["stage", "claim", "promote", "discard", "update"]
    token: str | None = None
    ids: tuple[str, ...] = ()
    at: float = 0.0


class Intent(BaseModel):
    """What has been sent for a job so far, saved so that a retry can carry on from there."""

    fingerprint: str | None = None
    tokens: list[str] = []
    """One for each stage and claim that was sent. A draft that carries one of them is ours."""
    pledged: str | None = None
    sent: Write | None = None


class Record(BaseModel):
    """All that is known of one job on one destination."""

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
    loose: bool = False
    """A draft of ours may still be on the site, or yet land there."""
    note: str = ""
    alarm: str = ""
    """A problem that keeps the job held, post or no post, until a person settles it."""
    changed_at: float = 0.0

    def index(self) -> dict[str, object]:
        """Return the values that a store can find this record by."""
        return {
            "key": self.key,
            "state": self.state,
            "loose": self.loose,
            "has_duplicates": bool(self.duplicates),
            "is_scheduled": bool(self.receipt and self.receipt.status == "future"),
            "source": self.source,
            "title": self.traits.title or None,
            "both": self.traits.both or None,
            "changed_at": self.changed_at,
        }


class LedgerEvent(NamedTuple):
    """One line of the add-only log."""

    at: float
    destination: str
    key: str
    name: str
    detail: str = ""
