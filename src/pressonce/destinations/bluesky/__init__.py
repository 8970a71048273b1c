"""Bluesky."""

from pressonce.destinations.bluesky.destination import Bluesky

__all__ = ["Bluesky"]
