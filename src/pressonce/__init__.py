"""One job, one post.

Names load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pressonce.errors import (
    Blocked,
    Conflict,
    Deferred,
    Failed,
    Held,
    InvalidInput,
    LedgerError,
    LoginRefused,
    NotSent,
    PressonceError,
    Refused,
    Removed,
    Staged,
)

if TYPE_CHECKING:
    from pressonce.aio import AsyncPublisher
    from pressonce.article import Article, Job
    from pressonce.destinations.bluesky import Bluesky
    from pressonce.destinations.devto import DevTo
    from pressonce.destinations.ghost import Ghost
    from pressonce.destinations.oneshot import OneShot, Sent
    from pressonce.destinations.wordpress import WordPress, WordPressXmlRpc
    from pressonce.events import Event
    from pressonce.guards import RepeatGuard, slot_id
    from pressonce.images import Image
    from pressonce.key import key_for
    from pressonce.preview import Planned
    from pressonce.publisher import Publisher
    from pressonce.receipt import Receipt
    from pressonce.upkeep.lookup import Absent

_HOMES = {
    "Absent": "upkeep.lookup",
    "Article": "article",
    "AsyncPublisher": "aio",
    "Bluesky": "destinations.bluesky",
    "DevTo": "destinations.devto",
    "Ghost": "destinations.ghost",
    "Event": "events",
    "Image": "images",
    "Job": "article",
    "OneShot": "destinations.oneshot",
    "Planned": "preview",
    "RepeatGuard": "guards",
    "Sent": "destinations.oneshot",
    "slot_id": "guards",
    "Publisher": "publisher",
    "Receipt": "receipt",
    "WordPress": "destinations.wordpress",
    "WordPressXmlRpc": "destinations.wordpress",
    "key_for": "key",
}
__all__ = [
    "Absent", "Article", "AsyncPublisher", "Blocked", "Bluesky", "Conflict", "Deferred", "DevTo", "Event", "Failed",
    "Ghost", "Held", "Image", "InvalidInput", "Job", "LedgerError", "LoginRefused", "NotSent", "OneShot", "Planned",
    "PressonceError", "Publisher", "Receipt", "Refused", "Removed", "RepeatGuard", "Sent", "Staged", "WordPress",
    "WordPressXmlRpc", "key_for", "slot_id",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'pressonce' has no attribute {name!r}")
    return getattr(import_module(f"pressonce.{_HOMES[name]}"), name)
