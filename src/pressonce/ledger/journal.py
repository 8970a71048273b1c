"""A ledger as JSON Lines: the form that it is exported in, and that the git store keeps."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pressonce.errors import InvalidInput, LedgerError
from pressonce.ledger.records import FORMAT, LedgerEvent, Record
from pressonce.ledger.store import Store, Transaction

_AT_ONCE = 500


@dataclass
class Journal:
    """Changes to a ledger, or all of one."""

    records: dict[tuple[str, str], Record] = field(default_factory=dict)
    """By destination and key."""
    events: list[LedgerEvent] = field(default_factory=list)
    leases: dict[str, float | None] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.records) + len(self.events) + len(self.leases)

    def lines(self) -> Iterator[str]:
        # The count shows a file that was cut short.
        yield json.dumps({"pressonce": FORMAT, "lines": len(self)}) + "\n"
        for (destination, _), record in self.records.items():
            fields = record.model_dump(mode="json", exclude_defaults=True)
            yield json.dumps({"destination": destination, "record": fields}) + "\n"
        yield from (json.dumps({"event": event._asdict()}) + "\n" for event in self.events)
        yield from (
            json.dumps({"lease": holder, "until": until}) + "\n"
            for holder, until in self.leases.items()
        )

    def read(self, lines: Iterable[str], name: str) -> None:
        """Add the lines of one file, whose records replace earlier ones."""
        entries = (line for line in lines if line.strip())
        try:
            header = json.loads(next(entries))
            if header["pressonce"] != FORMAT:
                raise LedgerError(
                    f"{name} has format {header['pressonce']}, and this pressonce reads format {FORMAT}. Upgrade it."
                )
            if sum(self._add(json.loads(line)) for line in entries) != header["lines"]:
                raise ValueError
        except (ValueError, LookupError, TypeError, StopIteration):
            raise LedgerError(
                f"{name} is damaged, cut short, or not from pressonce. Nothing was changed."
            ) from None

    def apply(self, transaction: Transaction) -> None:
        for destination, records in _grouped(self.records).items():
            for start in range(0, len(records), _AT_ONCE):
                transaction.put(destination, records[start : start + _AT_ONCE])
        transaction.log(self.events)
        for holder, until in self.leases.items():
            transaction.set_lease(holder, until)

    def _add(self, entry: dict[str, Any]) -> int:
        if "record" in entry:
            record = Record.model_validate(entry["record"])
            self.records[entry["destination"], record.key] = record
        elif "event" in entry:
            self.events.append(LedgerEvent(**entry["event"]))
        else:
            self.leases[entry["lease"]] = entry["until"]
        return 1


class Recording:
    """A transaction that also notes its changes in a journal."""

    def __init__(self, inner: Transaction) -> None:
        self._inner = inner
        self.journal = Journal()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def put(self, destination: str, records: Collection[Record]) -> None:
        self._inner.put(destination, records)
        self.journal.records |= {
            (destination, record.key): record.model_copy(deep=True) for record in records
        }

    def log(self, events: Iterable[LedgerEvent]) -> None:
        self._inner.log(events := list(events))
        self.journal.events += events

    def set_lease(self, holder: str, until: float | None) -> None:
        self._inner.set_lease(holder, until)
        self.journal.leases[holder] = until


def export(store: Store) -> Journal:
    """Everything, for every destination."""
    return store.read(_whole)


def merge(store: Store, journal: Journal) -> Journal:
    """Add a history to a ledger, whole or not at all. Returns what was new to it."""

    def work(transaction: Transaction) -> Journal:
        here = _whole(transaction)
        records = {
            at: new for at, new in journal.records.items() if _replaces(new, here.records.get(at))
        }
        known, events = Counter(here.events), []
        for event in journal.events:
            known[event] -= 1
            events += [event] if known[event] < 0 else []
        news = Journal(
            records,
            events,
            {h: until for h, until in journal.leases.items() if h not in here.leases},
        )
        news.apply(transaction)
        return news

    return store.write(work)


def _whole(transaction: Transaction) -> Journal:
    records = {
        (d, record.key): record
        for d in transaction.destinations()
        for record in transaction.records(d)
    }
    return Journal(records, list(transaction.events()), dict(transaction.leases()))


def _replaces(new: Record, old: Record | None) -> bool:
    if old and old.receipt and new.receipt and old.receipt.post_id != new.receipt.post_id:
        raise InvalidInput(
            f"The two ledgers disagree on job {old.job_id or old.key!r}: post {old.receipt.post_id} here, and post "
            f"{new.receipt.post_id} in the file. Nothing was changed. Settle it in one of them first."
        )

    # Knowing of a post, or of a send that may have made one, outranks being newer.
    def weight(record: Record) -> tuple[bool, bool, float]:
        return bool(record.receipt), bool(record.intent.pledged), record.changed_at

    return not old or weight(new) > weight(old)


def _grouped(records: dict[tuple[str, str], Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for (destination, _), record in records.items():
        grouped[destination].append(record)
    return grouped
