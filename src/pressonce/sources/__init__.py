"""Files to jobs."""

from pressonce.sources.documents import read_document

__all__ = ["read_document"]
