"""From a ledger's location to a SQLAlchemy engine."""

from __future__ import annotations

from pathlib import Path

import sqlalchemy as sa

from pressonce.errors import InvalidInput
from pressonce.ledger.location import as_path


def database_url(location: str | Path) -> sa.URL:
    """Turn a path or address into a URL. Raises `InvalidInput` unless SQLite or PostgreSQL."""
    if str(location) in (":memory:", "sqlite:///:memory:"):
        return sa.make_url("sqlite://")
    path = as_path(location)
    if path:
        return sa.URL.create("sqlite", database=str(path))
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
    # A frozen worker must not keep the others' turn for ever.
    limits = "-c idle_in_transaction_session_timeout=20s -c lock_timeout=30s"
    own_options = url.query.get("options", "")
    connect_args = {"connect_timeout": 10, "options": f"{own_options} {limits}"}
    try:
        return sa.create_engine(url, pool_pre_ping=True, connect_args=connect_args)
    except ImportError:
        raise InvalidInput(
            "A PostgreSQL ledger needs a driver: install pressonce[postgres]."
        ) from None
