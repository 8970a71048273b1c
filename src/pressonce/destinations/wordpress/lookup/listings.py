"""Reading posts that no key points to: neighbours, every keyed post, or one a person names."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

import httpx

from pressonce._util.concurrency import in_parallel, together
from pressonce.content.key_pattern import PREFIX
from pressonce.content.markup import letters
from pressonce.destinations.http import site_name
from pressonce.destinations.wordpress.api import PAGE, UNSAVED, Row
from pressonce.destinations.wordpress.lookup.addresses import is_address_of, is_under_home, post_at
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.namesakes import slug_of
from pressonce.destinations.wordpress.lookup.newest import Listing
from pressonce.destinations.wordpress.lookup.paging import is_listing_quicker, pages
from pressonce.destinations.wordpress.lookup.reading import as_copy, keys_in
from pressonce.destinations.wordpress.lookup.titles import title_letters
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed, InvalidInput
from pressonce.model.article import Article
from pressonce.model.copy import Copy

_TITLES_FOR_SLUGS = 1000  # with no way to ask for a slug, a longer list of titles stands in


def any_copy(row: Row) -> Copy:
    """Return the row as a copy, with an empty key if it carries none."""
    return as_copy(row, min(keys_in(row), default=""))


class Listings:
    """What the `finder` has just read is not asked for again."""

    def __init__(self, site: Site, finder: Finder) -> None:
        self._site = site
        self._api = site.api
        self._finder = finder
        self._by_slug = finder.by_slug
        self._recent: dict[tuple[str, bool], Listing] = {}

    def foresee(self, articles: Sequence[Article]) -> None:
        """Ask now, beside a lookup that reads none of it, what `neighbours` will need."""
        tasks = [partial(self._newest, name, titles_only=True) for name in self._types(articles)]
        together(*tasks, partial(self._slug_holders, articles))

    def neighbours(self, articles: Sequence[Article], by_title: bool) -> list[Copy]:
        """Return the newest posts and the slugs' holders: with `by_title`, only the namesakes."""
        titles = {letters(article.title) for article in articles} if by_title else None
        tasks = [partial(self._slug_holders, articles)]
        for post_type in self._types(articles):
            tasks.append(partial(self._recent_posts, post_type, articles, titles))
        listed = [row for rows in in_parallel(lambda task: task(), tasks) for row in rows]
        rows = {row.id: row for row in _titled(listed, titles) if row.status != UNSAVED}
        return [any_copy(row) for row in rows.values()]

    def keyed(self) -> Iterator[tuple[Row, str]]:
        """Yield each post that this user may read with each key that it shows, some twice."""
        self._site.confirm_types()
        for post_type in self._site.connect():
            try:
                yield from self._keyed_of_type(post_type)
            except Failed:
                if post_type not in self._site.unlisted_types():
                    raise

    def _keyed_of_type(self, post_type: str) -> Iterator[tuple[Row, str]]:
        search = PREFIX if self._is_search_quicker(post_type) else ""
        for page in pages(self._site, post_type, search=search):
            for row in page.rows:
                yield from ((row, key) for key in keys_in(row))

    def resolve(self, reference: str) -> Row:
        """Return the post with this id or address. Raises if this site has none."""
        if reference.isdecimal():
            post_id = int(reference)
            rows = in_parallel(lambda name: self._api.get(name, post_id), self._site.connect())
            row = next(filter(None, rows), None)
        else:
            row = self._post_at(reference)
        if not row or row.status == "trash":
            raise Failed(
                f"{self._site.home.host} has no post {reference} outside the trash. "
                "Nothing was changed."
            )
        return row

    def _post_at(self, address: str) -> Row | None:
        site = self._site
        elsewhere = InvalidInput(
            f"{address!r} is neither a post id nor an address on {site_name(site.home)}."
        )
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            raise elsewhere from None
        if not is_under_home(site, url):
            raise elsewhere
        row = post_at(site, url, site.connect())
        if row and not is_address_of(site, url, row):
            raise elsewhere
        return row

    def _is_search_quicker(self, post_type: str) -> bool:
        if not self._site.search_works():
            return False
        keyed = self._api.posts(post_type, search=PREFIX, limit=1, ids_only=True).total or 0
        return not is_listing_quicker(self._site, post_type, keyed)

    def _types(self, articles: Sequence[Article]) -> set[str]:
        return {article.post_type for article in articles} & set(self._site.connect())

    def _recent_posts(
        self, post_type: str, articles: Sequence[Article], titles: set[str] | None
    ) -> list[Row]:
        rows = self._newest(post_type, titles_only=titles is not None)
        if titles is not None:
            rows = self._api.by_ids(post_type, [row.id for row in _titled(rows, titles)])
        if self._api.can(post_type, "edit_others_posts"):
            return rows
        return rows + self._api.others_live(post_type, set(map(slug_of, articles)) - {""})

    def _slug_holders(self, articles: Sequence[Article]) -> list[Row]:
        if self._api.finds_slugs:
            for post_type in self._types(articles):
                slugs = {slug_of(article) for article in articles if article.post_type == post_type}
                slugs -= {"", *self._by_slug}
                self._by_slug.update(dict.fromkeys(slugs, self._api.by_slugs(post_type, slugs)))
        types = self._types(articles)
        holders: dict[int, Row] = {}
        for slug in set(map(slug_of, articles)):
            holders |= {row.id: row for row in self._by_slug.get(slug, ()) if row.type in types}
        return list(holders.values())

    def _newest(self, post_type: str, *, titles_only: bool) -> list[Row]:
        listed = self._finder.newest.listed.get(post_type)
        has_enough_titles = titles_only and listed and (listed.is_whole or self._api.finds_slugs)
        if listed and has_enough_titles and listed.is_recent:
            return listed.rows
        recent = self._recent.get((post_type, titles_only))
        if recent and recent.is_recent:
            return recent.rows
        limit = _TITLES_FOR_SLUGS if titles_only and not self._api.finds_slugs else PAGE
        rows = self._api.posts(post_type, ids_only=titles_only, limit=limit).rows
        listing = Listing(rows, is_whole=False, listed_at=time.monotonic())
        self._recent[post_type, titles_only] = listing
        return rows


def _titled(rows: list[Row], titles: set[str] | None) -> list[Row]:
    if titles is None:
        return rows
    return [row for row in rows if title_letters(row) in titles]
