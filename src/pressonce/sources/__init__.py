"""Files, folders and standard input to jobs."""

from pressonce.sources.batch import Batch, read_batch, read_jobs
from pressonce.sources.refusals import Refusal

__all__ = ["Batch", "Refusal", "read_batch", "read_jobs"]
