"""One look, by every route: a search of each post type, and the routes that need no search."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from pressonce._util.concurrency import in_parallel, together
from pressonce.destinations.protocol import Query
from pressonce.destinations.wordpress.api import Found, Row
from pressonce.destinations.wordpress.lookup import routes
from pressonce.destinations.wordpress.lookup.key_index import KeyIndex
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.site import Site

_FEW = 5  # hosts ban clients for many 404s, so only this many keys are asked for by name


class Finder:
    def __init__(self, site: Site, *, writing: bool) -> None:
        self._site, self._writing = site, writing
        self._indexes: dict[str, KeyIndex] = {}
        self._trusts_search = True
        self._nothing_by_routes: set[str] = set()
        self._own_draft: tuple[str, Row] | None = None
        self.expected: set[str] = set()
        """Keys that this call has yet to look for."""
        self._is_few = True
        self.by_slug: dict[str, list[Row]] = {}

    def expect(self, keys: Sequence[str]) -> None:
        self.expected, self._is_few = set(keys), len(keys) <= _FEW

    def staged(self, key: str, row: Row | None) -> None:
        """Hear of a create. An unanswered one may have lost its marker, so its slug is tried."""
        if row and row.type in self._indexes:
            self._indexes[row.type].note(key, row.id)
            self._own_draft = key, row
        else:
            self._nothing_by_routes.discard(key)

    def find(self, queries: Sequence[Query]) -> Found:
        self._site.connect()
        found = self._site.strategy.find(queries, self)
        self.expected.difference_update(query.key for query in queries)
        return found

    def find_on_stock(self, queries: Sequence[Query]) -> Found:
        """Find the keys by search, slug and receipt, which need no plugin."""
        rows: defaultdict[str, dict[int, Row]] = defaultdict(dict)
        hidden: Counter[str] = Counter()
        unsure = [query for query in queries if query.key not in self._nothing_by_routes]
        direct = self._direct_routes(unsure, rows, hidden)
        keys, searched = [query.key for query in queries], list[Found]()
        if self._writing:
            together(lambda: searched.extend(self._search(keys)), *direct)
        else:  # a search reads the whole site, so one who only asks stops at a live post
            together(*direct)
            keys = [
                key for key in keys if all(row.status != "publish" for row in rows[key].values())
            ]
            searched = self._search(keys) if keys else []
        self._nothing_by_routes.update(
            q.key for q in unsure if not rows[q.key] and not hidden[q.key]
        )
        for found in searched:
            for key in keys:
                rows[key].update({row.id: row for row in found.rows[key]})
                hidden[key] += found.hidden.get(key, 0)
        # A post that this user may not list shows by its old slug once it is live.
        self._nothing_by_routes -= {key for key in hidden if hidden[key]}
        return Found({query.key: list(rows[query.key].values()) for query in queries}, hidden)

    def _direct_routes(
        self, queries: Sequence[Query], rows: dict[str, dict[int, Row]], hidden: Counter[str]
    ) -> list[Callable[[], object]]:
        def ask(key: str, route: Callable[[], Row | None]) -> None:
            try:
                if row := route():
                    rows[key][row.id] = row
            except routes.NotOurs:
                hidden[key] = 1

        def ask_slugs() -> None:
            holders = routes.by_slug(self._site, queries, thorough=self._is_few)
            # The repeat guard wants the same rows, and picks among them by title.
            self.by_slug.update(
                {routes.slug_of(query.article): holders for query in queries if query.article}
            )
            for row in holders:
                for key in keys_in(row):
                    rows[key][row.id] = row

        tasks: list[Callable[[], object]] = [ask_slugs] if queries and self._writing else []
        for query in queries:
            if query.receipt:
                tasks.append(
                    partial(ask, query.key, partial(routes.by_receipt, self._site, query.receipt))
                )
            elif self._is_few:
                tasks.append(
                    partial(ask, query.key, partial(routes.by_old_slug, self._site, query.key))
                )
        return tasks

    def _search(self, keys: list[str]) -> list[Found]:
        found: list[Found] = []
        self._indexes = self._indexes or {
            name: KeyIndex(self._site, name, follows=self._writing) for name in self._site.connect()
        }

        def look() -> None:
            indexes, expected = self._indexes.values(), len(self.expected)
            found[:] = in_parallel(
                lambda index: index.look(keys, expected, search=self._trusts_search), indexes
            )

        trusted = self._trusts_search
        together(look, self._test_search)
        if trusted and not self._trusts_search:
            for index in self._indexes.values():
                index.forget()
            look()
        return found

    def _test_search(self) -> None:
        site = self._site
        if self._trusts_search and self._own_draft:
            key, draft = self._own_draft
            self._own_draft = None
            # A rival may have discarded it, which says nothing about search.
            if not site.api.is_searchable(draft, key[:-2]) and site.api.get(draft.type, draft.id):
                site.ttl_cache.set("search_works", False)
        self._trusts_search = site.search_works()
