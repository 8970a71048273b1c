"""Listing posts with their key field, by REST where it shows the field and else by XML-RPC."""

from collections.abc import Iterator
from contextlib import contextmanager

from pressonce.destinations.wordpress.api import KEY_FIELD, PAGE, Page, Row
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import PressonceError

XMLRPC_PAGE = 1000
OVERLAP = 20
"""Rows that each page shares with the last, to show that none slipped between them."""


def is_in_rest(site: Site, post_type: str) -> bool:
    """Whether a REST listing of this type shows the key field."""
    return site.transport == "REST" and bool(site.api.native_fields(post_type, [KEY_FIELD]))


def has_key_field(site: Site, post_type: str) -> bool:
    """Whether the site has any way to the field. Raises if that cannot be told just now."""
    return is_in_rest(site, post_type) or site.custom_fields() is not None


def with_key_fields(site: Site, rows: list[Row]) -> list[Row]:
    """Return the rows, with the key field read for each that shows no key without it."""
    keyed = [row for row in rows if keys_in(row)]
    unkeyed = [row for row in rows if not keys_in(row)]
    return keyed + site.with_key_field(unkeyed)


def other_languages(site: Site, post_type: str) -> list[str]:
    """Polylang lets XML-RPC list only one language at a time. Return the others' codes."""
    if is_in_rest(site, post_type):
        return []
    return site.languages_listed_apart()


def field_page(
    site: Site, post_type: str, offset: int, limit: int, language: str | None
) -> Page | None:
    """Return one page, or None if the site has no way to the field."""
    with needing_metadata():
        if is_in_rest(site, post_type):
            return rest_page(site, post_type, offset, limit)
        rows = site.ask_xmlrpc(lambda fields: fields.list_posts(post_type, offset, limit, language))
        if rows is None:
            return None
        return xmlrpc_page(site, post_type, rows, offset, limit)


@contextmanager
def needing_metadata() -> Iterator[None]:
    """Add to an error why it stops the lookup."""
    try:
        yield
    except PressonceError as error:
        raise error.saying("Without the posts' metadata, no job counts as absent.") from None


def rest_page(site: Site, post_type: str, offset: int, limit: int) -> Page:
    """Return a page of any size, from as many requests as that takes."""
    rows: list[Row] = []
    hidden = 0
    totals = []
    for start in range(offset, offset + limit, PAGE):
        size = min(PAGE, offset + limit - start)
        page = site.api.posts(post_type, offset=start, limit=size, ids_only=True)
        rows += page.rows
        hidden += page.hidden
        if page.total is None:
            return Page(rows, None, hidden, offset)
        totals.append(page.total)
        if start + size >= page.total:
            break
    # A deletion between two requests skips a row. The total from before it shows that.
    return Page(rows, max(totals), hidden, offset)


def xmlrpc_page(site: Site, post_type: str, rows: list[Row], offset: int, limit: int) -> Page:
    """Return the rows that XML-RPC listed as a page, with a total where one can be told."""
    if not site.api.can(post_type, "edit_others_posts"):
        # Others' posts are dropped without a count, so a short page is not the last.
        total = site.api.posts(post_type, limit=1, ids_only=True).total
        return Page(rows, total, hidden=limit - len(rows), offset=offset)
    # Even an editor is not shown a few, such as the privacy policy.
    is_last = len(rows) < limit - OVERLAP // 2
    return Page(rows, offset + len(rows) if is_last else None, offset=offset)
