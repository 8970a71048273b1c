"""The destination protocol, carried out on WordPress."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

import httpx

from pressonce.copies import Copy, Look
from pressonce.destinations.concurrency import chunks, in_parallel, together
from pressonce.destinations.protocol import Answer, Query, Session, Submission, answers
from pressonce.destinations.wordpress import drafts, routes
from pressonce.destinations.wordpress.address import is_same_site, settle
from pressonce.destinations.wordpress.api import BATCH, KEY_FIELD, Row, SiteError
from pressonce.destinations.wordpress.finder import Finder
from pressonce.destinations.wordpress.reading import as_copy, keys_in, version_of, was_edited
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered
from pressonce.receipt import Receipt

T = TypeVar("T")
R = TypeVar("R")
_OVERDUE = timedelta(minutes=5)
_NEEDS_PUBLISHING_RIGHTS = ("publish", "future", "private")


class WordPressSession(Session):
    def __init__(self, site: Site, *, writing: bool) -> None:
        self._site, self._api, self._writing = site, site.api, writing
        self._finder = Finder(site, writing=writing)
        self._batch = BATCH
        self._written: dict[int, str] = {}
        self._stamped: set[int] = set()
        self._drafts: dict[int, Row] = {}
        self._warnings: dict[int, tuple[str, ...]] = {}

    def expect(self, keys: Sequence[str]) -> None:
        self._finder.expect(keys)

    def look(self, queries: Sequence[Query]) -> list[Look]:
        found = self._finder.find(queries)
        rows = {row.id: row for some in found.rows.values() for row in some}
        if self._writing:
            # A receipt says which stamps hold, so an adopted post's field is read.
            adoptable = [r for r in rows.values() if not r.password and r.id not in self._stamped]
            rows.update({row.id: row for row in self._site.with_key_field(adoptable)})
        return [
            Look(
                tuple(self._copy(rows[row.id], key) for row in found.rows[key]),
                found.hidden.get(key, 0),
                key in found.busy,
            )
            for key in (query.key for query in queries)
        ]

    def read(self, receipts: Sequence[Receipt]) -> list[Copy | None]:
        rows = {
            str(row.id): row
            for kind in {receipt.post_type for receipt in receipts} & set(self._site.connect())
            for row in self._api.by_ids(kind, {int(r.post_id) for r in receipts if r.post_type == kind})
        }
        copies = (
            self._copy(row, receipt.key, is_reply=True)
            if (row := rows.get(receipt.post_id)) and receipt.key in keys_in(row)
            else None
            for receipt in receipts
        )
        return [copy if copy and copy.state == "final" else None for copy in copies]

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        refusals: list[PressonceError | None] = []
        probe = [] if self._site.companion() else [self._site.custom_fields]
        together(lambda: refusals.extend(map(self._refusal, submissions)), *probe)
        return refusals

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        def create(some: Sequence[Submission]) -> list[Answer]:
            posts = [(s.article.post_type, drafts.staging(self._site, s, is_new=True)) for s in some]
            if companion := self._site.companion():
                rows = companion.create(
                    [(s.key, *post, drafts.promotion(s)) for s, post in zip(some, posts, strict=True)]
                )
            else:
                rows = self._api.create(posts)
            return self._finish(rows, some, is_new=True)

        return self._in_batches(create, submissions)

    def confirm(self, staged: Sequence[tuple[Copy, Submission]]) -> list[bool]:
        pairs = [(self._drafts[int(copy.id)], submission) for copy, submission in staged]
        whole = [(row, submission) for row, submission in pairs if not drafts.flaw(self._site, row, submission)]
        self._finish([row for row, _ in whole], [submission for _, submission in whole], is_new=False)
        return [pair in whole for pair in pairs]

    def claim(self, staged: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        def rewrite(some: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
            posts = [(c.post_type, int(c.id), drafts.staging(self._site, s, is_new=False)) for c, s in some]
            return self._finish(self._api.update(posts), [s for _, s in some], is_new=False)

        return self._in_batches(rewrite, staged)

    def promote(self, staged: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        def promote(some: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
            # After a race the winner may be `KEY-2`, but only the bare key is asked for as an old slug.
            renames = [
                (copy.post_type, int(copy.id), {"slug": copy.key})
                for copy, _ in some
                if (draft := self._drafts.get(int(copy.id))) and draft.slug.startswith(f"{copy.key}-")
            ]
            for renamed in self._api.update(renames) if renames else ():
                if isinstance(renamed, Deferred):
                    raise renamed
            rows = self._api.update([(c.post_type, int(c.id), drafts.promotion(s)) for c, s in some])
            return [
                row if isinstance(row, PressonceError) else self._copy(row, copy.key, is_reply=True)
                for row, (copy, _) in zip(rows, some, strict=True)
            ]

        return self._in_batches(promote, staged)

    def discard(self, staged: Sequence[Copy]) -> list[PressonceError | None]:
        return self._in_batches(lambda some: self._api.delete([(c.post_type, int(c.id)) for c in some]), staged)

    def recent(self, matching: str = "") -> list[Copy]:
        self._site.connect()
        rows = self._api.posts("post", search=matching).rows
        return [as_copy(row, min(keys_in(row), default="")) for row in rows if row.status != "auto-draft"]

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        return self._in_batches(lambda some: self._api.trash([(c.post_type, int(c.id)) for c in some]), posts)

    def forget(self, keys: Sequence[str]) -> None:
        self._site.connect()
        if keys and (companion := self._site.companion()):
            companion.forget(keys)

    def routes(self, query: Query) -> dict[str, bool]:
        return routes.each_alone(self._site, query)

    def as_public(self, post: Copy) -> str | None:
        home, link = self._site.home, httpx.URL(post.url or "")
        # The user's extra headers go with every request, so no other host may be asked.
        return settle(link, lambda url: self._site.http.read("GET", url)).text if is_same_site(home, link) else None

    def _in_batches(self, work: Callable[[Sequence[T]], list[R]], items: Sequence[T]) -> list[R | PressonceError]:
        batches = in_parallel(lambda some: answers(work, some), chunks(items, self._batch, self._site.http.ways))
        results = [answer for batch in batches for answer in batch]
        if any(isinstance(result, Unanswered) for result in results):
            self._batch = 1  # a slow host, or a plugin that crashes in a hook, would cut off the next batch too
        return results

    def _refusal(self, submission: Submission) -> Failed | None:
        article, host = submission.article, self._site.home.host
        if article.post_type not in (types := self._site.connect()):
            return Failed(
                f"{host} has no post type {article.post_type!r} that this user may edit. It has: {', '.join(types)}."
            )
        if article.status in _NEEDS_PUBLISHING_RIGHTS and self._api.can(article.post_type, "publish_posts") is False:
            return Failed(
                f"This user may write drafts on {host} but not publish them. Nothing was written. "
                "Give it the Author role, or ask for the status 'pending'."
            )
        return None

    def _finish(
        self, replies: Sequence[Row | PressonceError], submissions: Sequence[Submission], *, is_new: bool
    ) -> list[Answer]:
        """Check each draft as stored, and give it the custom fields that its write could not carry."""
        results: list[Row | PressonceError] = []
        for reply, submission in zip(replies, submissions, strict=True):
            # The reply to a claim may show a rival's later write, so only a new draft is judged by it.
            if is_new and isinstance(reply, Row) and (flaw := drafts.flaw(self._site, reply, submission)):
                self._api.delete([(reply.type, reply.id)])
                reply = flaw
            elif isinstance(reply, SiteError):
                reply = drafts.explained(reply, submission)
            self._finder.staged(submission.key, reply if isinstance(reply, Row) else None)
            results.append(reply)
        pairs = list(zip(results, submissions, strict=True))
        stored = self._site.write_fields(
            [(row, drafts.custom_fields(s)) for row, s in pairs if isinstance(row, Row)], is_new=is_new
        )
        return [self._staged(stored[row.id], s) if isinstance(row, Row) else row for row, s in pairs]

    def _staged(self, row: Row, submission: Submission) -> Copy:
        self._written[row.id] = version_of(row)
        if row.meta.get(KEY_FIELD) == submission.key:
            self._stamped.add(row.id)
        return self._copy(row, submission.key, is_reply=True)

    def _copy(self, row: Row, key: str, *, is_reply: bool = False) -> Copy:
        if row.id in self._stamped:
            row = replace(row, meta={KEY_FIELD: key, **row.meta})
        copy = as_copy(row, key, None if is_reply else self._is_edited)
        if copy.state == "staged":
            self._drafts[row.id] = row
        else:
            self._drafts.pop(row.id, None)
        warnings = self._warnings.get(row.id, ())
        if row.status == "future" and row.date and row.date < self._site.http.now() - _OVERDUE:
            warnings += ("The site has missed this post's scheduled time. Check that its cron runs.",)
        return replace(copy, warnings=copy.warnings + warnings)

    def _is_edited(self, row: Row, words: str) -> bool:
        return self._written.get(row.id) != version_of(row) and was_edited(row, words, self._api.has_revisions)
