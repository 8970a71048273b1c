"""A ledger as JSON Lines: the form that it is exported in, and that the git store keeps."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pressonce.errors import InvalidInput, LedgerError
from pressonce.ledger.records import FORMAT, READABLE_FORMATS, Fact, LedgerEvent, Record
from pressonce.ledger.store import Store, Transaction

_RECORDS_PER_PUT = 500


@dataclass
class Journal:
    """Changes to a ledger, or all of one."""

    records: dict[tuple[str, str], Record] = field(default_factory=dict)
    """By destination and key."""
    events: list[LedgerEvent] = field(default_factory=list)
    leases: dict[str, float | None] = field(default_factory=dict)
    facts: dict[tuple[str, str, str], Fact | None] = field(default_factory=dict)
    """By destination, login and name. None removes one."""
    cleared: set[str] = field(default_factory=set)
    """The destinations that are emptied before the rest is applied."""

    def __len__(self) -> int:
        return sum(map(len, (self.records, self.events, self.leases, self.facts, self.cleared)))

    def clear(self, destination: str) -> None:
        """Note that a destination is emptied, which undoes what the journal has for it so far."""
        self.cleared.add(destination)
        self.records = _without(destination, self.records)
        self.facts = _without(destination, self.facts)
        self.events = [event for event in self.events if event.destination != destination]

    def lines(self) -> Iterator[str]:
        """Yield the journal as JSON Lines, a header first."""
        # The count shows a file that was cut short.
        yield json.dumps({"pressonce": FORMAT, "lines": len(self)}) + "\n"
        for destination in sorted(self.cleared):
            yield json.dumps({"clear": destination}) + "\n"
        for (destination, _), record in self.records.items():
            fields = record.model_dump(mode="json", exclude_defaults=True, by_alias=True)
            yield json.dumps({"destination": destination, "record": fields}) + "\n"
        for event in self.events:
            yield json.dumps({"event": event._asdict()}) + "\n"
        for holder, until in self.leases.items():
            yield json.dumps({"lease": holder, "until": until}) + "\n"
        for (destination, login, name), fact in self.facts.items():
            entry = {"destination": destination, "login": login, "fact": name}
            if fact is not None:
                entry |= fact._asdict()
            yield json.dumps(entry) + "\n"

    def read(self, lines: Iterable[str], name: str) -> None:
        """Add the lines of one file, whose records replace earlier ones.

        Raises `LedgerError`, naming the file, if it is damaged or has a newer format.
        """
        entries = (line for line in lines if line.strip())
        try:
            header = json.loads(next(entries))
            if header["pressonce"] not in READABLE_FORMATS:
                raise LedgerError(
                    f"{name} has format {header['pressonce']}, "
                    f"and this pressonce reads formats up to {FORMAT}. Upgrade it."
                )
            lines_read = 0
            for line in entries:
                self._add(json.loads(line))
                lines_read += 1
            if lines_read != header["lines"]:
                raise ValueError
        except ValueError, LookupError, TypeError, StopIteration:
            raise LedgerError(
                f"{name} is damaged, cut short, or not from pressonce. Nothing was changed."
            ) from None

    def apply(self, transaction: Transaction) -> None:
        """Write all of the journal into a transaction."""
        for destination in self.cleared:
            transaction.clear(destination)
        for destination, records in _by_destination(self.records).items():
            for start in range(0, len(records), _RECORDS_PER_PUT):
                transaction.put(destination, records[start : start + _RECORDS_PER_PUT])
        transaction.log(self.events)
        for holder, until in self.leases.items():
            transaction.set_lease(holder, until)
        facts_by_login: dict[tuple[str, str], dict[str, Fact | None]] = defaultdict(dict)
        for (destination, login, name), fact in self.facts.items():
            facts_by_login[destination, login][name] = fact
        for (destination, login), facts in facts_by_login.items():
            transaction.set_facts(destination, login, facts)

    def _add(self, entry: dict[str, Any]) -> None:
        if "record" in entry:
            record = Record.model_validate(entry["record"])
            self.records[entry["destination"], record.key] = record
        elif "event" in entry:
            self.events.append(LedgerEvent(**entry["event"]))
        elif "fact" in entry:
            fact = None
            if "at" in entry:
                fact = Fact(entry["value"], entry["at"])
            self.facts[entry["destination"], entry["login"], entry["fact"]] = fact
        elif "clear" in entry:
            self.clear(entry["clear"])
        else:
            self.leases[entry["lease"]] = entry["until"]


class Recording:
    """A transaction that also notes its changes in a journal."""

    def __init__(self, inner: Transaction) -> None:
        self._inner = inner
        self.journal = Journal()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def put(self, destination: str, records: Collection[Record]) -> None:
        self._inner.put(destination, records)
        for record in records:
            self.journal.records[destination, record.key] = record.model_copy(deep=True)

    def log(self, events: Iterable[LedgerEvent]) -> None:
        events = list(events)
        self._inner.log(events)
        self.journal.events += events

    def set_lease(self, holder: str, until: float | None) -> None:
        self._inner.set_lease(holder, until)
        self.journal.leases[holder] = until

    def set_facts(self, destination: str, login: str, facts: Mapping[str, Fact | None]) -> None:
        self._inner.set_facts(destination, login, facts)
        for name, fact in facts.items():
            self.journal.facts[destination, login, name] = fact

    def clear(self, destination: str) -> None:
        self._inner.clear(destination)
        self.journal.clear(destination)


def export(store: Store) -> Journal:
    """Return the whole ledger, for every destination, less what it remembers of the sites."""
    return store.read(_read_everything)


def merge(store: Store, journal: Journal) -> Journal:
    """Add a history to a ledger, whole or not at all. Return what was new to it.

    Raises `InvalidInput` if the two name different posts for one job.
    """
    return store.write(lambda transaction: add_missing(transaction, journal, origin="in the file"))


def add_missing(transaction: Transaction, journal: Journal, *, origin: str) -> Journal:
    """Do `merge` inside a transaction. `origin` tells an error's reader where the history is."""
    existing = _read_everything(transaction)
    added = Journal(events=_missing_events(journal.events, existing.events))
    for destination_and_key, record in journal.records.items():
        if _replaces(record, existing.records.get(destination_and_key), origin):
            added.records[destination_and_key] = record
    for holder, until in journal.leases.items():
        if holder not in existing.leases:
            added.leases[holder] = until
    added.apply(transaction)
    return added


def _read_everything(transaction: Transaction) -> Journal:
    records = {}
    for destination in transaction.destinations():
        for record in transaction.records(destination):
            records[destination, record.key] = record
    return Journal(records, list(transaction.events()), dict(transaction.leases()))


def _missing_events(incoming: list[LedgerEvent], existing: list[LedgerEvent]) -> list[LedgerEvent]:
    # Counted, because a log may rightly hold the same event twice.
    unmatched = Counter(existing)
    missing = []
    for event in incoming:
        if unmatched[event]:
            unmatched[event] -= 1
        else:
            missing.append(event)
    return missing


def _replaces(new: Record, old: Record | None, origin: str) -> bool:
    if old is None:
        return True
    if old.receipt and new.receipt and old.receipt.post_id != new.receipt.post_id:
        raise InvalidInput(
            f"The two histories disagree on job {old.job_id or old.key!r}: "
            f"post {old.receipt.post_id} here, and post {new.receipt.post_id} {origin}. "
            "Nothing was changed. Settle it in one of them first."
        )
    return _rank(new) > _rank(old)


def _rank(record: Record) -> tuple[bool, bool, float]:
    # Knowing of a post, or of a send that may have made one, outranks being newer.
    return bool(record.receipt), bool(record.intent.promote_sent_for), record.changed_at


def _without[T](destination: str, entries: dict[Any, T]) -> dict[Any, T]:
    return {where: entry for where, entry in entries.items() if where[0] != destination}


def _by_destination(records: dict[tuple[str, str], Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for (destination, _), record in records.items():
        grouped[destination].append(record)
    return grouped
