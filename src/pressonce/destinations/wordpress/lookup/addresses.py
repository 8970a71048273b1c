"""From a post's id or address to the post. Neither says whose it is."""

import re
from collections.abc import Collection
from urllib.parse import unquote

import httpx

from pressonce.destinations.http import site_name
from pressonce.destinations.wordpress.address import uncached
from pressonce.destinations.wordpress.api import Row, SiteError
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed

_LINKED_ID = re.compile(r"[?&]p=(\d+)>|/(\d+)>; rel=\"alternate\"")


class Unreadable(Failed):
    """The post exists, but this user may not read it."""


def post_with_id(site: Site, post_type: str, post_id: int) -> Row | None:
    """Return the post, or None if there is none. Raises `Unreadable`."""
    if post_type not in site.connect():
        raise Unreadable(f"This user may not edit a {post_type}.")
    try:
        return site.api.get(post_type, post_id)
    except SiteError:
        said = f"This user may not edit post {post_id}."
        raise Unreadable(said, post_id=str(post_id)) from None


def post_at(site: Site, url: httpx.URL, types: Collection[str]) -> Row | None:
    """Return the post of one of these types that the address leads to. Raises `Unreadable`."""
    types = [post_type for post_type in types if post_type in site.connect()]
    post_id = url.params.get("p") or url.params.get("page_id", "")
    if not post_id.isdecimal():
        row = _post_by_slug(site, url, types)
        if row:
            return row
        post_id = _id_named_by_page(site, url)
    if not post_id:
        return None
    for post_type in types:
        row = post_with_id(site, post_type, int(post_id))
        if row:
            return row
    return None


def is_under_home(site: Site, url: httpx.URL) -> bool:
    """Whether the address lies in the site's folder. /blog2 does not lie in /blog."""
    return f"{site_name(url)}/".startswith(f"{site_name(site.home)}/")


def is_address_of(site: Site, url: httpx.URL, row: Row) -> bool:
    """Whether it is this post's, and not that of a post with its id on a site in a subfolder."""
    front_page = _path(site.home)
    return _path(url) in (front_page, f"{front_page}/index.php", _path(httpx.URL(row.link)))


def _post_by_slug(site: Site, url: httpx.URL, types: Collection[str]) -> Row | None:
    slug = unquote(_path(url).rpartition("/")[2]).removesuffix(".html")
    if not (slug and site.api.finds_slugs):
        return None
    for post_type in types:
        for row in site.api.by_slugs(post_type, [slug]):
            if _path(httpx.URL(row.link)) == _path(url):
                return row
    return None


def _id_named_by_page(site: Site, url: httpx.URL) -> str:
    # Only its path is used, so that no other host is asked.
    page = site.http.read("HEAD", site.home.copy_with(path=url.path), params=uncached())
    linked = _LINKED_ID.search(page.headers.get("link", ""))
    if not linked:
        return ""
    return linked[1] or linked[2]


def _path(url: httpx.URL) -> str:
    return url.path.rstrip("/")
