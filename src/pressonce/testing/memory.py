"""A destination in memory, with faults to switch on, for testing code that calls pressonce."""

from __future__ import annotations

import itertools
import threading
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal, get_args

from pressonce.destinations.note import Note
from pressonce.destinations.protocol import Destination, Session
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.errors import Deferred, Failed, InvalidInput, Unanswered
from pressonce.model.article import PUBLIC, Article

Step = Literal["look", "stage", "promote", "discard"]
Fault = Literal["down", "refuse", "lose_reply", "crash"]


class Crash(BaseException):
    """Stands for the worker dying just after the site has acted. Nothing in pressonce catches it."""


class MemoryDestination(Destination):
    """It lives in one process, and so serves threads but not workers."""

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
        return [post for post in self.posts.values() if post.status == "publish"]

    def fail(self, step: Step, fault: Fault, *, times: int = 1) -> None:
        """Make the next `times` requests of this step go wrong. Any change to a draft counts as "stage"."""
        if step not in get_args(Step) or fault not in get_args(Fault):
            raise InvalidInput(
                f"The step is one of {get_args(Step)}, and the fault one of {get_args(Fault)}."
            )
        self._faults[step].extend([fault] * times)

    def open(self, *, writing: bool) -> Session:
        return _MemorySession(self)

    @contextmanager
    def _request(self, step: Step) -> Iterator[None]:
        with self._lock:
            fault = self._faults[step].popleft() if self._faults[step] else None
            if fault in ("down", "refuse"):
                raise (
                    Deferred("The site is down.")
                    if fault == "down"
                    else Failed("The site refused the request.")
                )
            yield
        if fault:
            raise Unanswered("The reply was lost.") if fault == "lose_reply" else Crash


class _MemorySession(SimpleSession):
    carries = frozenset(Article.model_fields) - {"local_date"}
    statuses = ("publish", "draft", "pending", "private", "future")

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
        site, note = self._site, Note.find(changes.note)
        with site._request("promote" if note and note.state == "final" else "stage"):
            if not post:
                n = next(site._ids)
                post = site.posts[str(n)] = Post(
                    id=str(n), rank=n, status="draft", title="", body="", url=f"memory://{n}"
                )
            if not (before := site.posts.get(post.id)):
                raise Failed("The post no longer exists.")
            now, status = datetime.now(UTC), changes.status or before.status
            date = (
                (changes.placing and changes.placing.date)
                or before.date
                or (now if status in PUBLIC else None)
            )
            status = (
                ("future" if date and date > now else "publish") if status in PUBLIC else status
            )
            after = replace(before, note=changes.note, status=status, date=date, modified=now)
            if article := changes.article:
                after = replace(
                    after,
                    title=article.title,
                    body=changes.body or "",
                    post_type=article.post_type,
                    raw=article,
                )
            site.publish_count += status == "publish" and before.status != "publish"
            site.posts[post.id] = after
        return after

    def delete(self, post: Post) -> None:
        with self._site._request("discard"):
            self._site.posts.pop(post.id, None)
