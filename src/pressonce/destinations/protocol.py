"""What a destination offers. It carries steps out, and decides none.

Every method takes a batch and answers in the same order. For a write, the answer says what is now true:

    a Copy        it was done, and this is the post as stored
    Unanswered    it may be done, or may still be running; never resend it
    Deferred      it was not done, and may be tried again
    Failed        the site refused it, and the request is over

Raising one of these answers for the whole batch.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self, TypeVar

from pressonce.article import Article
from pressonce.copies import Copy, Look
from pressonce.errors import PressonceError
from pressonce.receipt import Receipt

T = TypeVar("T")
R = TypeVar("R")
Answer = Copy | PressonceError


@dataclass(frozen=True, slots=True)
class Query:
    key: str
    article: Article | None = None
    """A hint at where else to look, such as the slug."""
    receipt: Receipt | None = None
    """The post that the ledger knows. It is a copy even without its stamps, if it is the same post."""


@dataclass(frozen=True, slots=True)
class Submission:
    key: str
    article: Article
    fingerprint: str
    label: str
    token: str = ""
    """To be stored with a staged draft, and given back as `Copy.owner`."""


class Session(ABC):
    """One call's dealings with a destination. It is used by one thread, and may remember what it saw."""

    def expect(self, keys: Sequence[str]) -> None:  # noqa: B027
        """Looks for these keys will follow, in case one sweep is cheaper."""

    @abstractmethod
    def look(self, queries: Sequence[Query]) -> list[Look]:
        """Every copy of each key, in any status, as of now. Raise rather than guess."""

    def read(self, receipts: Sequence[Receipt]) -> list[Copy | None]:
        """Each post, if one cheap read shows it final and still the same. None leads to a full look."""
        return [None] * len(receipts)

    def prepare(self, submissions: Sequence[Submission]) -> Sequence[PressonceError | None]:
        """Whatever is slow or may be refused, and can be repeated safely: permissions, terms, images."""
        return [None] * len(submissions)

    @abstractmethod
    def stage(self, submissions: Sequence[Submission]) -> Sequence[Answer]:
        """Create each whole article as a draft. An atomic destination may answer with the final post."""

    def claim(self, drafts: Sequence[tuple[Copy, Submission]]) -> Sequence[Answer]:
        """Rewrite each staged draft in full, with the new token."""
        raise NotImplementedError

    def promote(self, drafts: Sequence[tuple[Copy, Submission]]) -> Sequence[Answer]:
        """Give each draft its real status, slug and date, in one write that also removes the token."""
        raise NotImplementedError

    def discard(self, drafts: Sequence[Copy]) -> Sequence[PressonceError | None]:
        """Delete for good: a promote still in flight would revive a trashed draft."""
        raise NotImplementedError


class Destination(ABC):
    """A site and a login. It is safe to share between threads, and can be pickled for a worker."""

    kind: ClassVar[Literal["staged", "atomic", "one-shot"]] = "staged"

    address: str
    """The ledger's name for the site: no scheme, credentials or transport. Known without a request."""

    @abstractmethod
    def open(self, *, writing: bool) -> Session:
        """A new session. One that is not for `writing` may stop looking at the first final copy."""

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.address}>"


def each(work: Callable[[T], R], items: Iterable[T]) -> list[R | PressonceError]:
    """Turns work on one item into a batch method, in which one failure stops no other."""
    return [caught(work, item) for item in items]


def caught(work: Callable[[T], R], item: T) -> R | PressonceError:
    try:
        return work(item)
    except PressonceError as error:
        return error


def answers(work: Callable[[Sequence[T]], Sequence[R]], batch: Sequence[T]) -> Sequence[R | PressonceError]:
    """The batch's answers, with an error that was raised standing for each of them."""
    result = caught(work, batch) if batch else []
    return [result] * len(batch) if isinstance(result, PressonceError) else result
