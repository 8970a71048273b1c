"""What is to be published."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AwareDatetime,
    Field,
    InstanceOf,
    NaiveDatetime,
    field_validator,
    model_validator,
)

from pressonce._util.digest import digest
from pressonce.content.images import Image, find_image, is_remote, local_sources
from pressonce.content.marker import strip_markers
from pressonce.errors import InvalidInput
from pressonce.model.value import ONLY_TEXT, Name, Value

MAX_BODY = 10_000_000
MAX_MARKDOWN = 2_000_000
Status = Literal["publish", "draft", "pending", "private", "future"]
PUBLIC = ("publish", "future")


class Article(Value):
    title: Annotated[str, Field(max_length=2000), ONLY_TEXT]
    """Plain text, as is the excerpt."""
    html: Annotated[str, Field(max_length=MAX_BODY, repr=False), ONLY_TEXT] = ""
    markdown: Annotated[str, Field(max_length=MAX_MARKDOWN), ONLY_TEXT] | None = Field(
        default=None, repr=False
    )
    """In place of `html`, which is then made from it."""
    excerpt: Annotated[str, Field(max_length=50_000), ONLY_TEXT] = ""
    status: Status = "publish"
    slug: Name | None = None
    date: AwareDatetime | None = None
    local_date: NaiveDatetime | None = None
    """In place of `date`: a time on the site's own clock."""
    post_type: Name = "post"
    author: int | Name | None = None
    categories: tuple[Name, ...] = ()
    tags: tuple[Name, ...] = ()
    featured_image: InstanceOf[Image] | str | None = None
    canonical_url: (
        Annotated[str, Field(pattern=r"^https?://\S+$", max_length=2000), ONLY_TEXT] | None
    ) = None
    """Where the original is. On Bluesky it becomes the link card."""
    custom_fields: dict[Name, Annotated[str, ONLY_TEXT]] = Field(default_factory=dict)
    source_id: Annotated[str, Field(min_length=1, max_length=2000), ONLY_TEXT] | None = None
    """What the article is about, such as a feed item's URL. The repeat guard lets each be used once."""
    images: dict[str, InstanceOf[Image]] = Field(default_factory=dict, repr=False)
    """The files to upload, by their `src`. Passing `folder=` fills it in."""

    if TYPE_CHECKING:

        def __init__(
            self, *, title: str, folder: str | Path | None = None, **fields: Any
        ) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _from_sources(cls, given: dict[str, Any]) -> dict[str, Any]:
        fields = dict(given)
        folder, markdown, cover = (
            fields.pop("folder", None),
            fields.get("markdown"),
            fields.get("featured_image"),
        )
        if isinstance(markdown, str) and len(markdown) <= MAX_MARKDOWN:
            from pressonce.content.blocks import to_blocks

            fields["markdown"] = markdown = re.sub("\r\n?", "\n", markdown).lstrip("\n").rstrip()
            html = strip_markers(to_blocks(markdown))
            if fields.get("html") not in (None, "", html):
                raise ValueError("Give the body as html or as markdown, not both")
            fields["html"] = html
        problems = []

        def find(src: str, alt: str = "") -> Image | None:
            try:
                return find_image(src, Path(folder or "."), alt)
            except InvalidInput as problem:
                problems.append(str(problem))
                return None

        if (
            folder is not None
            and isinstance(fields.get("html"), str)
            and len(fields["html"]) <= MAX_BODY
        ):
            fields["images"] = {
                src: find(src, alt) for src, alt in local_sources(fields["html"]).items()
            }
        if isinstance(cover, Path) or (isinstance(cover, str) and not is_remote(cover)):
            fields["featured_image"] = find(str(cover))
        if problems:
            raise ValueError(" ".join(problems))
        return fields

    @field_validator("html")
    @classmethod
    def _without_markers(cls, html: str) -> str:
        if re.search(r"<plaintext[\s>]", html, re.I):
            raise ValueError("<plaintext> cannot be closed and would swallow the marker; use <pre>")
        return strip_markers(html)

    @field_validator("date", "local_date")
    @classmethod
    def _to_the_second(cls, date: datetime | None) -> datetime | None:
        if date and not 1000 < date.year < 9999:
            raise ValueError(f"the year {date.year} is out of range")
        return date and (date.astimezone(UTC) if date.tzinfo else date).replace(microsecond=0)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.title.strip() or self.html.strip()):
            raise ValueError("The article has neither a title nor a body")
        if self.status == "future" and not (self.date or self.local_date):
            raise ValueError("The status 'future' needs a date, or the site would publish at once")
        if self.date and self.local_date:
            raise ValueError("Give date or local_date, not both")
        if "publication_key" in self.custom_fields:
            raise ValueError("The custom field publication_key is set by pressonce itself")
        return self

    @property
    def given(self) -> set[str]:
        """The names of the fields that are not at their default."""
        fields = type(self).model_fields.items()
        return {
            name
            for name, field in fields
            if getattr(self, name) != field.get_default(call_default_factory=True)
        }

    @property
    def source(self) -> str | None:
        """A digest of the source id, which is all that the ledger and the site are given."""
        return self.source_id and digest(self.source_id)

    @property
    def files(self) -> list[Image]:
        """Every image to upload, the cover included."""
        return [
            image
            for image in (*self.images.values(), self.featured_image)
            if isinstance(image, Image)
        ]

    @property
    def fingerprint(self) -> str:
        """A digest of the input. Fields left at their default add nothing, so new ones never change it.

        Nor do line ends, blank space around the body, where the files lie, or how Markdown is rendered.
        """
        apart = {"source_id", "images", "featured_image", "html"}
        fields = self.model_dump(mode="json", exclude_defaults=True, exclude=apart)
        cover = self.featured_image
        extra = {
            "html": self.markdown is None and self.html.replace("\r\n", "\n").strip(),
            "images": {src: image.sha256 for src, image in self.images.items()},
            "featured_image": cover.sha256 if isinstance(cover, Image) else cover,
        }
        return digest(
            json.dumps(
                fields | {name: value for name, value in extra.items() if value}, sort_keys=True
            )
        )


class Job(NamedTuple):
    job_id: str
    article: Article
