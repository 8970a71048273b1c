"""What a finished job hands back."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pressonce.errors import PressonceError

Stamp = Literal["marker", "metadata"]
Outcome = Literal["created", "adopted", "updated", "found"]


class Receipt(BaseModel):
    """Where the job's post is, and in what status.

    Act on that, not on `outcome`: a crash can swallow the one "created". `warnings` says what was
    asked for and is not on the site.
    """

    model_config = ConfigDict(frozen=True)

    job_id: str | None
    key: str
    outcome: Outcome
    post_id: str
    url: str | None
    status: str
    post_type: str = "post"
    date: datetime | None = None
    stamps: tuple[Stamp, ...] = ()
    """The stamps that were read back from the site."""
    fingerprint: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def is_live(self) -> bool:
        """Whether the post is published. A scheduled post is not live yet."""
        return self.status == "publish"


Result = Receipt | PressonceError
