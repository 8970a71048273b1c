"""Attachments over REST."""

import html
import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pressonce._util.batches import caught
from pressonce._util.concurrency import chunks, in_parallel
from pressonce.content.files import File
from pressonce.destinations.wordpress.api import PAGE
from pressonce.destinations.wordpress.library.media import (
    AFTER_THE_WORD,
    Media,
    errors_in,
    word_for,
)
from pressonce.destinations.wordpress.lookup.namesakes import slug_for
from pressonce.destinations.wordpress.rest.client import Call, deletion
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.errors import PressonceError

_MEDIA_FIELDS = "id,slug,source_url,status,post"
_SLUGS_PER_REQUEST = 40
# An author cannot see a file that only another's draft has, and uploads a twin.
_TWIN_SUFFIXES = ("", "-2", "-3", "-4")


class RestMedia:
    """The `MediaLibrary` protocol, over REST."""

    no_parent = 0

    def __init__(self, api: RestApi) -> None:
        self._api = api
        self._rest = api.rest

    def media(self, files: Collection[File]) -> list[Media]:
        slugs = [_slug(file) + suffix for file in files for suffix in _TWIN_SUFFIXES]
        groups = chunks(slugs, _SLUGS_PER_REQUEST)
        return [media for page in in_parallel(self._media_by_slugs, groups) for media in page]

    def _media_by_slugs(self, slugs: Sequence[str]) -> list[Media]:
        query = {"slug": ",".join(slugs), "status": "inherit,private", "per_page": PAGE}
        items = self._rest.get("/wp/v2/media", **query, _fields=_MEDIA_FIELDS)
        return [_as_media(item, word=item["slug"].partition("-")[0]) for item in items]

    def upload(self, file: File) -> Media:
        return self._upload(file, Call("/wp/v2/media", {}))

    def upload_unless_present(self, file: File, call: Call) -> Media:
        """Send the file to a route that first looks for it, and return the one attachment."""
        slugs = [_slug(file) + suffix for suffix in _TWIN_SUFFIXES]
        where_to_look = {"word": word_for(file), "slugs": ",".join(slugs)}
        return self._upload(file, call._replace(params=call.params | where_to_look))

    def _upload(self, file: File, call: Call) -> Media:
        params = call.params | {
            "slug": _slug(file),
            "title": html.escape(file.stem),
            "description": word_for(file),
            "alt_text": file.alt[:500],
            "_fields": _MEDIA_FIELDS,
        }
        if file.caption:
            params["caption"] = html.escape(file.caption, quote=False)
        if self.may_hide():
            params["status"] = "private"
        headers = {
            "Content-Type": file.mime,
            "Content-Disposition": f'attachment; filename="{_new_file_name(file)}"',
        }
        item = self._rest.post(call._replace(params=params), headers=headers, content=file.read())
        return _as_media(item, word_for(file))

    def may_hide(self) -> bool:
        """A private attachment takes the right to publish, and is spoiled by the refusal."""
        return "post" in self._api.types() and self._api.can("post", "publish_posts") is not False

    def attach(self, parents: Mapping[int, int]) -> list[PressonceError | None]:
        # "inherit" cannot be asked for, but an attachment gets it in place of "draft".
        changes = {
            media_id: {"post": parent, "status": "draft"} for media_id, parent in parents.items()
        }
        return self._change_media(changes)

    def hide_media_of(self, post_ids: Collection[int]) -> list[PressonceError | None]:
        errors = []
        for post_id in post_ids:
            items = self._rest.get("/wp/v2/media", parent=post_id, per_page=PAGE, _fields="id")
            hidden = {"post": 0, "status": "private"}
            errors += self._change_media({item["id"]: hidden for item in items})
        return errors

    def _change_media(self, changes: Mapping[int, dict[str, Any]]) -> list[PressonceError | None]:
        calls = [
            Call(f"/wp/v2/media/{media_id}", {"_fields": "id"}, fields)
            for media_id, fields in changes.items()
        ]
        # The media routes take no batches.
        return errors_in(in_parallel(lambda call: caught(self._rest.post, call), calls))

    def delete_media(self, ids: Collection[int]) -> None:
        for media_id in ids:
            self._rest.post_all([deletion(f"/wp/v2/media/{media_id}")])


def _as_media(item: dict[str, Any], word: str) -> Media:
    return Media(
        item["id"],
        item["source_url"],
        word,
        parent=item["post"] or 0,
        is_waiting=item["status"] == "private",
    )


def _new_file_name(file: File) -> str:
    """Plain ASCII, for the header, and random, as anyone who knows the name can fetch the file."""
    ascii_stem = re.sub(r"[^a-z0-9]+", "-", slug_for(file.stem)).strip("-")
    stem = ascii_stem[:60] or file.NOUN
    return f"{stem}-{secrets.token_hex(16)}.{file.extension}"


def _slug(file: File) -> str:
    """What WordPress makes of the name that XML-RPC uploads under, so both transports find it."""
    return f"{word_for(file)}-{AFTER_THE_WORD}-{file.extension}"
