"""Putting keys on posts that something else made, with as little else happening as can be.

WordPress runs `publish_post` and its like at every save of a live post, and a careless plugin then
announces the post again. So the first of these ways that the site allows is taken:

    the key field, over XML-RPC   saves no post; a publish with no ledger finds it by title or slug
    the key field, in a save      where REST can write that field
    the marker, in a save         where nothing else would find the post again
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from pressonce._util.batches import answers
from pressonce.content.marker import add_marker
from pressonce.content.markup import letters
from pressonce.destinations.capabilities import OldPost
from pressonce.destinations.requests import Answer, Pairs, Submission
from pressonce.destinations.wordpress.api import KEY_FIELD, Fields, Row
from pressonce.destinations.wordpress.lookup.listings import any_copy
from pressonce.destinations.wordpress.lookup.namesakes import slug_of
from pressonce.destinations.wordpress.lookup.reading import as_copy, keys_in
from pressonce.destinations.wordpress.lookup.rereading import rows_by_id
from pressonce.destinations.wordpress.lookup.unkeyed import unkeyed_rows
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.fields import write_fields
from pressonce.errors import Failed, PressonceError
from pressonce.model.article import Article
from pressonce.model.copy import Copy

_SAVES = (
    "On this site a stamp is a save of the post: its modified time changes, and plugins that act "
    "on each save of a live post run again."
)
_ADDS_MARKER = "The marker is added to its text."


class OldWordPressPosts:
    """The `OldPosts` protocol, which documents its methods."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._last_read: dict[str, Row] = {}

    def unkeyed(self, post_type: str) -> Iterator[OldPost]:
        for row in unkeyed_rows(self._site, post_type):
            # WordPress stores a slug that is not ASCII percent-encoded.
            yield OldPost(any_copy(row), unquote(row.slug))

    def sees_all(self, post_type: str) -> bool:
        return self._site.api.can(post_type, "edit_others_posts") is not False

    def slug_of(self, article: Article) -> str:
        return slug_of(article)

    def read(self, posts: Sequence[Copy]) -> list[Copy | None]:
        self._last_read = rows_by_id(self._site, [(post.post_type, post.id) for post in posts])
        rows = [self._last_read.get(post.id) for post in posts]
        return [any_copy(row) if row else None for row in rows]

    def side_effects(self, post: Copy, submission: Submission) -> tuple[str, ...]:
        if self._needs_marker(post, submission):
            return (f"{_SAVES} {_ADDS_MARKER}",)
        if self._needs_save(post, submission):
            return (_SAVES,)
        return ()

    def stamp(self, posts: Pairs) -> list[Answer]:
        saves = [pair for pair in posts if self._needs_save(*pair)]
        field_edits = [pair for pair in posts if not self._needs_save(*pair)]
        replies: dict[str, Row | PressonceError] = {}
        # Saves go first, as only they could undo an edit that was made since the read.
        for pairs, send in ((saves, self._save), (field_edits, self._write_key_fields)):
            replies.update(zip((post.id for post, _ in pairs), answers(send, pairs), strict=True))
        return [_answer(replies[post.id], submission.key) for post, submission in posts]

    @cached_property
    def _can_edit_fields_alone(self) -> bool:
        """XML-RPC may answer and still refuse every login, so it is tried."""
        post_type = next(iter(self._site.connect()))
        return self._site.ask_xmlrpc(lambda fields: fields.list_posts(post_type, 0, 1)) is not None

    def _needs_save(self, post: Copy, submission: Submission) -> bool:
        return not self._can_edit_fields_alone or self._needs_marker(post, submission)

    def _needs_marker(self, post: Copy, submission: Submission) -> bool:
        site = self._site
        is_native = site.strategy.native_fields(post.post_type, [KEY_FIELD])
        if not (is_native or self._can_edit_fields_alone):
            return True
        # A match has the article's title or its slug, and XML-RPC cannot ask for a slug.
        has_the_title = letters(post.title) == letters(submission.article.title)
        return not (has_the_title or site.api.finds_slugs)

    def _save(self, posts: Pairs) -> list[Row | PressonceError]:
        changes = []
        for post, submission in posts:
            row = self._last_read[post.id]
            fields: Fields = {}
            if self._needs_marker(post, submission):
                fields["content"] = add_marker(
                    row.content, submission.key, submission.label, hidden=submission.hides_marker
                )
            else:
                fields["meta"] = {KEY_FIELD: submission.key}
            if row.tags:  # a save that leaves them out can swap them: see `drafts.promotion`
                fields["tags"] = list(row.tags)
            changes.append((row.type, row.id, fields))
        return self._site.api.update(changes)

    def _write_key_fields(self, posts: Pairs) -> list[Row | PressonceError]:
        wanted = [(self._last_read[post.id], {KEY_FIELD: each.key}) for post, each in posts]
        written = write_fields(self._site, wanted, is_new=False)
        if written.warnings:
            raise Failed(" ".join(written.warnings))
        return [written.rows[row.id] for row, _ in wanted]


def _answer(reply: Row | PressonceError, key: str) -> Answer:
    if isinstance(reply, PressonceError):
        return reply
    if key not in keys_in(reply):
        return Failed(
            f"The site did not keep the key on post {reply.id}. "
            f"`pressonce settle JOB --post {reply.id}` tries every stamp."
        )
    return as_copy(reply, key)
