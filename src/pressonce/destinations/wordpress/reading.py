"""Which keys a stored post carries, and what kind of copy it is."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from pressonce.copies import Copy
from pressonce.destinations.wordpress.api import DELETED, DISCARDED, KEY_FIELD, Row
from pressonce.destinations.wordpress.seal import Seal
from pressonce.key import KEY, digest
from pressonce.marker import read_markers, strip_markers
from pressonce.markup import words_digest
from pressonce.receipt import Stamp

_NEVER_STAGED = ("publish", "future", "private", "trash")
_STAGING_SLUG = re.compile(rf"({KEY.pattern})(-\d+)?(__trashed(-\d+)?)?")
_LANDS_WITHIN = 5  # seconds from sending a draft to the site saving it, on a healthy site


def keys_in(row: Row) -> set[str]:
    if row.content == DISCARDED:
        return set()
    keys = {marker.key for marker in read_markers(row.content)}
    if isinstance(field := row.meta.get(KEY_FIELD), str) and KEY.fullmatch(field):
        keys.add(field)
    if staged_as := _staging_key(row):
        keys.add(staged_as)
    return keys


def as_copy(row: Row, key: str, is_edited: Callable[[Row, str], bool] | None = None) -> Copy:
    """`is_edited` is left out for the reply to our own write, which no person can have touched."""
    markers = read_markers(row.content)
    marker = next((marker for marker in reversed(markers) if marker.key == key), None)
    held: dict[Stamp, bool] = {"marker": bool(marker), "metadata": row.meta.get(KEY_FIELD) == key}
    seal = Seal.read(row.password)
    is_unfinished = _staging_key(row) == key
    is_staged = is_unfinished and row.status not in _NEVER_STAGED
    # A draft's date moves with each save, until someone publishes it or picks one.
    was_dated = row.saved_after_date > 1
    words = words_of(row.title, strip_markers(row.content, markers))
    is_locked = seal and not is_staged and row.status != "trash"
    return Copy(
        key=key,
        id=str(row.id),
        rank=row.id,
        state="staged" if is_staged else "removed" if row.status in ("trash", DELETED) else "final",
        status=row.status,
        url=row.link or None,
        post_type=row.type,
        title=row.title,
        date=row.date,
        stamps=tuple(stamp for stamp, holds in held.items() if holds),
        fingerprint=seal.fingerprint if seal else marker.fact("input") if marker else None,
        words=words,
        version=version_of(row),
        warnings=("Someone published the unfinished draft. Clear its password in WordPress.",) if is_locked else (),
        owner=seal.token if seal else None,
        age=row.age,
        edited=is_staged and (was_dated or bool(is_edited and is_edited(row, words))),
        never_live=is_unfinished and row.status == "trash" and not was_dated,
    )


def was_edited(row: Row, words: str, has_revisions: Callable[[Row], bool]) -> bool:
    """Whether a person changed a staged draft. Sites rewrite text, and creates land late, on their own."""
    seal = Seal.read(row.password)
    if not seal:
        return True
    differs = words != seal.words or row.status != "draft"
    is_late = bool(row.modified and row.modified.timestamp() - seal.written > _LANDS_WITHIN)
    if differs != is_late and seal.unrevised:
        return has_revisions(row)
    return differs


@lru_cache(maxsize=256)  # a post is read back several times while it is published
def words_of(title: str, body: str) -> str:
    return words_digest(title, body)


def version_of(row: Row) -> str:
    # XML changes line ends and trims, and the version must not depend on the transport.
    texts = [text.replace("\r\n", "\n").strip() for text in (row.title, row.content, row.excerpt)]
    rest = (row.slug, row.date, row.author, row.featured_media, sorted(row.categories), sorted(row.tags))
    return digest("\0".join([*texts, *map(str, rest)]))


def _staging_key(row: Row) -> str | None:
    if seal := Seal.read(row.password):
        return seal.key
    found = _STAGING_SLUG.fullmatch(row.slug)
    return found[1] if found else None
