"""One call's writes to WordPress, a batch at a time, and what it has learned from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pressonce.content.marker import add_marker
from pressonce.destinations.protocol import Answer, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import KEY_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.reading import as_copy, is_edited_draft, version_of
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write import drafts
from pressonce.destinations.wordpress.write.composer import Composed
from pressonce.errors import Deferred, PressonceError
from pressonce.model.article import PUBLIC
from pressonce.model.copy import Copy

_OVERDUE = timedelta(minutes=5)


class PostWriter:
    def __init__(self, site: Site, finder: Finder) -> None:
        self._site, self._api, self._finder = site, site.api, finder
        self.composed: dict[str, Composed] = {}
        self.stamped: set[int] = set()
        self._versions: dict[int, str] = {}
        self._drafts: dict[int, Row] = {}
        self._warnings: dict[int, tuple[str, ...]] = {}

    def copy_of(self, row: Row, key: str, *, is_reply: bool = False) -> Copy:
        if row.id in self.stamped:
            row = replace(row, meta={KEY_FIELD: key, **row.meta})
        copy = as_copy(row, key, None if is_reply else self._is_edited)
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

    def create(self, submissions: Sequence[Submission]) -> list[Row | PressonceError]:
        """The first half of a stage. `finish` is the second."""
        posts = [(s.article.post_type, self._staging(s, is_new=True)) for s in submissions]
        if companion := self._site.companion():
            rows = companion.create(
                [(s, p[1], self._promotion(s)) for s, p in zip(submissions, posts, strict=True)]
            )
        else:
            rows = self._api.create(posts)
        for n, (row, submission) in enumerate(zip(rows, submissions, strict=True)):
            if isinstance(row, Row) and (flaw := drafts.flaw(self._site, row, submission)):
                self._api.delete([(row.type, row.id)])
                rows[n] = row = flaw
            self._finder.staged(submission.key, row if isinstance(row, Row) else None)
        return rows

    def finish(
        self,
        replies: Sequence[Row | PressonceError],
        submissions: Sequence[Submission],
        *,
        is_new: bool,
    ) -> list[Answer]:
        """Give each post the custom fields that its write could not carry, and note what the site dropped."""
        saved = [
            (row, s) for row, s in zip(replies, submissions, strict=True) if isinstance(row, Row)
        ]
        stored = self._site.write_fields(
            [(row, drafts.custom_fields(s)) for row, s in saved], is_new=is_new
        )
        for reply, submission in saved:
            row, composed = stored[reply.id], self.composed[submission.key]
            self._versions[row.id] = version_of(row)
            self._warnings[row.id] = composed.warnings + drafts.dropped(
                row, submission, composed.fields
            )
            if row.meta.get(KEY_FIELD) == submission.key:
                self.stamped.add(row.id)
        return [self._answer(reply, s) for reply, s in zip(replies, submissions, strict=True)]

    def confirm(self, staged: Pairs) -> list[bool]:
        pairs = [(self._drafts[int(copy.id)], submission) for copy, submission in staged]
        whole = [
            (row, s)
            for row, s in pairs
            if not (
                drafts.flaw(self._site, row, s) or drafts.missing(row, self.composed[s.key].fields)
            )
        ]
        self.finish(
            [row for row, _ in whole], [submission for _, submission in whole], is_new=False
        )
        return [pair in whole for pair in pairs]

    def claim(self, staged: Pairs) -> list[Answer]:
        # The reply may show a rival's later claim, so it is not judged as a new draft is.
        rows = self._api.update(
            [(c.post_type, int(c.id), self._staging(s, is_new=False)) for c, s in staged]
        )
        return self.finish(rows, [submission for _, submission in staged], is_new=False)

    def promote(self, staged: Pairs) -> list[Answer]:
        # After a race the winner may be `KEY-2`, but only the bare key is asked for as an old slug.
        numbered = [
            c
            for c, _ in staged
            if (row := self._drafts.get(int(c.id))) and row.slug.startswith(f"{c.key}-")
        ]
        self._first([(copy, {"slug": copy.key}) for copy in numbered])
        rows = self._api.update([(c.post_type, int(c.id), self._promotion(s)) for c, s in staged])
        return [
            self._answer(row, submission) for row, (_, submission) in zip(rows, staged, strict=True)
        ]

    def update(self, posts: Pairs) -> list[Answer]:
        changes = [
            (copy, drafts.revision(self._site, s, self.composed[s.key].fields)) for copy, s in posts
        ]
        going_public = [
            (c, fields)
            for c, fields in changes
            if fields["status"] in PUBLIC and c.status not in PUBLIC
        ]
        if going_public:  # the publish hooks must see the new terms, image and fields
            rows = {
                row.id: row
                for c, _ in going_public
                if (row := self._api.get(c.post_type, int(c.id)))
            }
            later = [
                (copy, _not_yet_on(rows.get(int(copy.id)), fields)) for copy, fields in going_public
            ]
            self._first([(copy, fields) for copy, fields in later if fields])
            wanted = [
                (rows[int(c.id)], drafts.custom_fields(s)) for c, s in posts if int(c.id) in rows
            ]
            self._site.write_fields(wanted, is_new=False)
        replies = self._api.update(
            [(copy.post_type, int(copy.id), fields) for copy, fields in changes]
        )
        return self.finish(replies, [submission for _, submission in posts], is_new=False)

    def stamp(self, row: Row, key: str, label: str) -> Copy:
        copy = as_copy(row, key)
        fields: Fields = (
            {} if "marker" in copy.stamps else {"content": add_marker(row.content, key, label)}
        )
        if copy.owner:  # our own unfinished draft, which now counts as final
            fields |= {"password": ""} | ({"slug": ""} if key in row.slug else {})
        if "metadata" not in copy.stamps and self._api.native_fields(row.type, [KEY_FIELD]):
            fields["meta"] = {KEY_FIELD: key}
        if fields and row.tags:  # a save that leaves them out can swap them: see `drafts.promotion`
            fields["tags"] = list(row.tags)
        if isinstance(
            stored := self._api.update([(row.type, row.id, fields)])[0] if fields else row,
            PressonceError,
        ):
            raise stored
        return as_copy(
            self._site.write_fields([(stored, {KEY_FIELD: key})], is_new=False)[row.id], key
        )

    def _staging(self, submission: Submission, *, is_new: bool) -> Fields:
        return drafts.staging(
            self._site, submission, self.composed[submission.key].fields, is_new=is_new
        )

    def _promotion(self, submission: Submission) -> Fields:
        return drafts.promotion(submission, self.composed[submission.key].fields)

    def _first(self, changes: Sequence[tuple[Copy, Fields]]) -> None:
        """Writes that must be over before the public one is sent."""
        for reply in (
            self._api.update([(c.post_type, int(c.id), fields) for c, fields in changes])
            if changes
            else ()
        ):
            if isinstance(reply, Deferred):
                raise reply

    def _answer(self, reply: Row | PressonceError, submission: Submission) -> Answer:
        if isinstance(reply, PressonceError):
            return (
                drafts.explained(reply, submission.article)
                if isinstance(reply, SiteError)
                else reply
            )
        copy = self.copy_of(reply, submission.key, is_reply=True)
        surprises = drafts.surprises(reply, submission.article) if copy.state == "final" else ()
        return replace(copy, warnings=copy.warnings + surprises)

    def _is_edited(self, row: Row, words: str) -> bool:
        return self._versions.get(row.id) != version_of(row) and is_edited_draft(
            row, words, self._api.has_revisions
        )


def _not_yet_on(row: Row | None, fields: Fields) -> Fields:
    def differs(name: str) -> bool:
        stored = getattr(row, name, None)
        return bool(fields[name] != (sorted(stored) if isinstance(stored, tuple) else stored))

    changes = {
        name: fields[name] for name in drafts.AFTER_THE_ROW if name in fields and differs(name)
    }
    is_meta_new = row and any(
        row.meta.get(name) != value for name, value in fields.get("meta", {}).items()
    )
    return changes | ({"meta": fields["meta"]} if is_meta_new else {})
