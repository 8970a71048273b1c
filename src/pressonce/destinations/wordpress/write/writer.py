"""One call's writes to WordPress, a batch at a time, and what it has learned from them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import compress

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce._util.deadline import starting_by
from pressonce.content.marker import add_marker
from pressonce.destinations.protocol import Answer, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import KEY_FIELD, MEMO_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.reading import as_copy, is_edited_draft, version_of
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.strategy import NewPost, without_sticky
from pressonce.destinations.wordpress.write import drafts, field_table, sticky
from pressonce.destinations.wordpress.write.composer import Composed
from pressonce.destinations.wordpress.write.fields import (
    custom_fields_of,
    fields_sent_apart,
    holding_up_the_post,
    write_fields,
    write_memos,
)
from pressonce.destinations.wordpress.write.meta_values import is_same
from pressonce.destinations.wordpress.write.read_back import in_full
from pressonce.errors import Deferred, PressonceError
from pressonce.model.change import custom_field
from pressonce.model.copy import Copy

_OVERDUE = timedelta(minutes=5)
_MOST_STAMPED_LATER = 4  # more would leave the look no request to go beside them


class PostWriter:
    """Stages and promotes posts. Each write returns one result per post, in order."""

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
        self._unstamped: list[tuple[Row, Submission]] = []
        self._awaiting_sticky: set[int] = set()
        self._refused_fields: dict[int, set[str]] = {}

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
        """Create the drafts, and delete any that the site spoiled. Call `finish_new` next."""
        replies = self._site.strategy.create([self._new_post(each) for each in submissions])
        for reply, submission in zip(replies, submissions, strict=True):
            if isinstance(reply, Row):
                key = submission.key
                self.composed[key] = self.composed[key].with_term_ids(reply.ids_of_named)
        vetted = [
            self._vet_new_draft(reply, submission)
            for reply, submission in zip(replies, submissions, strict=True)
        ]
        return self._stuck(vetted, submissions)

    def finish_new(
        self, replies: Sequence[Row | PressonceError], submissions: Sequence[Submission]
    ) -> list[Answer]:
        """As `finish`, but a few drafts that lack only our own fields wait for the next look."""
        saved = _saved(replies, submissions)
        can_wait = len(saved) <= _MOST_STAMPED_LATER and all(
            row.password and not fields_sent_apart(self._site, submission.article)
            for row, submission in saved
        )
        if not can_wait:
            return self.finish(replies, submissions, is_new=True)
        self._await_fields(saved)
        self._unstamped += saved
        return self._answers(replies, submissions)

    @property
    def has_unstamped_drafts(self) -> bool:
        """Whether `stamp_new_drafts` has anything to do."""
        return bool(self._unstamped)

    def stamp_new_drafts(self) -> None:
        """Write the fields that `finish_new` left. If that is delayed, `promote` tries again."""
        saved = self._unstamped
        self._unstamped = []
        with suppress(Deferred):
            self._add_fields(saved, is_new=True)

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
        saved = _saved(replies, submissions)
        try:
            self._add_fields(saved, is_new=is_new)
        except Deferred:
            self._await_fields(saved)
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
        # A worker that stopped just before its promote leaves a sticky draft, which takes no seal.
        rows = self.rows_of([copy for copy, _ in staged])
        sticky.set_on_drafts(self._site, [row for row in rows if row.sticky], sticky=False)
        changes = [(copy, self._claiming(copy, submission)) for copy, submission in staged]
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
        self._stick_drafts(staged)

        replies = self._save([(copy, self._promotion(submission)) for copy, submission in staged])
        return self._answers(self._stuck(replies, _submissions(staged)), _submissions(staged))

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
        wanted = []
        stale_memos = []
        for row, submission in saved:
            fields = drafts.custom_fields(self._site, submission)
            if any(not is_same(row.meta.get(name), value) for name, value in fields.items()):
                fields = drafts.with_memo(fields, submission)
            elif MEMO_FIELD in row.meta and not is_new:
                stale_memos.append((row, submission.memo))
            wanted.append((row, fields))
        with starting_by(math.inf):  # the edit saves no post, so it needs no fresh look
            written = write_fields(self._site, wanted, is_new=is_new)
        write_memos(self._site, stale_memos)
        for row, submission in saved:
            self._note_saved(written.rows[row.id], submission)
            self._warnings[row.id] += written.warnings
            sent = custom_fields_of(self._site, submission.article)
            absent = sent.keys() - written.rows[row.id].meta.keys()
            self._refused_fields[row.id] = absent
            self._awaiting_fields.pop(row.id, None)

    def _await_fields(self, saved: Sequence[tuple[Row, Submission]]) -> None:
        for row, submission in saved:
            self._note_saved(row, submission)
            self._awaiting_fields[row.id] = row

    def _add_delayed_fields(self, staged: Pairs) -> None:
        delayed = [
            (self._awaiting_fields[int(copy.id)], submission)
            for copy, submission in staged
            if int(copy.id) in self._awaiting_fields
        ]
        with holding_up_the_post():
            self._add_fields(delayed, is_new=False)

    def _fields(self, submission: Submission) -> Fields:
        return self.composed[submission.key].fields

    def _new_post(self, submission: Submission) -> NewPost:
        draft = self._staging(submission, is_new=True)
        media_ids = self.composed[submission.key].media_ids
        return NewPost(submission, draft, self._promotion(submission), media_ids)

    def _staging(self, submission: Submission, *, is_new: bool) -> Fields:
        return drafts.staging(self._site, submission, self._fields(submission), is_new=is_new)

    def _claiming(self, draft: Copy, submission: Submission) -> Fields:
        fields = self._staging(submission, is_new=False)
        row = self._drafts.get(int(draft.id))
        cleared = field_table.leftovers(row, fields) if row else {}
        if "terms" in cleared:
            fields["terms"] = cleared["terms"] | fields.get("terms", {})
        return cleared | fields

    def _stick_drafts(self, staged: Pairs) -> None:
        """This comes last, since any other XML-RPC edit of a sealed draft unsticks it."""
        wanted = [copy for copy, each in staged if each.article.sticky and copy.post_type == "post"]
        with holding_up_the_post():
            sticky.set_on_drafts(self._site, self.rows_of(wanted), sticky=True)

    def _stuck(
        self, replies: Sequence[Row | PressonceError], submissions: Sequence[Submission]
    ) -> list[Row | PressonceError]:
        """Stick each post that has just become final and could not be made sticky beforehand."""
        results = []
        for reply, submission in zip(replies, submissions, strict=True):
            is_final = isinstance(reply, Row) and not reply.password
            if isinstance(reply, Row) and is_final and sticky.is_lacking(reply, submission.article):
                stuck = caught(partial(sticky.set_on_final, self._site), reply)
                if isinstance(stuck, Row):
                    reply = replace(stuck, meta={**reply.meta, **stuck.meta})
                else:
                    self._awaiting_sticky.add(reply.id)
            results.append(reply)
        return results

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
        return not field_table.not_kept(row, self._fields(submission), staged=True)

    def _note_saved(self, row: Row, submission: Submission) -> None:
        composed = self.composed[submission.key]
        sent = custom_fields_of(self._site, submission.article)
        dropped = drafts.dropped(row, submission, composed.fields, sent)
        self._written_versions[row.id] = version_of(row)
        self._warnings[row.id] = composed.warnings + dropped
        if row.meta.get(KEY_FIELD) == submission.key:
            self.stamped.add(row.id)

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
        copy = in_full(self.copy_of(reply, submission.key, is_reply=True), reply)
        refused = {custom_field(name): "" for name in self._refused_fields.get(reply.id, ())}
        copy = replace(copy, values={**refused, **copy.values})
        if copy.state != "final":
            return copy
        placing = drafts.placing(submission.article)
        if reply.id in self._awaiting_sticky:
            surprises = (*drafts.surprises(reply, without_sticky(placing)), sticky.DELAYED)
        else:
            surprises = drafts.surprises(reply, placing)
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


def _saved(
    replies: Sequence[Row | PressonceError], submissions: Sequence[Submission]
) -> list[tuple[Row, Submission]]:
    pairs = zip(replies, submissions, strict=True)
    return [(reply, submission) for reply, submission in pairs if isinstance(reply, Row)]


def _submissions(pairs: Pairs) -> list[Submission]:
    return [submission for _, submission in pairs]
