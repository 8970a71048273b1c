"""LinkedIn."""

from pressonce.destinations.linkedin.destination import LinkedIn

__all__ = ["LinkedIn"]
