"""Attachments over XML-RPC."""

import html
import threading
from collections.abc import Collection, Mapping
from typing import Any
from xmlrpc.client import Binary, DateTime

from pressonce.content.files import File
from pressonce.destinations.wordpress import quirks
from pressonce.destinations.wordpress.api import PAGE, UNSAVED
from pressonce.destinations.wordpress.library.media import (
    AFTER_THE_WORD,
    NO_SUCH_POST,
    Media,
    errors_in,
    word_for,
)
from pressonce.destinations.wordpress.xmlrpc.client import Method, XmlRpc, result_of
from pressonce.errors import Deferred, PressonceError, Unanswered

# An upload cannot be private here, but it can have a parent. Until it has its post, that is this
# "holder": an unsaved attachment with no file, which no screen or listing shows. Each user who
# cannot edit another's makes one. Its date keeps WordPress from clearing it away after a week.
_HOLDER = {
    "post_type": "attachment",
    "post_status": UNSAVED,
    "post_title": "pressonce-waiting-images",
    "post_date_gmt": DateTime("20991231T00:00:00"),
}


class XmlRpcMedia:
    """The `MediaLibrary` protocol, over XML-RPC."""

    # Saving a post here attaches to it each file in its body whose parent is 0. A draft would
    # thus hide a live post's file.
    no_parent = NO_SUCH_POST

    def __init__(self, xmlrpc: XmlRpc) -> None:
        self._xmlrpc = xmlrpc
        self._holders: set[int] = set()
        self._making_holder = threading.Lock()
        # An upload takes no caption here. It is sent as the file is attached, by a retry too.
        self._captions_due: dict[int, str] = {}

    def media(self, files: Collection[File]) -> list[Media]:
        searches = [_search(word_for(file), "inherit,private") for file in files]
        *pages, holders = self._xmlrpc.call_in_batches(
            [*searches, _search(str(_HOLDER["post_title"]), UNSAVED)]
        )
        self._holders = {int(holder["post_id"]) for holder in result_of(holders)}

        found = []
        for file, page in zip(files, pages, strict=True):
            for post in result_of(page):
                found.append((post, file))

        # A listing does not give the address of the file.
        items = self._xmlrpc.call_in_batches(
            [Method("wp.getMediaItem", (post["post_id"],)) for post, _ in found]
        )
        return [
            self._as_media(item, file, is_private=post["post_status"] == "private")
            for (post, file), item in zip(found, items, strict=True)
            if isinstance(item, dict)
        ]

    def upload(self, file: File) -> Media:
        name = f"{word_for(file)}-{quirks.in_random_case(AFTER_THE_WORD)}.{file.extension}"
        bits = Binary(file.read())
        struct = {"name": name, "type": file.mime, "bits": bits, "post_id": self._holder()}
        [result] = self._xmlrpc.call_in_batches([Method("wp.uploadFile", (struct,))], writing=True)
        return self._as_media(result_of(result), file, is_private=False)

    def attach(self, parents: Mapping[int, int]) -> list[PressonceError | None]:
        calls = []
        for media_id, parent in parents.items():
            fields = {"post_parent": parent, "post_status": "inherit"}
            if media_id in self._captions_due:
                fields["post_excerpt"] = html.escape(self._captions_due.pop(media_id), quote=False)
            calls.append(Method("wp.editPost", (media_id, fields)))
        return errors_in(self._xmlrpc.call_in_batches(calls, writing=True))

    def hide_media_of(self, post_ids: Collection[int]) -> list[PressonceError | None]:
        listings = [Method("wp.getMediaLibrary", ({"parent_id": post_id},)) for post_id in post_ids]
        hidden = {"post_parent": 0, "post_status": "private"}
        calls = [
            Method("wp.editPost", (item["attachment_id"], hidden))
            for page in self._xmlrpc.call_in_batches(listings)
            for item in result_of(page)
        ]
        return errors_in(self._xmlrpc.call_in_batches(calls, writing=True))

    def delete_media(self, ids: Collection[int]) -> None:
        self._xmlrpc.call_in_batches(
            [Method("wp.deletePost", (media_id,)) for media_id in ids], writing=True
        )

    def _as_media(self, item: dict[str, Any], file: File, *, is_private: bool) -> Media:
        parent = int(item["parent"])
        is_waiting = is_private or parent in self._holders
        media = Media(int(item["attachment_id"]), item["link"], word_for(file), parent, is_waiting)
        if is_waiting and file.caption:
            self._captions_due[media.id] = file.caption
        return media

    def _holder(self) -> int:
        """Return the id of a parent for new uploads, making one if `media` saw none."""
        with self._making_holder:
            holders = self._holders
            if not holders:
                [result] = self._xmlrpc.call_in_batches(
                    [Method("wp.newPost", (_HOLDER,))], writing=True
                )
                if isinstance(result, Unanswered):  # no upload was sent, so none is in doubt
                    raise Deferred(str(result))
                holders.add(int(result_of(result)))
            return min(holders)


def _search(text: str, statuses: str) -> Method:
    query = {"post_type": "attachment", "post_status": statuses, "s": text, "number": PAGE}
    return Method("wp.getPosts", (query, ["post_status"]))
