"""The newest posts of each type, listed once for a call, with their titles, slugs and key fields.

On a small site that is every post, so nothing more need be asked about a title or a slug.
"""

import threading
import time
from typing import NamedTuple

from pressonce._util.concurrency import in_parallel
from pressonce.destinations.wordpress.api import PAGE, Page, Row
from pressonce.destinations.wordpress.lookup import field_pages
from pressonce.destinations.wordpress.lookup.sizes import remembered_size
from pressonce.destinations.wordpress.site import Site

_NEWEST = 200  # posts of each type whose field a publish reads, whatever their titles
STAYS_RECENT = 30.0
"""Seconds for which a long call takes a listing's word for which titles and slugs there are."""


class Listing(NamedTuple):
    """The newest posts of one type."""

    rows: list[Row]
    is_whole: bool
    """Whether the type has no other post."""
    listed_at: float

    @property
    def is_recent(self) -> bool:
        """Whether it still stands in for asking the site."""
        return time.monotonic() - self.listed_at <= STAYS_RECENT


class NewestPosts:
    """One call's listings. The first thread that needs one lists every type."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._lock = threading.Lock()
        self.listed: dict[str, Listing] = {}
        """What has been listed so far, by type."""

    def of(self, post_type: str) -> Listing:
        """Return the type's listing. Raises the site's error if it cannot be had."""
        with self._lock:
            if post_type not in self.listed:
                unlisted = dict.fromkeys([*self._site.connect(), post_type]).keys()
                self._list([name for name in unlisted if name not in self.listed])
            return self.listed[post_type]

    def is_known_to_be_large(self, post_type: str) -> bool:
        """Whether its listing will not be whole, so that no caller need wait to hear that."""
        return (remembered_size(self._site, post_type) or 0) > _NEWEST

    def every_post(self, post_type: str) -> list[Row] | None:
        """Return all posts of the type, or None if they are too many or were listed long ago."""
        if self.is_known_to_be_large(post_type):
            return None
        listing = self.of(post_type)
        return listing.rows if listing.is_whole and listing.is_recent else None

    def _list(self, post_types: list[str]) -> None:
        site = self._site
        started = time.monotonic()
        by_xmlrpc = [name for name in post_types if not field_pages.is_in_rest(site, name)]
        xmlrpc_rows: dict[str, list[Row]] = {}
        if by_xmlrpc:
            with field_pages.needing_metadata():
                listed = site.ask_xmlrpc(lambda fields: fields.list_newest(by_xmlrpc, _NEWEST))
            xmlrpc_rows = listed or {}

        by_type = in_parallel(lambda name: self._pages(name, xmlrpc_rows.get(name)), post_types)
        for post_type, pages in zip(post_types, by_type, strict=True):
            rows = [row for page in pages if page for row in page.rows]
            self.listed[post_type] = Listing(rows, all(map(_holds_all, pages)), started)

    def _pages(self, post_type: str, xmlrpc_rows: list[Row] | None) -> list[Page | None]:
        site = self._site
        if field_pages.is_in_rest(site, post_type):
            return [field_pages.field_page(site, post_type, 0, _NEWEST, None)]
        if xmlrpc_rows is None:  # there is no way to the field, but titles and slugs still serve
            return [field_pages.rest_page(site, post_type, 0, PAGE)]
        pages: list[Page | None] = [
            field_pages.xmlrpc_page(site, post_type, xmlrpc_rows, 0, _NEWEST)
        ]
        for language in field_pages.other_languages(site, post_type):
            pages.append(field_pages.field_page(site, post_type, 0, _NEWEST, language))
        return pages


def _holds_all(page: Page | None) -> bool:
    if not page or page.total is None:
        return False
    return page.total <= len(page.rows) and not page.hidden
