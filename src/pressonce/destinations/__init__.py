"""What an adapter is written with."""

from pressonce.copies import Copy, Look
from pressonce.destinations.protocol import Answer, Destination, Diagnosis, Query, Session, Submission, each
from pressonce.destinations.simple import Changes, Post, SimpleSession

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
