"""WordPress."""

from pressonce.destinations.wordpress.destination import WordPress

__all__ = ["WordPress"]
