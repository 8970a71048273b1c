"""The account's posts, as one session sees them."""

import html
from datetime import datetime
from typing import Any

from pressonce.destinations.instagram.api import GraphApi
from pressonce.destinations.instagram.caption import split_marker
from pressonce.model.copy import Copy


class Feed:
    """It has no search, so it is read whole once, and after that only as far as it is new."""

    def __init__(self, api: GraphApi) -> None:
        self._api = api
        self._listed: dict[str, Copy] = {}
        self._made: dict[str, Copy] = {}
        self._is_current = False

    def expire(self) -> None:
        """Make the next call of `posts` ask Instagram."""
        self._is_current = False

    def add(self, post: Copy) -> None:
        """Count a post that this session made, which Instagram may be slow to list."""
        self._made[post.id] = post

    def posts(self) -> list[Copy]:
        """Return the posts, newest first. Instagram lists 10,000 at most."""
        if not self._is_current:
            self._listed |= self._read_new()
            self._is_current = True
        posts = self._made | self._listed
        return sorted(posts.values(), key=lambda post: post.rank, reverse=True)

    def _read_new(self) -> dict[str, Copy]:
        found: dict[str, Copy] = {}
        cursor = None
        while True:
            page, cursor = self._api.feed_page(cursor)
            posts = [as_copy(media) for media in page]
            found |= {post.id: post for post in posts}
            has_caught_up = bool(posts) and posts[-1].id in self._listed
            if has_caught_up or not cursor:
                return found


def as_copy(media: dict[str, Any]) -> Copy:
    """Return the post that the API describes. Its key is empty if its caption has no marker."""
    text, key = split_marker(media.get("caption", ""))
    date = None
    if "timestamp" in media:
        date = datetime.fromisoformat(media["timestamp"])
    return Copy(
        key=key,
        id=str(media["id"]),
        rank=int(date.timestamp()) if date else 0,
        state="final",
        status="publish",
        url=media.get("permalink"),
        body=html.escape(text),
        date=date,
        stamps=("marker",) if key else (),
    )
