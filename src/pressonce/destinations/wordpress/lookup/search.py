"""The route by the marker: a search of every post type, checked for plugins that break it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pressonce._util.concurrency import in_parallel, together
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.lookup.key_index import KeyIndex
from pressonce.destinations.wordpress.lookup.sighting import ByKey, Sighting
from pressonce.destinations.wordpress.site import Site


class _Draft(NamedTuple):
    key: str
    row: Row


class MarkerSearch:
    """One call's searches. `follows` is for a call that will look for the same keys again.

    `needs_test` tells whether the call relies on search to find the posts that were there first.
    """

    def __init__(self, site: Site, *, follows: bool, needs_test: Callable[[], bool]) -> None:
        self._needs_test = needs_test
        self._site = site
        self._follows = follows
        self._indexes: dict[str, KeyIndex] = {}
        self._trusts_search = True
        self._untested_draft: _Draft | None = None
        self._has_made_a_draft = False
        self._looked_for: set[str] = set()

    def note(self, key: str, draft: Row) -> None:
        """Hear of a draft that this call has made. The next look tests the search on it."""
        if draft.type in self._indexes:
            self._indexes[draft.type].note(key, draft.id)
            self._untested_draft = _Draft(key, draft)
            self._has_made_a_draft = True

    def find(self, keys: Sequence[str], expected: int) -> ByKey:
        """`expected` is how many keys this call has yet to look for."""
        for name in self._site.connect():
            if name not in self._indexes:
                self._indexes[name] = KeyIndex(self._site, name, follows=self._follows)
        try:
            by_type = self._look_and_test(keys, expected)
        except BaseException:
            # What a search that was cut short or never tested has indexed is not to be relied on.
            self._indexes.clear()
            raise
        self._looked_for.update(keys)
        return {
            key: Sighting(
                rows=tuple(row for found in by_type for row in found[key].rows),
                hidden=sum(found[key].hidden for found in by_type),
            )
            for key in keys
        }

    def _look_and_test(self, keys: Sequence[str], expected: int) -> list[ByKey]:
        was_trusted = self._trusts_search
        by_type: list[ByKey] = []
        tasks: list[Callable[[], object]] = [
            lambda: self._test_on_a_live_post(keys),
            lambda: by_type.extend(self._look(keys, expected, was_trusted)),
        ]
        # A look that searches for our draft's key is a test in itself, unless it misses the draft.
        draft = self._untested_draft
        if draft and draft.key in keys and self._indexes[draft.row.type].will_search_again:
            together(*tasks)
            matches = [row.id for found in by_type for row in found[draft.key].rows]
            if draft.row.id in matches:
                self._untested_draft = None
            self._test_on_our_draft()
        else:
            together(*tasks, self._test_on_our_draft)

        has_failed_a_test = was_trusted and not self._trusts_search
        if not has_failed_a_test:
            return by_type
        for index in self._indexes.values():
            index.forget()
        return self._look(keys, expected, trusts_search=False)

    def _look(self, keys: Sequence[str], expected: int, trusts_search: bool) -> list[ByKey]:
        return in_parallel(
            lambda index: index.look(keys, expected, trusts_search=trusts_search),
            self._indexes.values(),
        )

    def _test_on_a_live_post(self, keys: Sequence[str]) -> None:
        if not self._trusts_search:
            return
        # Only search shows a rival that came after a key's first look. If our create's reply was
        # lost, or the draft is an earlier call's, there is no draft of ours to test it on.
        is_later_look = not self._looked_for.isdisjoint(keys)
        lacks_other_test = is_later_look and not self._has_made_a_draft
        if (lacks_other_test or self._needs_test()) and not self._site.search_works():
            self._trusts_search = False

    def _test_on_our_draft(self) -> None:
        site = self._site
        if self._trusts_search and self._untested_draft:
            key, draft = self._untested_draft
            # A rival may have discarded it, which says nothing about search.
            if not site.api.is_searchable(draft, key[:-2]) and site.api.get(draft.type, draft.id):
                site.ttl_cache.set("search_works", False)
                self._trusts_search = False
            self._untested_draft = None
