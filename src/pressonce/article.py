"""What is to be published."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from pressonce.errors import InvalidInput
from pressonce.key import digest
from pressonce.marker import strip_markers

MAX_BODY = 10_000_000
Status = Literal["publish", "draft", "pending", "private", "future"]
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _only_text(text: str) -> str:
    if found := _NOT_TEXT.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}; remove it")
    return text


Text = Annotated[str, AfterValidator(_only_text)]
Name = Annotated[Text, Field(min_length=1, max_length=200)]


class Value(BaseModel):
    """Frozen, strict about names, and raising our own error in words."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InvalidInput("; ".join(map(_in_words, error.errors())) + ".") from None


def _in_words(problem: Any) -> str:
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {message[0].lower()}{message[1:]}" if place else message


class Article(Value):
    title: Annotated[Text, Field(max_length=2000)]
    html: Annotated[Text, Field(max_length=MAX_BODY, repr=False)]
    status: Status = "publish"
    slug: Name | None = None
    date: AwareDatetime | None = None
    post_type: Name = "post"

    @field_validator("html")
    @classmethod
    def _without_markers(cls, html: str) -> str:
        if re.search(r"<plaintext[\s>]", html, re.I):
            raise ValueError("<plaintext> cannot be closed and would swallow the marker; use <pre>")
        return strip_markers(html)

    @field_validator("date")
    @classmethod
    def _in_utc(cls, date: datetime | None) -> datetime | None:
        return date and date.astimezone(UTC).replace(microsecond=0)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.title.strip() or self.html.strip()):
            raise ValueError("The article has neither a title nor a body")
        if self.status == "future" and not self.date:
            raise ValueError("The status 'future' needs a date, or the site would publish at once")
        return self

    @property
    def fingerprint(self) -> str:
        """A digest of the input. Fields left at their default add nothing, so new ones never change it."""
        fields = self.model_dump(mode="json", exclude_defaults=True)
        return digest(json.dumps(fields, sort_keys=True))


class Job(NamedTuple):
    job_id: str
    article: Article
