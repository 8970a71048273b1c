"""A ledger in SQLite or PostgreSQL: setting it up, reading it and writing it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from pydantic import ValidationError

from pressonce.errors import LedgerError
from pressonce.ledger import sql_format
from pressonce.ledger.records import FORMAT, READABLE_FORMATS
from pressonce.ledger.sql_engine import create_engine, database_url, limit_waiting, wait_for_turn
from pressonce.ledger.sql_errors import explain
from pressonce.ledger.sql_tables import SqlTransaction, format_table
from pressonce.ledger.store import Transaction


class SqlStore:
    """A `Store` in a database. The first write makes it, or migrates it from an older format."""

    has_one_clock = True
    has_cheap_writes = True

    def __init__(self, location: str | Path) -> None:
        url = database_url(location)
        self._file: Path | None = None
        if url.drivername == "sqlite" and url.database:
            self._file = Path(url.database)
            self.name = str(self._file)
        else:
            # The query may hold a password too.
            self.name = url.set(query={}).render_as_string(hide_password=True)
        self._engine = create_engine(url)
        self._is_set_up = False
        self._lock = threading.RLock()

    def read[T](self, work: Callable[[Transaction], T]) -> T:
        with self._connection() as connection:
            stored_format = self._stored_format(connection)
            if stored_format is not None:
                return work(SqlTransaction(connection, stored_format))
        # Reading must not create a ledger, and an empty one answers the same.
        return SqlStore("sqlite://").write(work)

    def write[T](self, work: Callable[[Transaction], T]) -> T:
        with self._connection(create=True) as connection:
            wait_for_turn(connection)
            # Asked at every write, as another worker may have made or migrated the ledger.
            stored_format = self._stored_format(connection)
            if stored_format is None:
                sql_format.create(connection)
            elif stored_format == 1:
                sql_format.upgrade_from_1(connection)
            result = work(SqlTransaction(connection, FORMAT))
            connection.commit()
            return result

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self, *, create: bool = False) -> Iterator[sa.Connection]:
        try:
            engine = self._engine
            if self._file and _is_missing(self._file):
                self._is_set_up = False
                if create:
                    self._file.parent.mkdir(parents=True, exist_ok=True)
                else:
                    engine = create_engine(sa.make_url("sqlite://"))
            with self._lock, engine.connect() as connection:
                limit_waiting(connection)
                yield connection
        except (sa.exc.DBAPIError, OSError, ValidationError) as error:
            raise explain(error, self.name, is_file=bool(self._file)) from None

    def _stored_format(self, connection: sa.Connection) -> int | None:
        """Return the format, or None if there is no ledger. Raises `LedgerError` if it is newer."""
        if not self._is_set_up and not sa.inspect(connection).has_table(format_table.name):
            return None
        version: int | None = connection.execute(sa.select(format_table.c.version)).scalar()
        if version not in READABLE_FORMATS:
            raise LedgerError(
                f"The ledger {self.name} has format {version}, "
                f"and this pressonce reads formats up to {FORMAT}. "
                "It was left as it is. Upgrade pressonce."
            )
        self._is_set_up = True
        return version


def _is_missing(file: Path) -> bool:
    """Raises `OSError` where that is unknown. `Path.exists` would say "no" for any error."""
    try:
        file.stat()
    except FileNotFoundError:
        return True
    return False
