"""One call's right to write for the jobs it holds."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Mapping

from pressonce.errors import PressonceError
from pressonce.ledger.change import Change
from pressonce.ledger.ledger import Ledger
from pressonce.ledger.records import Intent, Record
from pressonce.ledger.store import Transaction


class Lease:
    """Renewed in the background, so it runs out one grace period after its process dies."""

    def __init__(self, ledger: Ledger, grace: float) -> None:
        self.holder = secrets.token_hex(8)
        self._ledger = ledger
        self._grace = grace
        self._ended = threading.Event()
        self._heartbeat = threading.Thread(
            target=self._renew_until_ended, name="pressonce-lease", daemon=True
        )

    def take(self, change: Change, record: Record) -> bool:
        """Make the job ours, unless another's lease on it is still running."""
        if record.holder != self.holder and change.is_leased(record):
            return False
        record.holder = self.holder
        if record.state == "idle":
            record.state = "unfinished"
        change.save(record, "intent")
        return True

    def renew(self, transaction: Transaction) -> None:
        """Extend the lease by one grace period, and keep doing so in the background."""
        transaction.set_lease(self.holder, transaction.now + self._grace)
        if self._heartbeat.ident is None:
            self._heartbeat.start()

    def note(self, intents: Mapping[str, Intent]) -> set[str]:
        """Save what is about to be sent, and return the keys that are still ours.

        This is the fence: nothing may be sent for any other key.
        """

        def edit(change: Change) -> set[str]:
            ours = {key for key in intents if change[key].holder == self.holder}
            for key in ours:
                intent = intents[key].model_copy(deep=True)
                assert intent.sent
                intent.sent.at = change.now
                record = change[key]
                record.intent = intent
                change.save(record, intent.sent.kind, ", ".join(intent.sent.ids))
            return ours

        return self._ledger.change(intents, edit)

    def end(self) -> None:
        """Stop renewing the lease, and give it up."""
        self._ended.set()
        if self._heartbeat.ident is not None:
            self._heartbeat.join()
            with contextlib.suppress(PressonceError):  # it runs out by itself
                self._ledger.store.write(self._remove_own_and_expired)

    def _remove_own_and_expired(self, transaction: Transaction) -> None:
        for holder, until in transaction.leases().items():
            if holder == self.holder or until < transaction.now:
                transaction.set_lease(holder, None)

    def _renew_until_ended(self) -> None:
        while not self._ended.wait(self._grace / 3):
            # If the lease is lost meanwhile, `note` finds out before anything is sent.
            with contextlib.suppress(PressonceError):
                self._ledger.store.write(self.renew)
