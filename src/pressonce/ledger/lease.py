"""One call's right to write for the jobs it holds."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Mapping

from pressonce.errors import PressonceError
from pressonce.ledger.ledger import Change, Ledger
from pressonce.ledger.records import Intent, Record
from pressonce.ledger.store import Transaction


class Lease:
    """Renewed in the background, so it runs out one grace period after its process dies."""

    def __init__(self, ledger: Ledger, grace: float) -> None:
        self.holder = secrets.token_hex(8)
        self._ledger = ledger
        self._grace = grace
        self._ended = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat, name="pressonce-lease", daemon=True)

    def take(self, change: Change, record: Record) -> bool:
        """Make the job ours, unless another's lease on it is still running."""
        if record.holder != self.holder and change.is_leased(record):
            return False
        record.holder = self.holder
        record.state = "unfinished" if record.state == "idle" else record.state
        change.save(record, "intent")
        return True

    def renew(self, transaction: Transaction) -> None:
        transaction.set_lease(self.holder, transaction.now + self._grace)
        if self._heartbeat.ident is None:
            self._heartbeat.start()

    def note(self, intents: Mapping[str, Intent]) -> set[str]:
        """Save what is about to be sent. This is the fence: only the keys returned are still ours."""

        def edit(change: Change) -> set[str]:
            ours = {key for key in intents if change[key].holder == self.holder}
            for key in ours:
                intent = change[key].intent = intents[key].model_copy(deep=True)
                assert intent.sent
                intent.sent.at = change.now
                change.save(change[key], intent.sent.kind, ", ".join(intent.sent.ids))
            return ours

        return self._ledger.change(intents, edit)

    def end(self) -> None:
        self._ended.set()
        if self._heartbeat.ident is not None:
            self._heartbeat.join()
            with contextlib.suppress(PressonceError):  # it runs out by itself
                self._ledger.store.write(self._forget)

    def _forget(self, transaction: Transaction) -> None:
        for holder, until in transaction.leases().items():
            if holder == self.holder or until < transaction.now:
                transaction.set_lease(holder, None)

    def _beat(self) -> None:
        while not self._ended.wait(self._grace / 3):
            with contextlib.suppress(
                PressonceError
            ):  # the fence catches a lease that was lost meanwhile
                self._ledger.store.write(self.renew)
