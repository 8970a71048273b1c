"""What an adapter is written with."""

from pressonce.copies import Copy, Look
from pressonce.destinations.protocol import Answer, Destination, Query, Session, Submission, each

__all__ = ["Answer", "Copy", "Destination", "Look", "Query", "Session", "Submission", "each"]
