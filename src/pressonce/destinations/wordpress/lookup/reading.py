"""Which keys a stored post carries, and what kind of copy it is."""

import html
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Literal

from pressonce._util.digest import digest
from pressonce.content.key_pattern import KEY
from pressonce.content.marker import Marker, read_markers, strip_markers
from pressonce.content.markup import closers, words_digest
from pressonce.destinations.edited import was_edited
from pressonce.destinations.wordpress.api import (
    DELETED,
    DISCARDED,
    KEY_FIELD,
    MEMO_FIELD,
    UNSAVED,
    Fields,
    Row,
)
from pressonce.destinations.wordpress.library.terms import NamedTerms
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.model.copy import Copy
from pressonce.model.receipt import Stamp

_NEVER_STAGED = ("publish", "future", "private", "trash")
_STAGING_SLUG = re.compile(rf"({KEY.pattern})(-\d+)?(__trashed(-\d+)?)?")
_ALWAYS = ("title", "content", "excerpt", "status", "tags", "featured_media")
_WHEN_SENT = {"a": "author", "c": "categories", "d": "date_gmt", "s": "slug"}
_EVERY_FIELD = (*_ALWAYS, *_WHEN_SENT.values())
_TERMS = ("tags", "categories")
_WITHOUT_TERMS = "n"
"""The terms were sent by name, so their ids are in the memo and not in the marker's digest."""


def keys_in(row: Row) -> set[str]:
    """Return the keys in the post's markers, custom field, seal and slug."""
    if row.content == DISCARDED or row.status == UNSAVED:
        return set()
    keys = {marker.key for marker in read_markers(row.content)}
    if isinstance(field := row.meta.get(KEY_FIELD), str) and KEY.fullmatch(field):
        keys.add(field)
    if staged_as := _staging_key(row):
        keys.add(staged_as)
    return keys


def state_of(row: Row, key: str) -> Literal["staged", "final", "removed"]:
    """Return what kind of copy of the key this post is."""
    if _staging_key(row) == key and row.status not in _NEVER_STAGED:
        return "staged"
    if row.status in ("trash", DELETED):
        return "removed"
    return "final"


def as_copy(row: Row, key: str, is_edited: Callable[[Row, str], bool] | None = None) -> Copy:
    """`is_edited` is left out for the reply to our own write, which no person can have touched."""
    markers = read_markers(row.content)
    marker = _marker_of(key, markers)
    held: dict[Stamp, bool] = {"marker": bool(marker), "metadata": row.meta.get(KEY_FIELD) == key}
    seal = Seal.read(row.password)
    is_unfinished = _staging_key(row) == key
    state = state_of(row, key)
    was_dated = row.was_dated
    version = version_of(row)
    body = strip_markers(row.content, markers)
    words = words_of(row.title, body)
    fact = marker.fact if marker else lambda name: None

    warnings: tuple[str, ...] = ()
    if seal and state == "final":
        warnings = ("Someone published the unfinished draft. Clear its password in WordPress.",)
    return Copy(
        key=key,
        id=str(row.id),
        rank=row.id,
        state=state,
        status=row.status,
        url=row.link or None,
        post_type=row.type,
        title=html.unescape(row.title),
        body=body,
        date=row.date,
        stamps=tuple(stamp for stamp, holds in held.items() if holds),
        fingerprint=seal.fingerprint if seal else fact("input"),
        asked=fact("as"),
        source=fact("source"),
        revision=_as_revision(fact("revision")),
        was_dated=was_dated,
        words=words,
        version=version,
        memo=str(row.meta.get(MEMO_FIELD) or ""),
        last_save=f"{row.modified.timestamp() if row.modified else 0:.0f}.{version[:10]}",
        warnings=warnings,
        owner=seal.token if seal else None,
        edited=state == "staged" and (was_dated or bool(is_edited and is_edited(row, words))),
        never_live=is_unfinished and row.status == "trash" and not was_dated,
    )


def is_edited_draft(row: Row, words: str, has_revisions: Callable[[Row], bool]) -> bool:
    """Whether a person changed this staged draft, whose text now has the digest `words`."""
    seal = Seal.read(row.password)
    if not seal:
        return True
    return was_edited(
        text_differs=words != seal.words or row.status != "draft",
        sent_at=seal.written,
        saved_at=row.modified.timestamp() if row.modified else None,
        was_saved_again=partial(has_revisions, row) if seal.unrevised else None,
    )


@lru_cache(maxsize=256)  # a post is read back several times while it is published
def words_of(title: str, body: str) -> str:
    return words_digest(title, body)


def time_of_save(last_save: str) -> datetime:
    """Return when, by the site's clock, the save that a `Copy.last_save` stands for was made."""
    return datetime.fromtimestamp(int(last_save.partition(".")[0]), UTC)


def version_of(row: Row) -> str:
    return _digest(_fields_of(row, row.content), _EVERY_FIELD)


def sent_digest(fields: Fields) -> str:
    """Digest what was sent, so the marker can show with no ledger that a post is untouched."""
    letters = "".join(letter for letter, name in _WHEN_SENT.items() if name in fields)
    if any(isinstance(fields.get(name), NamedTerms) for name in _TERMS):
        letters += _WITHOUT_TERMS
    whole = fields | {"content": fields["content"] + closers(fields["content"])}
    return f"{letters}_{_digest(whole, _digested_names(letters))}"


def fields_as_sent(row: Row, key: str) -> tuple[str, ...]:
    """Return the REST names of the fields that the post's marker shows to be as they were sent.

    One digest covers them all, so after a change to any, it shows nothing.
    """
    markers = read_markers(row.content)
    marker = _marker_of(key, markers)
    if not marker:
        return ()
    letters, _, expected = (marker.fact("sent") or "").partition("_")
    names = _digested_names(letters)
    # A new status is no change to the other fields.
    fields = _fields_of(row, strip_markers(row.content, markers)) | {"status": marker.fact("as")}
    return names if _digest(fields, names) == expected else ()


def _digested_names(letters: str) -> tuple[str, ...]:
    names = (*_ALWAYS, *(name for letter, name in _WHEN_SENT.items() if letter in letters))
    if _WITHOUT_TERMS in letters:
        return tuple(name for name in names if name not in _TERMS)
    return names


def _as_revision(text: str | None) -> int | None:
    """Anyone who may edit the post may have mangled it."""
    if text and re.fullmatch("[0-9]{1,19}", text) and int(text) < 2**63:
        return int(text)
    return None


def _marker_of(key: str, markers: list[Marker]) -> Marker | None:
    return next((marker for marker in reversed(markers) if marker.key == key), None)


def _fields_of(row: Row, content: str) -> Fields:
    fields = {name: getattr(row, name, None) for name in _EVERY_FIELD}
    return fields | {
        "content": content,
        "date_gmt": row.date and row.date.replace(tzinfo=None).isoformat(),
    }


def _digest(fields: Fields, names: tuple[str, ...]) -> str:
    texts = []
    for name in names:
        value = fields.get(name) or ""
        if name == "status" and value == "future":  # it goes live with nobody touching it
            value = "publish"
        elif isinstance(value, (list, tuple)):
            value = sorted(value)
        texts.append(str(value))
    return _digest_of_texts(*texts)


@lru_cache(maxsize=256)  # a post is read back several times while it is published
def _digest_of_texts(*texts: str) -> str:
    # XML changes line ends and trims, and the digest must not depend on the transport.
    return digest("\0".join(text.replace("\r\n", "\n").strip() for text in texts))


def _staging_key(row: Row) -> str | None:
    if seal := Seal.read(row.password):
        return seal.key
    found = _STAGING_SLUG.fullmatch(row.slug)
    return found[1] if found else None
