"""What a destination offers. It carries steps out, and decides none.

Every method takes a batch and answers in the same order. For a write, the answer says what is
now true:

    a Copy        it was done, and this is the post as stored
    Unanswered    it may be done, or may still be running; never resend it
    Deferred      it was not done, and may be tried again
    Failed        the site refused it, and the request is over

Raising one of these answers for the whole batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.optional import OptionalMethods
from pressonce.destinations.requests import Answer, Query, Submission
from pressonce.model.article import NOT_INPUT, Article, Job, Status
from pressonce.model.copy import Look
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt, Stamp

__all__ = ["Answer", "Destination", "Diagnosis", "Query", "Session", "Submission"]


class Session(OptionalMethods, ABC):
    """One call's dealings with a destination. It may remember what it saw.

    Its methods are called one at a time, from the thread that opened it.

    Only `look` and `stage` are required. What else a session can do is shown by the methods that it
    has: `capabilities.py` lists them, and each set is checked before the first write that needs it.
    """

    @abstractmethod
    def look(self, queries: Sequence[Query]) -> list[Look]:
        """Return every copy of each key, in any status, as of now. Raise rather than guess."""

    @abstractmethod
    def stage(self, submissions: Sequence[Submission]) -> Sequence[Answer]:
        """Create each whole article as a draft. An atomic destination may return the final post."""


class Diagnosis(NamedTuple):
    topic: str
    state: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


class Destination(ABC):
    """A site and a login. It is safe to share between threads, and can be pickled for a worker."""

    kind: Literal["staged", "atomic", "one-shot"] = "staged"

    stamps: ClassVar[tuple[Stamp, ...]] = ("marker", "metadata")
    """The stamps that it aims to leave."""
    quiet_statuses: ClassVar[tuple[Status, ...]] = ("draft",)
    """The statuses that the public cannot see, the canary's favourite first."""
    first_wave: ClassVar[int] = 32
    """How many drafts to stage before the site's speed is known."""
    promise: ClassVar[str] = ""
    """What it guarantees, for `pressonce adapters`."""
    can_delete: ClassVar[bool] = True
    needs_login: ClassVar[bool] = True
    runs_liquid: ClassVar[bool] = False
    """Whether the site runs the Liquid tags in Markdown, so that a file may hold them."""
    stamp_advice: ClassVar[str] = ""
    """How to get a metadata stamp where it does not hold."""

    batch_lanes: int = 0
    """If one request can carry several writes, how many such requests are sent side by side."""

    address: str
    """The ledger's name for the site: no scheme, credentials or transport. Needs no request."""

    memory: SiteMemory | None = None
    """What it learns of the site, if that is worth keeping. `Publisher` connects its ledger."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **options: Any) -> Self:
        self = super().__new__(cls)
        self._arguments = args, options
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as the arguments that made it, without its connections.

        How its logins ended goes with it, so that no worker tries a refused one again.
        """
        args, options = self._arguments
        logins = self.memory.logins.read() if self.memory else None
        return partial(type(self), **options), args, logins or None

    def __setstate__(self, logins: dict[str, Any]) -> None:
        if self.memory:
            self.memory.logins.write(logins)

    @abstractmethod
    def open(self, *, writing: bool) -> Session:
        """A new session. One that is not for `writing` may stop looking at the first final copy."""

    def diagnose(self) -> Iterator[Diagnosis]:
        """What `doctor` reports. It writes nothing to the site."""
        self.open(writing=False).look([Query(key_for("pressonce doctor"))])
        yield Diagnosis("Login", "ok", f"{self.address} answers lookups")

    def without_notifications(self) -> Destination:
        """Return this destination, set up to tell nobody of a new post, as by a newsletter."""
        return self

    def urls_in_advance(self, jobs: Sequence[Job]) -> Sequence[str | None]:
        """Return for each job a URL that will lead to its post once that is live, or None.

        It is for posts that link to each other. No URL may hold a key as a search would find it.
        """
        return [None] * len(jobs)

    def leads_to(self, url: str, receipt: Receipt) -> bool:
        """Whether a URL that was given in advance does lead to this post, now that it is live."""
        return url == receipt.url

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.address}>"


def left_out(article: Article, carried: Collection[str]) -> tuple[str, ...]:
    """A warning for each field that a destination has no place for, and for each lost link."""
    always_carried = ("title", "html", "markdown", "status")
    lost = sorted(article.given.difference(carried, always_carried, NOT_INPUT))
    warnings = [f"The {name.replace('_', ' ')} had no place at this destination." for name in lost]
    return (*warnings, *article.link_warnings)
