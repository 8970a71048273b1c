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

import copy
from collections.abc import Mapping
from typing import Any, ClassVar, Self


class PressonceError(Exception):
    """The base of every error here. Its message says what happened and what to do.

    `outcome` and `exit_code` are what the command reports, and `retryable` says whether the same
    call may work later. `job_id`, `key`, `post_id`, `url`, `status` and `retry_after` (seconds)
    are None where they are not known. They survive pickling, and `type(error)(*error.args)`.
    """

    outcome: ClassVar[str] = "failed"
    exit_code: ClassVar[int] = 1
    retryable: ClassVar[bool] = False

    job_id: str | None = None
    key: str | None = None
    post_id: str | None = None
    url: str | None = None
    status: str | None = None
    retry_after: float | None = None

    def __init__(self, message: str, facts: Mapping[str, Any] | None = None, /, **more: Any):
        super().__init__(message)
        # Kept in __dict__, which pickle restores by itself.
        vars(self).update(facts or {}, **more)

    @property
    def args(self) -> tuple[Any, ...]:
        """The message, and then any facts that JSON can hold.

        Celery stores only an error's class and `args`, and rebuilds it from them for the caller.
        """
        facts = {
            name: fact for name, fact in vars(self).items() if isinstance(fact, str | int | float)
        }
        if facts:
            return (str(self), facts)
        return (str(self),)

    @args.setter
    def args(self, args: tuple[Any, ...]) -> None:
        super().__init__(*args[:1])

    def about(self, **facts: Any) -> PressonceError:
        """Return a copy for the caller, with these facts added, since one error may end many jobs.

        One of our inner subclasses becomes its class in the tree above. A caller in another
        process may never have imported the subclass, and would then get a bare `Exception`.
        """
        error = copy.copy(self)
        error.__class__ = next(kind for kind in type(self).__mro__ if not _is_inner(kind))
        known = {name: fact for name, fact in facts.items() if fact is not None}
        vars(error).update(known)
        return error

    def saying(self, more: str) -> Self:
        """Return a copy whose message ends with `more`."""
        error = copy.copy(self)
        error.args = (f"{self} {more}",)
        return error


def _is_inner(kind: type) -> bool:
    return kind.__module__.startswith("pressonce.") and kind.__module__ != __name__


class InvalidInput(PressonceError, ValueError):
    """The call or its input is wrong. Correct it; a retry cannot help."""

    exit_code = 2


class Failed(PressonceError):
    """The job will not work until something is fixed. The message says what."""


class LoginRefused(Failed):
    """The site did not accept the login."""


class Blocked(Failed):
    """A firewall or a challenge page answered in the site's place."""


class LedgerError(Failed):
    """The ledger could not be opened, read or written."""


class Deferred(PressonceError):
    """The job is not finished, and publishing it again later is safe. See `retry_after`."""

    outcome = "deferred"
    exit_code = 75
    retryable = True


class Staged(Deferred):
    """Only an unfinished draft exists. Publishing the job again finishes it."""

    outcome = "staged"


class NotSent(Deferred):
    """Raised by a one-shot sender that is sure that nothing went out, so a retry is safe."""


class Unanswered(Deferred):
    """Raised by a destination when a write got no answer and may still be running."""


class Conflict(PressonceError):
    """The job's post exists, but the input differs from it or a person changed it."""

    outcome = "conflict"
    exit_code = 3


class Removed(PressonceError):
    """A person deleted the job's post, so it is not published again."""

    outcome = "removed"
    exit_code = 3


class Refused(PressonceError):
    """A guard refused the job, and nothing was written. `guard` names which one."""

    outcome = "refused"
    exit_code = 3
    guard: str | None = None


class Held(PressonceError):
    """Only a person can tell what became of the job. `pressonce settle` records the answer."""

    outcome = "held"
    exit_code = 3
