"""Reading posts and pages from the Admin API."""

import heapq
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pressonce.destinations.simple import Post

if TYPE_CHECKING:
    from pressonce.destinations.ghost.destination import Ghost

STATUSES = {"draft": "draft", "published": "publish", "sent": "publish", "scheduled": "future"}
TYPES = ("post", "page")
FORMATS = "html,mobiledoc"  # the second is null unless the post is from the old editor
PAGE_SIZE = 100
TERMS_PER_SEARCH = 20


def find(ghost: Ghost, *conditions: str) -> Iterator[Post]:
    """Yield the posts and pages that meet all the conditions, newest first."""
    by_type = [find_of_type(ghost, post_type, *conditions) for post_type in TYPES]
    return heapq.merge(*by_type, key=lambda post: post.rank, reverse=True)


def find_of_type(ghost: Ghost, post_type: str, *conditions: str) -> Iterator[Post]:
    """As `find`, for posts alone or for pages alone."""
    collection = f"{post_type}s"
    any_status = f"status:[{','.join(STATUSES)}]"
    # Page by id and not by number, so that no post slips between two pages.
    cursor: list[str] = []
    while True:
        query = {
            "filter": "+".join([any_status, *conditions, *cursor]),
            "order": "id desc",
            "limit": PAGE_SIZE,
            "formats": FORMATS,
        }
        page = ghost.read(f"{collection}/", **query)[collection]
        for post in page:
            yield as_post(post, post_type)
        if len(page) < PAGE_SIZE:
            return
        cursor = [f"id:<'{page[-1]['id']}'"]


def as_post(post: dict[str, Any], post_type: str) -> Post:
    # These go into the version that ledgers store, so their order is fixed.
    editable = [
        post.get(name) for name in ("slug", "custom_excerpt", "feature_image", "canonical_url")
    ]
    for relation in ("tags", "authors"):
        editable.append([related["id"] for related in post.get(relation, ())])
    return Post(
        id=post["id"],
        rank=int(post["id"], 16),  # an id starts with the time
        status=STATUSES[post["status"]],
        title=post["title"],
        body=post.get("html") or "",
        note=post.get("codeinjection_foot") or "",
        url=post["url"],
        post_type=post_type,
        date=datetime.fromisoformat(post["published_at"]) if post["published_at"] else None,
        created=datetime.fromisoformat(post["created_at"]),
        modified=datetime.fromisoformat(post["updated_at"]),
        rest=str(editable),
        raw=post,
    )
