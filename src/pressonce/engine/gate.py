"""One gate for every write to a post: noted in the ledger first, and checked as it is sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pressonce._util import clock
from pressonce._util.batches import answers
from pressonce._util.deadline import starting_by
from pressonce.engine.timing import Span
from pressonce.errors import Deferred, PressonceError
from pressonce.ledger import Intent, Lease


class LeaseLost(Deferred):
    """The write was not sent, as another worker has taken the job over."""


class LookTooOld(Deferred):
    """The write was not sent, as the post may have changed since it was looked at."""


@dataclass(frozen=True, slots=True)
class PendingWrite[T]:
    key: str
    intent: Intent
    """What the ledger must hold before the write is sent. Its `sent` describes the write."""
    send_by: float
    item: T
    """What the destination is given."""


def send[T, R](
    lease: Lease,
    writes: Sequence[PendingWrite[T]],
    request: Callable[[Sequence[T]], Sequence[R]],
) -> tuple[list[R | PressonceError], Span]:
    """Send, in one call to `request`, each write that is still ours to send and still in time.

    Returns an answer for each write, and when the request began and ended. Raises, with nothing
    sent, if the ledger cannot take the note.
    """
    still_ours = lease.note({write.key: write.intent for write in writes})
    # Read after the note, since a busy ledger or a frozen process may have taken any time.
    started = clock.now()
    withheld = [_reason_to_withhold(write, still_ours, started) for write in writes]
    passed = [write for write, reason in zip(writes, withheld, strict=True) if not reason]
    # A request may yet have to queue behind our own others, so the transport checks once more.
    with starting_by(min((write.send_by for write in passed), default=started)):
        replies = iter(answers(request, [write.item for write in passed]))
    return [reason or next(replies) for reason in withheld], Span(started, clock.now())


def _reason_to_withhold[T](
    write: PendingWrite[T], still_ours: set[str], now: float
) -> Deferred | None:
    if write.key not in still_ours:
        return LeaseLost("Another worker has taken the job over. Nothing was sent.")
    if now > write.send_by:
        return LookTooOld(
            "Too much time has passed since the site was looked at. Nothing was sent."
        )
    return None
