"""The ledger's tables, on SQLite and PostgreSQL alike."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from pressonce.errors import Deferred, InvalidInput, LedgerError
from pressonce.ledger.records import FORMAT, LedgerEvent, Record
from pressonce.ledger.store import T, Transaction

_SETUP_LOCK = 0x70726573736F6E63  # any number that other programs are unlikely to lock

_tables = sa.MetaData()
_format = sa.Table("pressonce_format", _tables, sa.Column("version", sa.Integer, nullable=False))
_jobs = sa.Table(
    "pressonce_jobs",
    _tables,
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    # `Record.index`:
    sa.Column("state", sa.Text, nullable=False),
    *(
        sa.Column(name, sa.Boolean, nullable=False)
        for name in ("loose", "has_duplicates", "is_scheduled")
    ),
    *(sa.Column(name, sa.Text) for name in ("source", "title", "both")),
    sa.Column("changed_at", sa.Double, nullable=False),
    *(
        sa.Index(f"pressonce_jobs_{name}", "destination", name)
        for name in ("state", "source", "title", "both", "changed_at")
    ),
    sa.Column("record", sa.Text, nullable=False),
)
_events = sa.Table(
    "pressonce_events",
    _tables,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("destination", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False, index=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
)
_leases = sa.Table(
    "pressonce_leases",
    _tables,
    sa.Column("holder", sa.Text, primary_key=True),
    sa.Column("until", sa.Double, nullable=False),
)


class SqlTransaction:
    def __init__(self, connection: sa.Connection) -> None:
        self._run = connection.execute
        self._is_local = connection.dialect.name == "sqlite"

    @cached_property
    def now(self) -> float:
        if self._is_local:
            return time.time()
        return float(
            self._run(sa.select(sa.extract("epoch", sa.func.clock_timestamp()))).scalar_one()
        )

    def destinations(self) -> list[str]:
        return list(self._run(sa.select(_jobs.c.destination).distinct()).scalars())

    def records(self, destination: str, **having: Collection[object]) -> Iterator[Record]:
        query = _where(sa.select(_jobs.c.record), _jobs, {"destination": [destination], **having})
        return map(Record.model_validate_json, self._run(query).scalars())

    def count(self, destination: str, **having: Collection[object]) -> int:
        query = _where(
            sa.select(sa.func.count()).select_from(_jobs),
            _jobs,
            {"destination": [destination], **having},
        )
        return int(self._run(query).scalar_one())

    def latest(self, destination: str, most: int) -> Iterator[Record]:
        query = (
            sa.select(_jobs.c.record)
            .where(_jobs.c.destination == destination)
            .order_by(_jobs.c.changed_at.desc())
        )
        return map(Record.model_validate_json, self._run(query.limit(most)).scalars())

    def put(self, destination: str, records: Collection[Record]) -> None:
        if not records:
            return
        keys = [record.key for record in records]
        self._run(_where(sa.delete(_jobs), _jobs, {"destination": [destination], "key": keys}))
        rows = [
            record.index()
            | {"destination": destination, "record": record.model_dump_json(exclude_defaults=True)}
            for record in records
        ]
        self._run(sa.insert(_jobs), rows)

    def events(self, **having: Collection[object]) -> Iterator[LedgerEvent]:
        query = sa.select(*(_events.c[name] for name in LedgerEvent._fields)).order_by(_events.c.id)
        return map(LedgerEvent._make, self._run(_where(query, _events, having)))

    def log(self, events: Iterable[LedgerEvent]) -> None:
        if rows := [event._asdict() for event in events]:
            self._run(sa.insert(_events), rows)

    def leases(self) -> dict[str, float]:
        return {row.holder: row.until for row in self._run(sa.select(_leases))}

    def set_lease(self, holder: str, until: float | None) -> None:
        self._run(sa.delete(_leases).where(_leases.c.holder == holder))
        if until is not None:
            self._run(sa.insert(_leases).values(holder=holder, until=until))


def _where(query: Any, table: sa.Table, having: dict[str, Collection[object]]) -> Any:
    return query.where(*(table.c[name].in_(list(values)) for name, values in having.items()))


class SqlStore:
    def __init__(self, location: str | Path) -> None:
        url = _url(location)
        self._file = Path(url.database) if url.drivername == "sqlite" and url.database else None
        # The query may hold a password too.
        self.name = str(self._file or url.set(query={}).render_as_string(hide_password=True))
        self._engine = _engine(url)
        self._is_set_up = False
        self._turn = threading.RLock()

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self._connection() as connection:
            if self._is_set_up or self._has_tables(connection):
                return work(SqlTransaction(connection))
        # Reading must not create a ledger, and an empty one answers the same.
        return SqlStore("sqlite://").write(work)

    def write(self, work: Callable[[Transaction], T]) -> T:
        with self._connection(create=True) as connection:
            if not self._is_set_up and not self._has_tables(connection):
                self._create_tables(connection)
            # On both databases, updating this one row makes writers take turns.
            connection.execute(sa.update(_format).values(version=_format.c.version))
            result = work(SqlTransaction(connection))
            connection.commit()
            return result

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self, *, create: bool = False) -> Iterator[sa.Connection]:
        try:
            engine = self._engine
            if self._file and not self._file.exists():
                self._is_set_up = False
                if create:
                    self._file.parent.mkdir(parents=True, exist_ok=True)
                else:
                    engine = _engine(sa.make_url("sqlite://"))
            with self._turn, engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, OSError, ValidationError) as error:
            raise self._explain(error) from None

    def _has_tables(self, connection: sa.Connection) -> bool:
        if not sa.inspect(connection).has_table(_format.name):
            return False
        version = connection.execute(sa.select(_format.c.version)).scalar()
        if version != FORMAT:
            raise LedgerError(
                f"The ledger {self.name} has format {version}, and this pressonce reads format {FORMAT}. "
                "It was left as it is. Upgrade pressonce."
            )
        self._is_set_up = True
        return True

    def _create_tables(self, connection: sa.Connection) -> None:
        # Many workers may meet an empty database at once.
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SETUP_LOCK)))
        if not self._has_tables(connection):
            _tables.create_all(connection)
            connection.execute(sa.insert(_format).values(version=FORMAT))

    def _explain(self, error: Exception) -> LedgerError | Deferred:
        # The driver's own first line: SQLAlchemy's text would quote the statement and its values.
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        said = f"The ledger {self.name} cannot be used: {cause}."
        if isinstance(error, ValidationError) or "malformed" in cause or "not a database" in cause:
            return LedgerError(
                f"{said} It is damaged or is not a ledger, and was left as it is. "
                "Restore it, or move it aside: the site still knows which jobs it holds."
            )
        if self._file:
            if "locked" in cause:
                return Deferred(f"{said} Another program holds it; try again.")
            return LedgerError(
                f"{said} Check free disk space and permissions, or set PRESSONCE_LEDGER."
            )
        is_setting = any(
            word in cause for word in ("authentication", "does not exist", "denied", "password")
        )
        if is_setting:
            return LedgerError(f"{said} Check PRESSONCE_LEDGER.")
        return Deferred(f"{said} Try again when the database is back.")


def _url(location: str | Path) -> sa.URL:
    if str(location) in (":memory:", "sqlite:///:memory:"):
        return sa.make_url("sqlite://")
    if "://" not in str(location):
        return sa.URL.create("sqlite", database=str(Path(os.path.expanduser(location)).absolute()))
    try:
        url = sa.make_url(str(location))
    except (sa.exc.ArgumentError, ValueError):
        raise InvalidInput(
            "The ledger's address is not a valid URL. Check PRESSONCE_LEDGER."
        ) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername != "sqlite":
        raise InvalidInput(
            f"A ledger cannot be kept in {url.drivername}. Give a file path, or a postgresql:// or git+ssh:// URL."
        )
    return url


def _engine(url: sa.URL) -> sa.Engine:
    if url.drivername == "sqlite":
        # A new connection each time notices a file that was deleted or replaced.
        pool = sa.NullPool if url.database else sa.StaticPool
        return sa.create_engine(
            url, poolclass=pool, connect_args={"timeout": 30, "check_same_thread": False}
        )
    # A frozen worker must not keep the others' turn for ever.
    limits = "-c idle_in_transaction_session_timeout=20s -c lock_timeout=30s"
    options = {"connect_timeout": 10, "options": f"{url.query.get('options', '')} {limits}"}
    try:
        return sa.create_engine(url, pool_pre_ping=True, connect_args=options)
    except ImportError:
        raise InvalidInput(
            "A PostgreSQL ledger needs a driver: install pressonce[postgres]."
        ) from None
