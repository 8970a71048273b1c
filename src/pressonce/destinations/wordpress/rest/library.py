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
from pressonce.destinations.wordpress.lookup.routes import slug_for
from pressonce.destinations.wordpress.rest.client import Call
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.errors import PressonceError

_MEDIA = "id,slug,source_url"
_SLUGS_PER_REQUEST = 40


class RestLibrary:
    def __init__(self, api: RestApi) -> None:
        self._api, self._rest = api, api.rest

    def taxonomies(self, post_type: str) -> Collection[str]:
        return list(self._api.types()[post_type].get("taxonomies", ()))

    def terms(self, field: str, names: Collection[str] | None) -> list[Term]:
        def page(**query: Any) -> tuple[list[Term], int]:
            query |= {"per_page": PAGE, "orderby": "id", "_fields": "id,name,parent"}
            terms, headers = self._rest.get_with_headers(f"/wp/v2/{field}", **query)
            found = [
                Term(term["id"], html.unescape(term["name"]), term.get("parent", 0))
                for term in terms
            ]
            return found, int(headers.get("x-wp-totalpages", 1))

        if names is None:
            first, count = page()
            return first + [
                term
                for terms, _ in in_parallel(lambda n: page(page=n), range(2, count + 1))
                for term in terms
            ]
        # Search matches substrings, without end. A term with another slug shows up when it is created.
        groups = chunks(sorted({slug_for(name) for name in names} - {""}), _SLUGS_PER_REQUEST)
        return [
            term
            for terms, _ in in_parallel(lambda some: page(slug=",".join(some)), groups)
            for term in terms
        ]

    def create_terms(
        self, field: str, terms: Sequence[tuple[str, int]]
    ) -> list[tuple[int, bool] | PressonceError]:
        calls = [
            Call(
                f"/wp/v2/{field}",
                {"_fields": "id"},
                {"name": html.escape(name, False)} | ({"parent": up} if up else {}),
            )
            for name, up in terms
        ]
        return [
            _term_id(reply)
            for replies in in_parallel(self._rest.post_all, chunks(calls, BATCH))
            for reply in replies
        ]

    def delete_terms(self, field: str, ids: Collection[int]) -> None:
        for some in chunks(list(ids), BATCH):
            self._rest.post_all(
                [Call(f"/wp/v2/{field}/{n}", {"force": "true"}, None, "DELETE") for n in some]
            )

    def media(self, images: Collection[Image]) -> list[Media]:
        def read(slugs: Sequence[str]) -> Any:
            return self._rest.get(
                "/wp/v2/media", slug=",".join(slugs), per_page=PAGE, _fields=_MEDIA
            )

        pages = in_parallel(read, chunks([_slug(image) for image in images], _SLUGS_PER_REQUEST))
        return [
            Media(item["id"], item["source_url"], item["slug"].partition("-")[0])
            for page in pages
            for item in page
        ]

    def upload(self, image: Image) -> Media:
        # The name is plain ASCII, for the header, and unique, so that racing uploads never share a file.
        stem = re.sub(r"[^a-z0-9]+", "-", slug_for(image.path.stem)).strip("-")[:60] or "image"
        name = f"{stem}-{secrets.token_hex(3)}.{image.extension}"
        about = {
            "slug": _slug(image),
            "title": html.escape(image.path.stem),
            "description": word_for(image),
        }
        call = Call("/wp/v2/media", about | {"alt_text": image.alt[:500], "_fields": _MEDIA})
        headers = {
            "Content-Type": image.mime,
            "Content-Disposition": f'attachment; filename="{name}"',
        }
        item = self._rest.post(call, headers=headers, content=image.read())
        return Media(item["id"], item["source_url"], word_for(image))

    def delete_media(self, ids: Collection[int]) -> None:
        for media_id in ids:
            self._rest.post_all(
                [Call(f"/wp/v2/media/{media_id}", {"force": "true"}, None, "DELETE")]
            )

    def users(self, name: str) -> list[User]:
        users = self._rest.get(
            "/wp/v2/users", search=name, who="authors", per_page=PAGE, _fields="id,name,slug"
        )
        return [User(user["id"], (html.unescape(user["name"]), user["slug"])) for user in users]


def _slug(image: Image) -> str:
    """What WordPress makes of the name that XML-RPC uploads under, so both transports find it."""
    return f"{word_for(image)}-{AFTER_THE_WORD}-{image.extension}"


def _term_id(reply: Any) -> tuple[int, bool] | PressonceError:
    if isinstance(reply, SiteError) and reply.code == "term_exists":
        return int(reply.data["term_id"]), False
    return reply if isinstance(reply, PressonceError) else (int(reply["id"]), True)
