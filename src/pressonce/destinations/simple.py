"""The short way to a staged adapter.

Say how to list, save and delete a post, and keep one line of text (see `note.py`) with it.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import ClassVar, Literal

from pressonce._util.batches import each
from pressonce._util.digest import digest
from pressonce.content.marker import append, plain_marker, read_markers, still_shown, strip_markers
from pressonce.content.markup import HTML_TOKEN, words_digest
from pressonce.content.rewriting import text_change
from pressonce.destinations.edited import was_edited
from pressonce.destinations.note import Note
from pressonce.destinations.protocol import Answer, Query, Session, Submission, left_out
from pressonce.destinations.simple_values import (
    Changes,
    Post,
    date_value,
    input_digest,
    text_value,
)
from pressonce.errors import Deferred, Failed, PressonceError
from pressonce.model.article import NOT_INPUT, PUBLIC, Article
from pressonce.model.change import BODY, DATE, TITLE, FieldValue, StatusChange, Wanted
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Stamp

__all__ = ["Changes", "Post", "SimpleSession"]

# Leaving a date out would publish early, and leaving a type out would publish in the wrong place.
_NEVER_LEFT_OUT = frozenset({"date", "local_date", "post_type"})
_NOT_CONTENT = NOT_INPUT | {"status", "date", "local_date"}


class SimpleSession(Session):
    """A whole staged session, built on `search`, `listing`, `save` and `delete`.

    A subclass writes those four. Each may raise `Deferred` (not done, try again), `Unanswered`
    (perhaps done) or `Failed` (refused). The batch methods return such an error in the place of
    the item that it befell.
    """

    carries: ClassVar[frozenset[str]] = frozenset()
    """The fields of `Article` that the site takes, besides title, body and status."""
    statuses: ClassVar[tuple[str, ...]] = ("publish", "draft")
    """The statuses that the site has. Any other is refused. Add "trash" if it has one."""
    has_metadata: ClassVar[bool] = True
    """False where the note can only be kept in the body."""
    can_reschedule: ClassVar[bool] = False
    """True if `save` sets `Changes.date`. Otherwise `set_status` refuses to move a date."""
    keeps_memo: ClassVar[bool] = False
    """True where the note may be 4,000 characters long, and so hold `Submission.memo`."""

    def __init__(self) -> None:
        self._seen: dict[str, Post] = {}
        """By id, as last read or written."""
        self._own_versions: dict[str, str] = {}
        """By id, the version of each draft as this session wrote it."""

    @abstractmethod
    def search(self, keys: Collection[str]) -> Iterable[Post]:
        """Return at least every post, in any status, whose note or body holds one of `keys`."""

    @abstractmethod
    def listing(self) -> Iterable[Post]:
        """Return every post, newest first. It may be lazy."""

    @abstractmethod
    def save(self, post: Post | None, changes: Changes) -> Post:
        """Change `post`, or create one if it is None, and return it as stored.

        Use a single request, and never resend it. Raise `Failed` if the post no longer exists.
        """

    @abstractmethod
    def delete(self, post: Post) -> None:
        """Delete one of our drafts."""

    def get(self, post_id: str) -> Post | None:
        """Return the post with this id, or None. Override it if the site can do that directly."""
        for post in self.listing():
            if post.id == post_id:
                return post
        return None

    def body_of(self, article: Article) -> str:
        """Return the body to send, without its marker."""
        return article.linked_html

    def marked(self, submission: Submission) -> str:
        """Return the body to send, with its marker."""
        return append(self.body_of(submission.article), self.marker_of(submission))

    def marker_of(self, submission: Submission) -> str:
        """Return the marker as HTML. Override it if the site needs something around it."""
        return plain_marker(submission.key, submission.label, hidden=submission.hides_marker)

    def as_stored(self, body: str) -> str:
        """Return what the site will make of this body. Override it if the site rewrites markup."""
        return body

    def changed_text(self, post: Copy, submission: Submission) -> str | None:
        """Return what the site did to the article's words, or None if it has them all in order."""
        sent = strip_markers(self.body_of(submission.article))
        return text_change(_without_tags(sent), _without_tags(post.body))

    def copy_of(self, post: Post) -> Copy:
        """Describe a post of a listing, whichever key it has, if any."""
        return self._copy(post, _first_key(post))

    def values_of(self, post: Post) -> Mapping[str, FieldValue]:
        """Return the post's fields, for a merge. Override it with `wanted_of` to have more.

        By default a new body comes with a whole article, so BODY stands for all of that.
        """
        whole = [text_value(part) for part in (post.title, strip_markers(post.body), post.rest)]
        return {
            TITLE: text_value(post.title),
            BODY: digest(":".join(whole)),
            DATE: date_value(post.date),
        }

    def wanted_of(self, article: Article) -> Mapping[str, Wanted]:
        """Return what the article asks of each field that `values_of` names."""
        date = None if article.local_date else date_value(article.date)
        return {
            TITLE: Wanted(input_digest(article, "title"), text_value(article.title)),
            BODY: Wanted(input_digest(article, *article.given - _NOT_CONTENT), None),
            DATE: Wanted(input_digest(article, "date", "local_date"), date),
        }

    def left_out(self, article: Article) -> tuple[str, ...]:
        """Return a warning for each field of the article that the site has no place for."""
        return left_out(article, self.carries)

    def now(self) -> datetime:
        """Return the time. Override it to use the site's clock, where that can be had."""
        return datetime.now(UTC)

    def look(self, queries: Sequence[Query]) -> list[Look]:
        """Return every copy of each key, in any status. Raises whatever `search` raises."""
        copies_by_key: dict[str, dict[str, Copy]] = {query.key: {} for query in queries}
        for post in self.search(list(copies_by_key)):
            for key in _keys(post) & copies_by_key.keys():
                copies_by_key[key][post.id] = self._copy_in_full(post, key)
        return [self._with_recorded_post(query, copies_by_key[query.key]) for query in queries]

    def still_has(self, draft: Copy) -> bool | None:
        """Whether the draft exists and carries its key. None if only `listing` can be asked."""
        post = self.get(draft.id)
        if post:
            return draft.key in _keys(post)
        # A listing that lacks the draft may be as stale as the search that did.
        has_own_get = type(self).get is not SimpleSession.get
        return False if has_own_get else None

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        """Return, for each article, why the site cannot take it, or None if it can."""
        return each(self._check_status_and_fields, articles)

    def wanted(self, submissions: Sequence[Submission]) -> list[Mapping[str, Wanted]]:
        """Return what each article asks of each field."""
        return [self.wanted_of(submission.article) for submission in submissions]

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        """Create a draft of each article. One that loses a stamp is deleted, and fails."""
        return each(self._stage_one, submissions)

    def confirm(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[bool]:
        """Return whether each draft still has its visible marker."""
        return ["marker" in draft.stamps for draft, _ in drafts]

    def claim(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        """Rewrite each abandoned draft as this writer's own, and return it as stored."""

        def claim_one(pair: tuple[Copy, Submission]) -> Copy:
            draft, submission = pair
            return self._write_draft(self._seen[draft.id], submission)

        return each(claim_one, drafts)

    def promote(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        """Give each draft its real status, slug and date, and return it as stored."""
        return each(lambda pair: self._promote_one(*pair), drafts)

    def update(self, posts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        """Write what has changed of each final post, and return it as stored."""
        return each(lambda pair: self._update_one(*pair), posts)

    def set_status(self, posts: Sequence[tuple[Copy, StatusChange]]) -> list[Answer]:
        """Give each post its status and date, without its body, and return it as stored."""
        return each(lambda pair: self._set_status_of(*pair), posts)

    def discard(self, drafts: Sequence[Copy]) -> list[PressonceError | None]:
        """Delete each draft. Returns None for one that is now gone, and an error otherwise."""

        def discard_one(draft: Copy) -> None:
            post = self._seen.get(draft.id) or self.get(draft.id)
            if post:
                self.delete(post)

        return each(discard_one, drafts)

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        """Turn each post into a draft that is noted as removed. Returns None or an error each."""

        def unpublish(copy: Copy) -> None:
            post = self.get(copy.id)
            if post:
                note = _note_with_state(post, copy.key, "removed")
                self.save(post, Changes(note=note, status="draft"))

        return each(unpublish, posts)

    def recent(self, matching: str = "") -> list[Copy]:
        """Return the newest 100 posts, or those of the newest 1,000 whose title matches."""
        limit = 1000 if matching else 100
        newest = islice(self.listing(), limit)
        return [self.copy_of(post) for post in newest if matching in post.title]

    def keyed(self) -> Iterator[Copy]:
        """Return a copy for each key on each of the site's posts."""
        return (self._copy(post, key) for post in self.listing() for key in _keys(post))

    def resolve(self, reference: str) -> Copy:
        """Return the post with this id or URL. Raises `Failed` if there is none."""
        wanted = reference.rstrip("/")
        for post in self.listing():
            url = (post.url or "").rstrip("/")
            if wanted in (post.id, url):
                return self.copy_of(post)
        raise Failed(f"There is no post {reference}. Nothing was changed.")

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        """Note an existing post as final, and return it as stored. Raises as `save` does."""
        # Only the note: a body that the site has converted once would not survive being sent back.
        current = self._seen[post.id]
        note = _note_with_state(current, key, "final")
        saved = self.save(current, Changes(note=note))
        return self._copy(saved, key)

    def _with_recorded_post(self, query: Query, copies: dict[str, Copy]) -> Look:
        """A person may have deleted both stamps, and then only the receipt leads to the post."""
        found = tuple(copies.values())
        if not query.receipt or query.receipt.post_id in copies:
            return Look(found)
        post = self.get(query.receipt.post_id)
        if post and query.key in _keys(post):  # the search lags behind
            return Look((*found, self._copy_in_full(post, query.key)))
        if post and not _keys(post):
            return Look(found, under_recorded_id=self._copy_in_full(post, query.key))
        return Look(found)

    def _check_status(self, status: str) -> None:
        if status not in self.statuses:
            raise Failed(
                f"This destination has no status {status!r}. Nothing was written. "
                f"It has: {', '.join(self.statuses)}."
            )

    def _check_status_and_fields(self, article: Article) -> None:
        self._check_status(article.status)
        unsupported = (_NEVER_LEFT_OUT - self.carries) & article.given
        if unsupported:
            raise Failed(
                f"This destination cannot take the {min(unsupported)}. Nothing was written."
            )

    def _stage_one(self, submission: Submission) -> Copy:
        draft = self._write_draft(None, submission)
        if "marker" in draft.stamps and draft.owner == submission.token:
            return draft
        # A retry might not find this draft, so it must not go public.
        self.delete(self._seen[draft.id])
        raise Failed(
            "The site did not keep the visible marker or our note, so nothing was published."
        )

    def _new_note(self, submission: Submission, state: str) -> Note:
        article = submission.article
        note = Note(
            key=submission.key,
            state=state,
            fingerprint=submission.fingerprint,
            status=article.status,
            text_digest=words_digest(article.title, self.body_of(article)),
            written_at=f"{self.now().timestamp():.0f}",
            source=article.source or "",
        )
        return note.with_revision(article.revision)

    def _write_draft(self, post: Post | None, submission: Submission) -> Copy:
        changes = Changes(
            note=str(self._new_note(submission, submission.token)),
            status="draft",
            body=self.marked(submission),
            article=submission.article,
        )
        saved = self.save(post, changes)
        self._own_versions[saved.id] = _version(saved)
        return self._copy_in_full(saved, submission.key)

    def _promote_one(self, copy: Copy, submission: Submission) -> Copy:
        article = submission.article
        draft = self._seen[copy.id]
        note = self._new_note(submission, "final")._replace(expected=self._expected(draft))
        line = self._line(note, submission.memo)
        saved = self.save(draft, Changes(note=line, status=article.status, placing=article))
        final = self._with_warnings(saved, submission)
        if (saved.title, saved.body) == (draft.title, draft.body):
            # `Post.rest` may hold the slug, which this very write has set.
            return replace(final, vouched=frozenset({TITLE, BODY}))
        return final

    def _update_one(self, copy: Copy, submission: Submission) -> Copy:
        post = self._as_judged(copy)
        article = submission.article
        edit = submission.edit
        assert edit
        last_note = _note_of(post, copy.key)
        note = self._new_note(submission, "final")
        note = note._replace(revision=note.revision or last_note.revision)
        is_noted = (note.fingerprint, note.revision) == (last_note.fingerprint, last_note.revision)
        if is_noted and not edit.names:  # it landed, and only the reply was lost
            return self._with_warnings(post, submission)

        changes = Changes(note="", status=edit.status, edit=edit)
        if edit.sets or edit.fields - {DATE}:
            changes = replace(changes, body=self.marked(submission), article=article)
        if DATE in edit.fields:
            changes = replace(changes, placing=article)
            if not (article.date or article.local_date):
                changes = replace(changes, date=self._date_for(post, edit.status or post.status))
        elif changes.article:
            # It may have been rescheduled since the input last spoke of its date.
            same_date = {"date": post.date, "local_date": None}
            changes = replace(changes, placing=article.model_copy(update=same_date))

        if BODY in edit.fields:
            body = self.as_stored(self.marked(submission))
            as_sent = replace(post, title=article.title, body=body)
            note = note._replace(expected=self._expected(as_sent))
        elif TITLE not in edit.fields:
            note = note._replace(expected=last_note.expected)
        saved = self.save(post, replace(changes, note=self._line(note, submission.memo)))
        return self._with_warnings(saved, submission)

    def _set_status_of(self, copy: Copy, change: StatusChange) -> Copy:
        self._check_status(change.status)
        post = self._as_judged(copy)
        note = _note_of(post, copy.key)._replace(state="final").with_revision(change.revision)
        changes = Changes(
            note=self._line(note, change.memo),
            status=None if post.status == change.status else change.status,
            date=self._date_for(post, change.status, change.date),
        )
        return self._copy_in_full(self.save(post, changes), copy.key)

    def _date_for(self, post: Post, status: str, asked: datetime | None = None) -> datetime | None:
        """Return the date to send, if any. With none asked for, a public post is live at once."""
        date = asked
        if not asked and status in PUBLIC and post.status != "publish":
            now = self.now().replace(microsecond=0)
            if post.date and post.date > now:
                date = now
        if not date or date == post.date:
            return None
        if not self.can_reschedule:
            raise Failed(
                "This destination can only take a post's date from an article. Nothing was "
                "written. Give the article the date, and publish it with --update."
            )
        return date

    def _as_judged(self, copy: Copy) -> Post:
        """Return the post, unless a later read has shown a save that the engine has not seen."""
        post = self._seen[copy.id]
        if _last_save(post) != copy.last_save:
            raise Deferred(f"Post {post.id} was saved after it was read.", retry_after=0.2)
        return post

    def _line(self, note: Note, memo: str) -> str:
        return str(note.with_memo(memo) if self.keeps_memo else note)

    def _expected(self, post: Post) -> str:
        return "_".join(_digests_to_vouch_by(self.values_of(post)).values())

    def _with_warnings(self, post: Post, submission: Submission) -> Copy:
        warnings = self.left_out(submission.article)
        if submission.hides_marker:
            warnings += still_shown(post.body, submission.key)
        copy = self._copy_in_full(post, submission.key)
        # A body that this write left alone may be a person's.
        has_our_body = not submission.edit or BODY in submission.edit.fields
        change = has_our_body and self.changed_text(copy, submission)
        if change:
            warnings += (f"The site changed the body's text as it saved it: {change}.",)
        return replace(copy, warnings=warnings)

    def _copy_in_full(self, post: Post, key: str) -> Copy:
        """As `_copy`, with what a merge needs, which is too slow to work out for a listing."""
        values = self.values_of(post)
        expected = _note_of(post, key).expected.split("_")
        digests = _digests_to_vouch_by(values)
        vouched = frozenset(name for name in digests if digests[name] in expected)
        return replace(self._copy(post, key), values=values, vouched=vouched)

    def _copy(self, post: Post, key: str) -> Copy:
        """Describe a post as a copy of `key`, and remember it for the writes that follow."""
        self._seen[post.id] = post
        markers = read_markers(post.body)
        body = strip_markers(post.body, markers)
        text_digest = words_digest(post.title, body)

        stamps: list[Stamp] = []
        if any(marker.key == key for marker in markers):
            stamps.append("marker")
        note = Note.find(post.note)
        if not note or note.key != key:
            note = Note(key)
        elif self.has_metadata:
            stamps.append("metadata")

        state = _state(post, note)
        is_staged = state == "staged"
        return Copy(
            key=key,
            id=post.id,
            rank=post.rank,
            state=state,
            status=post.status,
            url=post.url,
            post_type=post.post_type,
            title=post.title,
            body=body,
            date=post.date,
            stamps=tuple(stamps),
            fingerprint=note.fingerprint or None,
            words=text_digest,
            version=_version(post),
            asked=note.status or None,
            source=note.source or None,
            was_dated=bool(post.date),
            memo=note.memo,
            revision=int(note.revision) if note.revision else None,
            last_save=_last_save(post),
            owner=note.state if is_staged else None,
            edited=is_staged and self._is_edited(post, note, text_digest),
        )

    def _is_edited(self, draft: Post, note: Note, text_digest: str) -> bool:
        """Whether a person has changed a staged draft."""
        if draft.date:  # we stage without one, so somebody published or dated it
            return True
        if self._own_versions.get(draft.id) == _version(draft):
            return False
        return was_edited(
            text_differs=text_digest != note.text_digest,
            sent_at=int(note.written_at),
            saved_at=_saved_at(draft, note),
            was_saved_again=lambda: not draft.created or draft.created != draft.modified,
        )


def _state(post: Post, note: Note) -> Literal["staged", "final", "removed"]:
    if post.status == "trash" and note.state == "final":
        return "removed"
    if post.status in PUBLIC or note.state == "final":
        return "final"
    if note.state == "removed":
        return "removed"
    return "staged"


def _without_tags(body: str) -> str:
    """An attribute may hold a >, and what follows it is no part of the text."""
    return HTML_TOKEN.sub(lambda token: token[0] if token["raw"] else " ", body)


def _saved_at(post: Post, note: Note) -> float:
    if post.modified:
        return post.modified.timestamp()
    return int(note.written_at)


def _note_of(post: Post, key: str) -> Note:
    note = Note.find(post.note)
    return note if note and note.key == key else Note(key)


def _digests_to_vouch_by(values: Mapping[str, FieldValue]) -> dict[str, str]:
    """One for each field, so that a person's new title casts no doubt on the body."""
    return {name: digest(f"{name}:{values[name]}") for name in (TITLE, BODY)}


def _last_save(post: Post) -> str:
    return digest(f"{post.modified}:{post.status}:{_version(post)}")


def _note_with_state(post: Post, key: str, state: str) -> str:
    note = Note.find(post.note) or Note(key)
    return str(note._replace(state=state))


def _keys(post: Post) -> set[str]:
    keys = {marker.key for marker in read_markers(post.body)}
    note = Note.find(post.note)
    if note:
        keys.add(note.key)
    return keys


def _first_key(post: Post) -> str:
    return min(_keys(post), default="")


def _version(post: Post) -> str:
    """Return a digest of all that an update would overwrite. Ledgers store it."""
    parts = [post.title, post.body, post.rest, str(post.status in PUBLIC), str(post.date)]
    return digest("\0".join(parts))
