"""A destination in memory, with faults to switch on, for testing code that calls pressonce."""

import itertools
import threading
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal, get_args
from urllib.parse import quote

from pressonce.destinations.note import Note
from pressonce.destinations.protocol import Destination, Session
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.errors import Deferred, Failed, InvalidInput, Unanswered
from pressonce.model.article import PUBLIC, Article, Job
from pressonce.model.receipt import Receipt

Step = Literal["look", "stage", "promote", "discard"]
Fault = Literal["down", "refuse", "lose_reply", "crash"]


class Crash(BaseException):
    """Stands for the worker dying just after the site has acted. pressonce never catches it."""


class MemoryDestination(Destination):
    """A site in memory, which the ledger knows by `name`.

    It lives in one process, and so serves threads but not workers. Read `posts`, `live` and
    `publish_count` to see what happened, and call `fail` to make requests go wrong.
    """

    def __init__(self, name: str = "memory") -> None:
        self.address = name
        self.posts: dict[str, Post] = {}
        """By id. Change or delete one to act as a person would."""
        self.publish_count = 0
        """How often a post has gone public, as a site's hooks would count it."""
        self._faults: defaultdict[Step, deque[Fault]] = defaultdict(deque)
        self._ids = itertools.count(1)
        self._lock = threading.RLock()

    @property
    def live(self) -> list[Post]:
        """The posts that the public can see."""
        return [post for post in self.posts.values() if post.status == "publish"]

    def fail(self, step: Step, fault: Fault, *, times: int = 1) -> None:
        """Make the next `times` requests of this step go wrong.

        Any change to an unfinished draft counts as "stage", and any to a final post as "promote".
        With "down" and "refuse" the site does nothing; with "lose_reply" and "crash" it acts first.
        Raises `InvalidInput` for an unknown name.
        """
        if step not in get_args(Step) or fault not in get_args(Fault):
            raise InvalidInput(
                f"The step is one of {get_args(Step)}, and the fault one of {get_args(Fault)}."
            )
        self._faults[step].extend([fault] * times)

    def open(self, *, writing: bool) -> Session:
        """Return a new session on these posts."""
        return _MemorySession(self)

    def urls_in_advance(self, jobs: Sequence[Job]) -> Sequence[str | None]:
        """Return `memory://job/` and the id, for each job."""
        return [_url_of_job(job.job_id) for job in jobs]

    def leads_to(self, url: str, receipt: Receipt) -> bool:
        """Return whether that is the URL of this receipt's job."""
        return url == _url_of_job(receipt.job_id or "")

    @contextmanager
    def _request(self, step: Step) -> Iterator[None]:
        with self._lock:
            pending = self._faults[step]
            fault = pending.popleft() if pending else None
            if fault == "down":
                raise Deferred("The site is down.")
            if fault == "refuse":
                raise Failed("The site refused the request.")
            yield
        if fault == "lose_reply":
            raise Unanswered("The reply was lost.")
        if fault == "crash":
            raise Crash


class _MemorySession(SimpleSession):
    carries = frozenset(Article.model_fields) - {"local_date"}
    statuses = ("publish", "draft", "pending", "private", "future", "trash")
    can_reschedule = True
    keeps_memo = True

    def __init__(self, site: MemoryDestination) -> None:
        super().__init__()
        self._site = site

    def search(self, keys: Collection[str]) -> list[Post]:
        with self._site._request("look"):
            return [
                post
                for post in self._site.posts.values()
                if any(key in post.note + post.body for key in keys)
            ]

    def listing(self) -> list[Post]:
        with self._site._lock:
            return list(reversed(self._site.posts.values()))

    def save(self, post: Post | None, changes: Changes) -> Post:
        site = self._site
        note = Note.find(changes.note)
        step: Step = "promote" if note and note.state == "final" else "stage"
        with site._request(step):
            before = site.posts.get(post.id) if post else _blank_post(next(site._ids))
            if not before:
                raise Failed("The post no longer exists.")
            after = _with_changes(before, changes)
            if after.status == "publish" and before.status != "publish":
                site.publish_count += 1
            site.posts[after.id] = after
        return after

    def delete(self, post: Post) -> None:
        with self._site._request("discard"):
            self._site.posts.pop(post.id, None)


def _url_of_job(job_id: str) -> str:
    return f"memory://job/{quote(job_id)}"


def _blank_post(number: int) -> Post:
    return Post(
        id=str(number), rank=number, status="draft", title="", body="", url=f"memory://{number}"
    )


def _with_changes(post: Post, changes: Changes) -> Post:
    now = datetime.now(UTC)
    status = changes.status or post.status
    date = changes.date or post.date
    if changes.placing and changes.placing.date:
        date = changes.placing.date
    if status in PUBLIC:
        # As on a real site, the date decides between live and scheduled.
        date = date or now
        status = "future" if date > now else "publish"
    post = replace(post, note=changes.note, status=status, date=date, modified=now)

    article = changes.article
    if not article:
        return post
    return replace(
        post, title=article.title, body=changes.body or "", post_type=article.post_type, raw=article
    )
