"""Where a ledger is, as far as can be told without loading its store."""

import os
from pathlib import Path

lazy from platformdirs import user_state_path


def default_location() -> str | Path:
    """Return PRESSONCE_LEDGER, or else a file in the user's state folder."""
    return os.environ.get("PRESSONCE_LEDGER") or user_state_path("pressonce") / "ledger.sqlite3"


def is_in_git(location: str | Path) -> bool:
    """Whether the location names a git repository."""
    return str(location).startswith("git+")


def as_path(location: str | Path) -> Path | None:
    """Return the ledger's file, if the location is a plain path."""
    if is_in_git(location) or "://" in str(location) or str(location) == ":memory:":
        return None
    return Path(os.path.expanduser(location)).absolute()
