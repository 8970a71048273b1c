"""Files, folders and standard input to jobs."""

from pressonce.sources.batch import read_jobs

__all__ = ["read_jobs"]
