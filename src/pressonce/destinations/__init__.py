"""What an adapter is written with."""

from pressonce._util.batches import each
from pressonce.destinations.protocol import (
    Answer,
    Destination,
    Diagnosis,
    Query,
    Session,
    Submission,
)
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.model.copy import Copy, Look

__all__ = [
    "Answer",
    "Changes",
    "Copy",
    "Destination",
    "Diagnosis",
    "Look",
    "Post",
    "Query",
    "Session",
    "SimpleSession",
    "Submission",
    "each",
]
