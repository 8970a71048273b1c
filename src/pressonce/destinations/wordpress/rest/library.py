"""Terms, images and users over REST."""

from __future__ import annotations

import html
import re
import secrets
from collections.abc import Collection, Sequence
from typing import Any

from pressonce._util.concurrency import chunks, in_parallel
from pressonce.content.images import Image
from pressonce.destinations.wordpress.api import BATCH, PAGE, SiteError
from pressonce.destinations.wordpress.library import AFTER_THE_WORD, Media, Term, User, word_for
from pressonce.destinations.wordpress.lookup.namesakes import slug_for
from pressonce.destinations.wordpress.rest.client import Call
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.errors import PressonceError

_MEDIA_FIELDS = "id,slug,source_url"
_SLUGS_PER_REQUEST = 40


class RestLibrary:
    """The `Library` protocol, over REST."""

    def __init__(self, api: RestApi) -> None:
        self._api = api
        self._rest = api.rest

    def taxonomies(self, post_type: str) -> Collection[str]:
        return list(self._api.types()[post_type].get("taxonomies", ()))

    def terms(self, field: str, names: Collection[str] | None) -> list[Term]:
        if names is None:
            terms, page_count = self._term_page(field)
            numbers = range(2, page_count + 1)
            pages = in_parallel(lambda number: self._term_page(field, page=number), numbers)
        else:
            # Search matches substrings, without end, so terms are asked for by slug. One with
            # another slug shows up when we try to create it.
            terms = []
            slugs = sorted({slug_for(name) for name in names} - {""})
            groups = chunks(slugs, _SLUGS_PER_REQUEST)
            pages = in_parallel(lambda group: self._term_page(field, slug=",".join(group)), groups)
        for more, _ in pages:
            terms += more
        return terms

    def _term_page(self, field: str, **query: Any) -> tuple[list[Term], int]:
        """Return one page of terms, and how many pages there are."""
        query |= {"per_page": PAGE, "orderby": "id", "_fields": "id,name,parent"}
        items, headers = self._rest.get_with_headers(f"/wp/v2/{field}", **query)
        terms = [
            Term(item["id"], html.unescape(item["name"]), item.get("parent", 0)) for item in items
        ]
        return terms, int(headers.get("x-wp-totalpages", 1))

    def create_terms(
        self, field: str, terms: Sequence[tuple[str, int]]
    ) -> list[tuple[int, bool] | PressonceError]:
        calls = []
        for name, parent in terms:
            body: dict[str, Any] = {"name": html.escape(name, quote=False)}
            if parent:
                body["parent"] = parent
            calls.append(Call(f"/wp/v2/{field}", {"_fields": "id"}, body))
        batches = in_parallel(self._rest.post_all, chunks(calls, BATCH))
        return [_term_id(reply) for replies in batches for reply in replies]

    def delete_terms(self, field: str, ids: Collection[int]) -> None:
        calls = [_deletion(f"/wp/v2/{field}/{term_id}") for term_id in ids]
        for batch in chunks(calls, BATCH):
            self._rest.post_all(batch)

    def media(self, images: Collection[Image]) -> list[Media]:
        groups = chunks([_slug(image) for image in images], _SLUGS_PER_REQUEST)
        return [media for page in in_parallel(self._media_by_slugs, groups) for media in page]

    def _media_by_slugs(self, slugs: Sequence[str]) -> list[Media]:
        items = self._rest.get(
            "/wp/v2/media", slug=",".join(slugs), per_page=PAGE, _fields=_MEDIA_FIELDS
        )
        return [
            Media(item["id"], item["source_url"], word=item["slug"].partition("-")[0])
            for item in items
        ]

    def upload(self, image: Image) -> Media:
        params = {
            "slug": _slug(image),
            "title": html.escape(image.path.stem),
            "description": word_for(image),
            "alt_text": image.alt[:500],
            "_fields": _MEDIA_FIELDS,
        }
        headers = {
            "Content-Type": image.mime,
            "Content-Disposition": f'attachment; filename="{_new_file_name(image)}"',
        }
        item = self._rest.post(Call("/wp/v2/media", params), headers=headers, content=image.read())
        return Media(item["id"], item["source_url"], word_for(image))

    def delete_media(self, ids: Collection[int]) -> None:
        for media_id in ids:
            self._rest.post_all([_deletion(f"/wp/v2/media/{media_id}")])

    def users(self, name: str) -> list[User]:
        users = self._rest.get(
            "/wp/v2/users", search=name, who="authors", per_page=PAGE, _fields="id,name,slug"
        )
        return [User(user["id"], (html.unescape(user["name"]), user["slug"])) for user in users]


def _deletion(route: str) -> Call:
    return Call(route, {"force": "true"}, method="DELETE")


def _new_file_name(image: Image) -> str:
    """Plain ASCII, for the header, and unique, so that racing uploads never share a file."""
    ascii_stem = re.sub(r"[^a-z0-9]+", "-", slug_for(image.path.stem)).strip("-")
    stem = ascii_stem[:60] or "image"
    return f"{stem}-{secrets.token_hex(3)}.{image.extension}"


def _slug(image: Image) -> str:
    """What WordPress makes of the name that XML-RPC uploads under, so both transports find it."""
    return f"{word_for(image)}-{AFTER_THE_WORD}-{image.extension}"


def _term_id(reply: Any) -> tuple[int, bool] | PressonceError:
    if isinstance(reply, SiteError) and reply.code == "term_exists":
        return int(reply.data["term_id"]), False
    if isinstance(reply, PressonceError):
        return reply
    return int(reply["id"]), True
