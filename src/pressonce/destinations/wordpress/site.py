"""One WordPress, and what has been learned of it. All sessions of a destination share it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import httpx

from pressonce._util.deadline import starting_by
from pressonce._util.ttl_cache import TtlCache
from pressonce.content.markup import text_of
from pressonce.destinations.http import Http
from pressonce.destinations.wordpress.api import KEY_FIELD, Api, Row
from pressonce.destinations.wordpress.library import Library
from pressonce.errors import Deferred, Failed, LoginRefused

if TYPE_CHECKING:
    from pressonce.destinations.wordpress.companion.client import Companion
    from pressonce.destinations.wordpress.xmlrpc.client import XmlRpc
    from pressonce.destinations.wordpress.xmlrpc.custom_fields import CustomFields


class Site:
    """The parts that do not depend on the transport. Each transport supplies the rest."""

    api: Api
    library: Library
    transport: str

    def __init__(self, http: Http) -> None:
        self.http = http
        self.once = TtlCache()

    @property
    def home(self) -> httpx.URL:
        """The settled address."""
        raise NotImplementedError

    def xmlrpc(self) -> XmlRpc | None:
        raise NotImplementedError

    def cache_signs(self) -> list[str]:
        """Headers that show a cache answering a logged-in read. A POST, as XML-RPC is, has none."""
        return []

    def connect(self) -> Collection[str]:
        """Settle the address and log in. Returns the content types."""

        def log_in() -> LoginRefused | None:
            try:
                self._log_in()
            except LoginRefused as refusal:
                return refusal
            return None

        # A refusal is remembered: hosts lock accounts that keep trying.
        if refusal := self.once("login", log_in):
            raise refusal.about()
        return self.api.types()

    def _log_in(self) -> Collection[str]:
        return self.api.types()

    def companion(self) -> Companion | None:
        return None

    def rediscover(self) -> None:
        """Forget what the site offers, after it turned out to have changed."""

    def custom_fields(self) -> CustomFields | None:
        """None where XML-RPC is closed."""

        def probe() -> CustomFields | None:
            from pressonce.destinations.wordpress.xmlrpc.custom_fields import CustomFields

            try:
                if xmlrpc := self.xmlrpc():
                    xmlrpc.connect()
                    return CustomFields(xmlrpc)
            except (Failed, Deferred):
                pass
            return None

        return self.once("custom_fields", probe)

    def with_key_field(self, rows: list[Row]) -> list[Row]:
        """The rows, with the key's custom field read by XML-RPC where their transport cannot see it."""
        blind = [
            r.id
            for r in rows
            if KEY_FIELD not in r.meta and not self.api.native_fields(r.type, [KEY_FIELD])
        ]
        return self._merged(rows, (lambda fields: fields.read(blind)) if blind else None)

    def with_all_fields(self, rows: list[Row]) -> list[Row]:
        return self._merged(
            rows, None if self.companion() else lambda fields: fields.read([row.id for row in rows])
        )

    def write_fields(
        self, wanted: Sequence[tuple[Row, Mapping[str, str]]], *, is_new: bool
    ) -> dict[int, Row]:
        """Write the custom fields that each row lacks, where the site allows it. Returns the rows as read back."""
        lacking = [
            (row, rest)
            for row, fields in wanted
            if (
                rest := {
                    name: value for name, value in fields.items() if row.meta.get(name) != value
                }
            )
        ]
        rows = [row for row, _ in wanted]
        # A post without the field is still safe, so trouble here does not hold it up.
        with suppress(Deferred), starting_by(math.inf):
            rows = self._merged(
                rows, (lambda fields: fields.write(lacking, is_new=is_new)) if lacking else None
            )
        return {row.id: row for row in rows}

    def _merged(
        self, rows: list[Row], ask: Callable[[CustomFields], dict[int, dict[str, Any]]] | None
    ) -> list[Row]:
        if not ask or not (fields := self.custom_fields()):
            return rows
        try:
            stored = ask(fields)
        except Failed:
            # Asking again and again could get the account locked.
            self.once.set("custom_fields", None)
            return rows
        return [replace(row, meta={**row.meta, **stored.get(row.id, {})}) for row in rows]

    def search_works(self) -> bool:
        """Whether search finds a word that is known to be there. Search plugins often break it."""

        def probe() -> bool:
            for row in self.api.newest_live(
                "post" if "post" in self.connect() else next(iter(self.connect()))
            ):
                words = [
                    word
                    for word in re.findall(r"\w{6,30}", text_of(row.content)[:2000])
                    if word in row.content
                ]
                # Part of a word, because a sweep searches for the first letters of the key.
                return not words or self.api.is_searchable(row, max(words, key=len)[:-2])
            return True

        return self.once("search_works", probe)
