"""What a place must offer to hold a ledger. The rules are above it, in `Ledger`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Protocol

from pressonce.ledger.records import Fact, LedgerEvent, Record


class Transaction(Protocol):
    """The queries and edits that a store offers inside `read` and `write`."""

    @property
    def now(self) -> float:
        """The store's clock."""

    def destinations(self) -> list[str]:
        """Return the address of each destination that has a record."""

    def records(self, destination: str, **having: Collection[object]) -> Iterator[Record]:
        """The records whose `Record.index` has one of the given values for each name."""

    def count(self, destination: str, **having: Collection[object]) -> int:
        """Count what `records` would return."""

    def latest(self, destination: str, most: int) -> Iterator[Record]:
        """Return up to `most` records, the last changed first."""

    def put(self, destination: str, records: Collection[Record]) -> None:
        """Save records, replacing any with the same key."""

    def events(self, **having: Collection[object]) -> Iterator[LedgerEvent]:
        """Return the events with one of the given values for each field, oldest first."""

    def log(self, events: Iterable[LedgerEvent]) -> None:
        """Append events to the log."""

    def leases(self) -> dict[str, float]:
        """When each holder's lease runs out."""

    def set_lease(self, holder: str, until: float | None) -> None:
        """Set when a holder's lease runs out, or remove it if `until` is None."""

    def facts(self, destination: str, login: str) -> dict[str, Fact]:
        """Return what is remembered for a login, by name, however old."""

    def set_facts(self, destination: str, login: str, facts: Mapping[str, Fact | None]) -> None:
        """Save facts by name, and remove those that are None."""

    def clear(self, destination: str) -> None:
        """Remove a destination's records, events and facts. Only a rename does this."""


class Store(Protocol):
    """A place that holds a ledger.

    Its methods raise `Deferred` if trying again may help, and otherwise `LedgerError`.
    """

    name: str
    """Where it is, without any password."""
    has_one_clock: bool
    """False where `Transaction.now` is each worker's own time, and so cannot be compared."""
    has_cheap_writes: bool
    """False where writes are slow or rationed, so that a lease makes as few as it can."""

    def read[T](self, work: Callable[[Transaction], T]) -> T:
        """Run `work`, which must change nothing, and return its result."""

    def write[T](self, work: Callable[[Transaction], T]) -> T:
        """Run `work` alone, and return its result once it is durable.

        A store may run it again after a lost race.
        """

    def close(self) -> None:
        """Release connections and temporary files."""
