"""One WordPress, and what has been learned of it. All sessions of a destination share it."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, NamedTuple

import httpx

from pressonce._util.ttl_cache import TtlCache
from pressonce.content.markup import text_of
from pressonce.destinations.http import Http
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.api import KEY_FIELD, Api, Row
from pressonce.destinations.wordpress.library.media import MediaLibrary
from pressonce.destinations.wordpress.library.terms import TermLibrary
from pressonce.destinations.wordpress.strategy import StockStrategy, Strategy
from pressonce.errors import Deferred, Failed, LoginRefused
lazy from pressonce.destinations.wordpress.xmlrpc.client import CLOSED, XmlRpc
lazy from pressonce.destinations.wordpress.xmlrpc.custom_fields import CustomFields


class Language(NamedTuple):
    """One of Polylang's languages."""

    code: str
    locale: str
    is_default: bool


class Site:
    """The parts that do not depend on the transport. Each transport supplies the rest."""

    api: Api
    terms: TermLibrary
    media: MediaLibrary
    transport: str

    def __init__(self, http: Http, memory: SiteMemory) -> None:
        self.http = http
        self.memory = memory
        self.ttl_cache = TtlCache()
        """For what is not to outlast this process."""
        self._stock_strategy = StockStrategy(self)
        memory.watch("pace", lambda: round(http.learned_pace, 2))

    @property
    def strategy(self) -> Strategy:
        """How keys are found and posts are written here."""
        return self._stock_strategy

    @property
    def home(self) -> httpx.URL:
        """The site's address, after any redirect."""
        raise NotImplementedError

    def xmlrpc(self) -> XmlRpc | None:
        """Return an XML-RPC client, or None if this login cannot be used for one."""
        raise NotImplementedError

    def cache_signs(self) -> list[str]:
        """Return the headers that show a cache answering a logged-in read."""
        # XML-RPC sends only POSTs, which no cache answers.
        return []

    def connect(self) -> Collection[str]:
        """Find the API and log in. Return the post types, or raise `LoginRefused`."""
        self.http.prepare()
        self.http.keep_pace(self.memory.recall("pace") or 0.0)
        # A refusal is remembered: hosts lock accounts that keep trying.
        refusal = self.ttl_cache("login", self._login_refusal)
        if refusal:
            raise refusal.about()
        return self.api.types()

    def unlisted_types(self) -> Collection[str]:
        """Return the post types that the API names but cannot list. `connect` leaves them out."""
        return ()

    def confirm_types(self) -> None:
        """If the post types are only remembered, ask the site, and drop all if they changed."""
        raise NotImplementedError

    def namespaces(self) -> Collection[str]:
        """Return the REST API's namespaces, which show its plugins. XML-RPC shows none."""
        return ()

    def confirm_namespaces(self) -> None:
        """If the namespaces are only remembered, ask the site, and drop all if they changed."""

    def post_to_plugin(self, route: str, body: dict[str, Any]) -> None:
        """Send a write to a route in one of `namespaces`, or raise the site's error."""
        raise NotImplementedError

    def languages(self) -> list[Language]:
        """Return Polylang's languages. There are none without it, or where it cannot be asked."""
        return []

    def languages_listed_apart(self) -> list[str]:
        """Return the codes of the languages that XML-RPC's usual listing may leave out."""
        return [language.code for language in self.languages() if not language.is_default]

    def search_skips_languages(self) -> bool:
        """Whether the search for a marker sees only some of the site's languages."""
        return False

    def start_afresh(self) -> None:
        """Forget all that is known of the site, even that it refused a login."""
        self.memory.drop()
        self.memory.logins.erase()
        self.ttl_cache.clear()

    def custom_fields(self) -> CustomFields | None:
        """Return the XML-RPC way to custom fields, or None where XML-RPC is closed.

        Raises `Deferred` on a passing failure, which says neither and is not remembered.
        """
        return self.ttl_cache("custom_fields", self._open_custom_fields)

    def ask_xmlrpc[T](self, request: Callable[[CustomFields], T]) -> T | None:
        """Make the request. Return None where XML-RPC is closed, and raise any other failure."""
        channel = self.custom_fields()
        if not channel:
            return None
        try:
            return request(channel)
        except CLOSED:
            # Asking again and again could get the account locked.
            self.ttl_cache.set("custom_fields", None)
            return None

    def with_key_field(self, rows: list[Row]) -> list[Row]:
        """Return the rows with the key's custom field, read by XML-RPC where REST cannot see it."""
        unread = []
        for row in rows:
            if KEY_FIELD not in row.meta and not self.strategy.native_fields(row.type, [KEY_FIELD]):
                unread.append(row.id)
        if not unread:
            return rows
        return self._merge_fields(rows, lambda fields: fields.read(unread))

    def with_all_fields(self, rows: list[Row]) -> list[Row]:
        """Return the rows with every custom field that the site lets this user read."""
        ids = [row.id for row in rows if not row.has_all_fields]
        if not (ids and self.strategy.side_channel()):
            return rows
        return self._merge_fields(rows, lambda fields: fields.read(ids))

    def search_works(self) -> bool:
        """Return whether search finds a word known to be there. Search plugins often break it."""
        # The answer is never remembered: it vouches for the search before a create.
        return self.ttl_cache("search_works", self._test_search)

    def _login_refusal(self) -> LoginRefused | None:
        try:
            self._log_in()
        except LoginRefused as refusal:
            return refusal
        return None

    def _log_in(self) -> Collection[str]:
        return self.api.types()

    def _open_custom_fields(self) -> CustomFields | None:
        xmlrpc = self.xmlrpc()
        if not xmlrpc:
            return None
        try:
            xmlrpc.connect()
        except Failed:  # a firewall, a redirect or a web page answers in its place
            return None
        except Deferred as error:
            raise error.saying(
                "That was xmlrpc.php. If it is blocked on purpose, have it answer 403, "
                "or install the companion plugin."
            ) from None
        return CustomFields(xmlrpc)

    def _merge_fields(
        self, rows: list[Row], request: Callable[[CustomFields], dict[int, dict[str, Any]]]
    ) -> list[Row]:
        """Add the fields that the request returns to the rows, unless XML-RPC is closed."""
        stored = self.ask_xmlrpc(request) or {}
        return [replace(row, meta={**row.meta, **stored.get(row.id, {})}) for row in rows]

    def _test_search(self) -> bool:
        remembered = self.memory.recall("search sample")
        if remembered and remembered[0] in self.connect() and self._is_found(*remembered):
            return True
        sample = self._search_sample()  # the remembered post may only have been edited
        if not sample:
            return True
        self.memory.learn("search sample", sample)
        return self._is_found(*sample)

    def _search_sample(self) -> tuple[str, int, str] | None:
        """Return a live post's type and id, and some letters that are in its body."""
        types = self.connect()
        post_type = "post" if "post" in types else next(iter(types))
        newest = self.api.newest_live(post_type)
        if not newest:
            return None
        row = newest[0]
        shown_words = re.findall(r"\w{6,30}", text_of(row.content)[:2000])
        stored_words = [word for word in shown_words if word in row.content]
        if not stored_words:
            return None
        # Part of a word, because a sweep searches for the first letters of the key.
        return row.type, row.id, max(stored_words, key=len)[:-2]

    def _is_found(self, post_type: str, post_id: int, text: str) -> bool:
        return self.api.is_searchable(Row(id=post_id, type=post_type, status="publish"), text)
