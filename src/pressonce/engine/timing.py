"""Every span of time that safety rests on, all from one setting.

A site without conditional writes is assumed to carry out a write within a sixth of the grace
period of its sending. The spans below are chosen so that this is enough.
"""

from dataclasses import dataclass
from typing import NamedTuple

_SHORT_LEASE = 2.0


class Span(NamedTuple):
    """When a look or a write began and ended. The site acted at some time in between."""

    started: float
    ended: float


class LedgerReading(NamedTuple):
    """The ledger's time, read at some moment within `span` on our own clock.

    A time from the ledger can be placed on our clock only that exactly, so each use takes the end
    that is safe for it.
    """

    ledger_now: float
    span: Span

    def earliest(self, ledger_time: float) -> float:
        return self.span.started - (self.ledger_now - ledger_time)

    def latest(self, ledger_time: float) -> float:
        return self.span.ended - (self.ledger_now - ledger_time)


@dataclass(frozen=True, slots=True)
class Timing:
    grace: float
    """A draft that nobody has written for this long may be taken over."""

    @property
    def settle(self) -> float:
        """A write to a draft that is not ours lands within this long of the start of its look."""
        return self.grace / 3

    @property
    def tenure(self) -> float:
        """How long after writing its draft an owner may send a write that lands before a claim."""
        return self.grace - self.settle

    @property
    def takeover_window(self) -> float:
        """How long after a look began a write may be sent to a draft that is not ours."""
        return self.settle / 2

    @property
    def fresh_look(self) -> float:
        """How long after a look has ended any write may rest on it. People change posts too."""
        return min(5.0, self.settle)

    @property
    def batch_time(self) -> float:
        """What a batch is sized to take, so that its last write is in time even at half speed."""
        return self.settle / 4

    @property
    def batch_silence(self) -> float:
        """A batch in which no write has landed for this long has stopped."""
        return 2 * self.grace

    @property
    def short_lease(self) -> float:
        """For a ledger that is cheap to write to, and whose users all read one clock."""
        return min(_SHORT_LEASE, self.grace)
