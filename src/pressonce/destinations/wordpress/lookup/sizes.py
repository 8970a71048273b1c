"""How many posts each type had lately. It decides how to ask, and never an answer."""

from pressonce.destinations.wordpress.api import Page
from pressonce.destinations.wordpress.site import Site


def remembered_size(site: Site, post_type: str) -> int | None:
    """Return the count from the last day, or None if there is none."""
    return site.memory.fact(f"size of {post_type}", lambda: None)


def size_of(site: Site, post_type: str) -> int:
    """Return the remembered count, or else ask the site."""
    if remembered_size(site, post_type) is None:
        note_size(site, post_type, site.api.posts(post_type, limit=1, ids_only=True))
    return remembered_size(site, post_type) or 0


def note_size(site: Site, post_type: str, newest: Page) -> None:
    """Remember the count from a listing of the newest posts."""
    size = newest.total
    if size is None:  # there are no more posts than ids
        size = max((row.id for row in newest.rows), default=0)
    if remembered_size(site, post_type) is None:
        site.memory.learn(f"size of {post_type}", size)
