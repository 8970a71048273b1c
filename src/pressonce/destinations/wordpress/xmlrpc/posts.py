"""Posts over XML-RPC."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, TypedDict

import httpx

from pressonce._util.concurrency import chunks, in_parallel
from pressonce.content.key_pattern import KEY, PREFIX
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.address import check_is_the_site_meant
from pressonce.destinations.wordpress.api import BATCH, DISCARDED, PAGE, Fields, Page, Row
from pressonce.destinations.wordpress.xmlrpc.client import (
    Method,
    XmlRpc,
    is_gone,
    is_gone_or_forbidden,
    posts_call,
    result_of,
)
from pressonce.destinations.wordpress.xmlrpc.rows import (
    as_row,
    change_struct,
    create_struct,
    edit_struct,
    may_be_scheduled,
)
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered

_ALL_FIELDS = ["post", "terms", "custom_fields"]
_ID_FIELDS = ["post_type", "post_status", "post_name", "post_title"]
_MOST_READ_SINGLY = 3
_SAVED_SINCE = "409"

# XML-RPC names a user's roles but not their capabilities, so only the stock roles are known.
_AUTHOR_CAPABILITIES = {"publish_posts", "delete_posts", "upload_files"}
_EDITOR_CAPABILITIES = _AUTHOR_CAPABILITIES | {"edit_others_posts", "manage_categories"}
_CAPABILITIES = {
    "contributor": {"delete_posts"},
    "author": _AUTHOR_CAPABILITIES,
    "editor": _EDITOR_CAPABILITIES,
    "administrator": _EDITOR_CAPABILITIES,
}


class _Access(TypedDict):
    post_types: list[str]
    roles: list[str]


class XmlRpcApi:
    """The `Api` protocol, over XML-RPC."""

    create_revises = True
    update_carries_fields = False
    finds_slugs = False

    def __init__(self, xmlrpc: XmlRpc, home: httpx.URL, memory: SiteMemory) -> None:
        self.xmlrpc = xmlrpc
        self._home = home
        self._memory = memory

    def types(self) -> Collection[str]:
        return self._memory.fact("access", self._log_in)["post_types"]

    def confirm_types(self) -> None:
        """If the post types are only remembered, ask the site, and drop all if they changed."""
        remembered = self.types()
        if self._memory.is_recalled("access") and set(self._list_types()) != set(remembered):
            self._memory.drop()

    def roles(self) -> list[str]:
        return self._memory.fact("access", self._log_in)["roles"]

    def can(self, post_type: str, capability: str) -> bool | None:
        roles = self.roles()
        if not roles or any(role not in _CAPABILITIES for role in roles):
            return None
        is_granted = any(capability in _CAPABILITIES[role] for role in roles)
        if not is_granted and capability == "publish_posts" and self._memory.is_recalled("access"):
            self._memory.drop()  # no job is refused on a role that is only remembered
            return self.can(post_type, capability)
        return is_granted

    def languages(self) -> list[str]:
        """Return the codes of Polylang's languages. There are none without it."""

        def ask() -> list[str]:
            types = self.xmlrpc.read("wp.getPostTypes", {"public": True}, ["taxonomies"])
            # Other plugins have a taxonomy called "language" too.
            if not any("post_translations" in about["taxonomies"] for about in types.values()):
                return []
            return [term["slug"] for term in self.xmlrpc.read("wp.getTerms", "language")]

        return self._memory.fact("languages", ask)

    def is_hierarchical(self, post_type: str) -> bool:
        def ask() -> bool:
            return bool(self.xmlrpc.read("wp.getPostType", post_type, [])["hierarchical"])

        return self._memory.fact(f"{post_type} is hierarchical", ask)

    def template_refusal(self, post_type: str, template: str) -> str | None:
        """XML-RPC sets no template, which the read-back reports."""
        return None

    def watch(self, post_type: str, taxonomies: Collection[str], extra: Collection[str]) -> None:
        """A post comes with all its terms, and there are no extra fields."""

    def with_other_fields(self, rows: Sequence[Row]) -> list[Row]:
        return list(rows)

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
        with_text: bool = False,
    ) -> Page:
        fields = _ID_FIELDS if ids_only and not with_text else _ALL_FIELDS
        listing = posts_call(post_type, fields, s=search, offset=offset, number=limit)
        if self.can(post_type, "edit_others_posts"):
            return Page(self._list(listing), offset=offset)
        if not KEY.fullmatch(search):
            return Page(self._list(listing), hidden=1, offset=offset)

        # Others' posts are dropped without a count. One at either end leaves that end empty.
        oldest = posts_call(post_type, _ID_FIELDS, s=search, number=1, order="ASC")
        newest = posts_call(post_type, _ID_FIELDS, s=search, number=1, order="DESC")
        rows, *ends = self._list_each([listing, oldest, newest])
        ids = {row.id for row in rows}
        has_both_ends = all(end and end[0].id in ids for end in ends)
        is_empty = not rows and not any(ends)
        if has_both_ends or is_empty:
            return Page(rows)
        return Page(rows, hidden=1)

    def newest_live(self, post_type: str, *, search: str = "") -> list[Row]:
        if search:  # XML-RPC has no reader's view, so it would show no more than `posts` does
            return []
        return self._list(posts_call(post_type, _ALL_FIELDS, post_status="publish", number=1))

    def others_live(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        """XML-RPC never shows a post that the user may not edit."""
        return []

    def searches_titles_alone(self) -> bool:
        return False

    def is_searchable(self, row: Row, text: str) -> bool:
        matches = self._list(posts_call(row.type, _ID_FIELDS, s=text, post_status=row.status))
        return any(match.id == row.id for match in matches)

    def by_ids(self, post_type: str, ids: Collection[int]) -> list[Row]:
        listed: list[Row] = []
        if len(ids) > _MOST_READ_SINGLY:
            # Each call checks the password, which is slow, so a listing serves for all it can.
            newest = self._list(posts_call(post_type, _ALL_FIELDS, s=PREFIX, number=4 * len(ids)))
            listed = [row for row in newest if row.id in ids]
        unlisted = set(ids) - {row.id for row in listed}
        return listed + [row for row in self._get_each(unlisted) if row.type == post_type]

    def by_slugs(self, post_type: str, slugs: Collection[str]) -> list[Row]:
        """There is no such filter, so this covers only the newest posts."""
        listing = posts_call(post_type, ["post_name"])
        newest = self.xmlrpc.read(listing.name, *listing.args)
        ids = [int(post["post_id"]) for post in newest if post["post_name"] in slugs]
        return self.by_ids(post_type, ids)

    def get(self, post_type: str, post_id: int) -> Row | None:
        call = Method("wp.getPost", (post_id, _ALL_FIELDS))
        [result] = self.xmlrpc.call_all([call], writing=False)
        if is_gone(result):
            return None
        [row] = self._rows([result_of(result)])
        return row

    def has_revisions(self, row: Row) -> bool:
        call = Method("wp.getRevisions", (row.id, ["post_type"]))
        [result] = self.xmlrpc.call_all([call], writing=False)
        if isinstance(result, Failed):  # this type keeps none, or the draft was just discarded
            return False
        return bool(result_of(result))

    def create(self, posts: Sequence[tuple[str, Fields]]) -> list[Row | PressonceError]:
        calls = [
            Method("wp.newPost", (create_struct(post_type, fields),)) for post_type, fields in posts
        ]
        ids = self.xmlrpc.call_all(calls, writing=True)
        return self._read_back([post_type for post_type, _ in posts], ids)

    def update(self, posts: Sequence[tuple[str, int, Fields]]) -> list[Row | PressonceError]:
        """Custom fields are left out, as each edit would add another row."""
        calls = [
            Method("wp.editPost", (post_id, edit_struct(fields))) for _, post_id, fields in posts
        ]
        results = self.xmlrpc.call_all(calls, writing=True)
        ids: list[int | PressonceError] = []
        for (_, post_id, _), result in zip(posts, results, strict=True):
            ids.append(result if isinstance(result, PressonceError) else post_id)
        return self._read_back([post_type for post_type, _, _ in posts], ids)

    def change(self, seen: Row, fields: Fields) -> Row:
        call = Method("wp.editPost", (seen.id, change_struct(seen, fields)))
        [result] = self.xmlrpc.call_all([call], writing=True)
        if getattr(result, "code", "") == _SAVED_SINCE:
            raise Deferred(f"Post {seen.id} was saved after it was read.", retry_after=0.01)
        result_of(result)
        [reply] = self._read_back([seen.type], [seen.id])
        if isinstance(reply, PressonceError):
            raise reply
        return reply

    def delete(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        # Only a trashed post can be deleted for good. On its way there it must not pass for a
        # removed copy.
        blank = {
            "post_status": "trash",
            "post_content": DISCARDED,
            "post_name": "",
            "post_password": "",
        }
        calls = []
        for _, post_id in posts:
            calls.append(Method("wp.editPost", (post_id, blank)))
            calls.append(Method("wp.deletePost", (post_id,)))
        results = self.xmlrpc.call_all(calls, writing=True)
        deletions = results[1::2]
        return [_error_unless_gone(result) for result in deletions]

    def trash(self, posts: Sequence[tuple[str, int]]) -> list[PressonceError | None]:
        # Not `wp.deletePost`, which deletes custom types for good.
        calls = [Method("wp.editPost", (post_id, {"post_status": "trash"})) for _, post_id in posts]
        results = self.xmlrpc.call_all(calls, writing=True)
        return [_error_unless_gone(result) for result in results]

    def _list_types(self) -> list[str]:
        types = self.xmlrpc.read("wp.getPostTypes", {"public": True}, ["name"])
        return [name for name in types if name != "attachment"]

    def _log_in(self) -> _Access:
        post_types = self._list_types()
        calls = [Method("wp.getProfile"), Method("wp.getOptions", (["home_url", "blog_url"],))]
        profile, options = self.xmlrpc.call_all(calls, writing=False)

        # A site may refuse either of those, and still take posts.
        if isinstance(options, dict):
            addresses = [option["value"] for option in options.values()]
            check_is_the_site_meant(self._home, *addresses)
        roles = []
        if isinstance(profile, dict):
            roles = list(profile.get("roles", ()))

        if not post_types:
            raise Failed(
                f"This user may not write posts on {self._home.host}. Give it the Author role."
            )
        return _Access(post_types=post_types, roles=roles)

    def _list(self, listing: Method) -> list[Row]:
        [rows] = self._list_each([listing])
        return rows

    def _list_each(self, listings: Sequence[Method]) -> list[list[Row]]:
        results = self.xmlrpc.call_all(listings, writing=False)
        return [self._rows(result_of(result)) for result in results]

    def _get_each(self, ids: Collection[int]) -> list[Row]:
        calls = [Method("wp.getPost", (post_id, _ALL_FIELDS)) for post_id in ids]
        batches = chunks(calls, BATCH)
        posts = []
        for page in in_parallel(lambda batch: self.xmlrpc.call_all(batch, writing=False), batches):
            posts += [result_of(result) for result in page if not is_gone_or_forbidden(result)]
        return self._rows(posts)

    def _read_back(self, post_types: list[str], ids: list[Any]) -> list[Row | PressonceError]:
        """A write's reply holds no post. `ids` has an error in place of each that failed."""
        saved: dict[str, list[int]] = {}
        for post_type, post_id in zip(post_types, ids, strict=True):
            if not isinstance(post_id, PressonceError):
                saved.setdefault(post_type, []).append(int(post_id))

        rows: dict[int, Row] = {}
        try:
            for post_type, saved_ids in saved.items():
                rows |= {row.id: row for row in self.by_ids(post_type, saved_ids)}
        except PressonceError as error:
            raise Unanswered(f"A write could not be read back. {error}") from None

        gone = Unanswered("A post was deleted as soon as it was saved.")
        results: list[Row | PressonceError] = []
        for post_id in ids:
            if isinstance(post_id, PressonceError):
                results.append(post_id)
            else:
                results.append(rows.get(int(post_id), gone))
        return results

    def _rows(self, posts: list[dict[str, Any]]) -> list[Row]:
        try:
            rows = [as_row(post) for post in posts]
        except KeyError, TypeError, ValueError:
            raise Failed(
                f"{self._home.host} sent a post in a form that WordPress does not use."
            ) from None
        scheduled: set[int] = set()
        for post_type in {row.type for row in rows if may_be_scheduled(row)}:
            scheduled |= self._scheduled_ids(post_type)
        return [replace(row, status="future") if row.id in scheduled else row for row in rows]

    def _scheduled_ids(self, post_type: str) -> set[int]:
        listing = posts_call(post_type, _ID_FIELDS, post_status="future", number=10_000)
        return {int(post["post_id"]) for post in self.xmlrpc.read(listing.name, *listing.args)}


def _error_unless_gone(result: Any) -> PressonceError | None:
    if isinstance(result, PressonceError) and not is_gone(result):
        return result
    return None
