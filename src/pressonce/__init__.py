"""One job, one post.

Names load on first use, so that the command starts quickly.
"""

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
lazy from pressonce.aio import AsyncPublisher
lazy from pressonce.content.images import Image
lazy from pressonce.destinations.bluesky import Bluesky
lazy from pressonce.destinations.devto import DevTo
lazy from pressonce.destinations.ghost import Ghost
lazy from pressonce.destinations.instagram import Instagram
lazy from pressonce.destinations.linkedin import LinkedIn
lazy from pressonce.destinations.oneshot import OneShot, Presence, Sent, Sought
lazy from pressonce.destinations.wordpress import WordPress, WordPressXmlRpc
lazy from pressonce.engine.preview import Planned
lazy from pressonce.guards import RepeatGuard, slot_id
lazy from pressonce.model.article import Article, Job
lazy from pressonce.model.events import Event
lazy from pressonce.model.key import key_for
lazy from pressonce.model.receipt import Receipt
lazy from pressonce.publisher import Publisher
lazy from pressonce.upkeep.adoption import Match
lazy from pressonce.upkeep.lookup import Absent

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
