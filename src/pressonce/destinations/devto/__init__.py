"""dev.to, and other Forem sites. Written from Forem's source; not tried on the real service."""

from pressonce.destinations.devto.destination import DevTo

__all__ = ["DevTo"]
