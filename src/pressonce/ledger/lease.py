"""One call's right to write for the jobs it holds.

A lease only keeps workers out of each other's way. Safety comes from `note`: a worker that lost
its lease cannot note a write, and its successor reads the last write that was noted. So the lease
can be far shorter than the grace period, and a dead worker's jobs are free again almost at once.
"""

import contextlib
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from pressonce._util import clock
from pressonce.errors import PressonceError
from pressonce.ledger.change import Change
from pressonce.ledger.ledger import Ledger
from pressonce.ledger.postponed import Postponed
from pressonce.ledger.records import Intent, Record
from pressonce.ledger.store import Transaction

_RENEWALS = 4  # in one lease's time, so that a few may come late


class Admitted[TurnedAway: Collection[str]](NamedTuple):
    """What came of `Lease.admit`."""

    turned_away: TurnedAway
    records: dict[str, Record]
    now: float
    """The ledger's time."""


class Lease:
    """Renewed in the background, so it runs out within `seconds` of its process dying."""

    def __init__(self, ledger: Ledger, seconds: float) -> None:
        self.holder = secrets.token_hex(8)
        self._ledger = ledger
        self._seconds = seconds
        self._postponed = Postponed(self.holder)
        self._may_be_stored = False
        self._stop_renewing: Callable[[], None] | None = None

    def take(self, change: Change, record: Record) -> bool:
        """Make the job ours, unless another's lease on it is still running."""
        if record.holder != self.holder and change.lease_left(record):
            return False
        record.holder = self.holder
        change.put(record)
        return True

    def change[T](
        self, keys: Iterable[str], edit: Callable[[Change], T], *, is_last: bool = False
    ) -> T:
        """Do `Ledger.change`, after what was postponed for these keys.

        The same transaction extends the lease if it holds any of them, or ends it if `is_last`.
        """
        wanted = list(keys)

        def whole_edit(change: Change) -> T:
            self._postponed.apply(change, wanted)
            result = edit(change)
            self._postponed.leave_out_unchanged(change, wanted)
            if is_last:
                self._remove(change.transaction)
            elif any(change[key].holder == self.holder for key in wanted):
                self._renew(change.transaction)
            return result

        if is_last:
            self._stop()
        result = self._ledger.change(wanted, whole_edit)
        self._postponed.drop(wanted)
        if is_last:
            self._may_be_stored = False
        return result

    def admit[TurnedAway: Collection[str]](
        self, keys: Sequence[str], edit: Callable[[Change, Sequence[str]], TurnedAway]
    ) -> Admitted[TurnedAway]:
        """Make an edit that decides which jobs may go on, and returns those that may not.

        Where writes are not cheap it is postponed, and made again with each job's next `change`.
        """

        def admit(change: Change) -> Admitted[TurnedAway]:
            turned_away = edit(change, keys)
            return Admitted(turned_away, {key: change[key] for key in keys}, change.now)

        def rehearse(change: Change) -> tuple[dict[str, Record], Admitted[TurnedAway]]:
            as_read = {key: change[key].model_copy(deep=True) for key in keys}
            self._postponed.apply(change, keys)
            return as_read, admit(change)

        if self._ledger.store.has_cheap_writes:
            return self.change(keys, admit)
        as_read, admitted = self._ledger.rehearse(keys, rehearse)
        going_on = {key: as_read[key] for key in keys if key not in admitted.turned_away}
        self._postponed.add(edit, going_on)
        return admitted

    def secure(self, keys: Iterable[str]) -> set[str]:
        """Store what was postponed for these keys. Return those that turn out not to be ours."""
        waiting = self._postponed.among(keys)
        if not waiting:
            return set()
        return self.change(
            waiting, lambda change: {key for key in waiting if change[key].holder != self.holder}
        )

    def drop_overtaken(self, keys: Iterable[str]) -> set[str]:
        """Return the keys for which `secure` would fail, and let them go. It writes nothing."""
        waiting = self._postponed.among(keys)
        if not waiting:
            return set()
        lost = self._ledger.rehearse(waiting, lambda change: self._postponed.apply(change, waiting))
        self._postponed.drop(lost)
        return lost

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
            return set(ours)

        return self.change(intents, edit)

    def end(self) -> None:
        """Stop renewing the lease, and give it up unless the last `change` has."""
        self._stop()
        if self._may_be_stored:
            with contextlib.suppress(PressonceError):  # it runs out by itself
                self._ledger.store.write(self._remove)
            self._may_be_stored = False

    def _renew(self, transaction: Transaction) -> None:
        """Extend the lease, and keep doing so in the background."""
        transaction.set_lease(self.holder, transaction.now + self._seconds)
        self._may_be_stored = True
        if not self._stop_renewing:
            interval = self._seconds / _RENEWALS
            self._stop_renewing = clock.current.get().repeat(interval, self._try_to_renew)

    def _stop(self) -> None:
        if self._stop_renewing:
            self._stop_renewing()
            self._stop_renewing = None

    def _remove(self, transaction: Transaction) -> None:
        """Remove this lease, and with it any that have run out."""
        if not self._may_be_stored:
            return
        for holder, until in transaction.leases().items():
            if holder == self.holder or until < transaction.now:
                transaction.set_lease(holder, None)

    def _try_to_renew(self) -> None:
        store = self._ledger.store

        def extend(transaction: Transaction) -> None:
            if not store.has_cheap_writes:
                seconds_left = transaction.leases().get(self.holder, 0) - transaction.now
                if seconds_left > self._seconds / 2:
                    return
            transaction.set_lease(self.holder, transaction.now + self._seconds)

        # If the lease is lost meanwhile, `note` finds out before anything is sent.
        with contextlib.suppress(PressonceError):
            store.write(extend)
