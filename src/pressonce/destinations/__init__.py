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
from pressonce.model.copy import Copy, Look
lazy from pressonce.destinations.simple import Changes, Post, SimpleSession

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
