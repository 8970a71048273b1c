"""A WordPress reached over REST, with XML-RPC on the side for custom fields."""

import re
from base64 import b64encode
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import httpx

from pressonce._util.digest import digest
from pressonce.destinations.http import Http
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.api import Fields, SiteError
from pressonce.destinations.wordpress.companion.client import NAMESPACE
from pressonce.destinations.wordpress.companion.strategy import CompanionStrategy
from pressonce.destinations.wordpress.rest.client import Call, Rest, RestClosed
from pressonce.destinations.wordpress.rest.media import RestMedia
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.destinations.wordpress.rest.terms import RestTerms
from pressonce.destinations.wordpress.site import Language, Site
from pressonce.destinations.wordpress.strategy import Strategy
from pressonce.errors import Blocked, LoginRefused, PressonceError
lazy from pressonce.destinations.wordpress.xmlrpc.client import XmlRpc

_USE_XMLRPC = (
    "XML-RPC answers there, so PRESSONCE_ADAPTER=wordpress-xmlrpc can be used. "
    "Where application passwords are off, it takes the user's login password."
)
_WRONG_LOGIN = (
    "The user name or the application password is wrong. It may have been revoked, "
    "or a security plugin may not allow this user one."
)
_POLYLANG = "pll/v1"
_WRONG_LOGIN_CODES = ("incorrect_password", "invalid_username", "invalid_email")


class RestSite(Site):
    """Also chooses the strategy, since only REST can reach the companion plugin."""

    api: RestApi
    transport = "REST"

    def __init__(
        self,
        http: Http,
        home: httpx.URL,
        user: str | None,
        secret: str,
        api_root: httpx.URL | None,
        *,
        companion: bool,
        xmlrpc: bool,
    ) -> None:
        """With no `user`, the secret is a bearer token."""
        # A token is random and long, so a short digest tells logins apart and gives nothing away.
        login = user or f"token {digest(secret, 6)}"
        way = f"REST at {api_root.path}" if api_root else f"REST over {home.scheme}"
        super().__init__(http, SiteMemory(login, way))
        self._wants_xmlrpc = xmlrpc
        self._user = user
        self._secret = secret
        self._wants_companion = companion
        authorization = _authorization(user, secret)
        self.rest = Rest(http, home, authorization, api_root, self._explain_login, self.memory)
        self.api = RestApi(self.rest, self.memory, request_body=self._request_body)
        self.terms = RestTerms(self.api)
        self.media = media = RestMedia(self.api)
        self._companion_strategy = CompanionStrategy(
            self.api, media, languages=self.languages, on_switched_off=self.memory.drop
        )

    @property
    def strategy(self) -> Strategy:
        if NAMESPACE in self.namespaces() and self._wants_companion:
            return self._companion_strategy
        return self._stock_strategy

    @property
    def home(self) -> httpx.URL:
        return self.rest.home

    def unlisted_types(self) -> Collection[str]:
        return self.api.unlisted_types()

    def confirm_types(self) -> None:
        self.api.confirm_types()

    def namespaces(self) -> Collection[str]:
        self.rest.discover()
        return list(self.rest.index.get("namespaces", ()))

    def confirm_namespaces(self) -> None:
        remembered = self.namespaces()
        if not self.memory.is_recalled("API"):
            return
        if self.ttl_cache("namespaces", self.rest.read_namespaces) != remembered:
            self.memory.drop()

    def post_to_plugin(self, route: str, body: dict[str, Any]) -> None:
        self.rest.post(Call(route, {}, body))

    def languages(self) -> list[Language]:
        if _POLYLANG not in self.namespaces():
            return []
        return [Language(*each) for each in self.memory.fact("languages", self._read_languages)]

    def start_afresh(self) -> None:
        super().start_afresh()
        self.rest.forget_refusal()

    def xmlrpc(self) -> XmlRpc | None:
        user = self._user
        if not (user and self._wants_xmlrpc):
            return None
        # WordPress's files may be in a folder of their own.
        folder = httpx.URL(self.rest.index.get("url") or self.home).path.rstrip("/")
        url = self.home.copy_with(path=f"{folder}/xmlrpc.php")
        # All threads share one client, so that only one of them tries the login.
        return self.ttl_cache(
            ("xmlrpc", url),
            lambda: XmlRpc(self.http, url, user, self._secret, self.memory, may_pad=True),
        )

    def cache_signs(self) -> list[str]:
        # The first read fills the cache, if there is one, and the second shows it.
        for _ in range(2):
            _posts, headers = self.rest.get_with_headers(
                "/wp/v2/posts", is_unique=False, context="edit", _fields="id"
            )
        names = [
            name for name, value in headers.items() if "cache" in name and "hit" in value.lower()
        ]
        if "age" in headers:
            names.append("age")
        return [f"{name}: {self.http.quote(headers[name])}" for name in names]

    def _read_languages(self) -> list[list[Any]]:
        try:
            listed = self.rest.get(f"/{_POLYLANG}/languages", _fields="slug,locale,is_default")
        except SiteError as error:
            if error.code != "rest_no_route":
                raise
            return []  # it has been switched off since the index was read
        return [[each["slug"], each["locale"], each["is_default"]] for each in listed]

    def _request_body(self, post_type: str, fields: Fields) -> Fields:
        return self.strategy.request_body(post_type, fields)

    def _log_in(self) -> Collection[str]:
        try:
            return self.api.types()
        except (RestClosed, Blocked, SiteError) as error:
            if self._does_xmlrpc_answer():
                raise error.saying(_USE_XMLRPC) from None
            raise error from None

    def _explain_login(self, error: SiteError) -> PressonceError:
        who = f'the login for "{self._user}"' if self._user else "the token"
        cause = self.ttl_cache("why the login failed", lambda: self._refusal_cause(error))
        return LoginRefused(f"{self.home.host} refused {who} (401). Nothing was published. {cause}")

    def _refusal_cause(self, error: SiteError) -> str:
        """Return the likeliest reason for a 401, and what to do about it."""
        if not self._user:
            return "Check that the token is current."
        if error.code in _WRONG_LOGIN_CODES:
            return _WRONG_LOGIN

        is_xmlrpc_open = self._does_xmlrpc_answer()
        advice = f" {_USE_XMLRPC}" if is_xmlrpc_open else ""
        if not self.rest.index.get("authentication", True) or "disabled" in error.code:
            return (
                "Application passwords are switched off there, "
                f"by a security plugin or for lack of HTTPS.{advice}"
            )
        if not re.fullmatch("[A-Za-z0-9]{24}", self._secret.replace(" ", "")):
            return (
                "The password is not an application password. "
                f"Make one under Users > Profile.{advice}"
            )

        # REST answers a wrong password and a dropped header alike. XML-RPC needs no header,
        # so one call tells them apart.
        may_ask = is_xmlrpc_open and self.rest.may_try_login
        is_right = self._is_password_right() if may_ask else None
        if is_right is None:
            return "Either the password is wrong, or the host drops the Authorization header."
        if not is_right:
            return _WRONG_LOGIN
        cause = "the host drops the Authorization header"
        if self.rest.is_private:
            cause = f"a plugin closes REST, or {cause}"
        return f"The password is right, so {cause}.{advice}"

    def _does_xmlrpc_answer(self) -> bool:
        with suppress(PressonceError):
            return self.custom_fields() is not None
        return False

    def _is_password_right(self) -> bool | None:
        """Try the password over XML-RPC. Return None if that does not tell."""
        with suppress(PressonceError):
            try:
                xmlrpc = self.xmlrpc()
                if xmlrpc and xmlrpc.read("wp.getProfile"):
                    return True
            except LoginRefused:
                return False
        return None


def _authorization(user: str | None, secret: str) -> str:
    if not user:
        return f"Bearer {secret}"
    login = b64encode(f"{user}:{secret}".encode()).decode()
    return f"Basic {login}"
