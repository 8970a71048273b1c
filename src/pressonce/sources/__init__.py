"""Files, folders and standard input to jobs."""

from pressonce.sources.batch import Batch, read_batch, read_jobs
from pressonce.sources.leftovers import leftovers
from pressonce.sources.refusals import Refusal

__all__ = ["Batch", "Refusal", "leftovers", "read_batch", "read_jobs"]
