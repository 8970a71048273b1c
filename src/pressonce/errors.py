"""Every way a job can end without a receipt.

PressonceError
├── InvalidInput        the call or its input is wrong
├── Failed              will not work until something is fixed
│   ├── LoginRefused
│   ├── Blocked         a firewall or a challenge page answered in the site's place
│   └── LedgerError
├── Deferred            publishing again later is safe
│   ├── Staged          only an unfinished draft exists
│   ├── NotSent         a one-shot sender raises it when it is sure that nothing went out
│   └── Unanswered      a write may still be running; destinations raise it
├── Conflict            the post exists, but the input differs or a person changed it
├── Removed             a person deleted the post
├── Refused             a guard said no
└── Held                only a person can tell
"""

from __future__ import annotations

import copy
from typing import Any, ClassVar, Self


class PressonceError(Exception):
    """Says what happened, and carries whatever is known of the post."""

    outcome: ClassVar[str] = "failed"
    exit_code: ClassVar[int] = 1
    retryable: ClassVar[bool] = False

    job_id: str | None = None
    key: str | None = None
    post_id: str | None = None
    url: str | None = None
    status: str | None = None
    retry_after: float | None = None

    def __init__(self, message: str, **facts: Any) -> None:
        super().__init__(message)
        # Kept in __dict__, which pickle restores by itself.
        vars(self).update(facts)

    def about(self, **facts: Any) -> Self:
        """A twin with more facts, since one site-wide error may end many jobs."""
        twin = copy.copy(self)
        vars(twin).update({name: fact for name, fact in facts.items() if fact is not None})
        return twin

    def saying(self, more: str) -> Self:
        twin = copy.copy(self)
        twin.args = (f"{self} {more}",)
        return twin


class InvalidInput(PressonceError, ValueError):
    exit_code = 2


class Failed(PressonceError):
    pass


class LoginRefused(Failed):
    pass


class Blocked(Failed):
    pass


class LedgerError(Failed):
    pass


class Deferred(PressonceError):
    outcome = "deferred"
    exit_code = 75
    retryable = True


class Staged(Deferred):
    outcome = "staged"


class NotSent(Deferred):
    pass


class Unanswered(Deferred):
    pass


class Conflict(PressonceError):
    outcome = "conflict"
    exit_code = 3


class Removed(PressonceError):
    outcome = "removed"
    exit_code = 3


class Refused(PressonceError):
    outcome = "refused"
    exit_code = 3
    guard: str | None = None


class Held(PressonceError):
    outcome = "held"
    exit_code = 3
