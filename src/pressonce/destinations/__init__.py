"""What an adapter is written with."""

from pressonce.copies import Copy, Look
from pressonce.destinations.protocol import Answer, Destination, Diagnosis, Query, Session, Submission, each

__all__ = ["Answer", "Copy", "Destination", "Diagnosis", "Look", "Query", "Session", "Submission", "each"]
