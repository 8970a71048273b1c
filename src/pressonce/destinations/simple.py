"""The short way to a staged adapter: say how to list, save and delete a post, and keep one line of text with it."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, ClassVar, NamedTuple

from pressonce._util.batches import each
from pressonce._util.digest import digest
from pressonce.content.key_pattern import KEY
from pressonce.content.marker import add_marker, read_markers, strip_markers
from pressonce.content.markup import words_digest
from pressonce.destinations.edited import was_edited
from pressonce.destinations.protocol import Answer, Query, Session, Submission, left_out
from pressonce.errors import Failed, PressonceError
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Stamp


class Note(NamedTuple):
    """Our facts about a post, as one line. It is a stored format."""

    key: str
    state: str = "final"
    """final, removed, or the token of the writer that staged it."""
    fingerprint: str = ""
    status: str = ""
    words: str = ""
    written: str = "0"
    source: str = ""

    def __str__(self) -> str:
        return "pressonce:" + ":".join(self)

    @classmethod
    def find(cls, text: str) -> Note | None:
        found = NOTE.search(text)
        return cls(*found[0].split(":")[1:]) if found else None


NOTE = re.compile(rf"pressonce:{KEY.pattern}(?::\w*){{4}}:\d+:\w*")


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """A post as the site has it."""

    id: str
    rank: int
    """Lower is older."""
    status: str
    """publish, future or draft."""
    title: str
    body: str
    note: str = ""
    """Text that has our line in it."""
    url: str | None = None
    post_type: str = "post"
    date: datetime | None = None
    """When it was or will be published. None if it never was."""
    created: datetime | None = None
    modified: datetime | None = None
    """With `created`, it shows whether a draft was saved again after we wrote it."""
    rest: str = ""
    """Anything else that a person could change and an update would overwrite, such as its tags."""
    raw: Any = None
    """For the adapter's own use."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """What one write sets. None leaves a thing as it is."""

    note: str
    status: str | None = None
    body: str | None = None
    """With its marker."""
    article: Article | None = None
    """Its title, tags and so on, which come with a new body."""
    placing: Article | None = None
    """Its slug and date, which come with its real status."""


class SimpleSession(Session):
    carries: ClassVar[frozenset[str]] = frozenset()
    """The fields of `Article` that the site takes, besides title, body and status. Others are reported."""
    statuses: ClassVar[tuple[str, ...]] = ("publish", "draft")
    has_metadata: ClassVar[bool] = True
    """False where the note can only be kept in the body."""

    def __init__(self) -> None:
        self._seen: dict[str, Post] = {}
        self._own: dict[str, str] = {}

    @abstractmethod
    def search(self, keys: Collection[str]) -> Iterable[Post]:
        """At least every post, in any status, whose note or body holds one of these keys."""

    @abstractmethod
    def listing(self) -> Iterable[Post]:
        """Every post, newest first. It may be lazy."""

    @abstractmethod
    def save(self, post: Post | None, changes: Changes) -> Post:
        """Create a post, or change this one, in a single request that is never resent."""

    @abstractmethod
    def delete(self, post: Post) -> None: ...

    def get(self, post_id: str) -> Post | None:
        return next((post for post in self.listing() if post.id == post_id), None)

    def body_of(self, article: Article) -> str:
        return article.html

    def left_out(self, article: Article) -> tuple[str, ...]:
        return left_out(article, self.carries)

    def now(self) -> datetime:
        """By the site's clock, where it can be had."""
        return datetime.now(UTC)

    def look(self, queries: Sequence[Query]) -> list[Look]:
        copies: dict[str, dict[str, Copy]] = {query.key: {} for query in queries}
        for post in self.search(list(copies)):
            for key in _keys(post) & copies.keys():
                copies[key][post.id] = self._copy(post, key)
        for query in queries:  # a person may have deleted both stamps
            receipt = query.receipt
            known = (
                self.get(receipt.post_id)
                if receipt and receipt.post_id not in copies[query.key]
                else None
            )
            if known and not _keys(known):
                copies[query.key][known.id] = self._copy(known, query.key)
        return [Look(tuple(copies[query.key].values())) for query in queries]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def refusal(article: Article) -> Failed | None:
            # Leaving a date out would publish early, and leaving a type out would publish in the wrong place.
            unfit = {"date", "local_date", "post_type"} - self.carries
            if article.status not in self.statuses:
                return Failed(
                    f"This destination has no status {article.status!r}. It has: {', '.join(self.statuses)}."
                )
            if unfit & article.given:
                return Failed(
                    f"This destination cannot take the {min(unfit & article.given)}. Nothing was written."
                )
            return None

        return list(map(refusal, articles))

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        def stage(submission: Submission) -> Copy:
            draft = self._write_draft(None, submission)
            if "marker" in draft.stamps and draft.owner == submission.token:
                return draft
            self.delete(self._seen[draft.id])
            raise Failed(
                "The site did not keep the visible marker or our note, so nothing was published."
            )

        return each(stage, submissions)

    def confirm(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[bool]:
        return ["marker" in draft.stamps for draft, _ in drafts]

    def claim(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        return each(lambda pair: self._write_draft(self._seen[pair[0].id], pair[1]), drafts)

    def promote(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        return each(lambda pair: self._write_final(*pair, with_body=False), drafts)

    def update(self, posts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        return each(lambda pair: self._write_final(*pair, with_body=True), posts)

    def discard(self, drafts: Sequence[Copy]) -> list[PressonceError | None]:
        return each(
            lambda draft: self.delete(post) if (post := self._post(draft)) else None, drafts
        )

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        def unpublish(copy: Copy) -> None:
            if post := self.get(copy.id):
                note = (Note.find(post.note) or Note(copy.key))._replace(state="removed")
                self.save(post, Changes(note=str(note), status="draft"))

        return each(unpublish, posts)

    def recent(self, matching: str = "") -> list[Copy]:
        newest = zip(range(1000 if matching else 100), self.listing(), strict=False)
        return [
            self._copy(post, min(_keys(post), default=""))
            for _, post in newest
            if matching in post.title
        ]

    def keyed(self) -> Iterator[Copy]:
        return (self._copy(post, key) for post in self.listing() for key in _keys(post))

    def resolve(self, reference: str) -> Copy:
        for post in self.listing():
            if reference.rstrip("/") in (post.id, (post.url or "").rstrip("/")):
                return self._copy(post, min(_keys(post), default=""))
        raise Failed(f"There is no post {reference}. Nothing was changed.")

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        # Only the note: a body that the site has converted once would not survive being sent back.
        note = (Note.find(self._seen[post.id].note) or Note(key))._replace(state="final")
        return self._copy(self.save(self._seen[post.id], Changes(note=str(note))), key)

    def _post(self, copy: Copy) -> Post | None:
        return self._seen.get(copy.id) or self.get(copy.id)

    def _note(self, submission: Submission, state: str) -> str:
        article, written = submission.article, f"{self.now().timestamp():.0f}"
        words = words_digest(article.title, self.body_of(article))
        return str(
            Note(
                submission.key,
                state,
                submission.fingerprint,
                article.status,
                words,
                written,
                article.source or "",
            )
        )

    def marked(self, submission: Submission) -> str:
        return add_marker(
            self.body_of(submission.article), submission.key, submission.label, as_block=False
        )

    def _write_draft(self, post: Post | None, submission: Submission) -> Copy:
        note, body = self._note(submission, submission.token), self.marked(submission)
        saved = self.save(
            post, Changes(note=note, status="draft", body=body, article=submission.article)
        )
        self._own[saved.id] = _version(saved)
        return self._copy(saved, submission.key)

    def _write_final(self, copy: Copy, submission: Submission, *, with_body: bool) -> Copy:
        article = submission.article
        changes = Changes(
            note=self._note(submission, "final"), status=article.status, placing=article
        )
        if with_body:
            changes = replace(changes, body=self.marked(submission), article=article)
        final = self._copy(self.save(self._seen[copy.id], changes), submission.key)
        return replace(final, warnings=self.left_out(article))

    def _copy(self, post: Post, key: str) -> Copy:
        self._seen[post.id] = post
        note = found if (found := Note.find(post.note)) and found.key == key else None
        markers = read_markers(post.body)
        body = strip_markers(post.body, markers)
        words, facts = words_digest(post.title, body), note or Note(key)
        is_draft, written = post.status not in PUBLIC, int(facts.written)
        is_staged = is_draft and facts.state not in ("final", "removed")
        saved = post.modified.timestamp() if post.modified else written
        is_touched = was_edited(
            text_differs=words != facts.words,
            sent_at=written,
            saved_at=saved,
            was_saved_again=lambda: not post.created or post.created != post.modified,
        )
        held: dict[Stamp, bool] = {
            "marker": key in [m.key for m in markers],
            "metadata": bool(note) and self.has_metadata,
        }
        return Copy(
            key=key,
            id=post.id,
            rank=post.rank,
            state="staged"
            if is_staged
            else "removed"
            if is_draft and facts.state == "removed"
            else "final",
            status=post.status,
            url=post.url,
            post_type=post.post_type,
            title=post.title,
            body=body,
            date=post.date,
            stamps=tuple(stamp for stamp, holds in held.items() if holds),
            fingerprint=facts.fingerprint or None,
            words=words,
            version=_version(post),
            asked=facts.status or None,
            source=facts.source or None,
            was_dated=bool(post.date),
            owner=facts.state if is_staged else None,
            age=self.now().timestamp() - saved - 1,
            edited=is_staged
            and (bool(post.date) or (is_touched and self._own.get(post.id) != _version(post))),
        )


def _keys(post: Post) -> set[str]:
    note = Note.find(post.note)
    return {marker.key for marker in read_markers(post.body)} | ({note.key} if note else set())


def _version(post: Post) -> str:
    return digest(
        "\0".join([post.title, post.body, post.rest, str(post.status in PUBLIC), str(post.date)])
    )
