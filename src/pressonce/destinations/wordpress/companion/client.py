"""The companion plugin's source, and the requests that it answers."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.rest.client import Call
from pressonce.destinations.wordpress.rest.posts import FIELDS, RestApi
from pressonce.destinations.wordpress.strategy import NewPost
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered

NAMESPACE = "pressonce/v1"


def plugin_source() -> str:
    """Return the plugin's PHP."""
    return (files(__package__) / "pressonce-companion.php").read_text(encoding="utf-8")


def plugin_zip() -> bytes:
    """Return the archive that wp-admin takes under Plugins > Add New > Upload."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("pressonce-companion/pressonce-companion.php", plugin_source())
    return archive.getvalue()


class IndexEntry(NamedTuple):
    """What the plugin's table has for one key."""

    posts: list[Row]
    deleted: list[int]
    hidden: int
    is_busy: bool
    is_checked: bool
    """The plugin saw that the posts still carry the key. Version 1.0 goes by their ids alone."""


class Companion:
    """The plugin's REST routes."""

    def __init__(self, api: RestApi) -> None:
        self._api = api
        self._rest = api.rest

    def find(self, keys: Sequence[str]) -> dict[str, IndexEntry]:
        """Look the keys up in the plugin's index. Raises `Failed` if any is left unanswered."""
        # A POST, so that many keys fit and no cache answers.
        reply = self._rest.ask(f"/{NAMESPACE}/lookup", {"keys": list(keys), "fields": FIELDS})
        try:
            return {key: self._entry(reply[key]) for key in keys}
        except (KeyError, TypeError):
            raise Failed(self._incomplete_answer()) from None

    def create(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        """Create and promote each post. One that met a rival or a flaw comes back as a draft."""
        body = {"items": [self._item(post) for post in posts], "fields": FIELDS}
        replies = self._rest.post(Call(f"/{NAMESPACE}/posts", {}, body))
        if not isinstance(replies, list) or len(replies) != len(posts):
            raise Unanswered(self._incomplete_answer())
        return [self._created(reply) for reply in replies]

    def forget(self, keys: Sequence[str]) -> None:
        """Have the plugin forget that these keys had posts."""
        self._rest.post(Call(f"/{NAMESPACE}/forget", {}, {"keys": list(keys)}))

    def _item(self, post: NewPost) -> dict[str, Any]:
        submission = post.submission
        return {
            "key": submission.key,
            "route": self._api.route(submission.article.post_type),
            "draft": post.draft,
            "promotion": post.promotion,
            "ignored": [int(post_id) for post_id in submission.ignored],
            "blind": submission.is_blind,
        }

    def _incomplete_answer(self) -> str:
        return f"The companion plugin on {self._rest.home.host} gave an incomplete answer."

    def _created(self, reply: dict[str, Any]) -> Row | PressonceError:
        if "post" in reply:
            return self._api.row(reply["post"], Unanswered)
        if "error" in reply:
            return self._rest.error(reply["error"], reply["status"])
        if "later" in reply:
            return Deferred("The site was too slow to reach it in this batch.", retry_after=0.01)
        return Deferred("Another writer got there first.", retry_after=0.01)

    def _entry(self, entry: dict[str, Any]) -> IndexEntry:
        return IndexEntry(
            posts=[self._api.row(post) for post in entry["posts"]],
            deleted=[int(post_id) for post_id in entry["deleted"]],
            hidden=int(entry["hidden"]),
            is_busy=bool(entry["busy"]),
            is_checked=bool(entry.get("checked")),
        )
