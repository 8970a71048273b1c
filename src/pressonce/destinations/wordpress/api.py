"""WordPress as both transports present it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Protocol

from pressonce.errors import Failed, PressonceError

KEY_FIELD = "publication_key"
MEMO_FIELD = "pressonce_state"
"""It holds `Submission.memo`."""
DISCARDED = "pressonce-discarded"
"""The body of a draft on its way through the trash."""
DELETED = "deleted"
"""The status of a post that only the companion plugin remembers."""
UNSAVED = "auto-draft"
"""The status of an id that was taken and has no post yet. See quirks.py."""
TIMES = ("date", "modified", "date_gmt", "modified_gmt")
PAGE = 100
BATCH = 25
MOST_LISTED = 20_000
"""The most posts of one type that a lookup reads one by one."""
Fields = dict[str, Any]
"""What to write, under REST's names. None clears the date, or deletes a field of `meta`.

`terms` and `extra` hold what a `Row` has under those names.
"""
_SET_BY_MEMBER = ("acf",)
"""Fields that hold many others, of which a write may name just some."""


def by_member(extra: Mapping[str, Any]) -> dict[str, Any]:
    """Return extra fields with each member of `acf` as a field of its own, such as "acf.price"."""
    fields = {}
    for name, value in extra.items():
        if name in _SET_BY_MEMBER and isinstance(value, dict):
            fields.update({f"{name}.{member}": each for member, each in value.items()})
        else:
            fields[name] = value
    return fields


def whole_fields(extra: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `by_member`."""
    fields: dict[str, Any] = {}
    for path, value in extra.items():
        name, is_member, member = path.partition(".")
        if is_member:
            fields.setdefault(name, {})[member] = value
        else:
            fields[name] = value
    return fields


def is_own_field(name: str) -> bool:
    """Whether this custom field is our bookkeeping, and no part of the article."""
    return name in (KEY_FIELD, MEMO_FIELD) or name.startswith(("pressonce_turn_", "_pressonce"))


class SiteError(Failed):
    """WordPress itself said no."""

    code: str = ""
    data: Any = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A post as stored. A listing of ids has only id, type, status, slug, title and some meta."""

    id: int
    type: str
    status: str
    slug: str = ""
    link: str = ""
    title: str = ""
    content: str = ""
    excerpt: str = ""
    password: str = ""
    author: int = 0
    featured_media: int = 0
    categories: tuple[int, ...] = ()
    tags: tuple[int, ...] = ()
    terms: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """In other taxonomies. Over REST, this and `extra` hold only what `Api.watch` was given."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    ids_of_named: Mapping[str, list[int]] = field(default_factory=dict)
    """In the reply to a create that sent `NamedTerms`: the ids that they came to, by taxonomy."""
    parent: int = 0
    menu_order: int = 0
    sticky: bool = False
    comment_status: str = ""
    template: str = ""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The custom fields that this transport can see."""
    has_all_fields: bool = False
    """Whether that is all that the user may edit."""
    date: datetime | None = None
    modified: datetime | None = None
    saved_after_date: float = 0.0
    """Seconds from its date to its last save. Zero for a draft never published or dated."""

    @property
    def was_dated(self) -> bool:
        """A draft's date moves with each save, until someone publishes it or picks one."""
        return self.saved_after_date > 1

    @property
    def is_floating(self) -> bool:
        """Whether it is a draft with no date of its own."""
        return self.status in ("draft", "pending") and not self.was_dated

    @property
    def date_gmt(self) -> str | None:
        """Its own date, in the form in which one is sent."""
        return None if self.is_floating or not self.date else as_sent(self.date)


def as_sent(date: datetime) -> str:
    """Return a time as WordPress takes it, with no zone."""
    return date.replace(tzinfo=None).isoformat()


def times_of(texts: Iterable[str | None]) -> dict[str, Any]:
    """A row's time fields, from the post's `TIMES`."""
    date, modified, date_gmt, modified_gmt = map(_parse_time, texts)
    saved_after_date: float = 0
    if modified and date:
        saved_after_date = abs((modified - date).total_seconds())
    return {
        "date": date_gmt,
        "modified": modified_gmt,
        "saved_after_date": saved_after_date,
    }


def _parse_time(text: str | None) -> datetime | None:
    # Imports leave dates of zero, which come out as the year 0 or -1.
    if not text or text < "0001":
        return None
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a listing."""

    rows: list[Row]
    total: int | None = None
    hidden: int = 0
    """Rows of this page that the user may not edit, and so was not shown."""
    offset: int = 0


class Api(Protocol):
    """Reading and writing posts. A batch gives a result or an error for each post, in order."""

    create_revises: bool
    """Whether a new post already has a revision."""
    update_carries_fields: bool
    """Whether `native_fields` holds for saving an existing post too."""
    finds_slugs: bool
    """Whether `by_slugs` can find any post."""

    def types(self) -> Collection[str]:
        """The content types that this user may edit. It checks the login, so it goes first."""

    def posts(
        self,
        post_type: str,
        *,
        search: str = "",
        offset: int = 0,
        limit: int = PAGE,
        ids_only: bool = False,
        with_text: bool = False,
    ) -> Page:
        """Posts in every status, highest id first. `with_text` adds to ids all that holds keys."""

    def newest_live(self, post_type: str, *, search: str = "") -> list[Row]:
        """Published posts, whoever wrote them: the matches for `search`, or else the last one."""

    def others_live(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        """For a user who lists only their own: the newest live posts, and these slugs' holders."""

    def searches_titles_alone(self) -> bool:
        """Whether a search for a quoted phrase spares the site from reading every body."""

    def is_searchable(self, row: Row, text: str) -> bool:
        """Whether a search for `text`, which is in this post, finds it."""

    def by_ids(self, post_type: str, ids: Collection[int]) -> list[Row]:
        """Those of these posts that exist and that this user may edit."""

    def by_slugs(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        """The posts that hold these slugs, as far as `finds_slugs` allows."""

    def get(self, post_type: str, post_id: int) -> Row | None:
        """One post by a route that no query filter touches. None only if it does not exist."""

    def has_revisions(self, row: Row) -> bool:
        """Whether the site shows any revision of this post."""

    def can(self, post_type: str, capability: str) -> bool | None:
        """None where the site does not say."""

    def roles(self) -> list[str]:
        """Empty where the site does not say."""

    def is_hierarchical(self, post_type: str) -> bool:
        """Whether posts of this type have parents."""

    def template_refusal(self, post_type: str, template: str) -> str | None:
        """The site's words, if it would refuse this template. Nothing is written."""

    def watch(self, post_type: str, taxonomies: Collection[str], extra: Collection[str]) -> None:
        """From now on, read these taxonomies and extra fields with each post.

        Raises `Failed` if an extra field is one that holds a taxonomy's terms.
        """

    def with_other_fields(self, rows: Sequence[Row]) -> list[Row]:
        """The rows with every taxonomy and extra field that can be written."""

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        """Those custom fields that a create can carry."""

    def create(self, posts: Sequence[tuple[str, Fields]]) -> list[Row | PressonceError]:
        """Save new posts, each from its type and fields."""

    def update(self, posts: Sequence[tuple[str, int, Fields]]) -> list[Row | PressonceError]:
        """Change drafts, each from its type, id and fields."""

    def change(self, seen: Row, fields: Fields) -> Row:
        """Save one final post, in a request of its own. Any status will do, "trash" too."""

    def delete(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        """For good. A post that is already gone is no error."""

    def trash(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        """Move posts to the trash. A post that is already gone is no error."""
