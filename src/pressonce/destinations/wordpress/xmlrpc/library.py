"""Terms, images and users over XML-RPC."""

from __future__ import annotations

import html
import secrets
from collections.abc import Collection, Sequence
from typing import Any
from xmlrpc.client import Binary

from pressonce._util.concurrency import chunks
from pressonce.content.images import Image
from pressonce.destinations.wordpress.api import BATCH
from pressonce.destinations.wordpress.library import (
    AFTER_THE_WORD,
    TAXONOMIES,
    Media,
    Term,
    User,
    word_for,
)
from pressonce.destinations.wordpress.xmlrpc.client import Method, XmlRpc, result_of
from pressonce.errors import PressonceError

_MOST_SEARCHES = 10


class XmlRpcLibrary:
    def __init__(self, xmlrpc: XmlRpc) -> None:
        self._xmlrpc = xmlrpc

    def taxonomies(self, post_type: str) -> Collection[str]:
        return list(self._xmlrpc.read("wp.getPostType", post_type, ["taxonomies"])["taxonomies"])

    def terms(self, field: str, names: Collection[str] | None) -> list[Term]:
        is_few = names is not None and len(names) <= _MOST_SEARCHES
        filters = [{"search": html.escape(name, False)} for name in names or ()] if is_few else [{}]
        pages = self._call([Method("wp.getTerms", (TAXONOMIES[field], each)) for each in filters])
        return [
            Term(int(term["term_id"]), html.unescape(term["name"]), int(term["parent"]))
            for page in pages
            for term in result_of(page)
        ]

    def create_terms(
        self, field: str, terms: Sequence[tuple[str, int]]
    ) -> list[tuple[int, bool] | PressonceError]:
        structs = [
            {"taxonomy": TAXONOMIES[field], "name": html.escape(name, False)}
            | ({"parent": str(up)} if up else {})
            for name, up in terms
        ]
        results = self._call([Method("wp.newTerm", (struct,)) for struct in structs], writing=True)
        return [
            result if isinstance(result, PressonceError) else (int(result), True)
            for result in results
        ]

    def delete_terms(self, field: str, ids: Collection[int]) -> None:
        self._call([Method("wp.deleteTerm", (TAXONOMIES[field], n)) for n in ids], writing=True)

    def media(self, images: Collection[Image]) -> list[Media]:
        words = [word_for(image) for image in images]
        query = {"post_type": "attachment", "post_status": "inherit"}
        pages = self._call(
            [Method("wp.getPosts", (query | {"s": word}, ["post_type"])) for word in words]
        )
        found = [
            (int(p["post_id"]), word)
            for word, page in zip(words, pages, strict=True)
            for p in result_of(page)
        ]
        items = self._call([Method("wp.getMediaItem", (n,)) for n, _ in found])
        return [
            Media(n, item["link"], word)
            for (n, word), item in zip(found, items, strict=True)
            if isinstance(item, dict)
        ]

    def upload(self, image: Image) -> Media:
        # The file's name becomes the attachment's title and slug, and nothing else can be set with it.
        # Racing uploads need one slug but separate files, so their names differ in case alone.
        unique = "".join(secrets.choice((letter, letter.upper())) for letter in AFTER_THE_WORD)
        file = {
            "name": f"{word_for(image)}-{unique}.{image.extension}",
            "type": image.mime,
            "bits": Binary(image.read()),
        }
        item = result_of(*self._call([Method("wp.uploadFile", (file,))], writing=True))
        return Media(int(item["id"]), item["url"], word_for(image))

    def delete_media(self, ids: Collection[int]) -> None:
        self._call([Method("wp.deletePost", (n,)) for n in ids], writing=True)

    def users(self, name: str) -> list[User]:
        users = self._xmlrpc.read("wp.getAuthors")
        return [
            User(int(user["user_id"]), (html.unescape(user["display_name"]), user["user_login"]))
            for user in users
        ]

    def _call(self, methods: list[Method], *, writing: bool = False) -> list[Any]:
        return [
            result
            for some in chunks(methods, BATCH)
            for result in self._xmlrpc.call_all(some, writing=writing)
        ]
