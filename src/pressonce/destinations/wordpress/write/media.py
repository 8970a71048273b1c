"""From local files to attachments, each uploaded once."""

import time
from collections.abc import Callable, Collection

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce._util.deadline import time_left
from pressonce.content.addresses import with_urls
from pressonce.content.attachment_ids import with_attachment_ids
from pressonce.content.files import File
from pressonce.destinations.wordpress.api import SiteError
from pressonce.destinations.wordpress.library.media import (
    NO_SUCH_POST,
    Media,
    MediaLibrary,
    word_for,
)
from pressonce.destinations.wordpress.write.read_ahead import ReadAhead
from pressonce.errors import PressonceError, Unanswered
from pressonce.model.article import Article

_LATE_UPLOAD = 10.0  # seconds to watch for an upload that went unanswered


def body_with_uploads(article: Article, media_of: Callable[[File], Media]) -> str:
    """Return the body with each file's URL on the site, and each image's attachment id."""
    ids = {src: media_of(image).id for src, image in article.images.items()}
    files = {**article.images, **article.linked_files}
    urls = {address: media_of(file).url for address, file in files.items()}
    return with_urls(with_attachment_ids(article.linked_html, ids), urls)


class Uploads:
    """Finds or uploads files. They are known by their content, not by a ledger."""

    def __init__(self, library: MediaLibrary) -> None:
        self._library = library
        self._known: dict[str, Media] = {}
        self._uploaded: set[int] = set()
        self.ahead: ReadAhead[list[Media]] = ReadAhead()

    def read_ahead(self, files: Collection[File]) -> None:
        """Read now what `resolve` or `find` would read first for these files."""
        self._list_ahead(self._unknown({word_for(file): file for file in files}).values())

    def read_current_ahead(self, files: Collection[File]) -> None:
        """Read now what `current` would read for these files."""
        resolved = [file for file in files if word_for(file) in self._known]
        self._list_ahead(self._movable(resolved).values())

    def resolve(self, files: Collection[File]) -> dict[str, Media | PressonceError]:
        """Return each file's attachment, or why it has none, by the file's SHA-256."""
        # Of several files with one content, the first is the one to send.
        by_word = {word_for(file): file for file in reversed(list(files))}
        self._read(self._unknown(by_word).values())
        replies = self._upload(self._unknown(by_word))
        self._keep_orphans_public()

        results: dict[str, Media | PressonceError] = {}
        for word, file in by_word.items():
            result = self._known.get(word) or replies[word]
            if isinstance(result, PressonceError):
                result = result.saying(f"That was the upload of {file.name}.")
            results[file.sha256] = result
        return results

    def remember(self, attachments: Collection[Media]) -> None:
        """Hear of attachments that the site has just named, so that they are not asked for."""
        self._known.update((media.word, media) for media in attachments)

    def find(self, files: Collection[File]) -> dict[str, Media]:
        """Return the attachments that exist already, by the file's SHA-256. Nothing is sent."""
        by_word = {word_for(file): file for file in files}
        self._read(self._unknown(by_word).values())
        known = by_word.keys() & self._known.keys()
        return {by_word[word].sha256: self._known[word] for word in known}

    def current(self, files: Collection[File]) -> dict[str, Media]:
        """Return the attachments that `resolve` gave for these files, as they are now, by word.

        Those that are always public are left out.
        """
        movable = self._movable(files)
        # Another writer may have attached them since.
        listed = [media for media in self._list(movable.values()) if media.id in movable]
        return {media.word: self._as_waiting_if_new(media) for media in listed}

    def _movable(self, files: Collection[File]) -> dict[int, File]:
        """Return the files whose attachment is not always public, by its id."""
        movable = {}
        for file in files:
            media = self._as_waiting_if_new(self._known[word_for(file)])
            if not media.is_always_public:
                movable[media.id] = file
        return movable

    def _as_waiting_if_new(self, media: Media) -> Media:
        """A role that may not publish cannot hide its upload, which still needs a parent."""
        if media.id in self._uploaded and not media.parent:
            return media._replace(is_waiting=True)
        return media

    def _keep_orphans_public(self) -> None:
        """A live post may show a file that has no parent, so no draft may take it."""
        no_parent = self._library.no_parent
        orphans = [
            media
            for media in self._known.values()
            if media.is_always_public and media.parent not in (no_parent, NO_SUCH_POST)
        ]
        self._library.attach({media.id: no_parent for media in orphans})
        for media in orphans:
            self._known[media.word] = media._replace(parent=no_parent)

    def _unknown(self, files: dict[str, File]) -> dict[str, File]:
        return {word: file for word, file in files.items() if word not in self._known}

    def _upload(self, files: dict[str, File]) -> dict[str, Media | PressonceError]:
        """Send these files, and leave one attachment for each. Return the uploads' replies."""
        replies = self._send(files)
        # A host may answer 5xx after the file arrived, and a rival may have sent it too.
        listed = self._read(files.values())

        # A month's first uploads race to make its folder. WordPress refuses the losers in the
        # site's own language, so every refusal gets a second try.
        refused = {
            word: file
            for word, file in self._unknown(files).items()
            if isinstance(replies[word], SiteError)
        }
        if refused:
            replies |= self._send(refused)
            listed = self._read(files.values())

        # An unanswered upload may still arrive, so it is watched for and not sent again.
        unanswered = {word for word, reply in replies.items() if isinstance(reply, Unanswered)}
        watch_until = time.monotonic() + min(_LATE_UPLOAD, time_left() / 2)
        while unanswered - self._known.keys() and time.monotonic() < watch_until:
            time.sleep(0.5)
            listed = self._read(files.values())

        own = [reply for reply in replies.values() if isinstance(reply, Media)]
        own += [media for media in listed if media.word in unanswered]
        self._uploaded.update(media.id for media in own if not media.is_waiting)
        self._keep_oldest(own)
        return replies

    def _keep_oldest(self, own: list[Media]) -> None:
        """Remember our own uploads, but take back each one that has an older twin."""
        twins = set()
        for media in own:
            kept = self._known.setdefault(media.word, media)
            # Twins that share one file must both stay: deleting either would delete it.
            if media.id > kept.id and media.url != kept.url:
                twins.add(media.id)
        self._library.delete_media(twins)

    def _send(self, files: dict[str, File]) -> dict[str, Media | PressonceError]:
        replies = in_parallel(lambda file: caught(self._library.upload, file), files.values())
        return dict(zip(files, replies, strict=True))

    def _read(self, files: Collection[File]) -> list[Media]:
        """Ask the site for these files' attachments. Remember and return them."""
        listed = self._list(files)
        for media in sorted(listed, reverse=True):  # of twins, the oldest comes last and wins
            self._known[media.word] = media
        return listed

    def _list(self, files: Collection[File]) -> list[Media]:
        if not files:
            return []
        return self.ahead.take(_words(files), lambda: self._library.media(files))

    def _list_ahead(self, files: Collection[File]) -> None:
        if files:
            self.ahead.keep(_words(files), self._library.media(files))


def _words(files: Collection[File]) -> frozenset[str]:
    return frozenset(map(word_for, files))
