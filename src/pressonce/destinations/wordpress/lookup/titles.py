"""Finding posts by title on a site too large for one listing. WordPress has no index for it."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from pressonce._util.concurrency import in_parallel
from pressonce.content.markup import letters
from pressonce.destinations.wordpress.api import Page, Row
from pressonce.destinations.wordpress.lookup import field_pages
from pressonce.destinations.wordpress.lookup.paging import check_no_row_is_skipped, pages
from pressonce.destinations.wordpress.lookup.sizes import size_of
from pressonce.destinations.wordpress.site import Site

# Listing every title costs the site about as much as so many searches.
_SEARCHES_OF_BODIES = 10
_SEARCHES_OF_TITLES = 80
_POSTS_FOR_A_SEARCH = 100  # on a small site, a request costs about what listing so many does
_PAGES_QUEUED = 4  # for each request in flight
_EVERY_TITLE = ""
"""In place of a phrase. It is also the phrase of a title with no words."""


def title_letters(row: Row) -> str:
    """Return the post's title in the form that titles are compared in."""
    return letters(html.unescape(row.title))


class TitleIndex:
    """Which posts of one type have which titles. One call asks for each title once."""

    def __init__(self, site: Site, post_type: str) -> None:
        self._site = site
        self._type = post_type
        self._ids: defaultdict[str, set[int]] = defaultdict(set)
        self._searched: set[str] = set()
        self._has_every_title = False

    def holders(self, titles: Collection[str], expected: int) -> list[Row]:
        """Return the posts with these titles. `expected` is how many this call has yet to ask."""
        phrases = {_phrase_in(title) for title in titles} - self._searched
        if phrases and not self._has_every_title:
            if self._is_worth_listing(max(expected, len(phrases))):
                phrases = {_EVERY_TITLE}
            matches = in_parallel(self._matches, phrases)
            if _EVERY_TITLE not in phrases and not self._site.search_works():
                phrases = {_EVERY_TITLE}
                matches = [self._matches(_EVERY_TITLE)]
            for rows in matches:
                for row in rows:
                    self._ids[title_letters(row)].add(row.id)
            self._searched |= phrases
            self._has_every_title = _EVERY_TITLE in phrases
        ids = {post_id for title in titles for post_id in self._ids.get(letters(title), ())}
        return self._site.api.by_ids(self._type, ids)

    def _is_worth_listing(self, searches: int) -> bool:
        api = self._site.api
        # XML-RPC cannot list a site for a user who may edit only some of its posts.
        if searches <= _SEARCHES_OF_BODIES or not (api.finds_slugs or self._sees_every_post()):
            return False
        if searches > _SEARCHES_OF_TITLES or not api.searches_titles_alone():
            return True
        return searches * _POSTS_FOR_A_SEARCH > size_of(self._site, self._type)

    def _sees_every_post(self) -> bool:
        return bool(self._site.api.can(self._type, "edit_others_posts"))

    def _matches(self, phrase: str) -> Iterable[Row]:
        if phrase != _EVERY_TITLE:
            return self._list(search=f'"{phrase}"')
        every_post = self._list_by_xmlrpc()
        if every_post is None:
            return self._list(search="")
        return every_post

    def _list(self, search: str) -> list[Row]:
        listing = pages(self._site, self._type, search=search, ids_only=True)
        return [row for page in listing for row in page.rows]

    def _list_by_xmlrpc(self) -> list[Row] | None:
        """Return every post, ten times as many to a request. None if XML-RPC would not show all."""
        site = self._site
        if not self._sees_every_post() or site.languages_listed_apart():
            return None
        rows: list[Row] = []
        step = field_pages.XMLRPC_PAGE - field_pages.OVERLAP
        offsets = range(0, size_of(site, self._type) + 1, step)
        at_once = _PAGES_QUEUED * site.http.max_in_flight
        while True:
            for page in in_parallel(self._xmlrpc_page, offsets[:at_once]):
                if not page:
                    return None
                check_no_row_is_skipped(site, page, rows[-1].id if rows else None)
                rows += page.rows
                if page.total is not None:
                    return rows
                start = page.offset + step
            # The site may have grown since its size was counted, so one more page is always read.
            offsets = range(start, max(offsets.stop, start + 1), step)

    def _xmlrpc_page(self, offset: int) -> Page | None:
        site = self._site
        size = field_pages.XMLRPC_PAGE
        rows = site.ask_xmlrpc(lambda fields: fields.list_titles(self._type, offset, size))
        if rows is None:
            return None
        return field_pages.xmlrpc_page(site, self._type, rows, offset, size)


def _phrase_in(title: str) -> str:
    """Return its longest run of plain words. A site may store the rest as entities."""
    runs: list[str] = re.findall(r"\w+(?: \w+)*", title)
    return max(runs, key=len, default=_EVERY_TITLE)
