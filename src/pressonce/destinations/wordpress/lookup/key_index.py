"""Keeping track, for one call, of which posts of one type have which keys in their text.

A search reads every post on the site, so only the first look for a key searches. A rival that
it missed came later, and is among the newest ids, which later looks follow.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from pressonce._util.concurrency import in_parallel, together
from pressonce.content.key_pattern import KEY, PREFIX
from pressonce.destinations.wordpress.api import MOST_LISTED, PAGE, UNSAVED, Page, Row
from pressonce.destinations.wordpress.lookup.paging import is_listing_quicker, pages
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.sighting import ByKey, Sighting, among
from pressonce.destinations.wordpress.lookup.sizes import note_size, remembered_size, size_of
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed

# So many of the newest posts are listed again, as an XML-RPC create shows up under an earlier id.
_MARGIN = 30
_CHEAP_SEARCH = 0.3  # seconds under which searching again beats following the newest ids
_MOST_SEARCHED_AGAIN = 2000  # posts, which a search reads in under a tenth of a second
_MOST_SEARCHED_SINGLY = 2  # for more keys, one search for what all keys begin with is tried


class _Newest(NamedTuple):
    """The newest posts, as the last look left them."""

    floor: int
    """The lowest id among them."""
    seen: frozenset[int]
    older_count: int | None
    """How many posts lie under the floor. If that changes, one may have appeared there."""


class KeyIndex:
    """`follows` is for a call that will look for the same keys again."""

    def __init__(self, site: Site, post_type: str, *, follows: bool) -> None:
        self._site = site
        self._api = site.api
        self._type = post_type
        self._follows = follows
        self._ids_by_key: defaultdict[str, set[int]] = defaultdict(set)
        self._searched: set[str] = set()
        self._has_every_key = False
        self._are_too_many_keyed = False
        self._is_search_cheap = False
        self._has_looked = False
        self._newest: _Newest | None = None
        # Of the look in progress:
        self._wanted: Collection[str] = ()
        self._rows: dict[int, Row] = {}

    def look(self, keys: Collection[str], expected: int, *, trusts_search: bool) -> ByKey:
        """Return the rows of each key, read just now.

        `expected` is how many keys this call has yet to look for.
        """
        if self._follows and not self._has_looked and self._is_worth_following(expected):
            self._note_newest()  # before the search that they will keep up to date
        self._has_looked = True
        self._wanted = set(keys)
        self._rows = {}

        indexed = [key for key in keys if self._is_indexed(key)]
        if indexed and (self.will_search_again or not self._follow(indexed)):
            self.forget()

        hidden: dict[str, int] = {}
        unindexed = [key for key in keys if not self._is_indexed(key)]
        if unindexed and trusts_search:
            hidden = self._search(unindexed, max(expected, len(unindexed)))
        elif unindexed:
            self._list_every_post()
        found = among(self._rows.values(), keys)
        return {key: Sighting(found[key].rows, hidden.get(key, 0)) for key in keys}

    @property
    def will_search_again(self) -> bool:
        """Whether the next look searches, even for keys that it has searched for."""
        return self._is_search_cheap or not self._newest

    def note(self, key: str, post_id: int) -> None:
        """Hear of a post that this call has made."""
        self._ids_by_key[key].add(post_id)

    def forget(self) -> None:
        """Make the next look search again."""
        self._searched.clear()
        self._has_every_key = False

    def _is_indexed(self, key: str) -> bool:
        return self._has_every_key or key in self._searched

    def _add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            for key in keys_in(row):
                self._ids_by_key[key].add(row.id)
                if key in self._wanted:
                    self._rows[row.id] = row

    # A key's first look.

    def _search(self, keys: list[str], expected: int) -> dict[str, int]:
        """Index the keys. Return how many matches of each this user may not read."""
        are_few = expected <= _MOST_SEARCHED_SINGLY
        if not are_few and not self._are_too_many_keyed:
            self._has_every_key = self._add_all(PREFIX, most_pages=expected // 2)
            if self._has_every_key:
                return {}
            self._are_too_many_keyed = True

        started = time.monotonic()
        results = in_parallel(lambda key: self._api.posts(self._type, search=key), keys)
        if any(len(page.rows) + page.hidden >= PAGE for page in results):
            self._list_every_post()  # no key has so many posts, so a plugin ignores the search
            return {}
        self._is_search_cheap = are_few and time.monotonic() - started < _CHEAP_SEARCH

        hidden = {}
        for key, page in zip(keys, results, strict=True):
            hidden[key] = self._add_matches(key, page)
            if not page.hidden:
                self._searched.add(key)
        return hidden

    def _add_matches(self, key: str, page: Page) -> int:
        """Return how many of them this user may not read, even as a visitor."""
        self._add(page.rows)
        if not page.hidden:
            return 0
        listed = {row.id for row in page.rows}
        public = self._api.newest_live(self._type, search=key)
        others = [row for row in public if row.id not in listed]
        self._add(others)
        return max(0, page.hidden - len(others))

    def _list_every_post(self) -> None:
        self._is_search_cheap = False
        self._has_every_key = self._add_all("", most_pages=MOST_LISTED // PAGE)
        if not self._has_every_key:
            raise Failed(
                f"Search on {self._site.home.host} cannot be trusted, and this user cannot list "
                f"all its posts (or there are over {MOST_LISTED:,}). Nothing was published. "
                "Install the companion plugin."
            )

    def _add_all(self, search: str, most_pages: int) -> bool:
        """Add every match. False if some are hidden, or if there are too many."""
        for count, page in enumerate(pages(self._site, self._type, search=search), 1):
            are_too_many = count > 2 * most_pages or (page.total or 0) > most_pages * PAGE
            if page.hidden or are_too_many:
                return False
            self._add(page.rows)
            if search and count == 1 and self._add_by_listing(search, page.total or 0):
                break
        return True

    def _add_by_listing(self, search: str, matches: int) -> bool:
        """Add just what the search would find. False if that is no quicker, or some are hidden."""
        if not is_listing_quicker(self._site, self._type, matches):
            return False
        size = max(matches, size_of(self._site, self._type))
        for page in pages(self._site, self._type, ids_only=True, with_text=True, expected=size):
            if page.hidden:
                return False
            for row in page.rows:
                if search in row.content:
                    # Markers are slow to read, so only the posts that are read whole are judged.
                    mentioned = {match[0] for match in KEY.finditer(row.content)}
                    for key in mentioned | keys_in(replace(row, content="")):
                        self.note(key, row.id)
        ids = {post_id for key in self._wanted for post_id in self._ids_by_key.get(key, ())}
        unread = ids - self._rows.keys()
        rows = self._api.by_ids(self._type, unread)
        self._add(rows)
        return len(rows) == len(unread)

    # Later looks.

    def _is_worth_following(self, expected: int) -> bool:
        size = remembered_size(self._site, self._type)
        return expected > _MOST_SEARCHED_SINGLY or size is None or size > _MOST_SEARCHED_AGAIN

    def _note_newest(self) -> None:
        page = self._api.posts(self._type, limit=_MARGIN, ids_only=True)
        note_size(self._site, self._type, page)
        self._newest = _newest_of([page])

    def _follow(self, keys: list[str]) -> bool:
        """Bring the keys up to date from the newest ids. False if only a new search can."""
        before = self._newest
        assert before
        known_ids = {post_id for key in keys for post_id in self._ids_by_key.get(key, ())}
        listing: list[Page] = []
        together(
            lambda: listing.extend(self._list_down_to(before.floor, len(known_ids) + _MARGIN)),
            lambda: self._add(self._api.by_ids(self._type, known_ids)),
        )
        self._newest = _newest_of(listing)

        listed = {row.id for page in listing for row in page.rows if row.id >= before.floor}
        is_stale = any(post_id >= before.floor for post_id in self._rows.keys() - listed)
        have_older_changed = _older_count(listing[-1], before.floor) != before.older_count
        if not self._newest or is_stale or have_older_changed:
            self._rows.clear()
            return False
        self._add(self._api.by_ids(self._type, listed - before.seen - known_ids))
        return True

    def _list_down_to(self, floor: int, expected: int) -> list[Page]:
        listing = []
        for page in pages(self._site, self._type, ids_only=True, expected=expected):
            listing.append(page)
            if page.hidden or min((row.id for row in page.rows), default=0) < floor:
                break
        return listing


def _newest_of(listing: list[Page]) -> _Newest | None:
    """None if this user is not shown every post, and so cannot follow them."""
    if listing[-1].hidden:
        return None
    ids = sorted((row.id for row in listing[0].rows), reverse=True)
    floor = ids[_MARGIN - 1] if len(ids) >= _MARGIN else 0
    seen = frozenset(row.id for page in listing for row in page.rows if row.status != UNSAVED)
    return _Newest(floor, seen, _older_count(listing[0], floor))


def _older_count(page: Page, floor: int) -> int | None:
    if page.total is None:
        return None
    return page.total - page.offset - sum(row.id >= floor for row in page.rows)
