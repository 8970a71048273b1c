"""From the names that Hugo, Jekyll, dev.to and WordPress use to an Article's."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from datetime import UTC
from typing import Any
from zoneinfo import ZoneInfo

from pressonce.errors import InvalidInput
from pressonce.sources.dates import read_date, read_zone
from pressonce.sources.entry import Entry, Origin, Problem

# Where an entry has several names for one field, the first of these that has a value is used.
_ALIASES = {
    "job_id": "jobid",
    "title": "title posttitle",
    "html": "html postcontent content",
    "markdown": "markdown bodymarkdown",
    "excerpt": "excerpt postexcerpt description summary",
    "slug": "slug postname",
    "date_gmt": "postdategmt dategmt",
    "date": "scheduledat scheduledfor scheduleddate scheduledate publishdate publishat publishon publishedat "
    "publishedon publisheddate datepublished publicationdate pubdate pubdatetime date postdate",
    "post_type": "posttype",
    "author": "author postauthor",
    "categories": "categories category postcategory",
    "tags": "tags tag posttags posttag tagsinput",
    "featured_image": "featuredimage coverimage cover",
    "custom_fields": "customfields meta",
    "canonical_url": "canonicalurl",
    "source_id": "sourceid",
}
NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
NOTHING = ("", "~", "null", "NULL", "0000-00-00 00:00:00")


def read_fields(
    entry: Entry, origin: Origin, zone: ZoneInfo | None
) -> tuple[dict[str, Any], list[Problem]]:
    fields: dict[str, Any] = {}
    problems: list[Problem] = []
    values, is_jekyll = entry.values, origin.is_jekyll
    zone = read_zone(_text(values["timezone"])) if values.get("timezone") else zone
    readers: dict[str, Callable[[Any], Any]] = {
        "posttitle": _unescaped,
        "postexcerpt": _unescaped,
        "html": _body,
        "markdown": _body,
        "date": lambda value: read_date(_text(value), zone),
        "date_gmt": lambda value: read_date(_text(value), ZoneInfo("UTC")).astimezone(UTC),
        "tags": lambda value: _names(value, by_spaces=is_jekyll),
        "categories": lambda value: _names(value, by_spaces=is_jekyll and "category" not in values),
        "featured_image": lambda value: (
            _text(value.get("image", "") if isinstance(value, dict) else value) or None
        ),
        "author": lambda value: _text(
            value[0] if isinstance(value, list) and len(value) == 1 else value
        ),
        "custom_fields": _custom_fields,
    }
    for alias, name in NAMES.items():
        value = values.get(alias)
        is_blank = isinstance(value, str) and value.strip() in (
            ("",) if name in ("title", "job_id") else NOTHING
        )
        if name not in fields and value is not None and not is_blank:
            try:
                fields[name] = readers.get(alias, readers.get(name, _text))(value)
            except InvalidInput as error:
                problems.append(
                    Problem(f"{name}: {error}", line=entry.lines.get(alias, entry.line))
                )
    if columns := {
        name[5:]: str(value) for name, value in values.items() if name.startswith("meta:") and value
    }:
        fields["custom_fields"] = fields.get("custom_fields", {}) | columns
    # Hugo's `type` names a layout, so only this one value is taken from it.
    if values.get("type") == "page":
        fields.setdefault("post_type", "page")
    # Jekyll dates a post by its name, and holds it back until then.
    if (
        origin.path
        and is_jekyll
        and not entry.is_row
        and (named := re.match(r"\d{4}-\d\d?-\d\d?", origin.path.name))
    ):
        fields["date"] = fields.get("date") or read_date(named[0], zone)
    if date := fields.pop("date_gmt", None) or fields.get("date"):
        fields.pop("date", None)
        fields["date" if date.tzinfo else "local_date"] = date
    return fields, problems


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        raise InvalidInput("It must be text, not a list or a table. Put it in quotes.")
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def _unescaped(value: object) -> str:
    """WordPress's own columns hold entities where ours hold plain text."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), _text(value))


def _body(value: object) -> str:
    return value if isinstance(value, str) else _text(value)


def _names(value: object, *, by_spaces: bool) -> tuple[str, ...]:
    if not isinstance(value, list):
        text = _text(value)
        value = text.split() if by_spaces and "," not in text else re.split("[,|]", text)
    return tuple(dict.fromkeys(filter(None, map(_text, value))))


def _custom_fields(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise InvalidInput("It must be a table of names and values.")
    return {name: _text(each) for name, each in value.items()}
