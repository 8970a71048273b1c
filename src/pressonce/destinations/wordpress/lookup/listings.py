"""Reading posts that no key points to: neighbours, every keyed post, or one a person names."""

from __future__ import annotations

import html
import time
from collections.abc import Iterator, Sequence
from functools import partial

import httpx

from pressonce._util.concurrency import in_parallel, together
from pressonce.content.markup import letters
from pressonce.destinations.http import site_name
from pressonce.destinations.wordpress.api import UNSAVED, Row
from pressonce.destinations.wordpress.lookup import routes
from pressonce.destinations.wordpress.lookup.key_index import KeyIndex
from pressonce.destinations.wordpress.lookup.reading import as_copy, keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed, InvalidInput
from pressonce.model.article import Article
from pressonce.model.copy import Copy

_STAYS_RECENT = 30.0  # seconds for which a long batch reuses its listing


def any_copy(row: Row) -> Copy:
    """With an empty key, if it carries none."""
    return as_copy(row, min(keys_in(row), default=""))


class Listings:
    def __init__(self, site: Site, by_slug: dict[str, list[Row]]) -> None:
        """`by_slug` has, for each slug lately asked for, an answer that includes its holder."""
        self.by_slug = by_slug
        self._site, self._api = site, site.api
        self._recent: dict[tuple[str, bool], tuple[float, list[Row]]] = {}

    def foresee(self, articles: Sequence[Article], *, with_slugs: bool) -> None:
        """Ask now, beside the lookup, what `neighbours` will need."""
        tasks = [partial(self._newest, kind, True) for kind in self._kinds(articles)]
        together(*tasks, *([partial(self._holders, articles)] if with_slugs else []))

    def neighbours(self, articles: Sequence[Article], by_title: bool) -> list[Copy]:
        rows: list[Row] = []
        titles = {letters(article.title) for article in articles}

        def matching(some: list[Row]) -> list[Row]:
            return [
                row for row in some if not by_title or letters(html.unescape(row.title)) in titles
            ]

        def recent(kind: str) -> None:
            listed = matching(self._newest(kind, by_title))
            rows.extend(self._api.by_ids(kind, [row.id for row in listed]) if by_title else listed)
            if self._api.can(kind, "edit_others_posts") is not True:
                rows.extend(self._api.others_live(kind, set(map(routes.slug_of, articles)) - {""}))

        together(
            lambda: rows.extend(self._holders(articles)),
            *(partial(recent, k) for k in self._kinds(articles)),
        )
        return [
            any_copy(row)
            for row in {row.id: row for row in matching(rows)}.values()
            if row.status != UNSAVED
        ]

    def keyed(self) -> Iterator[tuple[Row, str]]:
        for kind in self._site.connect():
            for row in KeyIndex(self._site, kind).everything():
                yield from ((row, key) for key in keys_in(row))

    def resolve(self, reference: str) -> Row:
        site, types = self._site, list(self._site.connect())
        if reference.isdecimal():
            rows = in_parallel(lambda kind: self._api.get(kind, int(reference)), types)
        else:
            try:
                url = httpx.URL(reference)
            except httpx.InvalidURL:
                url = httpx.URL()
            if not site_name(url).startswith(site_name(site.home)):
                raise InvalidInput(
                    f"{reference!r} is neither a post id nor an address on {site_name(site.home)}."
                )
            rows = [routes.post_at(site, url, types)]
        if not (row := next(filter(None, rows), None)) or row.status == "trash":
            raise Failed(
                f"{site.home.host} has no post {reference} outside the trash. Nothing was changed."
            )
        return row

    def _kinds(self, articles: Sequence[Article]) -> set[str]:
        return {article.post_type for article in articles} & set(self._site.connect())

    def _holders(self, articles: Sequence[Article]) -> list[Row]:
        for kind in self._kinds(articles) if self._api.finds_slugs else ():
            slugs = (
                {routes.slug_of(a) for a in articles if a.post_type == kind}
                - self.by_slug.keys()
                - {""}
            )
            self.by_slug.update(dict.fromkeys(slugs, self._api.by_slugs(kind, slugs)))
        answers = {
            id(rows): rows
            for article in articles
            if (rows := self.by_slug.get(routes.slug_of(article)))
        }
        return [row for rows in answers.values() for row in rows]

    def _newest(self, kind: str, titles_only: bool) -> list[Row]:
        asked, rows = self._recent.get((kind, titles_only), (0.0, []))
        if not asked or time.monotonic() - asked > _STAYS_RECENT:
            # With no way to ask for a slug, a longer list of titles stands in.
            limit = 1000 if titles_only and not self._api.finds_slugs else 100
            rows = self._api.posts(kind, ids_only=titles_only, limit=limit).rows
            self._recent[kind, titles_only] = time.monotonic(), rows
        return rows
