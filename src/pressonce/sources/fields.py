"""From the names that Hugo, Jekyll, dev.to and WordPress use to an Article's."""

import html
import re
from collections.abc import Callable
from datetime import UTC
from typing import Any
from zoneinfo import ZoneInfo

from pressonce.errors import InvalidInput
from pressonce.sources.covers import address_in, read_cover
from pressonce.sources.dates import read_date, read_zone
from pressonce.sources.entry import Entry, Origin, Problem
from pressonce.sources.paths import read_paths
from pressonce.sources.scalars import NOTHING, as_json, as_terms, as_text
from pressonce.sources.site_fields import read_site_fields, read_table
from pressonce.sources.taxonomies import add_nested_terms

# Where an entry has several names for one field, the first of these that has a value is used.
_ALIASES = {
    "job_id": "jobid",
    "title": "title posttitle",
    "html": "html postcontent content",
    "markdown": "markdown bodymarkdown",
    "excerpt": "excerpt postexcerpt description summary",
    "slug": "slug postname",
    "date_gmt": "postdategmt dategmt",
    "date": "scheduledat scheduledfor scheduleddate scheduledate publishdate publishat "
    "publishon publishedat publishedon publisheddate datepublished publicationdate pubdate "
    "pubdatetime date postdate",
    "post_type": "posttype",
    "author": "author postauthor",
    "categories": "categories category postcategory",
    "tags": "tags tag posttags posttag tagsinput",
    "featured_image": "featuredimage coverimage cover",
    "custom_fields": "customfields meta",
    "canonical_url": "canonicalurl",
    "source_id": "sourceid",
    # Not "revision", which themes use for their own ends.
    "revision": "jobrevision",
}
NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}


def read_fields(
    entry: Entry, origin: Origin, zone: ZoneInfo | None
) -> tuple[dict[str, Any], list[Problem]]:
    """Return the entry's values under an Article's names, and what was wrong with any of them."""
    values = entry.values
    if values.get("timezone"):
        zone = read_zone(as_text(values["timezone"]))
    readers = _readers(entry, origin, zone)

    fields, problems = read_site_fields(entry)
    for alias, name in NAMES.items():
        value = values.get(alias)
        if name in fields or _is_blank(name, value):
            continue
        read = readers.get(alias) or readers.get(name, as_text)
        try:
            fields[name] = read(value)
        except InvalidInput as error:
            problems.append(Problem(f"{name}: {error}", line=entry.line_of(alias)))

    for name, value in values.items():
        if name.startswith("meta:") and value not in (None, ""):
            # A cell cannot show whether it holds a number or text.
            typed = str(value) if entry.kind == "csv" else as_json(value)
            if typed is not None:
                fields.setdefault("custom_fields", {})[name.removeprefix("meta:")] = typed
    # Hugo's `type` names a layout, so only this one value is taken from it.
    if values.get("type") == "page":
        fields.setdefault("post_type", "page")
        entry.also_read.add("type")
    problems += add_nested_terms(entry, fields)
    cover = read_cover(entry, origin, fields.get("featured_image"))
    if cover:
        fields["featured_image"] = cover
    if not entry.is_row:
        fields |= read_paths(entry, origin, zone, fields)
    date = fields.pop("date", None)
    date = fields.pop("date_gmt", date)
    if date:
        fields["date" if date.tzinfo else "local_date"] = date
    return fields, problems


def _readers(
    entry: Entry, origin: Origin, zone: ZoneInfo | None
) -> dict[str, Callable[[Any], Any]]:
    """How to read each value that is not plain text, by its alias or else by its field."""
    by_spaces = origin.is_jekyll and not origin.site.generator.allows_spaces_in_terms
    # Jekyll splits `categories` at spaces, but not `category`.
    split_categories = by_spaces and "category" not in entry.values
    return {
        "posttitle": _unescaped,
        "postexcerpt": _unescaped,
        "html": _body,
        "markdown": _body,
        "date": lambda value: read_date(as_text(value), zone),
        "date_gmt": lambda value: read_date(as_text(value), ZoneInfo("UTC")).astimezone(UTC),
        "tags": lambda value: as_terms(value, by_spaces=by_spaces),
        "categories": lambda value: as_terms(_as_paths(value), by_spaces=split_categories),
        "featured_image": _cover,
        "author": _author,
        "custom_fields": read_table,
        "revision": _revision,
    }


def _is_blank(name: str, value: object) -> bool:
    if not isinstance(value, str):
        return value is None
    if name in ("title", "job_id"):  # these may really be "null"
        return not value.strip()
    return value.strip() in NOTHING


def _cover(value: object) -> str | None:
    address = as_text(address_in(value))
    # Some themes have a switch by this name.
    return None if address.lower() in ("", "true", "false") else address


def _as_paths(categories: object) -> object:
    """Hexo writes a category and its child as a list within the list."""
    if not isinstance(categories, list):
        return categories
    paths = []
    for category in categories:
        if isinstance(category, list):
            paths.append("/".join(as_text(name).replace("/", r"\/") for name in category))
        else:
            paths.append(category)
    return paths


def _revision(value: object) -> int:
    text = as_text(value)
    if not re.fullmatch("[0-9]{1,19}", text):
        raise InvalidInput(f"job_revision must be a whole number, such as 7, and not {text!r}.")
    return int(text)


def _author(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("name", value)
    return as_text(value)


def _unescaped(value: object) -> str:
    """WordPress's own columns hold entities where ours hold plain text."""
    # Only an entity with its semicolon, so that "&copy=1" in a URL stays.
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), as_text(value))


def _body(value: object) -> str:
    return str(value) if isinstance(value, str) else as_text(value)
