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
    from pressonce.content.images import Image
    from pressonce.destinations.bluesky import Bluesky
    from pressonce.destinations.devto import DevTo
    from pressonce.destinations.ghost import Ghost
    from pressonce.destinations.instagram import Instagram
    from pressonce.destinations.linkedin import LinkedIn
    from pressonce.destinations.oneshot import OneShot, Presence, Sent, Sought
    from pressonce.destinations.wordpress import WordPress, WordPressXmlRpc
    from pressonce.engine.preview import Planned
    from pressonce.guards import RepeatGuard, slot_id
    from pressonce.model.article import Article, Job
    from pressonce.model.events import Event
    from pressonce.model.key import key_for
    from pressonce.model.receipt import Receipt
    from pressonce.publisher import Publisher
    from pressonce.upkeep.adoption import Match
    from pressonce.upkeep.lookup import Absent

_MODULE_OF = {
    "Absent": "upkeep.lookup",
    "Article": "model.article",
    "AsyncPublisher": "aio",
    "Bluesky": "destinations.bluesky",
    "DevTo": "destinations.devto",
    "Ghost": "destinations.ghost",
    "Event": "model.events",
    "Image": "content.images",
    "Instagram": "destinations.instagram",
    "Job": "model.article",
    "LinkedIn": "destinations.linkedin",
    "Match": "upkeep.adoption",
    "OneShot": "destinations.oneshot",
    "Planned": "engine.preview",
    "RepeatGuard": "guards",
    "Presence": "destinations.oneshot",
    "Sent": "destinations.oneshot",
    "Sought": "destinations.oneshot",
    "slot_id": "guards",
    "Publisher": "publisher",
    "Receipt": "model.receipt",
    "WordPress": "destinations.wordpress",
    "WordPressXmlRpc": "destinations.wordpress",
    "key_for": "model.key",
}
__all__ = [
    "Absent",
    "Article",
    "AsyncPublisher",
    "Blocked",
    "Bluesky",
    "Conflict",
    "Deferred",
    "DevTo",
    "Event",
    "Failed",
    "Ghost",
    "Held",
    "Image",
    "Instagram",
    "InvalidInput",
    "Job",
    "LedgerError",
    "LinkedIn",
    "LoginRefused",
    "Match",
    "NotSent",
    "OneShot",
    "Planned",
    "Presence",
    "PressonceError",
    "Publisher",
    "Receipt",
    "Refused",
    "Removed",
    "RepeatGuard",
    "Sent",
    "Sought",
    "Staged",
    "WordPress",
    "WordPressXmlRpc",
    "key_for",
    "slot_id",
]


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'pressonce' has no attribute {name!r}")
        module = import_module(f"pressonce.{_MODULE_OF[name]}")
        return getattr(module, name)


def __dir__() -> list[str]:
    """Show `help()` and tab completion the names that have not loaded yet."""
    return sorted({*globals(), *__all__})
