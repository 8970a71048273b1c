"""One call's writes to WordPress, a batch at a time, and what it has learned from them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import compress

from pressonce._util.concurrency import in_parallel
from pressonce.content.marker import add_marker
from pressonce.destinations.protocol import Answer, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import KEY_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.reading import as_copy, is_edited_draft, version_of
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.strategy import NewPost
from pressonce.destinations.wordpress.write import drafts
from pressonce.destinations.wordpress.write.composer import Composed
from pressonce.destinations.wordpress.write.fields import (
    fields_sent_apart,
    with_fields,
    write_fields,
)
from pressonce.errors import Deferred, PressonceError
from pressonce.model.article import PUBLIC
from pressonce.model.copy import Copy

_OVERDUE = timedelta(minutes=5)


class PostWriter:
    """Stages, promotes and updates posts. Each write returns one result per post, in order."""

    def __init__(self, site: Site, finder: Finder) -> None:
        self._site = site
        self._api = site.api
        self._finder = finder
        self.composed: dict[str, Composed] = {}
        """The prepared fields of each job, by key."""
        self.stamped: set[int] = set()
        """The posts whose key field this call has seen saved."""
        self._written_versions: dict[int, str] = {}
        self._touched: set[int] = set()
        self._drafts: dict[int, Row] = {}
        self._warnings: dict[int, tuple[str, ...]] = {}
        self._awaiting_fields: dict[int, Row] = {}
        self._fields_sent_ahead: dict[int, Mapping[str, str]] = {}

    def copy_of(self, row: Row, key: str, *, is_reply: bool = False) -> Copy:
        """Return the row as a copy, with what this call knows of it.

        A reply to our own write is not checked for a person's edit.
        """
        if row.id in self.stamped:
            row = replace(row, meta={KEY_FIELD: key, **row.meta})
        edit_check = None if is_reply else self._is_edited
        copy = as_copy(row, key, edit_check)
        if copy.state == "staged":
            self._drafts[row.id] = row
        else:
            self._drafts.pop(row.id, None)
        warnings = self._warnings.get(row.id, ())
        if row.status == "future" and row.date and row.date < self._site.http.now() - _OVERDUE:
            warnings += (
                "The site has missed this post's scheduled time. Check that its cron runs.",
            )
        return replace(copy, warnings=copy.warnings + warnings)

    def has_written(self, row: Row) -> bool:
        """Whether this call has saved the post, and so has tried its custom fields already."""
        return row.id in self._written_versions

    def rows_of(self, staged: Sequence[Copy]) -> list[Row]:
        """Return these drafts as this call last saw them."""
        return [self._drafts[int(copy.id)] for copy in staged if int(copy.id) in self._drafts]

    def create(self, submissions: Sequence[Submission]) -> list[Row | PressonceError]:
        """Create the drafts, and delete any that the site spoiled. Call `finish` next."""
        posts = [
            NewPost(submission, self._staging(submission, is_new=True), self._promotion(submission))
            for submission in submissions
        ]
        replies = self._site.strategy.create(posts)
        return [
            self._vet_new_draft(reply, submission)
            for reply, submission in zip(replies, submissions, strict=True)
        ]

    def finish(
        self,
        replies: Sequence[Row | PressonceError],
        submissions: Sequence[Submission],
        *,
        is_new: bool,
    ) -> list[Answer]:
        """Add the custom fields that each write could not carry, and note what the site dropped.

        A draft whose fields are delayed is still reported, so that it is never taken for lost.
        `promote` holds it back until they are there.
        """
        saved = [
            (reply, submission)
            for reply, submission in zip(replies, submissions, strict=True)
            if isinstance(reply, Row)
        ]
        try:
            self._add_fields(saved, is_new=is_new)
        except Deferred:
            for row, submission in saved:
                self._note_saved(row, submission)
                self._awaiting_fields[row.id] = row
        return self._answers(replies, submissions)

    def confirm(self, staged: Pairs) -> list[bool]:
        """Return whether each draft was saved whole, and finish those that were."""
        verdicts = []
        whole_rows = []
        whole_submissions = []
        rows = [self._drafts[int(copy.id)] for copy, _ in staged]
        # No claim will rewrite these drafts, so a save that changed no text must be found now.
        saved_again = in_parallel(self._was_saved_again, rows)
        self._touched.update(row.id for row in compress(rows, saved_again))
        for row, submission in zip(rows, _submissions(staged), strict=True):
            is_whole = row.id not in self._touched and self._is_whole(row, submission)
            verdicts.append(is_whole)
            if is_whole:
                whole_rows.append(row)
                whole_submissions.append(submission)
        self.finish(whole_rows, whole_submissions, is_new=False)
        return verdicts

    def claim(self, staged: Pairs) -> list[Answer]:
        """Take over existing drafts by writing our own article and seal to them."""
        changes = [(copy, self._staging(submission, is_new=False)) for copy, submission in staged]
        # The reply may show a rival's later claim, so it is not judged as a new draft is.
        replies = self._save(changes)
        return self.finish(replies, _submissions(staged), is_new=False)

    def promote(self, staged: Pairs) -> list[Answer]:
        """Give each draft its final status, slug and date.

        Raises `Deferred`, with no draft promoted, while a custom field is delayed.
        """
        self._add_delayed_fields(staged)

        # After a race the winner may be `KEY-2`, but only the bare key is asked for as an old slug.
        renames: list[tuple[Copy, Fields]] = []
        for copy, _ in staged:
            row = self._drafts.get(int(copy.id))
            if row and row.slug.startswith(f"{copy.key}-"):
                renames.append((copy, {"slug": copy.key}))
        self._save_beforehand(renames)

        replies = self._save([(copy, self._promotion(submission)) for copy, submission in staged])
        return self._answers(replies, _submissions(staged))

    def update(self, posts: Pairs) -> list[Answer]:
        """Replace each post with its new article."""
        changes = []
        going_public = []
        for copy, submission in posts:
            fields = drafts.revision(self._site, submission, self._fields(submission))
            changes.append((copy, fields))
            if fields["status"] in PUBLIC and copy.status not in PUBLIC:
                going_public.append((copy, submission, fields))
        if going_public:
            self._prepare_for_hooks(going_public)
        self._send_fields_ahead(posts)
        replies = self._save(changes)
        for position, reply in enumerate(replies):
            if isinstance(reply, Row):
                replies[position] = with_fields(reply, self._fields_sent_ahead.get(reply.id, {}))
        return self.finish(replies, _submissions(posts), is_new=False)

    def stamp(self, row: Row, key: str, label: str, *, hidden: bool = False) -> Copy:
        """Put the key on an existing post. Raises the site's error if it refuses."""
        fields = self._stamping(row, key, label, hidden=hidden)
        if fields:
            [reply] = self._api.update([(row.type, row.id, fields)])
            if isinstance(reply, PressonceError):
                raise reply
            row = reply
        written = write_fields(self._site, [(row, {KEY_FIELD: key})], is_new=False)
        copy = as_copy(written.rows[row.id], key)
        return replace(copy, warnings=copy.warnings + written.warnings)

    def _add_fields(self, saved: Sequence[tuple[Row, Submission]], *, is_new: bool) -> None:
        wanted = [(row, drafts.custom_fields(submission)) for row, submission in saved]
        written = write_fields(self._site, wanted, is_new=is_new)
        for row, submission in saved:
            self._note_saved(written.rows[row.id], submission)
            self._warnings[row.id] += written.warnings
            self._awaiting_fields.pop(row.id, None)

    def _add_delayed_fields(self, staged: Pairs) -> None:
        delayed = [
            (self._awaiting_fields[int(copy.id)], submission)
            for copy, submission in staged
            if int(copy.id) in self._awaiting_fields
        ]
        with _holding_up_the_post():
            self._add_fields(delayed, is_new=False)

    def _send_fields_ahead(self, posts: Pairs) -> None:
        """Once a post has its new text it counts as updated, so its fields must be there first."""
        wanted = []
        for copy, submission in posts:
            fields = fields_sent_apart(self._site, submission.article)
            # They are sent once, or their requests could make every try too late for its look.
            if fields and int(copy.id) not in self._fields_sent_ahead:
                row = Row(id=int(copy.id), type=copy.post_type, status=copy.status)
                wanted.append((row, fields))
        with _holding_up_the_post():
            written = write_fields(self._site, wanted, is_new=False)
        for row in written.rows.values():
            self._fields_sent_ahead[row.id] = row.meta

    def _fields(self, submission: Submission) -> Fields:
        return self.composed[submission.key].fields

    def _staging(self, submission: Submission, *, is_new: bool) -> Fields:
        return drafts.staging(self._site, submission, self._fields(submission), is_new=is_new)

    def _promotion(self, submission: Submission) -> Fields:
        return drafts.promotion(submission, self._fields(submission))

    def _stamping(self, row: Row, key: str, label: str, *, hidden: bool) -> Fields:
        """Return the fields that give this post the stamps that it lacks."""
        copy = as_copy(row, key)
        fields: Fields = {}
        if "marker" not in copy.stamps:
            fields["content"] = add_marker(row.content, key, label, hidden=hidden)
        if copy.owner:  # our own unfinished draft, which now counts as final
            fields["password"] = ""
            if key in row.slug:
                fields["slug"] = ""
        lacks_key_field = "metadata" not in copy.stamps
        if lacks_key_field and self._site.strategy.native_fields(row.type, [KEY_FIELD]):
            fields["meta"] = {KEY_FIELD: key}
        if fields and row.tags:  # a save that leaves them out can swap them: see `drafts.promotion`
            fields["tags"] = list(row.tags)
        return fields

    def _vet_new_draft(
        self, reply: Row | PressonceError, submission: Submission
    ) -> Row | PressonceError:
        """Tell the finder of a create. A flawed draft is deleted, and its flaw returned."""
        if isinstance(reply, Row):
            flaw = drafts.flaw(self._site, reply, submission)
            if not flaw:
                self._finder.staged(submission.key, reply)
                return reply
            self._api.delete([(reply.type, reply.id)])
            reply = flaw
        self._finder.staged(submission.key, None)
        return reply

    def _is_whole(self, row: Row, submission: Submission) -> bool:
        if drafts.flaw(self._site, row, submission):
            return False
        return not drafts.missing(row, self._fields(submission))

    def _note_saved(self, row: Row, submission: Submission) -> None:
        composed = self.composed[submission.key]
        dropped = drafts.dropped(row, submission, composed.fields)
        self._written_versions[row.id] = version_of(row)
        self._warnings[row.id] = composed.warnings + dropped
        if row.meta.get(KEY_FIELD) == submission.key:
            self.stamped.add(row.id)

    def _prepare_for_hooks(self, posts: Sequence[tuple[Copy, Submission, Fields]]) -> None:
        """Save the new terms, image and custom fields first, so that the publish hooks see them."""
        changes = []
        custom_fields = []
        for copy, submission, fields in posts:
            row = self._api.get(copy.post_type, int(copy.id))
            unsaved = _unsaved_late_fields(row, fields)
            if unsaved:
                changes.append((copy, unsaved))
            if row:
                custom_fields.append((row, drafts.custom_fields(submission)))
        self._save_beforehand(changes)
        with _holding_up_the_post():
            write_fields(self._site, custom_fields, is_new=False)

    def _save(self, changes: Sequence[tuple[Copy, Fields]]) -> list[Row | PressonceError]:
        posts = [(copy.post_type, int(copy.id), fields) for copy, fields in changes]
        return self._api.update(posts)

    def _save_beforehand(self, changes: Sequence[tuple[Copy, Fields]]) -> None:
        """Send writes that must be over before the public one. Raises if one may not be."""
        if not changes:
            return
        for reply in self._save(changes):
            if isinstance(reply, Deferred):
                raise reply

    def _answers(
        self, replies: Sequence[Row | PressonceError], submissions: Sequence[Submission]
    ) -> list[Answer]:
        pairs = zip(replies, submissions, strict=True)
        return [self._answer(reply, submission) for reply, submission in pairs]

    def _answer(self, reply: Row | PressonceError, submission: Submission) -> Answer:
        if isinstance(reply, SiteError):
            return drafts.explained(reply, submission.article)
        if isinstance(reply, PressonceError):
            return reply
        copy = self.copy_of(reply, submission.key, is_reply=True)
        if copy.state != "final":
            return copy
        surprises = drafts.surprises(reply, submission.article)
        return replace(copy, warnings=copy.warnings + surprises)

    def _was_saved_again(self, draft: Row) -> bool:
        seal = Seal.read(draft.password)
        return bool(seal and seal.unrevised and self._api.has_revisions(draft))

    def _is_edited(self, row: Row, text_digest: str) -> bool:
        if row.id in self._touched:
            return True
        if self._written_versions.get(row.id) == version_of(row):
            return False  # it is just as this call left it
        return is_edited_draft(row, text_digest, self._api.has_revisions)


@contextmanager
def _holding_up_the_post() -> Iterator[None]:
    """A field's edit that went unanswered leaves no doubt of the post, whose write is not sent."""
    try:
        yield
    except Deferred as error:
        raise Deferred(
            f"The post waits for its custom fields. {error}", retry_after=error.retry_after
        ) from None


def _submissions(pairs: Pairs) -> list[Submission]:
    return [submission for _, submission in pairs]


def _unsaved_late_fields(row: Row | None, fields: Fields) -> Fields:
    """Return the fields that REST saves only after its hooks, and that the row does not have."""
    unsaved: Fields = {}
    for name in drafts.AFTER_THE_ROW:
        stored = getattr(row, name, None)
        if isinstance(stored, tuple):
            stored = sorted(stored)
        if name in fields and fields[name] != stored:
            unsaved[name] = fields[name]
    meta = fields.get("meta", {})
    if row and any(row.meta.get(name) != value for name, value in meta.items()):
        unsaved["meta"] = meta
    return unsaved
