"""From an Article to the fields that WordPress takes: ids for names, and URLs for local images."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from pressonce._util.batches import caught, each
from pressonce._util.concurrency import together
from pressonce.content.images import Image, with_urls
from pressonce.destinations.protocol import left_out
from pressonce.destinations.wordpress.api import Fields
from pressonce.destinations.wordpress.library import TAXONOMIES
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.media import Uploads
from pressonce.destinations.wordpress.write.terms import TermResolver, same_name
from pressonce.errors import Deferred, Failed, PressonceError
from pressonce.model.article import Article


class Composed(NamedTuple):
    fields: Fields
    """Without marker, status, slug and date."""
    warnings: tuple[str, ...] = ()


def as_markup(text: str) -> str:
    """WordPress prints titles and excerpts as HTML. Text that reads the same either way is stored as typed."""
    return html.escape(text, quote=False) if "<" in text or html.unescape(text) != text else text


class Composer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._terms = {field: TermResolver(site.library, field) for field in TAXONOMIES}
        self._uploads = Uploads(site.library)

    def compose(self, articles: Sequence[Article]) -> list[Composed | PressonceError]:
        authors = {
            name: caught(self.author_id, name)
            for name in {a.author for a in articles}
            if name is not None
        }
        found: dict[str, dict[Any, Any]] = {"author": authors}

        def resolve(
            name: str, resolver: Callable[[list[Any]], dict[str, Any]], wanted: list[Any]
        ) -> None:
            found[name] = resolver(wanted)

        wants: dict[str, list[Any]] = {
            field: list(
                dict.fromkeys(
                    name for a in articles for name in getattr(a, field) if self._takes(a, field)
                )
            )
            for field in TAXONOMIES
        }
        tasks = [
            partial(resolve, field, self._terms[field].resolve, names)
            for field, names in wants.items()
            if names
        ]
        if images := [image for article in articles for image in article.files]:
            tasks.append(partial(resolve, "images", self._uploads.resolve, images))
        together(*tasks)
        return each(partial(self._compose, found), articles)

    def _compose(self, found: dict[str, dict[Any, Any]], article: Article) -> Composed:
        def get(kind: str, name: object) -> Any:
            if isinstance(result := found[kind][name], PressonceError):
                raise result
            return result

        fields: Fields = {} if article.author is None else {"author": get("author", article.author)}
        warnings = []
        urls = {src: get("images", image.sha256).url for src, image in article.images.items()}
        fields |= {"title": as_markup(article.title), "content": with_urls(article.html, urls)}
        if article.excerpt:
            fields["excerpt"] = as_markup(article.excerpt)
        for field in TAXONOMIES:
            if (names := getattr(article, field)) and self._takes(article, field):
                fields[field] = sorted({get(field, name) for name in names})
            elif names:
                warnings.append(
                    f"The {field} were left out: a {article.post_type} has none on this site."
                )
        if isinstance(article.featured_image, Image):
            fields["featured_media"] = get("images", article.featured_image.sha256).id
        elif article.featured_image:
            warnings.append(
                "The featured image was left out: it is a URL, and only local files are uploaded."
            )
        return Composed(
            fields, (*warnings, *left_out(article, Article.model_fields.keys() - {"canonical_url"}))
        )

    def _takes(self, article: Article, field: str) -> bool:
        kind = article.post_type
        return TAXONOMIES[field] in self._site.once(
            ("taxonomies", kind), lambda: self._site.library.taxonomies(kind)
        )

    def author_id(self, name: int | str) -> int:
        if isinstance(name, int) or name.isdecimal():
            return int(name)
        try:
            users = self._site.once(("users", name), lambda: self._site.library.users(name))
        except Deferred:
            raise
        except PressonceError as error:
            raise error.saying(
                "The site does not list its users, so give the author as a user id."
            ) from None
        ids = {user.id for user in users if same_name(name) in map(same_name, user.names)}
        if len(ids) != 1:
            how_many = "several authors" if ids else "no author"
            raise Failed(
                f"The site has {how_many} called {name!r}. Nothing was written. Give a user name or id."
            )
        return ids.pop()
