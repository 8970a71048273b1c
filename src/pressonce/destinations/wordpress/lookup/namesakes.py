"""Posts with an article's slug or title: where its post is, if an editor deleted the marker."""

import re
import unicodedata
from collections.abc import Callable, Collection

from pressonce._util.concurrency import in_parallel
from pressonce.content.markup import letters
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.lookup.newest import NewestPosts
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.titles import TitleIndex, title_letters
from pressonce.destinations.wordpress.site import Site
from pressonce.model.article import Article

_PLAIN_SLUG = re.compile("[a-z0-9_-]+")  # WordPress would look for any other in a form of its own


def slug_for(text: str) -> str:
    """Close to WordPress's own, which it applies again to the slugs in a query."""
    unaccented = "".join(map(_unaccented, text)).lower()
    hyphenated = re.sub(r"[\s./–—]+", "-", unaccented)
    unpunctuated = re.sub(r"[!-,:-@\[-^`{-~‘-„…]", "", hyphenated)
    return re.sub("-+", "-", unpunctuated).strip("-")[:200]


def slug_of(article: Article) -> str:
    """Return the slug that the article's post would get, if no other post has it."""
    return slug_for(article.slug or article.title)


def slug_holders(site: Site, slugs: Collection[str]) -> list[Row]:
    """Return the posts, of any type, that have these slugs."""
    return _of_every_type(site, lambda post_type: site.api.by_slugs(post_type, slugs))


def _of_every_type(site: Site, of_type: Callable[[str], list[Row]]) -> list[Row]:
    return [row for rows in in_parallel(of_type, site.connect()) for row in rows]


class Namesakes:
    """One call's questions about slugs and titles. A type that was listed whole is not asked."""

    def __init__(self, site: Site, newest: NewestPosts) -> None:
        self._site = site
        self._newest = newest
        self._titles: dict[str, TitleIndex] = {}

    def with_slugs(self, slugs: Collection[str]) -> list[Row]:
        """Return the posts, of any type, that have these slugs."""
        are_plain = all(map(_PLAIN_SLUG.fullmatch, slugs))

        def of_type(post_type: str) -> list[Row]:
            listed = self._newest.every_post(post_type) if are_plain else None
            if listed is None:
                return self._site.api.by_slugs(post_type, slugs)
            return self._site.api.by_ids(post_type, {row.id for row in listed if row.slug in slugs})

        return _of_every_type(self._site, of_type)

    def with_titles(self, titles: Collection[str], expected: int) -> list[Row]:
        """Return the posts with these titles. `expected` is how many this call has yet to ask."""

        def of_type(post_type: str) -> list[Row]:
            if self._newest.every_post(post_type) is None:
                index = self._titles.setdefault(post_type, TitleIndex(self._site, post_type))
                return index.holders(titles, expected)
            listed = self.listed_with_titles(post_type, titles)
            return self._site.api.by_ids(post_type, {row.id for row in listed if not keys_in(row)})

        return _of_every_type(self._site, of_type)

    def listed_with_titles(self, post_type: str, titles: Collection[str]) -> list[Row]:
        """Return those of the newest posts that have one of these titles, as they were listed."""
        wanted = set(map(letters, titles))
        return [row for row in self._newest.of(post_type).rows if title_letters(row) in wanted]


def _unaccented(letter: str) -> str:
    is_latin = "À" <= letter <= "ɏ" or "Ḁ" <= letter <= "ỿ"
    if is_latin:
        return unicodedata.normalize("NFKD", letter)[0]
    return letter
