"""What a `SimpleSession` and its subclass hand each other."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pressonce._util.digest import digest
from pressonce.content.images import Image
from pressonce.model.article import Article
from pressonce.model.change import Edit


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """A post as the site has it. A `SimpleSession` returns these from its reads and writes."""

    id: str
    rank: int
    """Lower is older."""
    status: str
    """publish, future, draft, or another of `SimpleSession.statuses`."""
    title: str
    body: str
    note: str = ""
    """Text that has our line in it."""
    url: str | None = None
    post_type: str = "post"
    date: datetime | None = None
    """When it was or will be published. None if it never was."""
    created: datetime | None = None
    modified: datetime | None = None
    """With `created`, it shows whether a draft was saved again after we wrote it."""
    rest: str = ""
    """Anything else that a person could change and an update would overwrite, such as its tags."""
    raw: Any = None
    """For the adapter's own use."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """What one call of `SimpleSession.save` sets. None leaves a thing as it is."""

    note: str
    """Our line. Store it with the post in place of the last, and return it in `Post.note`."""
    status: str | None = None
    body: str | None = None
    """With its marker."""
    article: Article | None = None
    """Its title, tags and so on, which come with a new body."""
    placing: Article | None = None
    """Its slug and date, which come with its real status, and with an update."""
    date: datetime | None = None
    """A new date, with nothing else of an article. Only sent where `can_reschedule` is set."""
    edit: Edit | None = None
    """In an update: what has changed. An adapter with its own `values_of` sends nothing else."""


def input_digest(article: Article, *names: str) -> str:
    """Return the `Wanted.input` of these fields of the article: "" if it gives none of them."""
    given = {name: getattr(article, name) for name in article.given.intersection(names)}
    if not given:
        return ""
    return digest(json.dumps(given, sort_keys=True, default=_as_text))


def tag_names(article: Article) -> list[str]:
    """Return the tags for a site that has no numeric ids. `tags_left_out` reports the others."""
    return [tag for tag in article.tags if isinstance(tag, str)]


def tags_left_out(article: Article) -> tuple[str, ...]:
    """Return a warning for each tag that `tag_names` leaves out."""
    return tuple(
        f"The tag id {tag} had no place at this destination. If it is a name, put it in quotes."
        for tag in article.tags
        if isinstance(tag, int)
    )


def text_value(text: str | None) -> str:
    """Return the `FieldValue` of a text."""
    text = (text or "").replace("\r\n", "\n").strip()
    return digest(text) if text else ""


def date_value(date: datetime | None) -> str:
    """Return the `FieldValue` of a date that has an offset."""
    return f"{date.astimezone(UTC):%Y%m%d%H%M%S}" if date else ""


def _as_text(value: object) -> str:
    return value.identity if isinstance(value, Image) else str(value)
