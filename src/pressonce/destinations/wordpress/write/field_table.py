"""Each field of a post, described once for the merge, the writer and the read-back.

A new field is one row of `FIELDS`, once `Composer` gives it and `Row` holds it under the same name.
"""

from __future__ import annotations

import html
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from pressonce._util.digest import digest
from pressonce.content.files import identities
from pressonce.content.images import Image
from pressonce.content.markup import closers, with_unix_line_ends
from pressonce.content.shown import shown_digest
from pressonce.destinations.wordpress.api import Fields, Row, is_own_field
from pressonce.destinations.wordpress.lookup.namesakes import slug_for
from pressonce.destinations.wordpress.write.plugins import language, seo
from pressonce.model.article import Article
from pressonce.model.change import BODY, DATE, SLUG, TITLE, Edit, FieldValue, Wanted, custom_field
from pressonce.model.key import field_digest

_SITES_CHOICE: Any = object()


@dataclass(frozen=True, slots=True)
class PostField:
    """One field, and how it is compared and written."""

    name: str
    """What the merge and people call it."""
    rest_name: str
    """Its name in `Fields` and in a `Row`."""
    given: Callable[[Article], Any]
    """What an article says of it, as anything that JSON can hold."""
    as_value: Callable[[Any], FieldValue]
    """From the form in which it is sent and stored, to the form in which it is compared."""
    empty: Any = _SITES_CHOICE
    """What clears it. Without this it is never cleared."""
    is_saved_late: bool = False
    """REST saves it only after it has saved the post and fired its hooks."""
    is_staged: bool = True
    """A staged draft has it already."""


def _text(text: str) -> str:
    """A site may spell "&" either way, and XML-RPC changes line ends and outer space."""
    return _custom_value(html.unescape(text))


def _body(body: str) -> str:
    return shown_digest(body + closers(body))


def _slug(slug: str) -> str:
    return _custom_value(slug_for(unquote(slug).partition("__trashed")[0]))


def _plain(value: int | str | None) -> str:
    return str(value or "")


def _ids(ids: Collection[int]) -> frozenset[str]:
    return frozenset(map(str, ids))


def _custom_value(value: Any) -> str:
    """A registered field that a post does not have is shown as its type's empty value."""
    text = str(value or "")
    return field_digest(text) if text.strip() else ""


def _given_body(article: Article) -> Any:
    text = with_unix_line_ends(article.markdown or article.html).strip()
    images = identities({**article.images, **article.linked_files})
    return text and [text, images]


def _given_date(article: Article) -> str | None:
    date = article.date or article.local_date
    return date.isoformat() if date else None


def _given_cover(article: Article) -> str | None:
    cover = article.featured_image
    return cover.identity if isinstance(cover, Image) else None


FIELDS = (
    PostField(TITLE, "title", lambda article: article.title, _text, empty=""),
    PostField(BODY, "content", _given_body, _body, empty=""),
    PostField("excerpt", "excerpt", lambda article: article.excerpt, _text, empty=""),
    PostField(SLUG, "slug", lambda article: article.slug, _slug, is_staged=False),
    PostField(DATE, "date_gmt", _given_date, _plain, empty=None, is_staged=False),
    PostField("author", "author", lambda article: article.author, _plain),
    PostField(
        "featured image", "featured_media", _given_cover, _plain, empty=0, is_saved_late=True
    ),
    PostField("tags", "tags", lambda article: article.tags, _ids, empty=(), is_saved_late=True),
    PostField(
        "categories",
        "categories",
        lambda article: article.categories,
        _ids,
        empty=(),
        is_saved_late=True,
    ),
)
SAVED_LATE = tuple(field.rest_name for field in FIELDS if field.is_saved_late)
LABELS = {field.rest_name: field.name for field in FIELDS}


def wanted(article: Article, fields: Fields) -> dict[str, Wanted]:
    """Return what the article, which would be sent as these fields, asks of each field."""
    asked = {}
    for field in FIELDS:
        given = field.given(article)
        input_digest = digest(json.dumps(given, sort_keys=True)) if given else ""
        sent = fields.get(field.rest_name, field.empty)
        value = None if sent is _SITES_CHOICE else field.as_value(sent)
        asked[field.name] = Wanted(input_digest, value)
    # The site's time zone is not known here, and a private post is dated as it is saved.
    if article.local_date or (article.status == "private" and not article.date):
        asked[DATE] = asked[DATE]._replace(value=None)
    for name, text in article.custom_fields.items():
        asked[custom_field(name)] = Wanted(_custom_value(text), _custom_value(text))
    return asked


def values(row: Row, *, is_staged: bool) -> dict[str, FieldValue]:
    """Return the post's fields as the merge compares them."""
    stored = {}
    for field in FIELDS:
        if field.is_staged or not is_staged:
            stored[field.name] = field.as_value(getattr(row, field.rest_name))
    for name, value in row.meta.items():
        if not is_own_field(name):
            stored[custom_field(name)] = _custom_value(value)
    return stored | seo.values(row) | language.UNREAD


def edited_fields(edit: Edit, fields: Fields) -> Fields:
    """Return those of an article's fields that the edit names, and clear those that it lacks."""
    edited: Fields = {}
    for field in FIELDS:
        if field.name in edit.sets:
            edited[field.rest_name] = sorted(map(int, edit.sets[field.name]))
        elif field.name in edit.fields:
            edited[field.rest_name] = fields.get(field.rest_name, field.empty)
    if DATE in edit.fields and "date" in fields:  # a time on the site's own clock
        del edited["date_gmt"]
        edited["date"] = fields["date"]
    if edit.status:
        edited["status"] = edit.status
    return edited


def edited_custom_fields(edit: Edit, article: Article, row: Row) -> Mapping[str, str | None]:
    """Return the custom fields that the edit names, with None for each that is to be deleted."""
    return {
        name: article.custom_fields.get(name)
        for name in (*article.custom_fields, *row.meta)
        if custom_field(name) in edit.fields
    }
