"""From local images to attachments, each uploaded once."""

from __future__ import annotations

import time
from collections.abc import Collection

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce._util.deadline import time_left
from pressonce.content.images import Image
from pressonce.destinations.wordpress.api import SiteError
from pressonce.destinations.wordpress.library import Library, Media, word_for
from pressonce.errors import PressonceError, Unanswered

_LATE_UPLOAD = 10.0  # seconds to watch for an upload that went unanswered


class Uploads:
    """Finds or uploads images. They are known by their content, not by a ledger."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._known: dict[str, Media] = {}

    def resolve(self, images: Collection[Image]) -> dict[str, Media | PressonceError]:
        """Return each image's attachment, or why it has none, by the image's SHA-256."""
        # Of several files with one content, the first is the one to send.
        by_word = {word_for(image): image for image in reversed(list(images))}
        self._read(self._unknown(by_word).values())
        replies = self._upload(self._unknown(by_word))

        results: dict[str, Media | PressonceError] = {}
        for word, image in by_word.items():
            result = self._known.get(word) or replies[word]
            if isinstance(result, PressonceError):
                result = result.saying(f"That was the upload of {image.path.name}.")
            results[image.sha256] = result
        return results

    def _unknown(self, images: dict[str, Image]) -> dict[str, Image]:
        return {word: image for word, image in images.items() if word not in self._known}

    def _upload(self, images: dict[str, Image]) -> dict[str, Media | PressonceError]:
        """Send these images, and leave one attachment for each. Return the uploads' replies."""
        replies = self._send(images)
        # A host may answer 5xx after the file arrived, and a rival may have sent it too.
        listed = self._read(images.values())

        # A month's first uploads race to make its folder. WordPress refuses the losers in the
        # site's own language, so every refusal gets a second try.
        refused = {
            word: image
            for word, image in self._unknown(images).items()
            if isinstance(replies[word], SiteError)
        }
        if refused:
            replies |= self._send(refused)
            listed = self._read(images.values())

        # An unanswered upload may still arrive, so it is watched for and not sent again.
        unanswered = {word for word, reply in replies.items() if isinstance(reply, Unanswered)}
        watch_until = time.monotonic() + min(_LATE_UPLOAD, time_left() / 2)
        while unanswered - self._known.keys() and time.monotonic() < watch_until:
            time.sleep(0.5)
            listed = self._read(images.values())

        own = [reply for reply in replies.values() if isinstance(reply, Media)]
        own += [media for media in listed if media.word in unanswered]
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

    def _send(self, images: dict[str, Image]) -> dict[str, Media | PressonceError]:
        replies = in_parallel(lambda image: caught(self._library.upload, image), images.values())
        return dict(zip(images, replies, strict=True))

    def _read(self, images: Collection[Image]) -> list[Media]:
        """Ask the site for these images' attachments. Remember and return them."""
        if not images:
            return []
        listed = self._library.media(images)
        for media in sorted(listed, reverse=True):  # of twins, the oldest comes last and wins
            self._known[media.word] = media
        return listed
