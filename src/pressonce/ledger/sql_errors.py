"""What a database's failure means for a job: try again, or correct something first."""

import re

from pydantic import ValidationError

from pressonce.errors import Deferred, LedgerError

# The SQLSTATE codes, or their first characters, of PostgreSQL's failures that pass by themselves.
_PASSING_STATES = (
    "08",  # the connection was lost
    "25P03",  # our transaction stood idle for too long
    "40",  # a deadlock, or another clash of transactions
    "53",  # out of connections, memory or disk
    "55P03",  # the wait for a lock was too long
    "57",  # cancelled, or shutting down
    "58",  # the server's own I/O failed
)
# PgBouncer gives every error this state, and a failure to connect has none. Only their text tells.
_POOLER_STATE = "08P01"
_SIGNS_OF_A_REFUSAL = ("fatal:  ", "error:  ")  # as libpq quotes a server
_SIGNS_OF_A_PASSING_REFUSAL = (
    # From PostgreSQL:
    "the database system is",
    "terminating connection",
    "too many",
    "slots are reserved",
    "out of memory",
    # From a pooler:
    "_timeout",
    "query timeout",
    "no more connections",
    "max client",
    "cannot connect",
    "try again",
    "connect failed",
    "server conn crashed",
    "shutting down",
    "is disabled",
    "not allow connections",
)
# What the driver finds wrong by itself.
_SIGNS_OF_A_WRONG_SETTING = (
    "invalid",
    "authentication",
    "password",
    "certificate",
    "does not support ssl",
    "channel binding",
)
# A host, user or database may be called anything, so its name is no sign.
_QUOTED_NAME = re.compile(r"\"[^\"]*\"|'[^']*'")


def explain(error: Exception, name: str, *, is_file: bool) -> LedgerError | Deferred:
    """Return our error for a failure of the ledger `name`."""
    # The driver's own words: SQLAlchemy's would quote the statement and its values.
    driver_error = getattr(error, "orig", error)
    cause = str(driver_error).strip().partition("\n")[0]
    if isinstance(error, ValidationError) or "malformed" in cause or "not a database" in cause:
        return LedgerError(
            f"{_problem(name, cause)} It is damaged or is not a ledger, and was left as it is. "
            "Restore it, or move it aside. A new ledger does not know of deleted posts, dropped "
            "jobs or one-shot sends, so those could be published again."
        )
    if is_file:
        if "locked" in cause:
            return Deferred(f"{_problem(name, cause)} Another program holds it; try again.")
        return LedgerError(
            f"{_problem(name, cause)} "
            "Check free disk space and permissions, or set PRESSONCE_LEDGER."
        )
    lasting_cause = _lasting_cause(driver_error)
    if lasting_cause:
        return LedgerError(
            f"{_problem(name, lasting_cause)} "
            "Check PRESSONCE_LEDGER, and the settings of the database and of any pooler."
        )
    return Deferred(f"{_problem(name, cause)} Try again when the database is back.")


def _problem(name: str, cause: str) -> str:
    return f"The ledger {name} cannot be used: {cause}."


def _lasting_cause(error: Exception) -> str | None:
    """Return the line of a PostgreSQL error that a retry would only meet again, if it has one."""
    lines = str(error).strip().splitlines()
    state = getattr(error, "sqlstate", None)
    if state == _POOLER_STATE:
        return None if _has_any(lines[0], _SIGNS_OF_A_PASSING_REFUSAL) else lines[0]
    if state:
        return None if state.startswith(_PASSING_STATES) else lines[0]
    # A failure to connect has a line for each of the host's addresses.
    for line in lines:
        if _has_any(line, _SIGNS_OF_A_PASSING_REFUSAL):
            continue
        if _has_any(line, _SIGNS_OF_A_REFUSAL + _SIGNS_OF_A_WRONG_SETTING):
            return line.removeprefix("- ")
    return None


def _has_any(line: str, signs: tuple[str, ...]) -> bool:
    words = _QUOTED_NAME.sub("", line).lower()
    return any(sign in words for sign in signs)
