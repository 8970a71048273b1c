"""The destination protocol, carried out on WordPress."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from pressonce._util.batches import answers, caught
from pressonce._util.concurrency import chunks, in_parallel, together
from pressonce.destinations.protocol import Answer, Query, Session, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import BATCH, UNSAVED, Found
from pressonce.destinations.wordpress.lookup import routes
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.listings import Listings, any_copy
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.composer import Composer
from pressonce.destinations.wordpress.write.writer import PostWriter
from pressonce.errors import Failed, PressonceError, Unanswered
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Receipt

T = TypeVar("T")
R = TypeVar("R")


class WordPressSession(Session):
    def __init__(self, site: Site, *, writing: bool) -> None:
        self._site, self._api, self._writing = site, site.api, writing
        self._finder = Finder(site, writing=writing)
        self._composer = Composer(site)
        self._writer = PostWriter(site, self._finder)
        self._listings = Listings(site, self._finder.by_slug)
        self._batch = BATCH

    def connect(self) -> None:
        self._site.connect()

    def expect(self, keys: Sequence[str]) -> None:
        self._finder.expect(keys)

    def look(self, queries: Sequence[Query]) -> list[Look]:
        found = self._find(queries)
        rows = {row.id: row for some in found.rows.values() for row in some}
        if self._writing:
            # A receipt says which stamps hold, so an adopted post's field is read.
            adoptable = [
                row
                for row in rows.values()
                if not row.password and row.id not in self._writer.stamped
            ]
            rows.update({row.id: row for row in self._site.with_key_field(adoptable)})

        def look(key: str) -> Look:
            copies = tuple(self._writer.copy_of(rows[row.id], key) for row in found.rows[key])
            return Look(copies, found.hidden.get(key, 0), key in found.busy)

        return [look(query.key) for query in queries]

    def read(self, receipts: Sequence[Receipt]) -> list[Copy | None]:
        rows = {
            str(row.id): row
            for kind in {receipt.post_type for receipt in receipts} & set(self._site.connect())
            for row in self._api.by_ids(
                kind, {int(r.post_id) for r in receipts if r.post_type == kind}
            )
        }

        def read(receipt: Receipt) -> Copy | None:
            row = rows.get(receipt.post_id)
            copy = (
                row
                and receipt.key in keys_in(row)
                and self._writer.copy_of(row, receipt.key, is_reply=True)
            )
            return copy if copy and copy.state == "final" else None

        return list(map(read, receipts))

    def creates_blind(self, article: Article) -> bool:
        # Terms and images are written first, and must not be for a job that already has its post.
        return bool(self._site.companion()) and not (
            article.files or article.tags or article.categories
        )

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        return list(map(self._refusal, articles))

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        results = self._composer.compose([submission.article for submission in submissions])
        for submission, result in zip(submissions, results, strict=True):
            if not isinstance(result, PressonceError):
                self._writer.composed[submission.key] = result
        return [result if isinstance(result, PressonceError) else None for result in results]

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        return self._writer.finish(
            self._in_batches(self._writer.create, submissions), submissions, is_new=True
        )

    def confirm(self, drafts: Pairs) -> list[bool]:
        return self._writer.confirm(drafts)

    def claim(self, drafts: Pairs) -> list[Answer]:
        return self._in_batches(self._writer.claim, drafts)

    def promote(self, drafts: Pairs) -> list[Answer]:
        return self._in_batches(self._writer.promote, drafts)

    def discard(self, drafts: Sequence[Copy]) -> list[PressonceError | None]:
        return self._in_batches(
            lambda some: self._api.delete([(c.post_type, int(c.id)) for c in some]), drafts
        )

    def update(self, posts: Pairs) -> list[Answer]:
        return self._in_batches(self._writer.update, posts)

    def custom_fields(self, post: Copy) -> Mapping[str, str]:
        row = self._api.get(post.post_type, int(post.id))
        return (
            {name: str(value) for name, value in self._site.with_all_fields([row])[0].meta.items()}
            if row
            else {}
        )

    def recent(self, matching: str = "") -> list[Copy]:
        self._site.connect()
        rows = self._api.posts("post", search=matching).rows
        return [any_copy(row) for row in rows if row.status != UNSAVED]

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        return self._listings.neighbours(articles, by_title)

    def keyed(self) -> Iterator[Copy]:
        return (self._writer.copy_of(row, key) for row, key in self._listings.keyed())

    def resolve(self, reference: str) -> Copy:
        return any_copy(self._site.with_key_field([self._listings.resolve(reference)])[0])

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        return self._writer.stamp(self._listings.resolve(post.id), key, label)

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        return self._in_batches(
            lambda some: self._api.trash([(c.post_type, int(c.id)) for c in some]), posts
        )

    def forget(self, keys: Sequence[str]) -> None:
        self._site.connect()
        if keys and (companion := self._site.companion()):
            companion.forget(keys)

    def routes(self, query: Query) -> dict[str, bool]:
        return routes.each_alone(self._site, query)

    def as_public(self, post: Copy) -> str | None:
        return self._site.http.page(self._site.home, post.url)

    def _find(self, queries: Sequence[Query]) -> Found:
        """Beside a job's first lookup, ask for all that its first write will wait on."""
        site, found = self._site, []
        new = [
            q.article
            for q in queries
            if q.article and not q.receipt and q.key in self._finder.expected
        ]
        if not (new and self._writing):
            return self._finder.find(queries)
        site.connect()
        self._finder.by_slug.clear()
        ahead: list[Callable[[], object]] = [
            lambda: self._listings.foresee(new, with_slugs=bool(site.companion())),
            self._api.roles,
            lambda: site.companion() or site.custom_fields(),
        ]
        together(
            lambda: found.append(self._finder.find(queries)),
            *(partial(caught, lambda task: task(), t) for t in ahead),
        )
        return found[0]

    def _in_batches(
        self, work: Callable[[Sequence[T]], list[R]], items: Sequence[T]
    ) -> list[R | PressonceError]:
        batches = in_parallel(
            lambda some: answers(work, some), chunks(items, self._batch, self._site.http.ways)
        )
        results = [answer for batch in batches for answer in batch]
        if any(isinstance(result, Unanswered) for result in results):
            self._batch = 1  # a slow host, or a plugin that crashes in a hook, would cut off the next batch too
        return results

    def _refusal(self, article: Article) -> PressonceError | None:
        host = self._site.home.host
        if article.post_type not in (types := self._site.connect()):
            return Failed(
                f"{host} has no post type {article.post_type!r} that this user may edit. It has: {', '.join(types)}."
            )
        if (
            article.status in (*PUBLIC, "private")
            and self._api.can(article.post_type, "publish_posts") is False
        ):
            return Failed(
                f"This user may write drafts on {host} but not publish them. Nothing was written. "
                "Give it the Author role, or ask for the status 'pending'."
            )
        author = (
            None if article.author is None else caught(self._composer.author_id, article.author)
        )
        return author if isinstance(author, PressonceError) else None
