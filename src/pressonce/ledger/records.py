"""What the ledger keeps.

These shapes are its stored format: add fields with defaults, and change none.
"""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from pressonce.content.similarity import Traits
from pressonce.model.change import BODY, TITLE
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt

FORMAT = 2
"""The format that is written."""
READABLE_FORMATS = (1, 2)
# Where a field has an alias, that is the name it is stored under.
_STORED_NAMES = ConfigDict(populate_by_name=True)


WriteKind = Literal["stage", "claim", "promote", "discard", "update", "stamp", "trash"]

ONE_SHOT_SEND = "sent"
"""Stands for a draft's id in `Intent.promote_sent_for`, where the create is the public act."""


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


class FieldBase(NamedTuple):
    """One field as our last write left it. None is for what is not known."""

    input: str | None
    """A digest of the input that it came from."""
    stored: str | tuple[str, ...] | None
    """What the site then held. Of a set, only the members that came from us."""


class Baseline(BaseModel):
    """A post as our last write left it: the base of the next merge. Its JSON is the post's memo."""

    serial: int = 0
    """It counts our writes, so that the later of two baselines can be told."""
    token: str = ""
    """The name of the write."""
    fingerprint: str | None = None
    """Of the input that the post holds. None while that is unknown, or only partly written."""
    marker: str | None = None
    """The fingerprint in the post's marker, which changes only with the body."""
    fields: dict[str, FieldBase] = {}
    asked: str | None = None
    """The status in that input."""
    status: str | None = None
    """The status that we left."""
    status_change: str | None = None
    """The last `set_status`, unless an update has changed the status since."""
    last_save: str | None = None
    """`Copy.last_save`, if the reply to the write was heard."""
    was_dated: bool = False
    """We gave it a date, so a date is no sign that a person published it."""
    was_public: bool = False
    revision: int | None = None
    past: list[str] = []
    """The fingerprints of the inputs and status changes that it has had, oldest first."""

    @property
    def is_from_format_1(self) -> bool:
        """Whether no later release has written the post. Format 1 kept no input for these."""
        return not any(self.fields[name].input for name in (TITLE, BODY) if name in self.fields)


class Pending(BaseModel):
    """A change that was begun, and may be on the site in part."""

    change: str
    """Its fingerprint."""
    after: Baseline
    """The baseline once all of it is written."""
    before: Baseline | None = None
    """The baseline that it was planned on, with what had landed of an earlier unfinished change."""
    fields: list[str] = []
    sets: dict[str, tuple[str, ...]] = {}
    """The members that were sent, for those of the fields that are sets."""
    status: str | None = None
    replaced: dict[str, str] = {}
    """What those of the fields that are no sets held when it was planned."""
    saw_save: str = ""
    """`Copy.last_save` when it was planned."""
    changes_the_post: bool = True
    """False if it only brings the memo up to date."""
    is_first_write: bool = False
    """It makes the post, and so is whole once there is one."""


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
    trace: str = ""
    """By what a one-shot send can be found again. See `Session.traces`."""
    sent: Write | None = None
    pending: Pending | None = None
    drafts_seen: dict[str, float] = {}
    """When each draft was first seen with its present owner, by the ledger's clock."""

    @property
    def unread_send(self) -> str | None:
        """The trace of a one-shot send that may have gone out."""
        return self.trace if self.promote_sent_for == ONE_SHOT_SEND else None

    @property
    def unfinished_change(self) -> Pending | None:
        """The change to an existing post that was begun."""
        return None if self.pending and self.pending.is_first_write else self.pending

    def first_baseline(self, post: Copy) -> Baseline | None:
        """Return what we sent, if that is what made the post.

        It is never what the post holds now, which a person may have edited while a reply was lost.
        """
        if not (self.pending and self.pending.is_first_write):
            return None
        if post.fingerprint:
            is_ours = post.fingerprint == self.pending.change
        else:
            is_ours = self.promote_sent_for in (post.id, ONE_SHOT_SEND)
        return self.pending.after if is_ours else None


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
    baseline: Baseline | None = None
    version: str | None = None
    """For a post last written under format 1, which has no baseline: `Copy.version` just then."""
    last_status: str | None = None
    """The status that we last wrote, or a public one that was seen since."""
    custom_fields: dict[str, str] = {}
    """For a post of format 1: digests of the values that were written."""
    read_anew_as: str | None = None
    """For such a post: the fingerprint that its unchanged file was first seen to have now."""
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
