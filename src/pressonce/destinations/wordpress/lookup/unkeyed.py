"""Listing the posts that carry no key."""

from collections.abc import Iterator
from dataclasses import replace

from pressonce.destinations.wordpress.api import DISCARDED, KEY_FIELD, UNSAVED, Row
from pressonce.destinations.wordpress.lookup.field_pages import XMLRPC_PAGE
from pressonce.destinations.wordpress.lookup.paging import pages
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed


def unkeyed_rows(site: Site, post_type: str) -> Iterator[Row]:
    """Yield each post of this type that has no key and is not in the trash, once."""
    if not site.api.finds_slugs and site.api.can(post_type, "edit_others_posts") is False:
        raise Failed(
            f"Over XML-RPC, this user cannot list all the posts of {site.home.host}. "
            "Nothing was changed. Use the Editor role, or the REST adapter."
        )
    key_fields = _key_fields(site, post_type)
    seen: set[int] = set()
    for page in pages(site, post_type):
        rows = []
        for row in page.rows:
            if row.id in key_fields:
                row = replace(row, meta={KEY_FIELD: key_fields[row.id], **row.meta})
            if row.id not in seen and is_unkeyed(row):
                rows.append(row)
            seen.add(row.id)
        # This reads only those that came too late for the list of fields.
        yield from filter(is_unkeyed, site.with_key_field(rows))


def is_unkeyed(row: Row) -> bool:
    """Return whether it is a post outside the trash that shows no key."""
    is_a_post = row.status not in ("trash", UNSAVED) and row.content != DISCARDED
    return is_a_post and not keys_in(row)


def _key_fields(site: Site, post_type: str) -> dict[int, object]:
    """Return each post's key field by id, where listings of posts leave it out."""
    fields: dict[int, object] = {}
    if site.strategy.native_fields(post_type, [KEY_FIELD]):
        return fields
    while True:
        rows = _page_of_fields(site, post_type, offset=len(fields))
        known = len(fields)
        fields.update((row.id, row.meta.get(KEY_FIELD, "")) for row in rows)
        if len(rows) < XMLRPC_PAGE // 2 or len(fields) == known:
            return fields


def _page_of_fields(site: Site, post_type: str, offset: int) -> list[Row]:
    rows = site.ask_xmlrpc(lambda fields: fields.list_posts(post_type, offset, XMLRPC_PAGE))
    return rows or []
