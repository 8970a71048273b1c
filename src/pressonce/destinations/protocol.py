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
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

from pressonce.article import Article, Status
from pressonce.copies import Copy, Look
from pressonce.errors import Failed, PressonceError
from pressonce.key import key_for
from pressonce.receipt import Receipt, Stamp

T = TypeVar("T")
R = TypeVar("R")
CANARY_TITLE = "pressonce live canary"
"""How the title of the canary's public post starts. It must not be mailed to anyone."""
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
    ignored: tuple[str, ...] = ()
    """The ids of copies that a person has said do not count."""
    is_blind: bool = False
    """No look came first. See `Session.creates_blind`."""


class Session(ABC):
    """One call's dealings with a destination. It is used by one thread, and may remember what it saw."""

    def connect(self) -> None:  # noqa: B027
        """Find the site and log in ahead of time. It is optional: every other method does so as needed."""

    def expect(self, keys: Sequence[str]) -> None:  # noqa: B027
        """Looks for these keys will follow, in case one sweep is cheaper."""

    @abstractmethod
    def look(self, queries: Sequence[Query]) -> list[Look]:
        """Every copy of each key, in any status, as of now. Raise rather than guess."""

    def read(self, receipts: Sequence[Receipt]) -> list[Copy | None]:
        """Each post, if one cheap read shows it final and still the same. None leads to a full look."""
        return [None] * len(receipts)

    def creates_blind(self, article: Article) -> bool:
        """Whether `stage` alone is safe for this article, which saves a lone job its first look.

        The site must then create nothing, and answer `Deferred`, if the key is known to it or a post has this title.
        """
        return False

    def check(self, articles: Sequence[Article]) -> Sequence[PressonceError | None]:
        """Refuse what is known to fail, such as a missing right or too long a text. It writes nothing."""
        return [None] * len(articles)

    def prepare(self, submissions: Sequence[Submission]) -> Sequence[PressonceError | None]:
        """Slow writes that must come first and are safe to repeat, such as terms and images."""
        return [None] * len(submissions)

    @abstractmethod
    def stage(self, submissions: Sequence[Submission]) -> Sequence[Answer]:
        """Create each whole article as a draft. An atomic destination may answer with the final post."""

    def confirm(self, drafts: Sequence[tuple[Copy, Submission]]) -> Sequence[bool]:
        """Whether each draft, whose write went unanswered, is whole. One that is not gets claimed."""
        return [False] * len(drafts)

    def claim(self, drafts: Sequence[tuple[Copy, Submission]]) -> Sequence[Answer]:
        """Rewrite each staged draft in full, with the new token."""
        raise NotImplementedError

    def promote(self, drafts: Sequence[tuple[Copy, Submission]]) -> Sequence[Answer]:
        """Give each draft its real status, slug and date, in one write that also removes the token."""
        raise NotImplementedError

    def discard(self, drafts: Sequence[Copy]) -> Sequence[PressonceError | None]:
        """Delete for good: a promote still in flight would revive a trashed draft."""
        raise NotImplementedError

    def update(self, posts: Sequence[tuple[Copy, Submission]]) -> Sequence[Answer]:
        """Replace each final post's content."""
        raise Failed("This destination cannot change a post.")

    def custom_fields(self, post: Copy) -> Mapping[str, str]:
        """As stored now, so that an update overwrites none that a person set."""
        return {}

    # The rest serves the canary, the guards and upkeep.

    def recent(self, matching: str = "") -> list[Copy]:
        """The newest posts in any status, keyed or not, or those whose title has `matching` in it.

        It must not use the route that `look` uses, since the canary counts by it.
        """
        raise Failed("This destination cannot list its posts.")

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        """The posts that these articles might repeat. With `by_title`, those with other titles may be left out."""
        return self.recent()

    def keyed(self) -> Iterable[Copy]:
        """Every copy of every key."""
        raise Failed("This destination cannot list its posts.")

    def resolve(self, reference: str) -> Copy:
        """The post with this id or URL. Its key is empty if it has none."""
        raise Failed("This destination cannot look a post up by its id.")

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        """Make an existing post a final copy of this key, changing nothing else."""
        raise Failed("This destination cannot stamp an existing post.")

    def remove(self, posts: Sequence[Copy]) -> Sequence[PressonceError | None]:
        """Take each post off the site, in a way that a person can undo where there is one."""
        raise Failed("This destination cannot remove a post.")

    def forget(self, keys: Sequence[str]) -> None:  # noqa: B027
        """Where the destination remembers the keys of deleted posts, make it forget these."""

    def routes(self, query: Query) -> dict[str, bool]:
        """Whether each way of looking, asked alone, finds a copy."""
        return {"lookup": bool(self.look([query])[0].copies)}

    def as_public(self, post: Copy) -> str | None:
        """What a stranger is served for this post. None if that cannot be asked."""
        return None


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
    stamp_advice: ClassVar[str] = ""
    """How to get a metadata stamp where it does not hold."""

    address: str
    """The ledger's name for the site: no scheme, credentials or transport. Known without a request."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **options: Any) -> Self:
        self = super().__new__(cls)
        self._arguments = args, options
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as the arguments that made it, without its connections."""
        args, options = self._arguments
        return partial(type(self), **options), args

    @abstractmethod
    def open(self, *, writing: bool) -> Session:
        """A new session. One that is not for `writing` may stop looking at the first final copy."""

    def diagnose(self) -> Iterator[Diagnosis]:
        """What `doctor` reports. It writes nothing."""
        self.open(writing=False).look([Query(key_for("pressonce doctor"))])
        yield Diagnosis("Login", "ok", f"{self.address} answers lookups")

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.address}>"


def left_out(article: Article, carried: Collection[str]) -> tuple[str, ...]:
    """A warning for each field that a destination has no place for."""
    lost = sorted(article.given.difference(carried, ("title", "html", "markdown", "status", "source_id")))
    return tuple(f"The {name.replace('_', ' ')} had no place at this destination." for name in lost)


def look_for(session: Session, queries: Sequence[Query]) -> list[Look]:
    """A look for each query, by a cheap read of the recorded post where that will do."""
    receipts = [query.receipt for query in queries if query.receipt]
    looks = {post.key: Look((post,)) for post in (session.read(receipts) if receipts else ()) if post}
    if rest := [query for query in queries if query.key not in looks]:
        looks |= zip((query.key for query in rest), session.look(rest), strict=True)
    return [looks[query.key] for query in queries]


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
