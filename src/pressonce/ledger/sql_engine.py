"""From a ledger's location to a SQLAlchemy engine, and how its transactions begin.

On PostgreSQL nothing outlives a transaction: no setting, lock or prepared statement. A pooler such
as PgBouncer may run each transaction on another connection, and lend ours to another program.
"""

from pathlib import Path

import sqlalchemy as sa

from pressonce.errors import InvalidInput
from pressonce.ledger.location import as_path

_NOT_A_URL = "The ledger's address is not a valid URL. Check PRESSONCE_LEDGER."
_WRITE_LOCK = 0x70726573736F6E63  # any number that other programs are unlikely to lock
# A frozen worker must not keep the others' turn, or a pooler's connection, for ever.
_IDLE_LIMIT = "20s"
_LOCK_LIMIT = "30s"
# After the database has refused it, PgBouncer keeps the next client waiting for 15 s before it
# asks again and passes on the reason. A shorter limit would make a mistake look like an outage.
_CONNECT_SECONDS = 20


def database_url(location: str | Path) -> sa.URL:
    """Turn a path or address into a URL. Raises `InvalidInput` unless SQLite or PostgreSQL."""
    if str(location) in (":memory:", "sqlite:///:memory:"):
        return sa.make_url("sqlite://")
    path = as_path(location)
    if path:
        return sa.URL.create("sqlite", database=str(path))
    try:
        url = sa.make_url(str(location))
    except sa.exc.ArgumentError, ValueError:
        raise InvalidInput(_NOT_A_URL) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if "@" in (url.host or ""):
            # The rest of the password was read as the host, which errors would quote.
            raise InvalidInput(
                "The ledger's address has a second @. In a password, write it as %40."
            )
        return url.set(drivername="postgresql+psycopg")
    if url.drivername != "sqlite":
        raise InvalidInput(
            f"A ledger cannot be kept in {url.drivername}. "
            "Give a file path, or a postgresql:// or git+ssh:// URL."
        )
    return url


def create_engine(url: sa.URL) -> sa.Engine:
    """Return an engine, without connecting. Raises `InvalidInput` if the driver is missing."""
    if url.drivername == "sqlite":
        # A new connection each time notices a file that was deleted or replaced.
        # A database in memory lasts only as long as its one connection.
        pool = sa.NullPool if url.database else sa.StaticPool
        return sa.create_engine(
            url, poolclass=pool, connect_args={"timeout": 30, "check_same_thread": False}
        )
    try:
        return sa.create_engine(
            url,
            pool_pre_ping=True,
            # At a stricter default, a writer would not see what was written while it waited.
            isolation_level="READ COMMITTED",
            connect_args={"connect_timeout": _CONNECT_SECONDS, "prepare_threshold": None},
        )
    except ImportError:
        raise InvalidInput(
            "A PostgreSQL ledger needs a driver: install pressonce[postgres]."
        ) from None
    except sa.exc.ArgumentError:
        raise InvalidInput(_NOT_A_URL) from None


def limit_waiting(connection: sa.Connection) -> None:
    """Limit how long this transaction may stand idle, and how long it may wait for a lock."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(
            f"SET LOCAL idle_in_transaction_session_timeout = '{_IDLE_LIMIT}'; "
            f"SET LOCAL lock_timeout = '{_LOCK_LIMIT}'"
        )


def wait_for_turn(connection: sa.Connection) -> None:
    """Keep other writers out until this transaction ends. It needs no table to exist."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_WRITE_LOCK)))
