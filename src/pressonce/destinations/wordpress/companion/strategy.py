"""How keys are found and posts are written where the companion plugin is installed."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks, in_parallel
from pressonce.destinations.protocol import Diagnosis, Query, Submission
from pressonce.destinations.wordpress.api import (
    BATCH,
    DELETED,
    DISCARDED,
    KEY_FIELD,
    MEMO_FIELD,
    Fields,
    Row,
    SiteError,
)
from pressonce.destinations.wordpress.companion.client import Companion, IndexEntry
from pressonce.destinations.wordpress.companion.packaging import plugin_version
from pressonce.destinations.wordpress.library.media import Media
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.recorded import carries_key
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.lookup.sighting import Sighting, Sightings
from pressonce.destinations.wordpress.rest.media import RestMedia
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.destinations.wordpress.site import Language
from pressonce.destinations.wordpress.strategy import (
    NewPost,
    PostChange,
    Strategy,
    is_sticky_promote,
    without_sticky,
)
from pressonce.destinations.wordpress.write.plugins import seo
from pressonce.errors import PressonceError
from pressonce.model.article import Article

_LARGEST_BLIND_UPLOAD = 2**20
"""In bytes. A larger file is first asked for, as that is cheaper than sending it in vain."""


class CompanionStrategy(Strategy):
    """Looks keys up in the plugin's index, and has the plugin create each post atomically."""

    find_reads_neighbours = False

    def __init__(
        self,
        api: RestApi,
        media: RestMedia,
        *,
        languages: Callable[[], list[Language]],
        on_switched_off: Callable[[], None],
    ) -> None:
        self._api = api
        self._media = media
        self._companion = Companion(api, media)
        self._languages = languages
        self._on_switched_off = on_switched_off

    def find(self, queries: Sequence[Query], finder: Finder) -> Sightings:
        try:
            entries = self._companion.find([query.key for query in queries])
        except SiteError as error:
            if error.code != "rest_no_route":
                raise
            self._on_switched_off()
            return finder.find_on_stock(queries)
        return {query.key: [self._sighting(query, entries[query.key], finder)] for query in queries}

    def try_each_route(self, query: Query, finder: Finder) -> dict[str, bool]:
        entry = self._companion.find([query.key])[query.key]
        return {"companion": bool(entry.posts or entry.deleted)}

    def may_create_blind(self, article: Article) -> bool:
        if self._has_rank_math_fields(article):
            return False
        has_terms = article.tags or article.categories or article.terms
        if not self._companion.takes_whole_articles:
            return not (has_terms or article.files or article.source)
        if has_terms and self._languages():  # there, a name means a term only within a language
            return False
        if not article.files:
            return True
        is_small = all(file.size <= _LARGEST_BLIND_UPLOAD for file in article.files)
        return is_small and self._media.may_hide()

    def upload_blind(self, submission: Submission) -> list[Media]:
        # Of several files with one content, the first is the one to send.
        files = {file.sha256: file for file in reversed(submission.article.files)}
        return in_parallel(lambda file: self._companion.upload(file, submission), files.values())

    def create(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        for_plugin = []
        for_core = []
        for post in posts:
            if self._needs_a_draft(post.submission):
                for_core.append(post)
            else:
                for_plugin.append(post)

        replies: dict[str, Row | PressonceError] = {}
        for group, send in ((for_plugin, self._create_whole), (for_core, self._create_drafts)):
            if not group:
                continue
            try:
                results = send(group)
            except PressonceError as error:
                # One group's failure must not hide the posts that the other has made.
                if not replies:
                    raise
                results = [error] * len(group)
            for post, answer in zip(group, results, strict=True):
                replies[post.submission.key] = answer
        return [replies[post.submission.key] for post in posts]

    def change(self, changes: Sequence[PostChange]) -> list[Row | PressonceError] | None:
        if not all(self._companion.can_change(change.seen) for change in changes):
            return None
        replies: list[Row | PressonceError] = []
        for batch in chunks(changes, BATCH):
            replies += answers(self._companion.change, batch)
        return replies

    def was_promoted_by_create(self, row: Row, key: str) -> bool:
        return not Seal.read(row.password) and row.slug != key

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        return set(names)

    def request_body(self, post_type: str, fields: Fields) -> Fields:
        """Hand the plugin what REST would drop or refuse: unregistered fields, and `sticky`."""
        if is_sticky_promote(fields):
            fields = without_sticky(fields) | {"pressonce_sticky": True}
        meta = fields.get("meta")
        if not meta:
            return fields
        if meta.keys() <= {KEY_FIELD, MEMO_FIELD}:
            # The plugin stores these on every type, so the schema need not be fetched.
            registered = meta.keys() & {KEY_FIELD}
        else:
            registered = self._api.native_fields(post_type, meta)
        for_core = {name: meta[name] for name in registered}
        for_plugin = {name: value for name, value in meta.items() if name not in registered}
        return fields | {"meta": for_core, "pressonce_fields": for_plugin}

    def side_channel(self) -> None:
        """None is needed: the plugin reads and writes every custom field over REST."""

    def forget(self, keys: Sequence[str]) -> None:
        if keys:
            self._companion.forget(keys)

    def diagnose(self) -> Diagnosis:
        installed = self._companion.version()
        current = plugin_version()
        if _version_numbers(installed) < _version_numbers(current):
            return Diagnosis(
                "Companion",
                "warning",
                f"version {installed} is older than this client's, {current}",
                "Run `pressonce companion`, upload the zip and choose to replace the plugin. "
                "Do not delete the old one first: that can erase its record of deleted posts.",
            )
        return Diagnosis(
            "Companion", "ok", f"version {installed}: lookups are indexed, and creates are atomic"
        )

    def _needs_a_draft(self, submission: Submission) -> bool:
        """The plugin would publish at once, but images and Rank Math's fields go to a draft.

        It attaches a lone post's images itself. In a batch, posts may share theirs.
        """
        article = submission.article
        has_files_to_attach = bool(article.files) and not submission.is_blind
        return has_files_to_attach or self._has_rank_math_fields(article)

    def _has_rank_math_fields(self, article: Article) -> bool:
        has_rank_math = seo.RANK_MATH.namespace in self._api.rest.index.get("namespaces", ())
        return has_rank_math and seo.is_asked(article)

    def _create_whole(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        encoded = []
        for post in posts:
            body = partial(self._api.body, post.submission.article.post_type)
            encoded.append(post._replace(draft=body(post.draft), promotion=body(post.promotion)))
        return self._companion.create(encoded)

    def _create_drafts(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        return self._api.create([(post.submission.article.post_type, post.draft) for post in posts])

    def _sighting(self, query: Query, entry: IndexEntry, finder: Finder) -> Sighting:
        """The table holds ids, which a restore reuses. A post without the key counts as deleted."""
        posts = []
        deleted = set(entry.deleted)
        for row in entry.posts:
            if row.content == DISCARDED:
                continue
            if entry.is_checked or carries_key(row, query.key, finder.old_slugs):
                posts.append(row)
            else:
                deleted.add(row.id)
        if any(not Seal.read(row.password) for row in posts):
            deleted.clear()  # someone deleted a duplicate and kept this one

        unkeyed = self._under_recorded_id(query, posts)
        if unkeyed:  # the engine says whether that is the job's post or the job's post is gone
            deleted.discard(unkeyed.id)
        gone = [Row(id=post_id, type="post", status=DELETED) for post_id in sorted(deleted)]
        return Sighting([*posts, *gone], entry.hidden, entry.is_busy, under_recorded_id=unkeyed)

    def _under_recorded_id(self, query: Query, posts: list[Row]) -> Row | None:
        receipt = query.receipt
        if not receipt or receipt.post_type not in self._api.types():
            return None
        post_id = int(receipt.post_id)
        if any(row.id == post_id for row in posts):
            return None
        rows = self._api.by_ids(receipt.post_type, [post_id])
        return next((row for row in rows if not keys_in(row)), None)


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
