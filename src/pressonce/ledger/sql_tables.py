"""The ledger's tables and queries, on SQLite and PostgreSQL alike."""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from pressonce.ledger.records import Fact, LedgerEvent, Record

metadata = sa.MetaData()
format_table = sa.Table(
    "pressonce_format", metadata, sa.Column("version", sa.Integer, nullable=False)
)
_jobs = sa.Table(
    "pressonce_jobs",
    metadata,
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    # `Record.index`:
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("loose", sa.Boolean, nullable=False),
    sa.Column("has_duplicates", sa.Boolean, nullable=False),
    sa.Column("is_scheduled", sa.Boolean, nullable=False),
    sa.Column("source", sa.Text),
    sa.Column("title", sa.Text),
    sa.Column("both", sa.Text),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Index("pressonce_jobs_state", "destination", "state"),
    sa.Index("pressonce_jobs_source", "destination", "source"),
    sa.Index("pressonce_jobs_title", "destination", "title"),
    sa.Index("pressonce_jobs_both", "destination", "both"),
    sa.Index("pressonce_jobs_changed_at", "destination", "changed_at"),
    sa.Column("record", sa.Text, nullable=False),
)
_events = sa.Table(
    "pressonce_events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("destination", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False, index=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
)
_leases = sa.Table(
    "pressonce_leases",
    metadata,
    sa.Column("holder", sa.Text, primary_key=True),
    sa.Column("until", sa.Double, nullable=False),
)
_facts = sa.Table(
    "pressonce_facts",
    metadata,
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("login", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
)


class SqlTransaction:
    """A `Transaction` on an open connection, which its `SqlStore` commits."""

    def __init__(self, connection: sa.Connection, stored_format: int) -> None:
        self._has_facts_table = stored_format >= 2
        self._execute = connection.execute
        self._is_sqlite = connection.dialect.name == "sqlite"

    @cached_property
    def now(self) -> float:
        if self._is_sqlite:
            return time.time()
        # Workers on different machines share only the server's clock.
        query = sa.select(sa.extract("epoch", sa.func.clock_timestamp()))
        return float(self._execute(query).scalar_one())

    def destinations(self) -> list[str]:
        return list(self._execute(sa.select(_jobs.c.destination).distinct()).scalars())

    def records(self, destination: str, **having: Collection[object]) -> Iterator[Record]:
        query = _where(sa.select(_jobs.c.record), _jobs, {"destination": [destination], **having})
        return map(Record.model_validate_json, self._execute(query).scalars())

    def count(self, destination: str, **having: Collection[object]) -> int:
        count_all = sa.select(sa.func.count()).select_from(_jobs)
        query = _where(count_all, _jobs, {"destination": [destination], **having})
        return int(self._execute(query).scalar_one())

    def latest(self, destination: str, most: int) -> Iterator[Record]:
        query = (
            sa.select(_jobs.c.record)
            .where(_jobs.c.destination == destination)
            .order_by(_jobs.c.changed_at.desc())
        )
        return map(Record.model_validate_json, self._execute(query.limit(most)).scalars())

    def put(self, destination: str, records: Collection[Record]) -> None:
        if not records:
            return
        keys = [record.key for record in records]
        self._execute(_where(sa.delete(_jobs), _jobs, {"destination": [destination], "key": keys}))
        rows = []
        for record in records:
            row = record.index()
            row["destination"] = destination
            row["record"] = record.model_dump_json(exclude_defaults=True, by_alias=True)
            rows.append(row)
        self._execute(sa.insert(_jobs), rows)

    def events(self, **having: Collection[object]) -> Iterator[LedgerEvent]:
        columns = [_events.c[name] for name in LedgerEvent._fields]
        query = sa.select(*columns).order_by(_events.c.id)
        return map(LedgerEvent._make, self._execute(_where(query, _events, having)))

    def log(self, events: Iterable[LedgerEvent]) -> None:
        rows = [event._asdict() for event in events]
        if rows:
            self._execute(sa.insert(_events), rows)

    def leases(self) -> dict[str, float]:
        return {row.holder: row.until for row in self._execute(sa.select(_leases))}

    def set_lease(self, holder: str, until: float | None) -> None:
        self._execute(sa.delete(_leases).where(_leases.c.holder == holder))
        if until is not None:
            self._execute(sa.insert(_leases).values(holder=holder, until=until))

    def facts(self, destination: str, login: str) -> dict[str, Fact]:
        if not self._has_facts_table:
            return {}
        query = _where(sa.select(_facts), _facts, {"destination": [destination], "login": [login]})
        return {row.name: Fact(json.loads(row.value), row.at) for row in self._execute(query)}

    def set_facts(self, destination: str, login: str, facts: Mapping[str, Fact | None]) -> None:
        replaced = _where(
            sa.delete(_facts),
            _facts,
            {"destination": [destination], "login": [login], "name": facts.keys()},
        )
        self._execute(replaced)
        rows = []
        for name, fact in facts.items():
            if fact is not None:
                rows.append({"name": name, "value": json.dumps(fact.value), "at": fact.at})
        if rows:
            self._execute(sa.insert(_facts).values(destination=destination, login=login), rows)

    def clear(self, destination: str) -> None:
        for table in (_jobs, _events, _facts):
            self._execute(sa.delete(table).where(table.c.destination == destination))


def _where(query: Any, table: sa.Table, having: dict[str, Collection[object]]) -> Any:
    """Narrow a query to the rows that have one of the given values in each column."""
    for name, values in having.items():
        query = query.where(table.c[name].in_(list(values)))
    return query
