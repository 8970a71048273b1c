"""Taking turns to make a post public on a stock site, so that its hooks fire once.

Workers with separate ledgers share only the site. Each adds a custom field of its own to the post,
and then reads the fields. Of two that do so at once, at least one sees the other, so a worker that
finds itself alone is alone. Otherwise the lowest name waits a moment, and the others withdraw.
"""

import math
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pressonce._util.deadline import starting_by, time_left
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred, Failed, PressonceError

PREFIX = "pressonce_turn_"
_WAIT_FOR_RIVALS = 1.5  # seconds in which they should have withdrawn
_PAUSE = 0.25

_Stored = dict[int, dict[str, Any]]
"""Each post's custom fields."""


class Turns:
    """One session's turns, and how long it has watched those of others."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._held: dict[int, str] = {}
        self._first_seen: dict[str, float] = {}

    def take(self, seen: Sequence[Row], *, grace: float) -> list[Deferred | None]:
        """Return None for each post that is ours to make public, and is still as it was seen.

        Where the site takes no such field, as without XML-RPC, every post is. Raises `Deferred`
        if the site does not answer.
        """
        if not seen:
            return []
        name = PREFIX + secrets.token_hex(8)
        self._held |= {row.id: name for row in seen}
        try:
            refusals = self._contend(seen, name, grace)
        except PressonceError as error:
            self.release(seen)
            if not isinstance(error, Deferred):
                raise
            # Even if a field's edit went unanswered, the post's own write was never sent.
            raise Deferred(str(error), retry_after=error.retry_after) from None
        self.release([row for row in seen if row.id in refusals])
        return [refusals.get(row.id) for row in seen]

    def release(self, rows: Sequence[Row]) -> None:
        """End our turn at these posts. A field that cannot be removed passes for a dead one's."""
        held = [(row, {self._held.pop(row.id): None}) for row in rows if row.id in self._held]
        with suppress(PressonceError):
            self._write(held, is_new=False)

    def _contend(self, seen: Sequence[Row], name: str, grace: float) -> dict[int, Deferred]:
        """Return, by id, why each post that we may not write must wait."""
        stored = self._write([(row, {name: "1"}) for row in seen], is_new=True)
        entered = []
        for row in seen:
            if name in stored.get(row.id, {}):
                entered.append(row)
            else:
                del self._held[row.id]
        stored |= self._remove_dead(entered, stored, name, grace)
        rivals = self._outwait({row.id: _rivals(stored[row.id], name) for row in entered}, name)

        refusals = {}
        for post_id in rivals:
            if rivals[post_id]:
                why = f"Another worker is making post {post_id} public."
                refusals[post_id] = Deferred(why, retry_after=2 * _PAUSE)
        # Only now, and in a request of its own: a rival may have come and gone since the look.
        for post_id in self._changed([row for row in entered if row.id not in refusals]):
            why = f"Post {post_id} has changed since it was read."
            refusals[post_id] = Deferred(why, retry_after=0.01)
        return refusals

    def _remove_dead(
        self, rows: Sequence[Row], stored: _Stored, name: str, grace: float
    ) -> _Stored:
        """A turn that we have watched for `grace` seconds can have no write still on its way."""
        now = time.monotonic()
        removals = []
        for row in rows:
            dead = []
            for rival in _rivals(stored[row.id], name):
                if now - self._first_seen.setdefault(rival, now) >= grace:
                    dead.append(rival)
            if dead:
                removals.append((row, dict.fromkeys(dead)))
        return self._write(removals, is_new=False)

    def _outwait(self, rivals: dict[int, list[str]], name: str) -> dict[int, list[str]]:
        """Return each post's rivals, once those that should give way to us have had time to."""
        stop_at = time.monotonic() + min(_WAIT_FOR_RIVALS, time_left() / 2)
        while time.monotonic() < stop_at:
            awaited = [post_id for post_id, names in rivals.items() if names and name < min(names)]
            if not awaited:
                break
            time.sleep(_PAUSE)
            for post_id, fields in self._read(awaited).items():
                rivals[post_id] = _rivals(fields, name)
        return rivals

    def _changed(self, seen: Sequence[Row]) -> list[int]:
        now: dict[int, tuple[object, ...]] = {}
        for post_type in {row.type for row in seen}:
            ids = [row.id for row in seen if row.type == post_type]
            now |= {row.id: _last_save(row) for row in self._site.api.by_ids(post_type, ids)}
        return [row.id for row in seen if now.get(row.id) != _last_save(row)]

    def _read(self, ids: Collection[int]) -> _Stored:
        return self._site.ask_xmlrpc(lambda fields: fields.read(ids)) or {}

    def _write(self, wanted: Sequence[tuple[Row, Mapping[str, Any]]], *, is_new: bool) -> _Stored:
        """Return the fields as read back, or none where the site does not take them."""
        if not wanted:
            return {}
        try:
            with starting_by(math.inf):  # the edit saves no post, so it needs no fresh look
                stored = self._site.ask_xmlrpc(
                    lambda fields: fields.write(wanted, is_new=is_new, may_publish=True)
                )
        except Failed:
            return {}
        return stored or {}


def _rivals(fields: Mapping[str, Any], own_name: str) -> list[str]:
    return [name for name in fields if name.startswith(PREFIX) and name != own_name]


def _last_save(row: Row) -> tuple[object, ...]:
    return (row.status, row.modified, row.title, row.content, row.excerpt)
