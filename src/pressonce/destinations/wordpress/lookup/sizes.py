"""How many posts each type had lately. It decides which requests go first, never an answer."""

from __future__ import annotations

from pressonce.destinations.wordpress.api import Page
from pressonce.destinations.wordpress.site import Site


def remembered_size(site: Site, post_type: str) -> int | None:
    """Return the count from the last day, or None if there is none."""
    return site.memory.fact(f"size of {post_type}", lambda: None)


def note_size(site: Site, post_type: str, newest: Page) -> None:
    """Remember the count from a listing of the newest posts."""
    size = newest.total
    if size is None:  # there are no more posts than ids
        size = max((row.id for row in newest.rows), default=0)
    if remembered_size(site, post_type) is None:
        site.memory.learn(f"size of {post_type}", size)
