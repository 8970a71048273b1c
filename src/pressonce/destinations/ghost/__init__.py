"""Ghost, through its Admin API."""

from pressonce.destinations.ghost.destination import Ghost

__all__ = ["Ghost"]
