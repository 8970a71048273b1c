"""The fields whose names the user chooses: custom fields, taxonomies and `extra`."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator

from pressonce.model.value import only_text

MAX_DEPTH = 20
MAX_JSON = 1_000_000  # characters

_OUR_CUSTOM_FIELDS = ("publication_key", "pressonce_state")
_CORE_TAXONOMIES = {"category": "categories", "tag": "tags"}
# Other names that WordPress has for an Article's fields. All are as `_plain` gives them.
_SYNONYMS = _CORE_TAXONOMIES | {
    "content": "html",
    "body": "html",
    "name": "slug",
    "dategmt": "date",
    "meta": "custom_fields",
    "metainput": "custom_fields",
    "tagsinput": "tags",
    "taxinput": "terms",
    "featuredmedia": "featured_image",
    "thumbnail": "featured_image",
    "pagetemplate": "template",
    "lang": "language",
}
# These say which post is written, who can read it, or how the request is handled.
_NEVER_EXTRA = {"id", "importid", "guid", "password", "modified", "modifiedgmt"} | {
    "method",
    "restroute",
    "context",
    "force",
    "fields",
    "embed",
    "envelope",
    "jsonp",
    "wpnonce",
}


def _checked(value: Any) -> Any:
    """Return a copy of a JSON value, so that the caller's later changes cannot reach it."""
    copy = _copy(value, depth=0)
    if not isinstance(copy, str) and len(json.dumps(copy, ensure_ascii=False)) > MAX_JSON:
        raise ValueError(f"is over the limit of {MAX_JSON:,} characters")
    return copy


def _copy(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested more than {MAX_DEPTH} deep")
    if isinstance(value, str):
        return only_text(value)
    if isinstance(value, list | tuple):
        return [_copy(each, depth + 1) for each in value]
    if isinstance(value, Mapping):
        if not all(isinstance(name, str) for name in value):
            raise ValueError("has a name that is not text")
        return {only_text(name): _copy(each, depth + 1) for name, each in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"holds {value}, which JSON has no number for")
    if isinstance(value, int) and abs(value) >= 2**63:
        raise ValueError("holds a number that is too large for a site to store; give it as text")
    if value is None or isinstance(value, int | float):
        return value
    raise ValueError(
        f"must be text, a number, true, false, a list or a dict, and not {type(value).__name__}"
    )


def _not_none(value: Any) -> Any:
    if value is None:
        raise ValueError("has no value; leave it out")
    return value


JsonField = Annotated[Any, AfterValidator(_not_none), AfterValidator(_checked)]
"""Text, a number, a boolean, or a list or dict of these. Inside those, None is allowed too."""


def check_custom_field_names(names: Iterable[str]) -> None:
    """Raise ValueError for a name that pressonce keeps its own facts under."""
    for name in names:
        if name.casefold() in _OUR_CUSTOM_FIELDS:  # MySQL compares names without case
            raise ValueError(f"The custom field {name} is set by pressonce itself")


def check_taxonomies(names: Iterable[str]) -> None:
    """Raise ValueError for a taxonomy that an Article has a field for."""
    for name in names:
        if name in ("category", "categories"):
            raise ValueError(f"terms: give {name!r} as categories")
        if name in ("post_tag", "tags"):
            raise ValueError(f"terms: give {name!r} as tags")


def check_extra(extra: Mapping[str, Any], article_fields: Iterable[str]) -> None:
    """Raise ValueError if `extra` could set one of the Article's fields, or one of ours."""
    if not extra:
        return
    fields = {_plain(name): name for name in article_fields} | _SYNONYMS
    for name in extra:
        # PHP reads `meta[x]` as a part of `meta`, and turns dots and spaces into underscores.
        if not re.fullmatch(r"[A-Za-z0-9_:-]+", name):
            raise ValueError(f"extra: {name!r} is not the name of a field")
        if _plain(name) in fields:
            raise ValueError(f"extra: give {name!r} as {fields[_plain(name)]}")
        if _plain(name) in _NEVER_EXTRA:
            raise ValueError(f"extra: {name!r} cannot be set")
    # Plugins such as ACF store what is nested in their field as custom fields.
    for name in _names_at_any_depth(extra):
        if _plain(name).startswith(("pressonce", "publicationkey")):
            raise ValueError(f"extra: {name!r} is set by pressonce itself")


def _plain(name: str) -> str:
    """`post_status`, `Status` and `_status` are one name."""
    return re.sub(r"[\W_]+", "", name).casefold().removeprefix("post")


def _names_at_any_depth(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _names_at_any_depth(each)
