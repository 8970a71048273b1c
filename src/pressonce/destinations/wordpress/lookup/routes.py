"""Ways to a post that need no search, for when its marker is gone or a plugin hides it."""

from __future__ import annotations

import re
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

import httpx

from pressonce.destinations.protocol import Query
from pressonce.destinations.wordpress.address import uncached
from pressonce.destinations.wordpress.api import Row, SiteError
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.errors import Failed
from pressonce.model.article import Article
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt

if TYPE_CHECKING:
    from pressonce.destinations.wordpress.site import Site

_LINKED_ID = re.compile(r"[?&]p=(\d+)>|/(\d+)>; rel=\"alternate\"")


class NotOurs(Failed):
    """The post exists, but this user may not read it."""


def slug_for(text: str) -> str:
    """Close to WordPress's own, which it applies again to the slugs in a query."""
    latin = (
        unicodedata.normalize("NFKD", c)[0] if "À" <= c <= "ɏ" or "Ḁ" <= c <= "ỿ" else c
        for c in text
    )
    words = re.sub(r"[\s./–—]+", "-", "".join(latin).lower())
    return re.sub("-+", "-", re.sub(r"[!-,:-@\[-^`{-~‘-„…]", "", words)).strip("-")[:200]


def slug_of(article: Article) -> str:
    return slug_for(article.slug or article.title)


def by_slug(site: Site, queries: Sequence[Query], *, thorough: bool) -> list[Row]:
    """The holders of the slugs that these jobs' posts would have, with their key field."""
    slugs: defaultdict[str, set[str]] = defaultdict(set)
    for query in queries:
        article = query.article
        wanted = slugs[article.post_type if article else "post"]
        if slug := slug_of(article) if article else "":
            wanted.update([slug, f"{slug}-2"] if thorough else [slug])
        if thorough:
            wanted.add(query.key)
    rows = [
        row
        for kind in slugs.keys() & set(site.connect())
        for row in site.api.by_slugs(kind, slugs[kind])
    ]
    return [row for row in rows if keys_in(row)] + site.with_key_field(
        [row for row in rows if not keys_in(row)]
    )


def by_old_slug(site: Site, key: str) -> Row | None:
    """WordPress remembers the slug that a post was staged under, and redirects from it."""
    target = _redirect(site, key)
    try:
        row = target and post_at(site, target, ["post"])
    except NotOurs as post:
        if not (post.post_id and redirects_tell(site)):
            raise
        return Row(
            id=int(post.post_id), type="post", status="publish", link=str(target)
        )  # another author's, and live
    if not row or key in keys_in(row) or key in keys_in(row := site.with_key_field([row])[0]):
        return row or None
    return row if redirects_tell(site) and not keys_in(row) else None


def redirects_tell(site: Site) -> bool:
    """Some sites redirect every unknown address somewhere."""
    return site.ttl_cache(
        "redirects_tell", lambda: not _redirect(site, key_for(secrets.token_hex(8)))
    )


def by_receipt(site: Site, receipt: Receipt) -> Row | None:
    """The post under the recorded id, unless a restored backup gave that id to another."""
    row = _get(site, receipt.post_type, int(receipt.post_id))
    if (
        not row
        or receipt.key in keys_in(row)
        or receipt.key in keys_in(row := site.with_key_field([row])[0])
    ):
        return row
    return (
        row if not keys_in(row) and (row.link == receipt.url or row.date == receipt.date) else None
    )


def each_alone(site: Site, query: Query) -> dict[str, bool]:
    """What each route says by itself, of those that can find such a post on a stock site."""
    key, article = query.key, query.article

    def finds(rows: Iterable[Row | None]) -> bool:
        return any(row and key in keys_in(row) for row in rows)

    if site.search_works():
        found = {"search": finds(site.api.posts("post", search=key).rows)}
    else:
        found = {"listing": finds(site.api.posts("post").rows)}
    if article and article.status not in ("draft", "pending") and site.api.finds_slugs:
        found["slug"] = finds(by_slug(site, [query], thorough=False))
    if article and article.status == "publish" and site.api.finds_slugs:
        found["old slug"] = finds([by_old_slug(site, key)])
    return found


def _redirect(site: Site, slug: str) -> httpx.URL | None:
    # HEAD spares the site from drawing its 404 page.
    response = site.http.read("HEAD", site.home, params={"name": slug} | uncached())
    if not response.has_redirect_location:
        return None
    target = site.home.join(response.headers["location"])
    return None if "name" in target.params else target


def post_at(site: Site, url: httpx.URL, types: Collection[str]) -> Row | None:
    types = [kind for kind in types if kind in site.connect()]
    number = url.params.get("p") or url.params.get("page_id", "")
    if not number.isdecimal():
        slug = unquote(url.path.rstrip("/").rpartition("/")[2]).removesuffix(".html")
        for row in (
            row
            for kind in types
            if slug and site.api.finds_slugs
            for row in site.api.by_slugs(kind, [slug])
        ):
            if httpx.URL(row.link).path.rstrip("/") == url.path.rstrip("/"):
                return row
        # The page itself names its id. Only its path is used, so that no other host is asked.
        page = site.http.read("HEAD", site.home.copy_with(path=url.path), params=uncached())
        linked = _LINKED_ID.search(page.headers.get("link", ""))
        number = (linked[1] or linked[2]) if linked else ""
    return next(filter(None, (_get(site, kind, int(number)) for kind in types if number)), None)


def _get(site: Site, post_type: str, post_id: int) -> Row | None:
    if post_type not in site.connect():
        raise NotOurs(f"This user may not edit a {post_type}.")
    try:
        return site.api.get(post_type, post_id)
    except SiteError:
        raise NotOurs(f"This user may not edit post {post_id}.", post_id=str(post_id)) from None
