"""Opening a ledger, and reading and changing one destination's records in it."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from pressonce._util.per_process import PerProcess
from pressonce.ledger.change import Change, records_by_key
from pressonce.ledger.facts import Edits, edits_to_forget, edits_to_remember, fresh_values
from pressonce.ledger.location import as_path, is_in_git
from pressonce.ledger.records import Fact, LedgerEvent, Record
from pressonce.ledger.store import Store, Transaction
lazy from pressonce.ledger.git import GitStore
lazy from pressonce.ledger.sql import SqlStore


def open_store(location: str | Path) -> Store:
    """Return the store for a path or URL. Raises `InvalidInput` if it is no ledger's address."""
    if is_in_git(location):
        return GitStore(str(location))
    return SqlStore(location)


class Ledger:
    """One destination's records. The store is not touched until it is needed."""

    def __init__(self, location: str | Path, destination: str) -> None:
        self.location = location
        self.destination = destination
        self._store = PerProcess(lambda: open_store(location))

    @property
    def store(self) -> Store:
        """This process's store, opened on first use."""
        return self._store.get()

    def records(self, keys: Collection[str]) -> dict[str, Record]:
        """Return the records by key, leaving out keys that have none."""
        return self.store.read(
            lambda transaction: records_by_key(transaction, self.destination, keys)
        )

    def having(self, **fields: Collection[object]) -> list[Record]:
        """Return the records whose `Record.index` has one of the values for each field."""
        return self.store.read(
            lambda transaction: list(transaction.records(self.destination, **fields))
        )

    def events(self, **fields: Collection[object]) -> list[LedgerEvent]:
        """Return the events with one of the given values for each field, oldest first."""

        def work(transaction: Transaction) -> list[LedgerEvent]:
            return list(transaction.events(destination=[self.destination], **fields))

        return self.store.read(work)

    def change[T](self, keys: Iterable[str], edit: Callable[[Change], T]) -> T:
        """Apply `edit` atomically, and return its result.

        It may be run again, so it must change nothing but the records.
        """
        wanted = list(keys)

        def work(transaction: Transaction) -> T:
            change = Change(transaction, self.destination, wanted)
            result = edit(change)
            change.flush()
            return result

        return self.store.write(work)

    def rehearse[T](self, keys: Iterable[str], edit: Callable[[Change], T]) -> T:
        """Return what `change` would, and store nothing. `edit` may change only records."""
        wanted = list(keys)
        return self.store.read(
            lambda transaction: edit(Change(transaction, self.destination, wanted))
        )

    def site_facts(self, login: str) -> dict[str, Any]:
        """Return what is remembered of the site for a login, if it is under a day old."""
        file = as_path(self.location)
        if file and not os.path.exists(file):
            return {}  # every call asks this first, and loading a store takes a while

        def work(transaction: Transaction) -> dict[str, Any]:
            return fresh_values(transaction.facts(self.destination, login), transaction.now)

        return self.store.read(work)

    def remember(self, login: str, facts: Mapping[str, Any]) -> None:
        """Add JSON values to `site_facts`. One that is already there keeps its age."""
        self._edit_facts(login, lambda stored, now: edits_to_remember(facts, stored, now))

    def forget(self, login: str, names: Collection[str] | None = None) -> None:
        """Remove these of a login's `site_facts`, or all of them."""
        self._edit_facts(login, lambda stored, _: edits_to_forget(names, stored))

    def close(self) -> None:
        """Close this process's store, if it was opened."""
        self._store.close(lambda store: store.close())

    def _edit_facts(self, login: str, decide: Callable[[dict[str, Fact], float], Edits]) -> None:
        def edits(transaction: Transaction) -> Edits:
            return decide(transaction.facts(self.destination, login), transaction.now)

        def work(transaction: Transaction) -> None:
            transaction.set_facts(self.destination, login, edits(transaction))

        # Even an empty write would create or migrate the ledger.
        if self.store.read(edits):
            self.store.write(work)
