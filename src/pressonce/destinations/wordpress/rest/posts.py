"""Posts over REST."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

from pressonce._util.concurrency import chunks, in_parallel, together
from pressonce._util.ttl_cache import TtlCache
from pressonce.destinations.http import ReplyTooLarge
from pressonce.destinations.wordpress.api import (
    KEY_FIELD,
    PAGE,
    TIMES,
    UNSAVED,
    Fields,
    Page,
    Row,
    SiteError,
    times_of,
)
from pressonce.destinations.wordpress.rest.client import Call, Rest
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered

_TEXTS = ("title", "content", "excerpt")
FIELDS = (
    "id,type,status,slug,link,password,author,featured_media,categories,tags,meta,pressonce_fields,"
    "date,date_gmt,modified,modified_gmt,title.raw,content.raw,excerpt.raw"
)
_AS_A_READER: dict[str, Any] = {
    "status": "publish",
    "context": "view",
    "_fields": FIELDS.replace(".raw", ".rendered"),
}
_NOT_CONTENT = ("attachment", "nav_menu_item")
_NOT_STATUSES = ("any", UNSAVED, "inherit", "request-")
_GONE = "rest_post_invalid_id"
_SLUG_BYTES = 1500  # percent-encoding may triple it, and servers limit a URL to 8 KB


class RestApi:
    create_revises = False
    finds_slugs = True

    def __init__(self, rest: Rest, has_companion: Callable[[], bool]) -> None:
        self._has_companion = has_companion
        self.rest = rest
        self.once = TtlCache()

    def types(self) -> dict[str, Any]:
        return self.once("types", self._list_types)

    def posts(
        self,
        post_type: str,
        *,
        search: str = "",
        offset: int = 0,
        limit: int = PAGE,
        ids_only: bool = False,
    ) -> Page:
        params: dict[str, Any] = {"search": search} if search else {}
        rows, total = self._list(
            post_type, ids_only=ids_only, offset=offset, per_page=limit, **params
        )
        if total is None:
            raise Failed(
                f"{self.rest.home.host} strips X-WP-Total, so a lookup cannot be known to be whole."
            )
        return Page(rows, total, max(0, min(limit, total - offset) - len(rows)), offset)

    def newest_live(self, post_type: str, *, search: str = "") -> list[Row]:
        if not search:
            return self._list(post_type, status="publish", per_page=1, orderby="date")[0]
        return self._list(post_type, search=search, **_AS_A_READER)[0]

    def others_live(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        return self._list(post_type, per_page=30, **_AS_A_READER)[0] + self.by_slugs(
            post_type, slugs, **_AS_A_READER
        )

    def is_searchable(self, row: Row, text: str) -> bool:
        found = self._list(row.type, ids_only=True, search=text, include=row.id)[0]
        return row.id in [each.id for each in found]

    def by_ids(self, post_type: str, ids: Collection[int]) -> list[Row]:
        def read(some: Sequence[int]) -> list[Row]:
            try:
                return self._list(post_type, include=",".join(map(str, some)))[0]
            except ReplyTooLarge:
                if len(some) == 1:
                    raise
                return [row for half in chunks(some, len(some) // 2) for row in read(half)]

        return [
            row
            for rows in in_parallel(read, chunks(sorted(ids), PAGE))
            for row in rows
            if row.id in ids
        ]

    def by_slugs(self, post_type: str, slugs: Collection[str], **params: Any) -> list[Row]:
        mean = max(1, sum(len(slug.encode()) + 1 for slug in slugs) // max(1, len(slugs)))
        size = _SLUG_BYTES * (3 if all(slug.isascii() for slug in slugs) else 1)
        groups = chunks(sorted(slugs), max(1, min(PAGE, size // mean)))
        pages = in_parallel(
            lambda some: self._list(post_type, slug=",".join(some), **params)[0], groups
        )
        return [row for rows in pages for row in rows]

    def get(self, post_type: str, post_id: int) -> Row | None:
        try:
            return self.row(
                self.rest.get(f"{self.route(post_type)}/{post_id}", context="edit", _fields=FIELDS)
            )
        except SiteError as error:
            if error.code == _GONE:
                return None
            raise

    def has_revisions(self, row: Row) -> bool:
        try:
            return bool(
                self.rest.get(
                    f"{self.route(row.type)}/{row.id}/revisions", per_page=1, _fields="id"
                )
            )
        except SiteError:  # this type keeps none, or the draft has just been discarded
            return False

    def can(self, post_type: str, capability: str) -> bool | None:
        granted = self.me().get("capabilities")
        needed = self.types()[post_type].get("capabilities", {}).get(capability, capability)
        # A super admin holds rights that no role lists.
        is_unknown = not granted or "edit_posts" not in granted
        return None if is_unknown else bool(granted and granted.get(needed))

    def roles(self) -> list[str]:
        return list(self.me().get("roles", ()))

    def me(self) -> dict[str, Any]:
        """The user, or nothing on the many hosts that block /users."""

        def ask() -> dict[str, Any]:
            try:
                return dict(
                    self.rest.get(
                        "/wp/v2/users/me", context="edit", _fields="id,roles,capabilities"
                    )
                )
            except Failed:
                return {}

        return self.once("me", ask)

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        return set(names) if self._has_companion() else self._registered(post_type, names)

    def body(self, post_type: str, fields: Fields) -> Fields:
        """The companion takes the custom fields that nothing has registered."""
        meta = fields.get("meta")
        if not (meta and self._has_companion()):
            return fields
        registered = (
            {KEY_FIELD} if meta.keys() == {KEY_FIELD} else self._registered(post_type, meta)
        )
        others = {name: value for name, value in meta.items() if name not in registered}
        return fields | {
            "meta": {name: meta[name] for name in registered},
            "pressonce_fields": others,
        }

    def _registered(self, post_type: str, names: Collection[str]) -> set[str]:
        properties = self._schema(post_type).get("schema", {}).get("properties", {})
        return {name for name in names if name in properties.get("meta", {}).get("properties", ())}

    def create(self, posts: Sequence[tuple[str, Fields]]) -> list[Row | PressonceError]:
        return self._save(
            [
                Call(self.route(kind), {"_fields": FIELDS}, self.body(kind, fields))
                for kind, fields in posts
            ]
        )

    def update(self, posts: Sequence[tuple[str, int, Fields]]) -> list[Row | PressonceError]:
        calls = [
            Call(f"{self.route(kind)}/{n}", {"_fields": FIELDS}, self.body(kind, f))
            for kind, n, f in posts
        ]
        return self._save(calls)

    def delete(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        return self._delete(posts, {"force": "true", "_fields": "deleted"})

    def trash(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        return self._delete(posts, {"_fields": "id"})

    def _delete(
        self, posts: Sequence[tuple[str, int]], params: dict[str, str]
    ) -> list[PressonceError | None]:
        replies = self.rest.post_all(
            [Call(f"{self.route(kind)}/{n}", params, None, "DELETE") for kind, n in posts]
        )
        return [
            r if isinstance(r, PressonceError) and getattr(r, "code", "") != _GONE else None
            for r in replies
        ]

    def route(self, post_type: str) -> str:
        about = self.types()[post_type]
        return f"/{about.get('rest_namespace') or 'wp/v2'}/{about['rest_base']}"

    def row(self, post: Any, lost: type[PressonceError] = Failed) -> Row:
        try:
            texts = {
                name: (text := post.get(name) or {}).get("raw", text.get("rendered", ""))
                for name in _TEXTS
            }
            if "modified" not in post:
                return Row(
                    id=int(post["id"]),
                    type=post["type"],
                    status=post["status"],
                    title=texts["title"],
                )
            meta = dict(post.get("pressonce_fields") or {}) | dict(post.get("meta") or {})
            if isinstance(meta.get(KEY_FIELD), list):
                meta[KEY_FIELD] = next(iter(meta[KEY_FIELD]), "")
            return Row(
                id=int(post["id"]),
                type=post["type"],
                status=post["status"],
                slug=post["slug"],
                link=post["link"],
                password=post.get("password", ""),
                author=post.get("author", 0),
                featured_media=post.get("featured_media", 0),
                categories=tuple(post.get("categories", ())),
                tags=tuple(post.get("tags", ())),
                meta=meta,
                **times_of(map(post.get, TIMES), self.rest.http.now()),
                title=texts["title"],
                content=texts["content"],
                excerpt=texts["excerpt"],
            )
        except (KeyError, TypeError, ValueError, AttributeError):
            raise lost(
                f"{self.rest.home.host} sent a post in a form that WordPress does not use."
            ) from None

    def _save(self, calls: Sequence[Call]) -> list[Row | PressonceError]:
        replies = self.rest.post_all(calls)
        return [
            reply if isinstance(reply, PressonceError) else self.row(reply, Unanswered)
            for reply in replies
        ]

    def _list(
        self, post_type: str, *, ids_only: bool = False, **params: Any
    ) -> tuple[list[Row], int | None]:
        # A wrong password on a public route gives 200, as a stranger. `context=edit` makes it an error.
        query: dict[str, Any] = {
            "context": "edit",
            "status": self._statuses(),
            "orderby": "id",
            "order": "desc",
            "per_page": PAGE,
        }
        query |= {"_fields": "id,type,status,title.raw" if ids_only else FIELDS} | params
        posts, headers = self.rest.get_with_headers(self.route(post_type), **query)
        if not isinstance(posts, list):
            raise Failed(
                f"{self.rest.home.host} answered a lookup with something other than a list of posts."
            )
        if headers.get("age", "0") != "0":
            raise Deferred(
                f"A cache answered a lookup for {self.rest.home.host}. Exempt the API from caching."
            )
        total = headers.get("x-wp-total", "")
        return [self.row(post) for post in posts], int(total) if total.isdecimal() else None

    def _list_types(self) -> dict[str, Any]:
        self.rest.discover()
        found: dict[str, Any] = {}
        # The schema is asked for with no login, so that a wrong password is tried only once.
        beside = [] if self.rest.is_private else [self._statuses]
        together(lambda: found.update(self.rest.get("/wp/v2/types", context="edit")), *beside)
        return {
            name: about
            for name, about in found.items()
            if isinstance(about, dict) and name not in _NOT_CONTENT and not name.startswith("wp_")
        }

    def _statuses(self) -> str:
        """All of them by name, since `any` leaves out the trash and some custom ones."""
        try:
            listed = self._schema("post")["endpoints"][0]["args"]["status"]["items"]["enum"]
        except (LookupError, TypeError):
            return "any,trash"
        return ",".join(status for status in listed if not status.startswith(_NOT_STATUSES))

    def _schema(self, post_type: str) -> dict[str, Any]:
        route = "/wp/v2/posts" if post_type == "post" else self.route(post_type)
        return self.once(route, lambda: self.rest.describe(route))
