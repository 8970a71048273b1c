"""Instagram."""

from pressonce.destinations.instagram.destination import Instagram

__all__ = ["Instagram"]
