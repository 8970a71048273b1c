"""What a place must offer to hold a ledger. The rules are above it, in `Ledger`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Protocol, TypeVar

from pressonce.ledger.records import LedgerEvent, Record

T = TypeVar("T")


class Transaction(Protocol):
    @property
    def now(self) -> float:
        """The store's clock, which all its users share."""

    def destinations(self) -> list[str]: ...

    def records(self, destination: str, **having: Collection[object]) -> Iterator[Record]:
        """The records whose `Record.index` has one of the given values for each name."""

    def count(self, destination: str, **having: Collection[object]) -> int: ...

    def latest(self, destination: str, most: int) -> Iterator[Record]: ...

    def put(self, destination: str, records: Collection[Record]) -> None: ...

    def events(self, **having: Collection[object]) -> Iterator[LedgerEvent]: ...

    def log(self, events: Iterable[LedgerEvent]) -> None: ...

    def leases(self) -> dict[str, float]:
        """When each holder's lease runs out."""

    def set_lease(self, holder: str, until: float | None) -> None: ...


class Store(Protocol):
    name: str
    """Where it is, without any password."""

    def read(self, work: Callable[[Transaction], T]) -> T: ...

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` alone, and return once it is durable. A store may run it again after a lost race."""

    def close(self) -> None: ...
