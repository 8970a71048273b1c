"""Custom fields that REST drops because no plugin registered them, written through XML-RPC."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pressonce._util.concurrency import chunks, in_parallel
from pressonce._util.deadline import time_left
from pressonce.destinations.wordpress import quirks
from pressonce.destinations.wordpress.api import BATCH, Row
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.write.meta_values import for_xmlrpc, is_same
from pressonce.destinations.wordpress.xmlrpc.client import (
    Method,
    XmlRpc,
    is_gone_or_forbidden,
    posts_call,
    result_of,
)
from pressonce.errors import Deferred, Failed, LoginRefused, PressonceError, Unanswered

Stored = dict[int, list[dict[str, Any]]]
"""Each post's rows of custom fields, oldest first."""
Wanted = Sequence[tuple[Row, Mapping[str, Any]]]
"""Each post, with the custom fields that it should have. None deletes a field."""

_LATE_WRITE = 5.0  # seconds to watch for a write that went unanswered
_LATELY = 10.0  # seconds for which the ids of the rows that were read are worth trying
_MOST_IN_ONE_REQUEST = 8  # edits, with their read-back; more are spread over several
_STRANGERS = 4  # others' drafts that may lie among those to read back
_NAMES = ["post_status", "post_name", "post_title"]
_NAMES_AND_FIELDS = [*_NAMES, "custom_fields"]
_FAULT_MISSING = (
    "This site saves the whole post when only its custom fields are edited over XML-RPC, which "
    "could undo a person's edit, so no more are written that way. Install the companion plugin."
)


class FaultMissing(Failed):
    """An edit went past the fault that should have stopped it. See `quirks.fields_only_edit`."""


def as_meta(fields: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the values by name. Of a field with several rows, the first counts."""
    return {field["key"]: field["value"] for field in reversed(fields)}


class CustomFields:
    """Reads and writes custom fields, and never saves the post that they belong to."""

    def __init__(self, xmlrpc: XmlRpc) -> None:
        self._xmlrpc = xmlrpc
        self._has_saved_a_post = False
        self._last_read: tuple[float, Stored] = (0.0, {})

    def expect_a_batch(self) -> None:
        """Log in now, so that the batch need not wait for that."""
        self._xmlrpc.log_in_for_batches()

    def read(self, ids: Collection[int]) -> dict[int, dict[str, Any]]:
        """Return the fields of each of these posts that exists and that this user may edit."""
        return self._keep_as_last_read(self._read(ids))

    def list_posts(
        self, post_type: str, offset: int, limit: int, language: str | None = None
    ) -> list[Row]:
        """Return a page of posts in every status, highest id first, with no text but the title.

        With Polylang it holds one language: the default, unless another's code is given.
        """
        xmlrpc = self._xmlrpc.in_language(language) if language else self._xmlrpc
        listing = posts_call(post_type, _NAMES_AND_FIELDS, offset=offset, number=limit)
        return _rows(post_type, xmlrpc.read(listing.name, *listing.args))

    def list_titles(self, post_type: str, offset: int, limit: int) -> list[Row]:
        """As `list_posts`, with no custom fields, which take a query for each post."""
        listing = posts_call(post_type, _NAMES, offset=offset, number=limit)
        return _rows(post_type, self._xmlrpc.read(listing.name, *listing.args))

    def list_newest(self, post_types: Sequence[str], limit: int) -> dict[str, list[Row]]:
        """Return the first page of each type, from one request where the site allows that."""
        listings = [
            posts_call(name, _NAMES_AND_FIELDS, offset=0, number=limit) for name in post_types
        ]
        pages = self._xmlrpc.call_all(listings, writing=False)
        pairs = zip(post_types, pages, strict=True)
        return {post_type: _rows(post_type, result_of(page)) for post_type, page in pairs}

    def write(
        self, wanted: Wanted, *, is_new: bool, may_publish: bool
    ) -> dict[int, dict[str, Any]]:
        """Leave one row for each field, and return what was read back.

        Raises `Deferred` if a field is only delayed. One that is absent was refused.
        Raises `FaultMissing` if an edit saved its post too, and from then on sends none.
        """
        stored: Stored = {}
        if not is_new:
            stored = self._try_known_rows(wanted, may_publish=may_publish)
        # The second pass is for a rival who added the same field meanwhile.
        for only_doubles in (False, True):
            edits = _edits(stored, wanted, only_doubles=only_doubles, may_publish=may_publish)
            if edits:
                stored = self._send(edits, wanted)
        return self._keep_as_last_read(stored)

    def set_sticky(self, drafts: Sequence[Row], *, sticky: bool) -> None:
        """Stick or unstick sealed drafts. Raises `FaultMissing` as `write` does."""
        if self._has_saved_a_post:
            raise FaultMissing(_FAULT_MISSING)
        edit = quirks.sticky_only_edit(sticky=sticky)
        edits = [Method("wp.editPost", (draft.id, edit)) for draft in drafts]
        results = self._xmlrpc.call_in_batches(edits, writing=True)
        self._check_faults(results)
        for result in results:
            if isinstance(result, Unanswered):
                raise result

    def _keep_as_last_read(self, stored: Stored) -> dict[int, dict[str, Any]]:
        """Keep the rows for `_try_known_rows`, and return their values."""
        self._last_read = (time.monotonic(), stored)
        return _values(stored)

    def _try_known_rows(self, wanted: Wanted, *, may_publish: bool) -> Stored:
        """Return the rows as they are now. If they were just read, edit them on the way.

        That read only supplies their ids, so what it has missed is left for `write` to mend.
        """
        ids = {row.id for row, _ in wanted}
        read_at, known = self._last_read
        if ids <= known.keys() and time.monotonic() - read_at < _LATELY:
            edits = _edits(known, wanted, may_publish=may_publish)
            if edits:
                return self._send(edits, wanted)
        return self._read(ids)

    def _check_faults(self, results: Sequence[Any]) -> None:
        """Raise if an edit went past its fault, or was turned away before it."""
        if not all(isinstance(result, PressonceError) for result in results):
            self._has_saved_a_post = True
            raise FaultMissing(_FAULT_MISSING)
        for result in results:
            was_turned_away = isinstance(result, Deferred) and not isinstance(result, Unanswered)
            if was_turned_away or isinstance(result, LoginRefused):
                raise result

    def _send(self, edits: list[Method], wanted: Wanted) -> Stored:
        """Send the edits and read the fields back. Each edit ends in a fault, saved or not."""
        if self._has_saved_a_post:
            raise FaultMissing(_FAULT_MISSING)
        ids = {row.id for row, _ in wanted}
        first_post, _ = wanted[0]
        if Seal.read(first_post.password):
            results, stored = self._edit_drafts(edits, [row for row, _ in wanted])
        else:
            results, stored = self._edit_final_posts(edits, ids)
        self._check_faults(results)

        stored |= self._read(ids - stored.keys())
        for result in results:
            if isinstance(result, Unanswered):
                return self._wait_for_late_write(stored, wanted, result)
        return stored

    def _edit_drafts(self, edits: list[Method], drafts: list[Row]) -> tuple[list[Any], Stored]:
        """Return each edit's result, and those drafts' fields that came back with the edits.

        Each call checks the password, so a batch ends in one listing and not a read of each draft.
        New drafts are the newest, so their order says where in that listing they are.
        """
        newest_first = sorted(drafts, key=lambda draft: draft.id, reverse=True)
        edit_of = {edit.args[0]: edit for edit in edits}

        def send(positions: Sequence[int]) -> tuple[list[Any], Stored]:
            batch = [newest_first[position] for position in positions]
            calls = [edit_of[draft.id] for draft in batch if draft.id in edit_of]
            listing = _listing_like(batch[0], offset=positions[0], count=len(batch) + _STRANGERS)
            *results, listed = self._xmlrpc.call_all([*calls, listing], writing=True)
            if isinstance(listed, PressonceError):
                return results, {}
            # The drafts of other batches may not have been edited yet.
            return results, _stored(listed, {draft.id for draft in batch})

        lanes = 1 if len(edits) <= _MOST_IN_ONE_REQUEST else self._xmlrpc.http.max_in_flight
        all_results = []
        all_stored: Stored = {}
        for results, stored in in_parallel(send, chunks(range(len(drafts)), BATCH, lanes)):
            all_results += results
            all_stored |= stored
        return all_results, all_stored

    def _edit_final_posts(self, edits: list[Method], ids: set[int]) -> tuple[list[Any], Stored]:
        """As `_edit_drafts`. A final post may be of any age, so each is read by its id."""
        reads = [_fields_of(post_id) for post_id in ids]
        if len(edits) <= _MOST_IN_ONE_REQUEST:
            answers = self._xmlrpc.call_all([*edits, *reads], writing=True)
            results = answers[: len(edits)]
            posts = answers[len(edits) :]
        else:
            max_in_flight = self._xmlrpc.http.max_in_flight
            results = self._call(edits, max_in_flight, writing=True)
            posts = self._call(reads, max_in_flight, writing=False)
        return results, _stored([post for post in posts if isinstance(post, dict)], ids)

    def _wait_for_late_write(self, stored: Stored, wanted: Wanted, error: Unanswered) -> Stored:
        """An unanswered edit that is resent at once could add a second row."""
        ids = {row.id for row, _ in wanted}
        watch_until = time.monotonic() + min(_LATE_WRITE, time_left() / 2)
        while _edits(stored, wanted) and time.monotonic() < watch_until:
            time.sleep(0.3)
            stored = self._read(ids)
        if _edits(stored, wanted):
            raise error
        return stored

    def _read(self, ids: Collection[int]) -> Stored:
        calls = [_fields_of(post_id) for post_id in ids]
        posts = []
        for result in self._call(calls, max_in_flight=1, writing=False):
            if isinstance(result, dict):
                posts.append(result)
            elif isinstance(result, PressonceError) and not is_gone_or_forbidden(result):
                raise result
        return _stored(posts, ids)

    def _call(self, calls: Sequence[Method], max_in_flight: int, *, writing: bool) -> list[Any]:
        batches = chunks(calls, BATCH, max_in_flight)
        pages = in_parallel(lambda batch: self._xmlrpc.call_all(batch, writing=writing), batches)
        return [answer for page in pages for answer in page]


def _rows(post_type: str, posts: list[dict[str, Any]]) -> list[Row]:
    return [
        Row(
            id=int(post["post_id"]),
            type=post_type,
            status=post["post_status"],
            slug=post["post_name"],
            title=post["post_title"],
            meta=as_meta(post.get("custom_fields", ())),
        )
        for post in posts
    ]


def _fields_of(post_id: int) -> Method:
    return Method("wp.getPost", (post_id, ["custom_fields"]))


def _listing_like(post: Row, *, offset: int, count: int) -> Method:
    page = {"post_status": post.status, "offset": offset, "number": count}
    return posts_call(post.type, ["custom_fields"], **page)


def _values(stored: Stored) -> dict[int, dict[str, Any]]:
    return {post_id: as_meta(fields) for post_id, fields in stored.items()}


def _stored(posts: list[dict[str, Any]], ids: Collection[int]) -> Stored:
    stored = {}
    for post in posts:
        post_id = int(post["post_id"])
        if post_id in ids:
            stored[post_id] = sorted(post["custom_fields"], key=lambda field: int(field["id"]))
    return stored


def _edits(
    stored: Stored, wanted: Wanted, *, only_doubles: bool = False, may_publish: bool = True
) -> list[Method]:
    """Return one edit for each post whose fields are not yet as wanted."""
    edits = []
    for row, fields in wanted:
        changes = _changes(stored.get(row.id, []), fields, only_doubles=only_doubles)
        if not changes:
            continue
        edit = quirks.fields_only_edit(changes)
        if not may_publish and Seal.read(row.password) and row.modified:
            edit |= quirks.past_the_seal(row.modified)
        edits.append(Method("wp.editPost", (row.id, edit)))
    return edits


def _changes(
    stored: list[dict[str, Any]], wanted: Mapping[str, Any], *, only_doubles: bool
) -> list[dict[str, Any]]:
    """An entry with no id adds a row, one with an id changes it, and an id alone deletes it."""
    changes: list[dict[str, Any]] = []
    for name, value in wanted.items():
        rows = [field for field in stored if field["key"] == name]
        if value is None:
            changes += [{"id": row["id"]} for row in rows if not only_doubles]
            continue
        oldest = rows[0] if rows else {}
        if not is_same(oldest.get("value"), value) and not only_doubles:
            changes.append({**oldest, "key": name, "value": for_xmlrpc(value)})
        for double in rows[1:]:
            changes.append({"id": double["id"]})
    return changes
