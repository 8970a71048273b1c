"""WordPress."""

from pressonce.destinations.wordpress.destination import WordPress, WordPressXmlRpc

__all__ = ["WordPress", "WordPressXmlRpc"]
