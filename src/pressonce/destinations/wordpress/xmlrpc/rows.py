"""Between our rows and fields, and the structs that XML-RPC has for a post."""

from dataclasses import replace
from datetime import datetime
from typing import Any
from xmlrpc.client import Binary, DateTime

from pressonce.content.key_pattern import KEY
from pressonce.destinations.wordpress import quirks
from pressonce.destinations.wordpress.api import TIMES, Fields, Row, times_of
from pressonce.destinations.wordpress.library.terms import TAXONOMIES
from pressonce.destinations.wordpress.write.meta_values import for_xmlrpc
from pressonce.destinations.wordpress.xmlrpc.custom_fields import as_meta

_DATES = ("date_gmt", "date")
_NAMES = {
    "title": "post_title",
    "excerpt": "post_excerpt",
    "status": "post_status",
    "slug": "post_name",
    "password": "post_password",
    "author": "post_author",
    "featured_media": "post_thumbnail",
    "parent": "post_parent",
    "comment_status": "comment_status",
    "sticky": "sticky",
}


def as_row(post: dict[str, Any]) -> Row:
    """Read a post. Raise KeyError, TypeError or ValueError if it is not in WordPress's form."""
    row = Row(
        id=int(post["post_id"]),
        type=post["post_type"],
        status=post["post_status"],
        title=post["post_title"],
    )
    if "post_modified" not in post:  # it came from a listing of ids
        return row
    thumbnail = dict(post["post_thumbnail"])  # an empty list where there is none
    terms = _term_ids(post)
    times = [_as_iso(post[f"post_{name}"]) for name in TIMES]
    return replace(
        row,
        slug=post["post_name"],
        link=post["link"],
        content=post["post_content"],
        excerpt=post["post_excerpt"],
        password=post["post_password"],
        author=int(post["post_author"]),
        featured_media=int(thumbnail.get("attachment_id") or 0),
        categories=terms.pop("category", ()),
        tags=terms.pop("post_tag", ()),
        terms=terms,
        parent=int(post["post_parent"]),
        menu_order=int(post["menu_order"]),
        sticky=bool(post["sticky"]),
        comment_status=post["comment_status"],
        meta=as_meta(post["custom_fields"]),
        has_all_fields=True,
        **times_of(times),
    )


def may_be_scheduled(row: Row) -> bool:
    """A scheduled post is reported as published. Until it is, its link is a query."""
    return row.status == "publish" and "?" in row.link


def create_struct(post_type: str, fields: Fields) -> dict[str, Any]:
    """Return what `wp.newPost` takes."""
    meta = fields.get("meta", {})
    custom_fields = [{"key": name, "value": for_xmlrpc(value)} for name, value in meta.items()]
    return _struct(fields) | {"post_type": post_type, "custom_fields": custom_fields}


def edit_struct(fields: Fields) -> dict[str, Any]:
    """Return what `wp.editPost` takes. It has no custom fields, as each edit would add a row."""
    struct = _struct(fields)
    struct.pop("sticky", None)  # an author who sent it would be refused the whole promote
    is_staged = "password" in fields or KEY.fullmatch(fields.get("slug", ""))
    has_date = any(name in fields for name in _DATES)
    if is_staged and not has_date:
        struct |= quirks.KEEP_UNDATED
    return struct


def change_struct(seen: Row, fields: Fields) -> dict[str, Any]:
    """Return what `wp.editPost` takes to change a final post, unless it was saved since `seen`."""
    struct = _struct(fields)
    loses_its_date = seen.is_floating or "date_gmt" in fields
    if loses_its_date and not any(fields.get(name) for name in _DATES):
        struct |= quirks.KEEP_UNDATED
    if seen.modified:
        struct["if_not_modified_since"] = seen.modified.replace(tzinfo=None)
    return struct


def _struct(fields: Fields) -> dict[str, Any]:
    struct = {_NAMES[name]: value for name, value in fields.items() if name in _NAMES}
    if "content" in fields:  # as text, XML would trim it and change its line ends
        struct["post_content"] = Binary(fields["content"].encode())
    for name in _DATES:
        if fields.get(name):
            struct[f"post_{name}"] = DateTime(datetime.fromisoformat(fields[name]))
    terms = {taxonomy: fields[name] for name, taxonomy in TAXONOMIES.items() if name in fields}
    terms |= fields.get("terms", {})
    if terms:
        struct["terms"] = terms
    return struct


def _term_ids(post: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    ids: dict[str, tuple[int, ...]] = {}
    for term in post["terms"]:
        ids[term["taxonomy"]] = (*ids.get(term["taxonomy"], ()), int(term["term_id"]))
    return ids


def _as_iso(time: DateTime) -> str:
    """From 20300102T03:04:05 to 2030-01-02T03:04:05."""
    return f"{time.value[:4]}-{time.value[4:6]}-{time.value[6:17]}"
