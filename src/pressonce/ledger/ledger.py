"""The ledger's rules, written once for every store."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path

from platformdirs import user_state_path

from pressonce._util.per_process import PerProcess
from pressonce.content.similarity import traits_of
from pressonce.ledger.records import Intent, LedgerEvent, Record
from pressonce.ledger.store import Store, T, Transaction
from pressonce.model.article import PUBLIC
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt

_KEYS_PER_QUERY = 1000


def default_location() -> str | Path:
    return os.environ.get("PRESSONCE_LEDGER") or user_state_path("pressonce") / "ledger.sqlite3"


def open_store(location: str | Path) -> Store:
    # SQLAlchemy is slow to import, and `find` needs no ledger.
    from pressonce.ledger.git import GitStore
    from pressonce.ledger.sql import SqlStore

    return GitStore(str(location)) if str(location).startswith("git+") else SqlStore(location)


class Change:
    """The records of some keys, open for editing inside one transaction."""

    def __init__(self, transaction: Transaction, destination: str, keys: Collection[str]) -> None:
        self.transaction = transaction
        self.now = transaction.now
        self._destination = destination
        self._known = _by_key(transaction, destination, keys)
        self._edited: dict[str, Record] = {}
        self._events: list[LedgerEvent] = []

    def __getitem__(self, key: str) -> Record:
        return self._known.get(key) or self._known.setdefault(key, Record(key=key))

    def put(self, record: Record) -> None:
        record.changed_at = self.now
        self._edited[record.key] = record

    def save(self, record: Record, event: str, detail: str = "") -> None:
        self.put(record)
        self.log(record.key, event, detail)

    def log(self, key: str, event: str, detail: str = "") -> None:
        self._events.append(LedgerEvent(self.now, self._destination, key, event, detail))

    def is_leased(self, record: Record) -> bool:
        return self._leases.get(record.holder or "", 0) > self.now

    def keep(
        self, receipt: Receipt, post: Copy, *, written: bool = False, force: bool = False
    ) -> None:
        """Record where a post is. It needs no lease, as it only repeats what the site said."""
        record = self[receipt.key]
        old = record.receipt
        is_same = (
            old
            and old.model_copy(update={"outcome": receipt.outcome}) == receipt
            and record.words == post.words
        )
        if is_same and not (written or force):
            return
        if written:
            record.version = post.version
        elif old and (old.post_id, old.fingerprint) != (post.id, receipt.fingerprint):
            record.version = None  # another writer has been there since
        if written or post.status in PUBLIC:
            record.last_status = post.status
        if not (old and record.holder):  # an update that is under way keeps its intent
            record.intent = Intent()
        record.job_id, record.source = record.job_id or receipt.job_id, record.source or post.source
        if not record.traits.both or (written and old):
            record.traits = (
                traits_of(post.title, post.body) if post.title or post.body else record.traits
            )
        record.receipt, record.words = receipt, post.words
        record.state, record.note = "held" if record.alarm else "done", ""
        self.save(record, receipt.outcome, f"post {post.id}, {receipt.status}, {receipt.url}")

    def note_duplicates(self, record: Record, ids: list[str]) -> None:
        for post_id in sorted(set(ids) - set(record.duplicates)):
            self.log(record.key, "duplicate", f"post {post_id}")
        if set(ids) != set(record.duplicates):
            record.duplicates = sorted(ids)
            self.put(record)

    def _flush(self) -> None:
        self.transaction.put(self._destination, self._edited.values())
        self.transaction.log(self._events)

    @cached_property
    def _leases(self) -> dict[str, float]:
        return self.transaction.leases()


class Ledger:
    """One destination's records. The store is not touched until it is needed."""

    def __init__(self, location: str | Path, destination: str) -> None:
        self.location = location
        self.destination = destination
        self._store = PerProcess(lambda: open_store(location))

    @property
    def store(self) -> Store:
        return self._store.get()

    def records(self, keys: Collection[str]) -> dict[str, Record]:
        return self.store.read(lambda transaction: _by_key(transaction, self.destination, keys))

    def having(self, **fields: Collection[object]) -> list[Record]:
        return self.store.read(
            lambda transaction: list(transaction.records(self.destination, **fields))
        )

    def events(self, **fields: Collection[object]) -> list[LedgerEvent]:
        return self.store.read(lambda tx: list(tx.events(destination=[self.destination], **fields)))

    def change(self, keys: Iterable[str], edit: Callable[[Change], T]) -> T:
        """Apply `edit` atomically. It may be run again, so it must change nothing but the records."""
        wanted = list(keys)

        def work(transaction: Transaction) -> T:
            change = Change(transaction, self.destination, wanted)
            result = edit(change)
            change._flush()
            return result

        return self.store.write(work)

    def close(self) -> None:
        self._store.close(lambda store: store.close())


def _by_key(transaction: Transaction, destination: str, keys: Collection[str]) -> dict[str, Record]:
    wanted = list(keys)
    return {
        record.key: record
        for start in range(0, len(wanted), _KEYS_PER_QUERY)
        for record in transaction.records(destination, key=wanted[start : start + _KEYS_PER_QUERY])
    }
