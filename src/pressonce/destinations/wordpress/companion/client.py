"""Using the companion plugin: an indexed lookup, and a create that goes all the way or not at all."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from pressonce.destinations.protocol import Submission
from pressonce.destinations.wordpress.api import DELETED, Fields, Found, Row
from pressonce.destinations.wordpress.rest.client import Call
from pressonce.destinations.wordpress.rest.posts import FIELDS, RestApi
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered

NAMESPACE = "pressonce/v1"


def plugin_source() -> str:
    return (files(__package__) / "pressonce-companion.php").read_text(encoding="utf-8")


def plugin_zip() -> bytes:
    """What wp-admin takes under Plugins > Add New > Upload."""
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("pressonce-companion/pressonce-companion.php", plugin_source())
    return archive.getvalue()


class Companion:
    def __init__(self, api: RestApi) -> None:
        self._api, self._rest = api, api.rest

    def find(self, keys: Sequence[str]) -> Found:
        # A POST, so that many keys fit and no cache answers.
        reply = self._rest.ask(f"/{NAMESPACE}/lookup", {"keys": list(keys), "fields": FIELDS})
        try:
            entries = {key: reply[key] for key in keys}
            return Found(
                {key: self._rows(entry) for key, entry in entries.items()},
                {key: int(entry["hidden"]) for key, entry in entries.items()},
                frozenset(key for key, entry in entries.items() if entry["busy"]),
            )
        except (KeyError, TypeError):
            raise Failed(
                f"The companion plugin on {self._rest.home.host} gave an incomplete answer."
            ) from None

    def create(
        self, posts: Sequence[tuple[Submission, Fields, Fields]]
    ) -> list[Row | PressonceError]:
        """From each draft and promotion: the final post, or the draft if it met a rival or a flaw."""
        items = [
            {
                "key": submission.key,
                "route": self._api.route(submission.article.post_type),
                "draft": self._api.body(submission.article.post_type, draft),
                "promotion": promotion,
                "ignored": list(map(int, submission.ignored)),
                "blind": submission.is_blind,
            }
            for submission, draft, promotion in posts
        ]
        replies = self._rest.post(
            Call(f"/{NAMESPACE}/posts", {}, {"items": items, "fields": FIELDS})
        )
        if not isinstance(replies, list) or len(replies) != len(posts):
            raise Unanswered(
                f"The companion plugin on {self._rest.home.host} gave an incomplete answer."
            )
        return list(map(self._created, replies))

    def forget(self, keys: Sequence[str]) -> None:
        self._rest.post(Call(f"/{NAMESPACE}/forget", {}, {"keys": list(keys)}))

    def _created(self, reply: dict[str, Any]) -> Row | PressonceError:
        if "post" in reply:
            return self._api.row(reply["post"], Unanswered)
        if "error" in reply:
            return self._rest.error(reply["error"], reply["status"])
        return Deferred("Another writer got there first.", retry_after=0.01)

    def _rows(self, entry: dict[str, Any]) -> list[Row]:
        deleted = [
            Row(id=int(post_id), type="post", status=DELETED) for post_id in entry["deleted"]
        ]
        return [*map(self._api.row, entry["posts"]), *deleted]
