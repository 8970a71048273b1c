"""One call's right to write for the jobs it holds.

A lease only keeps workers out of each other's way. Safety comes from `note`: a worker that lost
its lease cannot note a write, and its successor reads the last write that was noted. So the lease
can be far shorter than the grace period, and a dead worker's jobs are free again almost at once.
"""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Callable, Mapping

from pressonce._util import clock
from pressonce.errors import PressonceError
from pressonce.ledger.change import Change
from pressonce.ledger.ledger import Ledger
from pressonce.ledger.records import Intent, Record
from pressonce.ledger.store import Transaction

_RENEWALS = 4  # in one lease's time, so that a few may come late


class Lease:
    """Renewed in the background, so it runs out within `seconds` of its process dying."""

    def __init__(self, ledger: Ledger, seconds: float) -> None:
        self.holder = secrets.token_hex(8)
        self._ledger = ledger
        self._seconds = seconds
        self._stop_renewing: Callable[[], None] | None = None

    def take(self, change: Change, record: Record) -> bool:
        """Make the job ours, unless another's lease on it is still running."""
        if record.holder != self.holder and change.lease_left(record):
            return False
        record.holder = self.holder
        change.put(record)
        return True

    def renew(self, transaction: Transaction) -> None:
        """Extend the lease, and keep doing so in the background."""
        transaction.set_lease(self.holder, transaction.now + self._seconds)
        if not self._stop_renewing:
            interval = self._seconds / _RENEWALS
            self._stop_renewing = clock.current.get().repeat(interval, self._try_to_renew)

    def note(self, intents: Mapping[str, Intent]) -> set[str]:
        """Save what is about to be sent, with the time, and return the keys that are still ours.

        This is the fence: nothing may be sent for any other key.
        """

        def edit(change: Change) -> set[str]:
            ours = [key for key in intents if change[key].holder == self.holder]
            for key in ours:
                intent = intents[key]
                assert intent.sent
                intent.sent.at = change.now
                if intent.sent.token:
                    intent.owned_from = None if intent.sent.is_contested else change.now
                change[key].intent = intent
                change.save(change[key], intent.sent.kind, ", ".join(intent.sent.ids))
            if ours:
                self.renew(change.transaction)
            return set(ours)

        return self._ledger.change(intents, edit)

    def end(self) -> None:
        """Stop renewing the lease, and give it up."""
        if self._stop_renewing:
            self._stop_renewing()
            self._stop_renewing = None
            with contextlib.suppress(PressonceError):  # it runs out by itself
                self._ledger.store.write(self._remove_own_and_expired)

    def _remove_own_and_expired(self, transaction: Transaction) -> None:
        for holder, until in transaction.leases().items():
            if holder == self.holder or until < transaction.now:
                transaction.set_lease(holder, None)

    def _try_to_renew(self) -> None:
        def extend(transaction: Transaction) -> None:
            transaction.set_lease(self.holder, transaction.now + self._seconds)

        # If the lease is lost meanwhile, `note` finds out before anything is sent.
        with contextlib.suppress(PressonceError):
            self._ledger.store.write(extend)
