"""Which post each file is attached to, and so who may see it.

WordPress shows an attachment to those who may read its parent, and one with no parent to anyone.
So an upload is hidden, and is attached to its post just before the write that makes the post
final. From then on it follows that post, whether cron or a person publishes it.

An attachment has one parent. Of the posts that share it, that is the first to go live. Once a
live post shares it, it needs no parent: it must not vanish when just one of them is taken down.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from pressonce.content.addresses import references
from pressonce.content.files import File
from pressonce.content.local_files import names_media
from pressonce.destinations.protocol import Answer
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.library.media import NO_SUCH_POST, Media, word_for
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.media import Uploads
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy

_AT_ONCE = datetime.min.replace(tzinfo=UTC)
_NEVER = datetime.max.replace(tzinfo=UTC)


class _Use(NamedTuple):
    """A post that shows a file."""

    goes_live: datetime
    post_id: int
    key: str


class Attachments:
    """Keeps each uploaded file as visible as the posts that show it."""

    def __init__(self, site: Site, uploads: Uploads) -> None:
        self._site = site
        self._uploads = uploads

    def attach_around(self, write: Callable[[Pairs], list[Answer]], posts: Pairs) -> list[Answer]:
        """Attach these posts' files, and `write` the posts. Return an answer for each.

        A post whose files could not be attached is not written.
        """
        # A post that is about to be taken down would show its new files until then.
        taken_down = [
            (copy, submission)
            for copy, submission in posts
            if copy.status == "publish" and self._goes_live(submission.article) != _AT_ONCE
        ]
        errors = self._attach([pair for pair in posts if pair not in taken_down])
        answers: dict[str, Answer] = dict(errors)

        ready = [(copy, submission) for copy, submission in posts if copy.key not in errors]
        if ready:
            answers.update(zip([copy.key for copy, _ in ready], write(ready), strict=True))

        written = [pair for pair in taken_down if isinstance(answers[pair[0].key], Copy)]
        self._attach(written)  # if this fails they stay hidden, as their post is
        with suppress(PressonceError):  # the posts are written, and their files have a parent
            self._release_shared(ready, answers)
        return [answers[copy.key] for copy, _ in posts]

    def detach(self, drafts: Sequence[Row]) -> None:
        """Hide the files of drafts that are about to be deleted, which would make them public.

        Raises the error of a write that may succeed later.
        """
        ids = [draft.id for draft in drafts if _may_have_files(draft)]
        for error in self._site.media.hide_media_of(ids):
            if error and not isinstance(error, Failed):
                raise Deferred(f"A draft's files could not be hidden yet. {error}")

    def _attach(self, posts: Pairs) -> dict[str, PressonceError]:
        """Return, by key, why a post must not be written."""
        with_files = [pair for pair in posts if pair[1].article.files]
        if not with_files:
            return {}
        try:
            by_word = self._send_parents(with_files)
        except PressonceError as error:
            by_word = dict.fromkeys(map(word_for, _files_of(with_files)), error)
        errors = {}
        for copy, submission in with_files:
            for file in submission.article.files:
                if word_for(file) in by_word:
                    errors[copy.key] = _as_unwritten(by_word[word_for(file)], file)
        return errors

    def _send_parents(self, posts: Pairs) -> dict[str, PressonceError]:
        """Give each file the parent that it should have. Return the errors, by word."""
        first_uses = self._first_uses(posts)
        attachments = self._uploads.current(_files_of(posts))
        parents = self._rows(
            media.parent
            for word, media in attachments.items()
            if not media.is_waiting and media.parent != first_uses[word].post_id
        )

        moves: dict[Media, int] = {}
        for word, media in attachments.items():
            parent = self._parent_for(media, parents.get(media.parent), first_uses[word])
            if media.is_waiting or parent != media.parent:
                moves[media] = parent

        replies = self._site.media.attach({media.id: parent for media, parent in moves.items()})
        errors = {}
        for media, error in zip(moves, replies, strict=True):
            # An author may use the file of another's live post, but may not change it.
            is_anothers = not media.is_waiting and media.parent not in parents
            if error and not (is_anothers and isinstance(error, Failed)):
                errors[media.word] = error
        return errors

    def _first_uses(self, posts: Pairs) -> dict[str, _Use]:
        """Return, by word, the post that will be the first to show each file to visitors."""
        first: dict[str, _Use] = {}
        for copy, submission in posts:
            use = _Use(self._goes_live(submission.article), int(copy.id), copy.key)
            for word in map(word_for, submission.article.files):
                first[word] = min(use, first.get(word, use))
        return first

    def _parent_for(self, media: Media, parent: Row | None, use: _Use) -> int:
        """Return the parent that an attachment should have, given one more use of it."""
        if media.is_waiting or media.parent == use.post_id:
            return use.post_id
        if media.is_always_public:
            return media.parent
        if not parent:  # this user may not read it, and it may be live
            return use.post_id if use.goes_live == _AT_ONCE else media.parent
        if parent.status == "publish":
            return self._site.media.no_parent

        seal = Seal.read(parent.password)
        is_losing_draft = seal is not None and seal.key == use.key
        parent_goes_live = _NEVER
        if parent.status == "future" and parent.date:
            parent_goes_live = parent.date
        if is_losing_draft or parent.status == "trash" or use.goes_live < parent_goes_live:
            return use.post_id
        return media.parent

    def _release_shared(self, posts: Pairs, answers: dict[str, Answer]) -> None:
        """Free from its parent each file that a live post shares with another of these."""
        use_counts: Counter[str] = Counter()
        live_files: list[File] = []
        for copy, submission in posts:
            use_counts.update(set(map(word_for, submission.article.files)))
            answer = answers[copy.key]
            if isinstance(answer, Copy) and answer.status == "publish":
                live_files += submission.article.files
        shared = [file for file in live_files if use_counts[word_for(file)] > 1]
        library = self._site.media
        attachments = self._uploads.current(shared).values()
        library.attach({media.id: library.no_parent for media in attachments})

    def _rows(self, post_ids: Iterable[int]) -> dict[int, Row]:
        """Return those of these posts, of any type, that this user may edit."""
        unread = set(post_ids) - {0, NO_SUCH_POST}
        rows: dict[int, Row] = {}
        for post_type in self._site.connect():
            if not unread:
                break
            rows |= {row.id: row for row in self._site.api.by_ids(post_type, unread)}
            unread -= rows.keys()
        return rows

    def _goes_live(self, article: Article) -> datetime:
        if article.status not in PUBLIC:
            return _NEVER
        date = article.date
        if article.local_date:  # the site's zone is not known here, so this is some hours out
            date = article.local_date.replace(tzinfo=UTC)
        if date and date > self._site.http.now():
            return date
        return _AT_ONCE


def _may_have_files(draft: Row) -> bool:
    if draft.featured_media:
        return True
    return any(
        found.role != "link" or names_media(found.address) for found in references(draft.content)
    )


def _files_of(posts: Pairs) -> list[File]:
    return [file for _, submission in posts for file in submission.article.files]


def _as_unwritten(error: PressonceError, file: File) -> PressonceError:
    error = error.saying(f"That was for the {file.NOUN} {file.name}. The post was not written.")
    if isinstance(error, Unanswered):  # the write in doubt is not the post's, and can be repeated
        return Deferred(str(error))
    return error
