"""What a caller says about all the articles of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The arguments of `read_batch`, once they are checked."""

    job_id: str | None
    status: str | None
    zone: ZoneInfo | None
    format: str | None
    revision: int | None
    author: str | None
    id_column: str | None
    fetch_images_from: Sequence[str]
    runs_liquid: bool
