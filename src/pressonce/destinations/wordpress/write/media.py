"""From local images to attachments, each uploaded once. They are known by their content, not by a ledger."""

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
    def __init__(self, library: Library) -> None:
        self._library = library
        self._known: dict[str, Media] = {}

    def resolve(self, images: Collection[Image]) -> dict[str, Media | PressonceError]:
        """By each image's SHA-256."""
        by_word = {word_for(image): image for image in reversed(list(images))}
        self._read([image for word, image in by_word.items() if word not in self._known])
        missing = {word: image for word, image in by_word.items() if word not in self._known}
        sent = self._send(missing)

        # A host may answer 5xx after the file arrived, and a rival may have sent it too.
        listed = self._read(missing.values())
        # A month's first uploads race to make its folder. WordPress refuses the losers, in the site's own language.
        if refused := {
            w: missing[w]
            for w in missing.keys() - self._known.keys()
            if isinstance(sent[w], SiteError)
        }:
            sent |= self._send(refused)
            listed = self._read(missing.values())
        watch_until = time.monotonic() + min(_LATE_UPLOAD, time_left() / 2)
        lost = {word for word, reply in sent.items() if isinstance(reply, Unanswered)}
        while lost - self._known.keys() and time.monotonic() < watch_until:
            time.sleep(0.5)
            listed = self._read(missing.values())
        own = [reply for reply in sent.values() if isinstance(reply, Media)] + [
            m for m in listed if m.word in lost
        ]
        for media in own:
            self._known.setdefault(media.word, media)
        # Twins that share one file must both stay: deleting either would delete it.
        self._library.delete_media(
            {m.id for m in own if m.id > (kept := self._known[m.word]).id and m.url != kept.url}
        )
        return {
            image.sha256: self._known.get(word) or _about(sent[word], image)
            for word, image in by_word.items()
        }

    def _send(self, images: dict[str, Image]) -> dict[str, Media | PressonceError]:
        replies = in_parallel(lambda image: caught(self._library.upload, image), images.values())
        return dict(zip(images, replies, strict=True))

    def _read(self, images: Collection[Image]) -> list[Media]:
        listed = self._library.media(images) if images else []
        self._known |= {
            media.word: media for media in sorted(listed, reverse=True)
        }  # the oldest wins
        return listed


def _about(reply: Media | PressonceError, image: Image) -> Media | PressonceError:
    return (
        reply.saying(f"That was the upload of {image.path.name}.")
        if isinstance(reply, PressonceError)
        else reply
    )
