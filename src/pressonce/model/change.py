"""What a change to an existing post is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AwareDatetime, Field, field_validator, model_validator

from pressonce.model.value import Value, to_the_second

Revision = Annotated[int, Field(ge=0, lt=2**63)]
"""The caller's number for a change, such as a row version or a commit's time. Higher is later."""
NewStatus = Literal["publish", "draft", "pending", "private", "future", "trash"]

FieldValue = str | frozenset[str]
"""A field in the destination's own terms: a short digest, or the ids in a set such as the tags.

Two values are equal if a reader could not tell them apart. An empty field is "" or an empty set.
"""

# The engine knows these fields by name. A destination names the others, for people to read.
BODY = "body"
"""It carries the marker. On a destination that can only replace a whole post, it is all of it."""
TITLE = "title"
DATE = "date"
SLUG = "slug"
CUSTOM_FIELD = "custom field"

UNREADABLE = "unreadable"
"""The `Wanted.value` of a field that the site takes and never shows.

It counts as ours only until someone else saves the post. It must be written before all others.
"""


def custom_field(name: str) -> str:
    """Return the name under which a custom field is merged. Its value is its `field_digest`."""
    return f"{CUSTOM_FIELD} {name!r}"


class Wanted(NamedTuple):
    """What an article asks of one field."""

    input: str | None
    """A digest that changes whenever the article's value does. "" if the article gives none.

    None also says that it gives none, of a field that is cleared only if an earlier input set it.
    """
    value: FieldValue | None
    """What the site will hold once it is written. None if that cannot be told in advance, or, with
    no input, if the field is the site's own to choose and is never cleared.
    """


class UnheardWrite(NamedTuple):
    """An earlier write of ours that landed, although its reply was never heard."""

    replaced: Mapping[str, str]
    """For each field that it wrote, the value that it was meant to replace."""
    saw_save: str
    """`Copy.last_save` before it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """What one update writes. Nothing else may be sent, and it may hold nothing at all."""

    fields: frozenset[str] = frozenset()
    """Each takes the article's value, or is cleared if the article has none."""
    sets: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The members that each of these must end with. They include what people added."""
    status: str | None = None
    unheard: UnheardWrite | None = None
    """Nobody has checked yet whether that write went over a person's save."""

    @property
    def names(self) -> list[str]:
        return [*sorted(self.fields), *sorted(self.sets), *(["status"] if self.status else [])]


@dataclass(frozen=True, slots=True, kw_only=True)
class StatusChange:
    """A new status for a job's post, with nothing else changed."""

    job_id: str | None
    key: str
    status: NewStatus
    date: datetime | None = None
    """In UTC. Without it, a post that is made public is so at once, even if it was scheduled."""
    revision: int | None = None
    token: str = ""
    memo: str = ""
    grace: float = 0.0
    """These three are as in `Submission`."""

    @property
    def fingerprint(self) -> str:
        """What the job's history knows this change by."""
        return f"{self.status}@{self.date:%Y%m%d%H%M%S}" if self.date else f"{self.status}@"


class StatusRequest(Value):
    """The arguments of `set_status`, checked."""

    status: NewStatus
    date: AwareDatetime | None = None
    revision: Revision | None = None

    @field_validator("date")
    @classmethod
    def _to_the_second(cls, date: datetime | None) -> datetime | None:
        return to_the_second(date)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.status == "future" and not self.date:
            raise ValueError("The status 'future' needs a date, or the site would publish at once")
        if self.status == "trash" and self.date:
            raise ValueError("A post in the trash takes no date")
        return self
