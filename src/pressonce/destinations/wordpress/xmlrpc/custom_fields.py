"""Custom fields that REST drops because no plugin registered them, written through XML-RPC."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pressonce._util.concurrency import chunks, in_parallel
from pressonce._util.deadline import time_left
from pressonce.destinations.wordpress.api import BATCH, Row
from pressonce.destinations.wordpress.xmlrpc.client import Method, XmlRpc
from pressonce.errors import LoginRefused, PressonceError, Unanswered

Stored = dict[int, list[dict[str, Any]]]
_LATE_WRITE = 5.0  # seconds to watch for a write that went unanswered
_FEW = 8  # edits that go in one request with their read-back
_STRANGERS = 4  # others' drafts that may lie among those to read back


def as_meta(fields: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {field["key"]: field["value"] for field in reversed(fields)}


class CustomFields:
    def __init__(self, xmlrpc: XmlRpc) -> None:
        self._xmlrpc = xmlrpc

    def read(self, ids: Collection[int]) -> dict[int, dict[str, Any]]:
        return {post_id: as_meta(fields) for post_id, fields in self._read(ids).items()}

    def write(
        self, wanted: Sequence[tuple[Row, Mapping[str, str]]], *, is_new: bool
    ) -> dict[int, dict[str, Any]]:
        """Leave one row for each field, and return what was read back."""
        ids = [row.id for row, _ in wanted]
        stored = {} if is_new else self._read(ids)
        for only_doubles in (False, True):  # a rival may have added the same field meanwhile
            changes = {
                row.id: _changes(stored.get(row.id, []), fields, only_doubles)
                for row, fields in wanted
            }
            if edits := [_edit(post_id, change) for post_id, change in changes.items() if change]:
                stored = self._send(edits, wanted)
        return {post_id: as_meta(fields) for post_id, fields in stored.items()}

    def _send(self, edits: list[Method], wanted: Sequence[tuple[Row, Mapping[str, str]]]) -> Stored:
        first, ids = wanted[0][0], {row.id for row, _ in wanted}
        # Each call checks the password, which is slow, so the newest posts are listed to read them back.
        newest = {
            "post_type": first.type,
            "post_status": first.status,
            "orderby": "ID",
            "order": "DESC",
        }
        listings = [
            Method(
                "wp.getPosts",
                (newest | {"offset": page[0], "number": len(page)}, ["custom_fields"]),
            )
            for page in chunks(range(len(ids) + _STRANGERS), 2 * BATCH)
        ]
        if len(edits) <= _FEW:
            answers = self._xmlrpc.call_all([*edits, *listings], writing=True)
        else:
            ways = self._xmlrpc.http.ways
            answers = self._call(edits, ways, writing=True) + self._call(
                listings, ways, writing=False
            )
        results, pages = answers[: len(edits)], answers[len(edits) :]
        if refused := next(
            (result for result in results if isinstance(result, LoginRefused)), None
        ):
            raise refused
        stored = _stored([post for page in pages if isinstance(page, list) for post in page], ids)
        stored |= self._read(ids - stored.keys())
        # It cannot be resent without risking a second row, so it is watched for.
        watch_until = time.monotonic() + min(_LATE_WRITE, time_left() / 2)
        while (
            any(isinstance(result, Unanswered) for result in results)
            and time.monotonic() < watch_until
        ):
            if not any(_changes(stored.get(row.id, []), fields) for row, fields in wanted):
                break
            time.sleep(0.3)
            stored = self._read(ids)
        return stored

    def _read(self, ids: Collection[int]) -> Stored:
        posts = self._call(
            [Method("wp.getPost", (post_id, ["custom_fields"])) for post_id in ids],
            1,
            writing=False,
        )
        for post in posts:
            if isinstance(post, PressonceError) and getattr(post, "code", "") not in ("401", "404"):
                raise post
        return _stored([post for post in posts if isinstance(post, dict)], ids)

    def _call(self, calls: Sequence[Method], ways: int, *, writing: bool) -> list[Any]:
        pages = in_parallel(
            lambda some: self._xmlrpc.call_all(some, writing=writing), chunks(calls, BATCH, ways)
        )
        return [answer for page in pages for answer in page]


def _stored(posts: list[dict[str, Any]], ids: Collection[int]) -> Stored:
    return {
        int(post["post_id"]): sorted(post["custom_fields"], key=lambda field: int(field["id"]))
        for post in posts
        if int(post["post_id"]) in ids
    }


def _changes(
    stored: list[dict[str, Any]], wanted: Mapping[str, str], only_doubles: bool = False
) -> list[dict[str, Any]]:
    changes: list[dict[str, Any]] = []
    for name, value in wanted.items():
        first, *doubles = [field for field in stored if field["key"] == name] or [{}]
        if first.get("value") != value and not only_doubles:
            changes.append({**first, "key": name, "value": value})
        changes += [{"id": double["id"]} for double in doubles]
    return changes


def _edit(post_id: int, changes: list[dict[str, Any]]) -> Method:
    """An edit that saves custom fields and nothing else.

    A whole `wp.editPost` writes the post back as it had read it, so a slow one could undo a promote or a
    person's edit. WordPress saves the fields first and checks the terms next, so naming a taxonomy that
    does not exist ends the call, with a fault, before the post is touched.
    """
    stop_here = {"terms": {"pressonce-fields-only": []}, "post_password": ""}
    return Method("wp.editPost", (post_id, {"custom_fields": changes, **stop_here}))
