"""Each field of a post, described once for the merge, the writer and the read-back.

A new field is one row of `FIELDS`, once `Composer` gives it and `Row` holds it under the same name.
Taxonomies and extra fields, whose names the site chooses, get their rows from `_all_fields`.
"""

import html
import json
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from pressonce._util.digest import digest
from pressonce.content.files import identities
from pressonce.content.images import Image
from pressonce.content.markup import closers, with_unix_line_ends
from pressonce.content.shown import shown_digest
from pressonce.destinations.wordpress.api import Fields, Row, by_member, is_own_field
from pressonce.destinations.wordpress.library.terms import CORE_FIELDS, NamedTerms
from pressonce.destinations.wordpress.lookup.namesakes import slug_for
from pressonce.destinations.wordpress.write import sticky
from pressonce.destinations.wordpress.write.meta_values import is_same, stored_digest, value_digest
from pressonce.destinations.wordpress.write.plugins import language
from pressonce.model.article import Article
from pressonce.model.change import BODY, DATE, SLUG, TITLE, Edit, FieldValue, Wanted, custom_field

_SITES_CHOICE = sentinel("_SITES_CHOICE")
_ABSENT = sentinel("_ABSENT")
COMMENT_STATUS = "comment status"
_CORE_EXTRA = {"format": "standard", "ping_status": _SITES_CHOICE}
"""What clears each field of core that only `extra` sets."""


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
    is_kept: Callable[[Any, Any], bool] | None = operator.eq
    """From what is stored and what was sent, whether the site kept it. None if it may differ."""
    is_optional: bool = False
    """People set it by hand on posts whose input is silent, so silence never clears it."""
    member: str | None = None
    """Where `rest_name` holds many fields, the name of this one."""

    def sent_in(self, fields: Fields) -> Any:
        """Return its value among these fields, or `_ABSENT`."""
        if self.member is None:
            return fields.get(self.rest_name, _ABSENT)
        return fields.get(self.rest_name, {}).get(self.member, _ABSENT)

    def to_write(self, fields: Fields) -> Any:
        """Return its value among these fields, or else what clears it."""
        sent = self.sent_in(fields)
        return self.empty if sent is _ABSENT else sent

    def stored_in(self, row: Row) -> Any:
        """Return its value on the post."""
        stored = getattr(row, self.rest_name)
        return stored if self.member is None else stored.get(self.member)

    def put(self, fields: Fields, value: Any) -> None:
        """Add it to the fields."""
        if self.member is None:
            fields[self.rest_name] = value
        else:
            fields.setdefault(self.rest_name, {})[self.member] = value


def _text(text: str) -> str:
    """A site may spell "&" either way, and XML-RPC changes line ends and outer space."""
    return value_digest(html.unescape(text))


def _body(body: str) -> str:
    return shown_digest(body + closers(body))


def _slug(slug: str) -> str:
    return value_digest(slug_for(unquote(slug).partition("__trashed")[0]))


def _plain(value: int | str | None) -> str:
    return str(value or "")


def _ids(ids: Collection[int] | None) -> frozenset[str]:
    return frozenset(map(str, ids or ()))


def _has_all(stored: Collection[int] | None, sent: Collection[int]) -> bool:
    """The site may add terms of its own."""
    return set(sent) <= set(stored or ())


def _has_any_text(stored: str, sent: str) -> bool:
    """The site may filter the markup."""
    return bool(stored) == bool(sent)


def _has_value(stored: Any, sent: Any) -> bool:
    return is_same(stored or "", sent or "") or is_same(stored, sent)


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


def _term_field(name: str, rest_name: str, given: Callable[[Article], Any]) -> PostField:
    return PostField(name, rest_name, given, _ids, empty=(), is_saved_late=True, is_kept=_has_all)


def _setting(name: str, rest_name: str, **traits: Any) -> PostField:
    """Return the row of a plain value that `Article` has under its REST name."""
    given = operator.attrgetter(rest_name)
    return PostField(name, rest_name, given, _plain, is_optional=True, **traits)


FIELDS = (
    PostField(TITLE, "title", lambda article: article.title, _text, empty="", is_kept=None),
    PostField(BODY, "content", _given_body, _body, empty="", is_kept=None),
    PostField(
        "excerpt", "excerpt", lambda article: article.excerpt, _text, "", is_kept=_has_any_text
    ),
    PostField(SLUG, "slug", lambda article: article.slug, _slug, is_staged=False, is_kept=None),
    PostField(DATE, "date_gmt", _given_date, _plain, empty=None, is_staged=False, is_kept=None),
    PostField("author", "author", lambda article: article.author, _plain),
    PostField(
        "featured image", "featured_media", _given_cover, _plain, empty=0, is_saved_late=True
    ),
    _term_field("tags", "tags", lambda article: article.tags),
    _term_field("categories", "categories", lambda article: article.categories),
    _setting("parent", "parent", empty=0),
    _setting("menu order", "menu_order", empty=0),
    _setting(sticky.NAME, "sticky", empty=False, is_saved_late=True, is_staged=False),
    _setting(COMMENT_STATUS, "comment_status"),
    _setting("template", "template", empty="", is_saved_late=True),
)
SAVED_LATE = (*(field.rest_name for field in FIELDS if field.is_saved_late), "terms", "extra")
LABELS = {field.rest_name: field.name for field in FIELDS}


def _taxonomy_field(taxonomy: str) -> PostField:
    name = f"terms of {taxonomy!r}"
    field = _term_field(name, "terms", lambda article: article.terms.get(taxonomy) or None)
    return replace(field, is_optional=True, member=taxonomy)


def name_of_terms(taxonomy: str) -> str:
    """Return what the merge calls a post's terms in this taxonomy."""
    if taxonomy in CORE_FIELDS:
        return LABELS[CORE_FIELDS[taxonomy]]
    return _taxonomy_field(taxonomy).name


def _extra_field(name: str, stored: Any) -> PostField:
    # REST skips a field that is null, but ACF takes null for one of its members.
    empty = None if "." in name or stored is None else type(stored)()
    return PostField(
        f"field {name!r}",
        "extra",
        lambda article: by_member(article.extra).get(name),
        stored_digest,
        empty=_CORE_EXTRA.get(name, empty),
        is_saved_late=True,
        is_kept=_has_value,
        is_optional=True,
        member=name,
    )


def _all_fields(fields: Fields, row: Row | None) -> list[PostField]:
    """Return `FIELDS`, and a row for each taxonomy and extra field that either of these has."""
    taxonomies = {*fields.get("terms", ()), *(row.terms if row else ())}
    stored = row.extra if row else {}
    extra = {*fields.get("extra", ()), *stored}
    return [
        *FIELDS,
        *map(_taxonomy_field, sorted(taxonomies)),
        *(_extra_field(name, stored.get(name)) for name in sorted(extra)),
    ]


def settings(article: Article) -> Fields:
    """Return the fields of a draft that are sent just as the article gives them."""
    fields = {name: getattr(article, name) for name in ("menu_order", "comment_status", "template")}
    fields["extra"] = by_member(article.extra) or None
    return {name: value for name, value in fields.items() if value is not None}


def wanted(article: Article, fields: Fields, seen: Row | None) -> dict[str, Wanted]:
    """Return what the article, which would be sent as these fields, asks of each field."""
    asked = {}
    for field in _all_fields(fields, seen):
        sent = field.to_write(fields)
        is_unknown = sent is _SITES_CHOICE or isinstance(sent, NamedTerms)
        value = None if is_unknown else field.as_value(sent)
        asked[field.name] = Wanted(_input_digest(field, article), value)
    # The site's time zone is not known here, and a private post is dated as it is saved.
    if article.local_date or (article.status == "private" and not article.date):
        asked[DATE] = asked[DATE]._replace(value=None)
    for name, given in article.custom_fields.items():
        asked[custom_field(name)] = Wanted(value_digest(given), value_digest(given))
    return asked


def digest_in_advance(articles: Iterable[Article]) -> None:
    """Do the slow part of `wanted` while a request is awaited. The digests are cached."""
    for article in articles:
        _body(article.html)


def _input_digest(field: PostField, article: Article) -> str | None:
    given = field.given(article)
    if field.is_optional:  # 0 and False are values too
        return None if given is None else digest(json.dumps(given, sort_keys=True))
    return digest(json.dumps(given, sort_keys=True)) if given else ""


def values(row: Row, *, is_staged: bool) -> dict[str, FieldValue]:
    """Return the post's fields as the merge compares them."""
    stored = {}
    for field in _all_fields({}, row):
        if field.is_staged or not is_staged:
            stored[field.name] = field.as_value(field.stored_in(row))
    for name, value in row.meta.items():
        if not is_own_field(name):
            stored[custom_field(name)] = stored_digest(value)
    return stored | language.UNREAD


def not_kept(row: Row, sent: Fields, *, staged: bool) -> list[str]:
    """Return the names of the fields that were sent and are not on the post.

    With `staged`, those that a draft has already. Without it, those that it gets as it is promoted.
    """
    names = []
    for field in _all_fields(sent, None):
        value = field.sent_in(sent)
        if field.is_staged != staged or value is _ABSENT or not field.is_kept:
            continue
        if not field.is_kept(field.stored_in(row), value):
            names.append(field.name)
    return names


def leftovers(draft: Row, fields: Fields) -> Fields:
    """Return what clears the optional fields that an earlier input gave this draft."""
    cleared: Fields = {}
    for field in _all_fields({}, draft):
        is_left = field.is_optional and field.is_staged and field.sent_in(fields) is _ABSENT
        # An extra field may hold the site's own default.
        can_clear = field.empty is not _SITES_CHOICE and field.rest_name != "extra"
        if is_left and can_clear and field.stored_in(draft):
            field.put(cleared, field.empty)
    return cleared


def edited_fields(edit: Edit, fields: Fields, seen: Row) -> Fields:
    """Return those of an article's fields that the edit names, and clear those that it lacks."""
    edited: Fields = {}
    for field in _all_fields(fields, seen):
        if field.name in edit.sets:
            field.put(edited, sorted(map(int, edit.sets[field.name])))
        elif field.name in edit.fields:
            field.put(edited, field.to_write(fields))
    if DATE in edit.fields and "date" in fields:  # a time on the site's own clock
        del edited["date_gmt"]
        edited["date"] = fields["date"]
    if edit.status:
        edited["status"] = edit.status
    return edited


def edited_custom_fields(edit: Edit, article: Article, row: Row) -> Mapping[str, Any]:
    """Return the custom fields that the edit names, with None for each that is to be deleted."""
    return {
        name: article.custom_fields.get(name)
        for name in (*article.custom_fields, *row.meta)
        if custom_field(name) in edit.fields
    }
