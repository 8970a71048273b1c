"""Posts over XML-RPC."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from xmlrpc.client import Binary, DateTime

import httpx

from pressonce._util.concurrency import chunks, in_parallel
from pressonce._util.ttl_cache import TtlCache
from pressonce.content.key_pattern import KEY, PREFIX
from pressonce.destinations.wordpress.address import check_is_the_site_meant
from pressonce.destinations.wordpress.api import (
    BATCH,
    DISCARDED,
    PAGE,
    TIMES,
    Fields,
    Page,
    Row,
    times_of,
)
from pressonce.destinations.wordpress.library import TAXONOMIES
from pressonce.destinations.wordpress.xmlrpc.client import Method, XmlRpc, result_of
from pressonce.destinations.wordpress.xmlrpc.custom_fields import as_meta
from pressonce.errors import Failed, PressonceError, Unanswered

_WHOLE = ["post", "terms", "custom_fields"]
_IDS = ["post_type", "post_status", "post_title"]
_EVERY_STATUS = (
    "pressonce-all"  # WordPress drops the status condition when it knows none of those named
)
_GONE = "404"
_NAMES = {
    "title": "post_title",
    "excerpt": "post_excerpt",
    "status": "post_status",
    "slug": "post_name",
    "password": "post_password",
    "author": "post_author",
    "featured_media": "post_thumbnail",
}
_AUTHORS = {"publish_posts", "delete_posts", "upload_files"}
_RIGHTS = {
    "contributor": {"delete_posts"},
    "author": _AUTHORS,
    "editor": _AUTHORS | {"edit_others_posts", "manage_categories"},
    "administrator": _AUTHORS | {"edit_others_posts", "manage_categories"},
}


class XmlRpcApi:
    create_revises = True
    finds_slugs = False

    def __init__(self, xmlrpc: XmlRpc, home: httpx.URL) -> None:
        self.xmlrpc = xmlrpc
        self._home = home
        self._once = TtlCache()

    def types(self) -> Collection[str]:
        return self._about()[0]

    def roles(self) -> list[str]:
        return self._about()[1]

    def can(self, post_type: str, capability: str) -> bool | None:
        if not self.roles() or not set(self.roles()) <= _RIGHTS.keys():
            return None
        return any(capability in _RIGHTS[role] for role in self.roles())

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        return set(names)

    def posts(
        self,
        post_type: str,
        *,
        search: str = "",
        offset: int = 0,
        limit: int = PAGE,
        ids_only: bool = False,
    ) -> Page:
        listing = _listing(
            post_type, _IDS if ids_only else _WHOLE, s=search, offset=offset, number=limit
        )
        sees_all = self.can(post_type, "edit_others_posts")
        if sees_all or not KEY.fullmatch(search):
            return Page(self._read(listing)[0], hidden=int(not sees_all), offset=offset)
        # Others' posts are dropped without a count. One that lies at either end leaves that end empty.
        ends = [
            _listing(post_type, _IDS, s=search, number=1, order=order) for order in ("ASC", "DESC")
        ]
        rows, *found = self._read(listing, *ends)
        is_whole = all(end and end[0].id in [row.id for row in rows] for end in found) or not (
            rows or any(found)
        )
        return Page(rows, hidden=int(not is_whole))

    def newest_live(self, post_type: str, *, search: str = "") -> list[Row]:
        return (
            []
            if search
            else self._read(_listing(post_type, _WHOLE, post_status="publish", number=1))[0]
        )

    def others_live(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        return []

    def is_searchable(self, row: Row, text: str) -> bool:
        return row.id in [
            each.id
            for each in self._read(_listing(row.type, _IDS, s=text, post_status=row.status))[0]
        ]

    def by_ids(self, post_type: str, ids: Collection[int]) -> list[Row]:
        # Each call checks the password, which is slow, so a listing serves for as many as it can.
        listed = (
            self._read(_listing(post_type, _WHOLE, s=PREFIX, number=4 * len(ids)))[0]
            if len(ids) > 3
            else []
        )
        rows = [row for row in listed if row.id in ids]
        calls = [Method("wp.getPost", (n, _WHOLE)) for n in set(ids) - {row.id for row in rows}]
        pages = in_parallel(
            lambda some: self.xmlrpc.call_all(some, writing=False), chunks(calls, BATCH)
        )
        posts = [
            result_of(post)
            for page in pages
            for post in page
            if getattr(post, "code", "") not in ("401", _GONE)
        ]
        return rows + [row for row in self._rows(posts) if row.type == post_type]

    def by_slugs(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        """There is no such filter, so this covers only the newest posts."""
        newest = self.xmlrpc.read("wp.getPosts", *_listing(post_type, ["post_name"]).args)
        return self.by_ids(
            post_type, [int(post["post_id"]) for post in newest if post["post_name"] in slugs]
        )

    def get(self, post_type: str, post_id: int) -> Row | None:
        [post] = self.xmlrpc.call_all([Method("wp.getPost", (post_id, _WHOLE))], writing=False)
        return None if getattr(post, "code", "") == _GONE else self._rows([result_of(post)])[0]

    def has_revisions(self, row: Row) -> bool:
        [revisions] = self.xmlrpc.call_all(
            [Method("wp.getRevisions", (row.id, ["post_type"]))], writing=False
        )
        return not isinstance(revisions, Failed) and bool(result_of(revisions))

    def create(self, posts: Sequence[tuple[str, Fields]]) -> list[Row | PressonceError]:
        calls = [
            Method(
                "wp.newPost",
                (_struct(fields) | {"post_type": kind, "custom_fields": _custom(fields)},),
            )
            for kind, fields in posts
        ]
        return self._read_back(
            [kind for kind, _ in posts], self.xmlrpc.call_all(calls, writing=True)
        )

    def update(self, posts: Sequence[tuple[str, int, Fields]]) -> list[Row | PressonceError]:
        """Custom fields are left out, as each edit would add another row."""
        calls = [
            Method("wp.editPost", (n, _struct(fields) | _keep_undated(fields)))
            for _, n, fields in posts
        ]
        results = zip(posts, self.xmlrpc.call_all(calls, writing=True), strict=True)
        ids = [
            result if isinstance(result, PressonceError) else post[1] for post, result in results
        ]
        return self._read_back([post[0] for post in posts], ids)

    def delete(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        # Only a trashed post can be deleted for good. On its way there it must not pass for a removed copy.
        blank = {
            "post_status": "trash",
            "post_content": DISCARDED,
            "post_name": "",
            "post_password": "",
        }
        calls = [
            call
            for _, n in posts
            for call in (Method("wp.editPost", (n, blank)), Method("wp.deletePost", (n,)))
        ]
        results = self.xmlrpc.call_all(calls, writing=True)
        return [_error(result) for result in results[1::2]]

    def trash(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        # Not `wp.deletePost`, which deletes custom types for good.
        calls = [Method("wp.editPost", (n, {"post_status": "trash"})) for _, n in posts]
        return list(map(_error, self.xmlrpc.call_all(calls, writing=True)))

    def _about(self) -> tuple[list[str], list[str]]:
        def ask() -> tuple[list[str], list[str]]:
            types = self.xmlrpc.read(
                "wp.getPostTypes", {"public": True}, ["name"]
            )  # alone, to try a login once
            calls = [Method("wp.getProfile"), Method("wp.getOptions", (["home_url", "blog_url"],))]
            profile, options = (
                r if isinstance(r, dict) else {} for r in self.xmlrpc.call_all(calls, writing=False)
            )
            check_is_the_site_meant(self._home, *(option["value"] for option in options.values()))
            if not (names := [name for name in types if name != "attachment"]):
                raise Failed(
                    f"This user may not write posts on {self._home.host}. Give it the Author role."
                )
            return names, list(profile.get("roles", ()))

        return self._once("about", ask)

    def _read(self, *listings: Method) -> list[list[Row]]:
        return [
            self._rows(result_of(posts)) for posts in self.xmlrpc.call_all(listings, writing=False)
        ]

    def _read_back(self, types: list[str], ids: list[Any]) -> list[Row | PressonceError]:
        rows: dict[int, Row] = {}
        try:
            for kind in set(types):
                saved = [
                    int(n)
                    for t, n in zip(types, ids, strict=True)
                    if t == kind and not isinstance(n, Exception)
                ]
                rows |= {row.id: row for row in self.by_ids(kind, saved)}
        except PressonceError as error:
            raise Unanswered(f"A write could not be read back. {error}") from None
        gone = Unanswered("A post was deleted as soon as it was saved.")
        return [n if isinstance(n, PressonceError) else rows.get(int(n), gone) for n in ids]

    def _rows(self, posts: list[dict[str, Any]]) -> list[Row]:
        try:
            rows = [self._row(post) for post in posts]
        except (KeyError, TypeError, ValueError):
            raise Failed(
                f"{self._home.host} sent a post in a form that WordPress does not use."
            ) from None
        # A scheduled post is reported as published. Until it is, its link is a query.
        for kind in {row.type for row in rows if row.status == "publish" and "?" in row.link}:
            future = self.xmlrpc.read(
                "wp.getPosts", *_listing(kind, _IDS, post_status="future", number=10_000).args
            )
            scheduled = {int(post["post_id"]) for post in future}
            rows = [replace(row, status="future") if row.id in scheduled else row for row in rows]
        return rows

    def _row(self, post: dict[str, Any]) -> Row:
        row = Row(
            id=int(post["post_id"]),
            type=post["post_type"],
            status=post["post_status"],
            title=post["post_title"],
        )
        if "post_modified" not in post:
            return row
        terms = {
            name: tuple(
                int(term["term_id"]) for term in post["terms"] if term["taxonomy"] == taxonomy
            )
            for name, taxonomy in TAXONOMIES.items()
        }
        return replace(
            row,
            slug=post["post_name"],
            link=post["link"],
            content=post["post_content"],
            excerpt=post["post_excerpt"],
            password=post["post_password"],
            author=int(post["post_author"]),
            featured_media=int(dict(post["post_thumbnail"]).get("attachment_id") or 0),
            categories=terms["categories"],
            tags=terms["tags"],
            meta=as_meta(post["custom_fields"]),
            **times_of((_iso(post[f"post_{name}"]) for name in TIMES), self.xmlrpc.http.now()),
        )


def _iso(time: DateTime) -> str:
    return f"{time.value[:4]}-{time.value[4:6]}-{time.value[6:17]}"


def _listing(post_type: str, fields: list[str], **query: Any) -> Method:
    everything = {
        "post_type": post_type,
        "post_status": _EVERY_STATUS,
        "orderby": "ID",
        "order": "DESC",
        "number": PAGE,
    }
    return Method("wp.getPosts", (everything | query, fields))


def _struct(fields: Fields) -> dict[str, Any]:
    struct = {_NAMES[name]: value for name, value in fields.items() if name in _NAMES}
    if "content" in fields:  # as text, XML would trim it and change its line ends
        struct["post_content"] = Binary(fields["content"].encode())
    for name in {"date_gmt", "date"} & fields.keys():
        struct[f"post_{name}"] = DateTime(datetime.fromisoformat(fields[name]))
    if terms := {taxonomy: fields[name] for name, taxonomy in TAXONOMIES.items() if name in fields}:
        struct["terms"] = terms
    return struct


def _custom(fields: Fields) -> list[dict[str, str]]:
    return [{"key": name, "value": value} for name, value in fields.get("meta", {}).items()]


def _keep_undated(fields: Fields) -> dict[str, str]:
    """WordPress 6 fixes a draft's date on any edit, which would make it look published by hand."""
    is_staged = "password" in fields or KEY.fullmatch(fields.get("slug", ""))
    return {"post_date": ""} if is_staged and not {"date_gmt", "date"} & fields.keys() else {}


def _error(result: Any) -> PressonceError | None:
    return (
        result
        if isinstance(result, PressonceError) and getattr(result, "code", "") != _GONE
        else None
    )
