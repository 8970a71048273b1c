"""Posts over REST."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from pressonce._util.concurrency import chunks, in_parallel, together
from pressonce.destinations.http import ReplyTooLarge
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress import quirks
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
    whole_fields,
)
from pressonce.destinations.wordpress.library.terms import TAXONOMIES
from pressonce.destinations.wordpress.rest.client import Call, Rest
from pressonce.destinations.wordpress.rest.other_fields import OtherFields
from pressonce.errors import Deferred, Failed, LoginRefused, PressonceError, Unanswered

FIELDS = (
    "id,type,status,slug,link,password,author,featured_media,categories,tags,"
    "parent,menu_order,sticky,comment_status,template,format,ping_status,"
    "meta,pressonce_fields,date,date_gmt,modified,modified_gmt,title.raw,content.raw,excerpt.raw"
)
_ID_FIELDS = f"id,type,status,slug,title.raw,meta.{KEY_FIELD}"
_AS_A_READER: dict[str, Any] = {
    "status": "publish",
    "context": "view",
    "_fields": FIELDS.replace(".raw", ".rendered"),
}
_NOT_CONTENT = ("attachment", "nav_menu_item")
_NOT_STATUSES = ("any", UNSAVED, "inherit", "request-")
_TYPE_FACTS = ("rest_base", "rest_namespace", "taxonomies", "capabilities", "hierarchical")
_CORE_FIELDS = {name.partition(".")[0] for name in FIELDS.split(",")}
_GONE = "rest_post_invalid_id"
_SLUG_BYTES = 1500  # percent-encoding may triple it, and servers limit a URL to 8 KB


class RestApi:
    """The `Api` protocol, which documents its methods, over REST."""

    create_revises = False
    update_carries_fields = True
    finds_slugs = True

    def __init__(
        self, rest: Rest, memory: SiteMemory, *, request_body: Callable[[str, Fields], Fields]
    ) -> None:
        """`request_body` turns a post type and the fields to write into what is sent."""
        self.rest = rest
        self._memory = memory
        self._request_body = request_body
        self._unlisted_lock = threading.Lock()
        self.other_fields = OtherFields(rest, memory)

    @property
    def fields(self) -> str:
        """The `_fields` that a whole row is read with."""
        return ",".join([FIELDS, *self.other_fields.names])

    def body(self, post_type: str, fields: Fields) -> Fields:
        """Return what is sent to write these fields."""
        return self._request_body(post_type, self.other_fields.body(fields))

    def types(self) -> dict[str, Any]:
        unlisted = self.unlisted_types()
        return {name: about for name, about in self._all_types().items() if name not in unlisted}

    def about_type(self, post_type: str) -> dict[str, Any]:
        """Return what the site says of a post type. Raises `Failed` if it has no such type.

        A caller may hold a remembered name that another thread has since found to be gone.
        This is no `SiteError`, which some callers take as an answer about a post.
        """
        types = self._all_types()
        if post_type not in types:
            raise Failed(
                f"{self.rest.home.host} no longer has a post type {post_type!r} "
                "that this user may edit."
            )
        return dict(types[post_type])

    def unlisted_types(self) -> list[str]:
        """Return the post types that have turned out to have no route that lists them."""
        return self._memory.fact("unlisted types", list)

    def confirm_types(self) -> None:
        """If the post types are only remembered, ask the site, and drop all if they changed."""
        remembered = self._all_types()
        if not self._memory.is_recalled("types"):
            return
        if self.unlisted_types() or self._read_types() != remembered:
            self._memory.drop()

    def posts(
        self,
        post_type: str,
        *,
        search: str = "",
        offset: int = 0,
        limit: int = PAGE,
        ids_only: bool = False,
        with_text: bool = False,
    ) -> Page:
        params: dict[str, Any] = {"search": search} if search else {}
        if search.startswith('"'):  # only titles are asked for as phrases; ignored before 6.2
            params["search_columns"] = "post_title"
        if ids_only and with_text:
            params["_fields"] = f"{_ID_FIELDS},password,content.raw"
        rows, total = self._list(
            post_type, ids_only=ids_only, offset=offset, per_page=limit, **params
        )
        if total is None:
            raise Failed(
                f"{self.rest.home.host} strips X-WP-Total from the list of the post type "
                f"{post_type!r}, so a lookup cannot be known to be whole."
            )
        expected = min(limit, total - offset)
        hidden = max(0, expected - len(rows))
        return Page(rows, total, hidden, offset)

    def newest_live(self, post_type: str, *, search: str = "") -> list[Row]:
        if search:
            return self._rows(post_type, search=search, **_AS_A_READER)
        return self._rows(post_type, status="publish", per_page=1, orderby="date")

    def others_live(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        newest = self._rows(post_type, per_page=30, **_AS_A_READER)
        return newest + self.by_slugs(post_type, slugs, **_AS_A_READER)

    def searches_titles_alone(self) -> bool:
        return "search_columns" in self._schema("post").get("filters", ())

    def is_searchable(self, row: Row, text: str) -> bool:
        matches = self._rows(row.type, ids_only=True, search=text, include=row.id)
        return any(match.id == row.id for match in matches)

    def by_ids(self, post_type: str, ids: Collection[int]) -> list[Row]:
        def read(group: Sequence[int]) -> list[Row]:
            try:
                return self._rows(post_type, include=",".join(map(str, group)))
            except ReplyTooLarge:
                if len(group) == 1:
                    raise
                halves = chunks(group, len(group) // 2)
                return [row for half in halves for row in read(half)]

        pages = in_parallel(read, chunks(sorted(ids), PAGE))
        return [row for rows in pages for row in rows if row.id in ids]

    def by_slugs(self, post_type: str, slugs: Collection[str], **params: Any) -> list[Row]:
        def read(group: Sequence[str]) -> list[Row]:
            return self._rows(post_type, slug=",".join(group), **params)

        pages = in_parallel(read, chunks(sorted(slugs), _slugs_per_request(slugs)))
        return [row for rows in pages for row in rows]

    def get(self, post_type: str, post_id: int) -> Row | None:
        try:
            route = self._post_route(post_type, post_id)
            post = self.rest.get(route, context="edit", _fields=self.fields)
        except SiteError as error:
            if error.code == _GONE:
                return None
            raise
        return self.row(post)

    def has_revisions(self, row: Row) -> bool:
        try:
            route = f"{self._post_route(row.type, row.id)}/revisions"
            return bool(self.rest.get(route, per_page=1, _fields="id"))
        except SiteError:  # this type keeps none, or the draft has just been discarded
            return False

    def can(self, post_type: str, capability: str) -> bool | None:
        granted = self.me().get("capabilities")
        names_for_type = self.about_type(post_type).get("capabilities", {})
        needed = names_for_type.get(capability, capability)
        if not granted or "edit_posts" not in granted:
            return None  # a super admin holds rights that no role lists
        is_granted = bool(granted.get(needed))
        if not is_granted and capability == "publish_posts" and self._memory.is_recalled("user"):
            self._memory.drop()  # no job is refused on a role that is only remembered
            return self.can(post_type, capability)
        return is_granted

    def roles(self) -> list[str]:
        return list(self.me().get("roles", ()))

    def me(self) -> dict[str, Any]:
        """Return the user, or nothing on the many hosts that block /users."""
        return self._memory.fact("user", self._read_user)

    def is_hierarchical(self, post_type: str) -> bool:
        return bool(self.about_type(post_type).get("hierarchical"))

    def template_refusal(self, post_type: str, template: str) -> str | None:
        try:
            self.rest.ask(self.route(post_type), quirks.template_question(template))
        except SiteError as error:
            if error.code != "rest_invalid_param":
                raise
            words = error.data["params"].get("template")
            return self.rest.http.quote(words) if words else None
        return None

    def watch(self, post_type: str, taxonomies: Collection[str], extra: Collection[str]) -> None:
        known = self._other_taxonomies(post_type)
        for taxonomy in known if extra else ():
            field = self.other_fields.taxonomy(taxonomy).field
            if field in extra:
                raise Failed(f"extra: give {field!r} as terms, under {taxonomy!r}.")
        self.other_fields.watch(known.intersection(taxonomies), extra)

    def with_other_fields(self, rows: Sequence[Row]) -> list[Row]:
        fresh: dict[int, Row] = {}
        for post_type in {row.type for row in rows}:
            taxonomies = self._other_taxonomies(post_type)
            writable = self._schema(post_type).get("others", [])
            self.other_fields.watch(taxonomies, writable)
            # A row that was read before a field was watched does not have it.
            typed = [row for row in rows if row.type == post_type]
            ids = [row.id for row in typed if not self._names_in(row).issuperset(writable)]
            if ids:
                fresh |= {row.id: row for row in self.by_ids(post_type, ids)}
        return [_with_others_of(fresh.get(row.id, row), row) for row in rows]

    def _names_in(self, row: Row) -> set[str]:
        term_fields = {self.other_fields.taxonomy(name).field for name in row.terms}
        return term_fields | whole_fields(row.extra).keys()

    def _other_taxonomies(self, post_type: str) -> set[str]:
        names = self.about_type(post_type).get("taxonomies", ())
        return set(names).difference(TAXONOMIES.values())

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        registered = self._schema(post_type)["meta"]
        return {name for name in names if name in registered}

    def create(self, posts: Sequence[tuple[str, Fields]]) -> list[Row | PressonceError]:
        calls = []
        for post_type, fields in posts:
            route = self.route(post_type)
            calls.append(Call(route, {"_fields": self.fields}, self.body(post_type, fields)))
        return self._save(calls)

    def update(self, posts: Sequence[tuple[str, int, Fields]]) -> list[Row | PressonceError]:
        calls = []
        for post_type, post_id, fields in posts:
            route = self._post_route(post_type, post_id)
            calls.append(Call(route, {"_fields": self.fields}, self.body(post_type, fields)))
        return self._save(calls)

    def change(self, seen: Row, fields: Fields) -> Row:
        route = self._post_route(seen.type, seen.id)
        if fields.get("status") != "trash":
            call = Call(route, {"_fields": self.fields}, self.body(seen.type, fields))
            return self.row(self.rest.post(call), Unanswered)
        # Where the trash is off, this is refused: only `force` deletes for good.
        row = self.row(
            self.rest.post(Call(route, {"_fields": self.fields}, None, "DELETE")), Unanswered
        )
        if "tags" in fields:  # that save could not carry them
            return self.change(row, {"tags": fields["tags"]})
        return row

    def delete(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        return self._delete(posts, {"force": "true", "_fields": "deleted"})

    def trash(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        return self._delete(posts, {"_fields": "id"})

    def route(self, post_type: str) -> str:
        """Return the REST route that lists and creates posts of this type."""
        about = self.about_type(post_type)
        namespace = about.get("rest_namespace") or "wp/v2"
        return f"/{namespace}/{about['rest_base']}"

    def row(self, post: Any, error_type: type[PressonceError] = Failed) -> Row:
        """Turn a post's JSON into a row. Raises `error_type` if it is malformed."""
        try:
            return self._parse(post)
        except KeyError, TypeError, ValueError, AttributeError:
            raise error_type(
                f"{self.rest.home.host} sent a post in a form that WordPress does not use."
            ) from None

    def _parse(self, post: Any) -> Row:
        post_id = int(post["id"])
        title = _text(post, "title")
        if "modified" not in post:  # a listing of ids
            return Row(
                id=post_id,
                type=post["type"],
                status=post["status"],
                slug=post["slug"],
                password=post.get("password", ""),
                title=title,
                content=_text(post, "content"),
                meta=_custom_fields(post),
            )
        return Row(
            id=post_id,
            type=post["type"],
            status=post["status"],
            slug=post["slug"],
            link=post["link"],
            password=post.get("password", ""),
            author=post.get("author", 0),
            featured_media=post.get("featured_media", 0),
            categories=tuple(post.get("categories", ())),
            tags=tuple(post.get("tags", ())),
            terms=self.other_fields.terms_of(post),
            extra=self.other_fields.extra_of(post),
            parent=post.get("parent", 0),
            menu_order=post.get("menu_order", 0),
            sticky=bool(post.get("sticky")),
            comment_status=post.get("comment_status", ""),
            template=post.get("template", ""),
            meta=_custom_fields(post),
            has_all_fields="pressonce_fields" in post,
            **times_of(map(post.get, TIMES)),
            title=title,
            content=_text(post, "content"),
            excerpt=_text(post, "excerpt"),
        )

    def _post_route(self, post_type: str, post_id: int) -> str:
        return f"{self.route(post_type)}/{post_id}"

    def _read_user(self) -> dict[str, Any]:
        try:
            user = self.rest.get("/wp/v2/users/me", context="edit", _fields="id,roles,capabilities")
        except Failed:
            return {}
        return dict(user)

    def _save(self, calls: Sequence[Call]) -> list[Row | PressonceError]:
        results: list[Row | PressonceError] = []
        for reply in self.rest.post_all(calls):
            if isinstance(reply, PressonceError):
                results.append(reply)
            else:
                # The write may have happened even though its reply cannot be read.
                results.append(self.row(reply, Unanswered))
        return results

    def _delete(
        self, posts: Sequence[tuple[str, int]], params: dict[str, str]
    ) -> list[PressonceError | None]:
        calls = [Call(self._post_route(*post), params, None, "DELETE") for post in posts]
        errors: list[PressonceError | None] = []
        for reply in self.rest.post_all(calls):
            was_already_gone = getattr(reply, "code", "") == _GONE
            if isinstance(reply, PressonceError) and not was_already_gone:
                errors.append(reply)
            else:
                errors.append(None)
        return errors

    def _rows(self, post_type: str, **params: Any) -> list[Row]:
        rows, _total = self._list(post_type, **params)
        return rows

    def _list(
        self, post_type: str, *, ids_only: bool = False, **params: Any
    ) -> tuple[list[Row], int | None]:
        """Return one page of posts, and how many match in all if the site says."""
        defaults: dict[str, Any] = {
            # A wrong password on a public route gives 200, as a stranger. This makes it an error.
            "context": "edit",
            "status": self._statuses(),
            "orderby": "id",
            "order": "desc",
            "per_page": PAGE,
            "_fields": _ID_FIELDS if ids_only else self.fields,
        }
        route = self.route(post_type)
        try:
            posts, headers = self.rest.get_with_headers(route, **(defaults | params))
        except LoginRefused:
            raise
        except PressonceError as error:
            if getattr(error, "code", "") == "rest_no_route":
                self._note_unlisted(post_type)
            raise error.saying(f"That was for the list of the post type {post_type!r}.") from None
        host = self.rest.home.host
        if not isinstance(posts, list):
            raise Failed(f"{host} answered a lookup of the post type {post_type!r} with no list.")
        if headers.get("age", "0") != "0":
            raise Deferred(f"A cache answered a lookup for {host}. Exempt the API from caching.")
        rows = [self.row(post) for post in posts]
        self._check_key_field(post_type, posts)
        total = headers.get("x-wp-total", "")
        if not total.isdecimal():
            return rows, None
        return rows, int(total)

    def _note_unlisted(self, post_type: str) -> None:
        """Leave the type out from now on, like one that the API does not name at all."""
        if self._memory.is_recalled("types"):
            self._memory.drop()  # it may only have moved
            return
        with self._unlisted_lock:
            if post_type not in self.unlisted_types():
                self._memory.learn("unlisted types", [*self.unlisted_types(), post_type])
                self._memory.changes += 1

    def _check_key_field(self, post_type: str, posts: list[Any]) -> None:
        """A field that is no longer registered drops out of listings, with no error."""
        if not self._memory.is_recalled(f"schema of {post_type}"):
            return
        is_missing = any(KEY_FIELD not in (post.get("meta") or ()) for post in posts)
        if is_missing and self.native_fields(post_type, [KEY_FIELD]):
            self._memory.drop()

    def _all_types(self) -> dict[str, Any]:
        self.rest.discover()
        return self._memory.fact("types", self._read_types_and_statuses)

    def _read_types_and_statuses(self) -> dict[str, Any]:
        types: dict[str, Any] = {}
        # A wrong password must be tried only once, so the schema is fetched alongside only
        # where it needs no login.
        alongside = [] if self.rest.is_private else [self._statuses]
        together(lambda: types.update(self._read_types()), *alongside)
        return types

    def _read_types(self) -> dict[str, Any]:
        types = {}
        for name, about in dict(self.rest.get("/wp/v2/types", context="edit")).items():
            if isinstance(about, dict) and name not in _NOT_CONTENT and not name.startswith("wp_"):
                types[name] = {fact: about[fact] for fact in _TYPE_FACTS if fact in about}
        return types

    def _statuses(self) -> str:
        """Return every status by name, since `any` leaves out the trash and some custom ones.

        `any` goes too, for a status that a plugin has added since the others were learned.
        """
        named = self._schema("post")["statuses"] or ["trash"]
        return ",".join(["any", *named])

    def _schema(self, post_type: str) -> dict[str, list[str]]:
        """Return the type's statuses, filters, registered custom fields, and what the site adds."""
        route = "/wp/v2/posts" if post_type == "post" else self.route(post_type)
        return self._memory.fact(
            f"schema of {post_type}", lambda: _summary(self.rest.describe(route))
        )


def _summary(schema: dict[str, Any]) -> dict[str, list[str]]:
    """Return what we use of a route's schema, which is too large to keep whole."""
    try:
        filters = schema["endpoints"][0]["args"]
        statuses = filters["status"]["items"]["enum"]
    except LookupError, TypeError:
        filters = {}
        statuses = []
    properties = schema.get("schema", {}).get("properties", {})
    return {
        "statuses": [status for status in statuses if not status.startswith(_NOT_STATUSES)],
        "filters": list(filters),
        "meta": list(properties.get("meta", {}).get("properties", ())),
        "others": [
            name
            for name, about in properties.items()
            if name not in _CORE_FIELDS and not about.get("readonly")
        ],
    }


def _with_others_of(fresh: Row, row: Row) -> Row:
    return replace(row, terms=fresh.terms, extra=fresh.extra)


def _slugs_per_request(slugs: Collection[str]) -> int:
    budget = _SLUG_BYTES
    if all(slug.isascii() for slug in slugs):
        budget *= 3  # none of it will be percent-encoded
    total_bytes = sum(len(slug.encode()) + 1 for slug in slugs)
    mean_bytes = max(1, total_bytes // max(1, len(slugs)))
    return max(1, min(PAGE, budget // mean_bytes))


def _text(post: Any, name: str) -> Any:
    """Return a text field as stored, or as rendered for a user who may only read the post."""
    forms = post.get(name) or {}
    return forms.get("raw", forms.get("rendered", ""))


def _custom_fields(post: Any) -> dict[str, Any]:
    from_companion = dict(post.get("pressonce_fields") or {})
    registered = dict(post.get("meta") or {})
    fields = from_companion | registered
    if isinstance(fields.get(KEY_FIELD), list):  # it was registered as taking several values
        fields[KEY_FIELD] = next(iter(fields[KEY_FIELD]), "")
    return fields
