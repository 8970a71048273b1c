"""The destination protocol, carried out on WordPress."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pressonce._util.batches import answers, caught, each
from pressonce._util.concurrency import chunks, in_parallel, together
from pressonce.destinations.protocol import Answer, Query, Session, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.routes import combine
from pressonce.destinations.wordpress.api import BATCH, DELETED, UNSAVED, Row
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.listings import Listings, any_copy
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.rereading import reread, rows_by_id
from pressonce.destinations.wordpress.lookup.sighting import Sighting, Sightings
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write import completion, field_table
from pressonce.destinations.wordpress.write.composer import Composed, Composer
from pressonce.destinations.wordpress.write.plugins import steps
from pressonce.destinations.wordpress.write.updater import PostUpdater
from pressonce.destinations.wordpress.write.writer import PostWriter
from pressonce.errors import Failed, PressonceError, Unanswered
from pressonce.model.article import PUBLIC, Article
from pressonce.model.change import StatusChange, Wanted
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Receipt
lazy from pressonce.destinations.wordpress.write.stamping import OldWordPressPosts

_MOST_WAIT_FOR_ERRANDS = 1.0  # seconds


class WordPressSession(Session):
    """One call's work on a site. `Session` documents the methods."""

    def __init__(self, site: Site, *, writing: bool) -> None:
        self._site = site
        self._api = site.api
        self._writing = writing
        self._finder = Finder(site, writing=writing)
        self._composer = Composer(site)
        self._writer = PostWriter(site, self._finder)
        self._updater = PostUpdater(site, self._composer, self._writer)
        self._listings = Listings(site, self._finder)
        self._batch_size = BATCH

    def connect(self) -> None:
        self._site.connect()

    def expect(self, keys: Sequence[str]) -> None:
        self._finder.expect(keys)

    def look(self, queries: Sequence[Query]) -> list[Look]:
        seen = self._find_with_errands(queries)
        rows: dict[int, Row] = {}
        for sightings in seen.values():
            for sighting in sightings:
                for row in sighting.rows:
                    if row.status != DELETED:
                        rows[row.id] = _later(row, rows.get(row.id))
        if self._writing:
            self._add_key_fields(rows)
        looks = []
        for query in queries:
            look = self._combined(query.key, seen[query.key], rows)
            copies = [self._with_lacks(copy, rows.get(int(copy.id)), query) for copy in look.copies]
            looks.append(replace(look, copies=tuple(copies)))
        return looks

    def still_has(self, draft: Copy) -> bool:
        row = self._api.get(draft.post_type, int(draft.id))
        return row is not None and draft.key in keys_in(row)

    def read(self, receipts: Sequence[Receipt]) -> list[Copy | None]:
        rows = rows_by_id(self._site, [(one.post_type, one.post_id) for one in receipts])
        return [self._final_copy(rows.get(receipt.post_id), receipt) for receipt in receipts]

    def reread(self, receipts: Sequence[Receipt]) -> list[Look | None]:
        return reread(self._site, receipts)

    def old_posts(self) -> OldWordPressPosts:
        return OldWordPressPosts(self._site)

    def creates_blind(self, article: Article) -> bool:
        return self._site.strategy.may_create_blind(article)

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        return [self._refusal(article) for article in articles]

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        if any(submission.is_blind for submission in submissions):
            results = each(self._compose_blind, submissions)
        else:
            results = self._composer.compose([submission.article for submission in submissions])
        errors: list[PressonceError | None] = []
        for submission, result in zip(submissions, results, strict=True):
            if isinstance(result, PressonceError):
                errors.append(result)
            else:
                self._writer.composed[submission.key] = result
                refuse_circle = partial(self._composer.parents.refuse_circle, submission.article)
                errors.append(caught(refuse_circle, submission.key))
        return errors

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        replies = self._in_batches(self._writer.create, submissions)
        return self._writer.finish_new(replies, submissions)

    def confirm(self, drafts: Pairs) -> list[bool]:
        return self._writer.confirm(drafts)

    def claim(self, drafts: Pairs) -> list[Answer]:
        return self._in_batches(self._writer.claim, drafts)

    def promote(self, drafts: Pairs) -> list[Answer]:
        promote = partial(self._in_batches, self._writer.promote)
        promote = partial(steps.promote, self._site, promote)
        return self._composer.attachments.attach_around(promote, drafts)

    def discard(self, drafts: Sequence[Copy]) -> list[PressonceError | None]:
        error = caught(self._composer.attachments.detach, self._writer.rows_of(drafts))
        if error:
            return [error] * len(drafts)
        return self._in_batches(self._api.delete, _types_and_ids(drafts))

    def wanted(self, submissions: Sequence[Submission]) -> list[dict[str, Wanted]]:
        return self._updater.wanted(submissions)

    def read_in_full(self, posts: Sequence[Copy]) -> list[Copy]:
        return self._updater.read_in_full(posts)

    def update(self, posts: Pairs) -> list[Answer]:
        update = partial(steps.update, self._site, self._updater.update)
        return self._composer.attachments.attach_around(update, posts)

    def set_status(self, posts: Sequence[tuple[Copy, StatusChange]]) -> list[Answer]:
        return self._updater.set_status(posts)

    def complete(self, posts: Pairs) -> list[Answer]:
        return completion.complete(self._site, posts)

    def recent(self, matching: str = "") -> list[Copy]:
        self._site.connect()
        rows = self._api.posts("post", search=matching).rows
        return [any_copy(row) for row in rows if row.status != UNSAVED]

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        return self._listings.neighbours(articles, by_title)

    def keyed(self) -> Iterator[Copy]:
        return (self._writer.copy_of(row, key) for row, key in self._listings.keyed())

    def resolve(self, reference: str) -> Copy:
        row = self._listings.resolve(reference)
        [row] = self._site.with_key_field([row])
        return any_copy(row)

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        return self._writer.stamp(self._listings.resolve(post.id), key, label)

    def stamp_hidden(self, post: Copy, key: str, label: str) -> Copy:
        return self._writer.stamp(self._listings.resolve(post.id), key, label, hidden=True)

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        return self._in_batches(self._api.trash, _types_and_ids(posts))

    def forget(self, keys: Sequence[str]) -> None:
        self._site.connect()
        self._site.strategy.forget(keys)

    def routes(self, query: Query) -> dict[str, bool]:
        self._site.connect()
        return self._site.strategy.try_each_route(query, self._finder)

    def as_public(self, post: Copy) -> str | None:
        return self._site.http.page(self._site.home, post.url)

    def _compose_blind(self, submission: Submission) -> Composed:
        uploaded = self._site.strategy.upload_blind(submission)
        return self._composer.compose_blind(submission.article, uploaded)

    def _add_key_fields(self, rows: dict[int, Row]) -> None:
        """A receipt says which stamps hold, so an adopted post's field is read if it can be."""
        adoptable = [
            row for row in rows.values() if not row.password and row.id not in self._writer.stamped
        ]
        with suppress(PressonceError):  # they are found with or without it
            rows |= {row.id: row for row in self._site.with_key_field(adoptable)}

    def _combined(self, key: str, sightings: list[Sighting], rows: dict[int, Row]) -> Look:
        """Join the routes' answers. A post that several found is judged once, from `rows`."""
        copies: dict[int, Copy] = {}

        def copy_of(row: Row) -> Copy:
            if row.id not in copies:
                is_gone = row.status == DELETED  # its id may be another job's by now
                latest = row if is_gone else rows.get(row.id, row)
                copies[row.id] = self._writer.copy_of(latest, key)
                self._updater.saw(key, latest)
            return copies[row.id]

        return combine(sighting.as_look(copy_of) for sighting in sightings)

    def _final_copy(self, row: Row | None, receipt: Receipt) -> Copy | None:
        """Return the row as a copy, if it is a finished post that still carries the key."""
        if not row or receipt.key not in keys_in(row):
            return None
        copy = self._writer.copy_of(row, receipt.key, is_reply=True)
        if copy.state != "final":
            return None
        self._updater.saw(receipt.key, row)
        return self._with_lacks(copy, row, Query(receipt.key, receipt=receipt))

    def _with_lacks(self, copy: Copy, row: Row | None, query: Query) -> Copy:
        if not (self._writing and row and copy.state == "final"):
            return copy
        if query.receipt:
            copy = completion.with_recorded_lacks(self._site, copy, query.receipt)
        elif query.article and not self._writer.has_written(row):
            copy = completion.with_seen_lacks(self._site, copy, row, query.article)
        return completion.with_sticky_lack(copy, row, query)

    def _find_with_errands(self, queries: Sequence[Query]) -> Sightings:
        """Look the keys up beside work that would otherwise take a round trip of its own.

        Our new drafts get their key field, and what the next write needs is read.
        """
        reads = self._composer.reads_beside_look(self._new_articles(queries))
        errands: list[Callable[[], object]] = [partial(_prefetch, read) for read in reads]
        if self._writer.has_unstamped_drafts:
            errands.append(self._writer.stamp_new_drafts)
        seen, answered_at = _beside(errands, lambda: (self._find(queries), time.monotonic()))
        # The engine counts a look's age from when it gets it.
        if time.monotonic() - answered_at > _MOST_WAIT_FOR_ERRANDS:
            self._composer.drop_file_reads()
            return self._find(queries)
        return seen

    def _new_articles(self, queries: Sequence[Query]) -> list[Article]:
        """Return the articles that are looked for the first time, and may be written next."""
        if not self._writing:
            return []
        return [
            query.article
            for query in queries
            if query.article and not query.receipt and query.key in self._finder.expected
        ]

    def _find(self, queries: Sequence[Query]) -> Sightings:
        """Look the keys up. Beside a job's first lookup, fetch what its first write will need."""
        new_articles = self._new_articles(queries)
        if not new_articles:
            return self._finder.find(queries)

        self._site.connect()
        self._finder.by_slug.clear()
        strategy = self._site.strategy
        prefetches: list[Callable[[], object]] = [
            self._api.roles,
            strategy.side_channel,
            partial(field_table.digest_in_advance, new_articles),
        ]
        if not strategy.find_reads_neighbours:
            prefetches.append(partial(self._listings.foresee, new_articles))
        errands = [partial(_prefetch, task) for task in prefetches]
        return _beside(errands, partial(self._finder.find, queries))

    def _in_batches[T, R](
        self, work: Callable[[Sequence[T]], list[R]], items: Sequence[T]
    ) -> list[R | PressonceError]:
        """Do the work in parallel batches. Return a result or an error for each item, in order."""
        batches = chunks(items, self._batch_size, self._site.http.max_in_flight)
        replies = in_parallel(lambda batch: answers(work, batch), batches)
        results = [result for reply in replies for result in reply]
        if any(isinstance(result, Unanswered) for result in results):
            # A slow host, or a plugin that crashes in a hook, would cut off the next batch too.
            self._batch_size = 1
        return results

    def _refusal(self, article: Article) -> PressonceError | None:
        """Return the reason why this user cannot publish the article here, if there is one."""
        host = self._site.home.host
        types = self._site.connect()
        if article.post_type not in types:
            return Failed(
                f"{host} has no post type {article.post_type!r} that this user may edit. "
                f"It has: {', '.join(types)}."
            )
        needs_publish_right = article.status in (*PUBLIC, "private")
        if needs_publish_right and self._api.can(article.post_type, "publish_posts") is False:
            return Failed(
                f"This user may write drafts on {host} but not publish them. Nothing was written. "
                "Give it the Author role, or ask for the status 'pending'."
            )
        refusal = caught(partial(steps.check, self._site), article)
        return refusal or caught(self._composer.check, article)


def _later(row: Row, other: Row | None) -> Row:
    """Return the later of two routes' readings of one post, with the fields that either saw."""
    if not other:
        return row

    def progress(reading: Row) -> tuple[float, bool]:
        saved_at = reading.modified.timestamp() if reading.modified else 0.0
        return saved_at, not reading.password

    earlier, later = sorted((other, row), key=progress)
    return replace(later, meta={**earlier.meta, **later.meta})


def _beside[R](errands: Sequence[Callable[[], object]], work: Callable[[], R]) -> R:
    """Do the work and the errands side by side. Return the work's result once all are over."""
    results: list[R] = []
    together(lambda: results.append(work()), *errands)
    return results[0]


def _prefetch(fetch: Callable[[], object]) -> None:
    """Fill a cache. An error is dropped, since the step that needs the answer asks again."""
    caught(lambda task: task(), fetch)


def _types_and_ids(posts: Sequence[Copy]) -> list[tuple[str, int]]:
    return [(post.post_type, int(post.id)) for post in posts]
