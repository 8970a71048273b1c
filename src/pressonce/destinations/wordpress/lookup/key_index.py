"""Keeping track, for one call, of which posts of one type carry which keys.

A search reads every post on the site, so only the first look for a key searches. A rival that
it missed came later, and is among the newest ids, which later looks follow.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pressonce._util.concurrency import in_parallel, together
from pressonce.content.key_pattern import PREFIX
from pressonce.destinations.wordpress.api import PAGE, UNSAVED, Found, Page, Row
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed

_OVERLAP = 5  # rows that each page shares with the last, to show that none slipped between them
_MARGIN = (
    30  # newest posts that are listed again, as an XML-RPC create shows up under an earlier id
)
_CHEAP_SEARCH = 0.3  # seconds
_PAGE_TIME = 0.15  # seconds that a page takes with no search
_MOST_WALKED = 20_000


class _Tail(NamedTuple):
    floor: int
    seen: frozenset[int]
    beneath: int | None
    """How many posts lie under the floor. If that changes, one may have appeared there."""


class KeyIndex:
    def __init__(self, site: Site, post_type: str, *, follows: bool = False) -> None:
        self._site, self._api, self._type = site, site.api, post_type
        self._ids: defaultdict[str, set[int]] = defaultdict(set)
        self._rows: dict[int, Row] = {}
        self._wanted: Collection[str] = ()
        self._searched: set[str] = set()
        self._is_swept = self._is_sweep_dear = self._is_search_cheap = False
        self._tail: _Tail | None = None
        self._must_begin = follows

    def forget(self) -> None:
        self._searched.clear()
        self._is_swept = False

    def look(self, keys: Collection[str], expected: int, *, search: bool) -> Found:
        """The rows of each key, read just now.

        `expected` is how many keys this call has yet to look for.
        """
        if (
            self._must_begin
        ):  # the newest ids are noted before the search that they will keep up to date
            page = self._api.posts(self._type, limit=_MARGIN, ids_only=True)
            self._tail, self._must_begin = None if page.hidden else _tail_of(page, page.rows), False
        self._rows, self._wanted = {}, keys
        known = [key for key in keys if self._is_swept or key in self._searched]
        if known and (self._is_search_cheap or not self._follow(known)):
            self.forget()
        hidden = self._scan(
            [key for key in keys if not self._is_swept and key not in self._searched],
            expected,
            search,
        )
        rows = {
            key: [self._rows[n] for n in self._ids.get(key, ()) if n in self._rows] for key in keys
        }
        return Found(
            {key: [row for row in rows[key] if key in keys_in(row)] for key in keys}, hidden
        )

    def everything(self) -> Iterator[Row]:
        """At least every keyed post that this user may read, some of them twice."""
        search = PREFIX if self._site.search_works() else ""
        if search and (total := self._api.posts(self._type, limit=1, ids_only=True).total):
            started = time.monotonic()
            keyed = self._api.posts(self._type, search=search, limit=1, ids_only=True).total or 0
            # Each page of a search reads the whole site, so with many keyed posts it is quicker
            # not to search.
            search = (
                ""
                if keyed * (time.monotonic() - started + _PAGE_TIME) > total * _PAGE_TIME
                else search
            )
        return (row for page in self._pages(search=search) for row in page.rows)

    def note(self, key: str, post_id: int) -> None:
        self._ids[key].add(post_id)

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            for key in keys_in(row):
                self._ids[key].add(row.id)
                if key in self._wanted:
                    self._rows[row.id] = row

    def _scan(self, keys: list[str], expected: int, search: bool) -> dict[str, int]:
        if not keys:
            return {}
        if not search:
            self._walk()
            return {}
        expected = max(expected, len(keys))
        if expected > 2 and not self._is_sweep_dear:
            self._is_swept = self._sweep(PREFIX, most_pages=expected // 2)
            self._is_sweep_dear = not self._is_swept
        if self._is_swept:
            return {}
        started = time.monotonic()
        pages = in_parallel(lambda key: self._api.posts(self._type, search=key), keys)
        if any(
            len(page.rows) + page.hidden >= PAGE for page in pages
        ):  # a plugin ignores the search
            self._walk()
            return {}
        self._is_search_cheap = expected <= 2 and time.monotonic() - started < _CHEAP_SEARCH
        hidden = {key: self._add_matches(key, page) for key, page in zip(keys, pages, strict=True)}
        self._searched.update(key for key, page in zip(keys, pages, strict=True) if not page.hidden)
        return hidden

    def _add_matches(self, key: str, page: Page) -> int:
        """Returns how many of them this user may not read."""
        listed = {row.id for row in page.rows}
        public = self._api.newest_live(self._type, search=key) if page.hidden else []
        others = [row for row in public if row.id not in listed]
        self.add([*page.rows, *others])
        return max(0, page.hidden - len(others))

    def _walk(self) -> None:
        self._is_swept, self._is_search_cheap = (
            self._sweep("", most_pages=_MOST_WALKED // PAGE),
            False,
        )
        if not self._is_swept:
            raise Failed(
                f"Search on {self._site.home.host} cannot be trusted, and this user cannot list "
                f"all its posts (or there are over {_MOST_WALKED:,}). Nothing was published. "
                "Install the companion plugin."
            )

    def _sweep(self, search: str, most_pages: int) -> bool:
        """Add every match. False if some are hidden, or if there are too many."""
        for n, page in enumerate(self._pages(search=search), 1):
            if page.hidden or n > 2 * most_pages or (page.total or 0) > most_pages * PAGE:
                return False
            self.add(page.rows)
        return True

    def _pages(
        self, *, search: str = "", ids_only: bool = False, expected: int | None = None
    ) -> Iterator[Page]:
        """Pages with no post missing between them, although posts come and go meanwhile.

        Several are asked for at once, as far as the site's total, or the `expected` number of
        rows, reaches.
        """

        def read(offset: int) -> Page:
            return self._api.posts(self._type, search=search, offset=offset, ids_only=ids_only)

        offset, lowest, step, reach = 0, None, PAGE - _OVERLAP, expected or 0
        while True:
            for page in in_parallel(
                read, range(offset, max(offset + 1, reach - _OVERLAP), step)[: self._site.http.ways]
            ):
                ids = [row.id for row in page.rows]
                if ids != sorted(ids, reverse=True) and len(ids) == PAGE:
                    raise Failed(
                        f"{self._site.home.host} ignores the order that a lookup asks for, "
                        "so paging is unsafe."
                    )
                if (
                    offset
                    and not page.hidden
                    and lowest is not None
                    and max(ids, default=0) < lowest
                ):
                    offset = max(
                        0, offset - PAGE // 2
                    )  # rows have moved up, past the end of the last page
                    break
                yield page
                if (
                    len(ids) + (page.hidden if page.total else 0) < PAGE
                    or offset + PAGE == page.total
                ):
                    return
                offset, lowest, reach = (
                    offset + step,
                    min(ids, default=None),
                    expected or page.total or 0,
                )

    def _follow(self, keys: list[str]) -> bool:
        """Bring the keys up to date from the newest ids. False if only a new search can."""
        if not (tail := self._tail):
            return False
        known = {n for key in keys for n in self._ids.get(key, ())}
        listed: dict[int, Row] = {}
        pages: list[Page] = []

        def list_newest() -> None:
            for page in self._pages(ids_only=True, expected=len(known) + _MARGIN):
                pages.append(page)
                listed.update({row.id: row for row in page.rows})
                if page.hidden or min(listed, default=0) < tail.floor:
                    return

        together(list_newest, lambda: self.add(self._api.by_ids(self._type, known)))
        self._tail = None if pages[-1].hidden else _tail_of(pages[0], listed.values())
        is_behind = any(n >= tail.floor and n not in listed for n in self._rows)
        if pages[-1].hidden or is_behind or _beneath(pages[-1], tail.floor) != tail.beneath:
            self._rows.clear()
            return False
        self.add(
            self._api.by_ids(self._type, {n for n in listed if n >= tail.floor} - tail.seen - known)
        )
        return True


def _tail_of(first: Page, listed: Iterable[Row]) -> _Tail:
    ids = sorted((row.id for row in first.rows), reverse=True)
    floor = ids[_MARGIN - 1] if len(ids) >= _MARGIN else 0
    seen = frozenset(row.id for row in listed if row.status != UNSAVED)
    return _Tail(floor, seen, _beneath(first, floor))


def _beneath(page: Page, floor: int) -> int | None:
    if page.total is None:
        return None
    return page.total - page.offset - sum(row.id >= floor for row in page.rows)
