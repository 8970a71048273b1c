"""Job ids for scheduled work."""

from datetime import UTC, datetime

from pressonce.errors import InvalidInput


def slot_id(schedule: str, scheduled_at: datetime) -> str:
    """Return the job id of one slot of a schedule.

    Pass the time that the run was *scheduled* for, never the clock's. A late run that read the
    clock would take the next slot, and that slot's own run would post as well.

    Raises InvalidInput if the schedule has no name or the time has no offset.
    """
    if not schedule.strip():
        raise InvalidInput("The schedule needs a name.")
    if scheduled_at.utcoffset() is None:
        raise InvalidInput(
            f"The scheduled time {scheduled_at} needs an offset, or a clock change could move it."
        )
    return f"{schedule}@{scheduled_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
