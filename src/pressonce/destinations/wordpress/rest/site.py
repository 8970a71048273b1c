"""A WordPress reached over REST, with XML-RPC on the side for custom fields."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

import httpx

from pressonce.destinations.http import Http
from pressonce.destinations.wordpress.api import SiteError
from pressonce.destinations.wordpress.companion.client import NAMESPACE, Companion
from pressonce.destinations.wordpress.rest.client import Rest, RestClosed
from pressonce.destinations.wordpress.rest.library import RestLibrary
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Blocked, LoginRefused, PressonceError

if TYPE_CHECKING:
    from pressonce.destinations.wordpress.xmlrpc.client import XmlRpc

_USE_XMLRPC = "XML-RPC answers there, so PRESSONCE_ADAPTER=wordpress-xmlrpc can be used."
_WRONG_LOGIN = "The user name or the application password is wrong."


class RestSite(Site):
    api: RestApi
    transport = "REST"

    def __init__(
        self,
        http: Http,
        home: httpx.URL,
        user: str | None,
        secret: str,
        api_root: httpx.URL | None,
        companion: bool,
    ) -> None:
        """With no `user`, the secret is a bearer token."""
        super().__init__(http)
        self._user, self._secret, self._wants_companion = user, secret, companion
        login = (
            f"Basic {b64encode(f'{user}:{secret}'.encode()).decode()}"
            if user
            else f"Bearer {secret}"
        )
        self.rest = Rest(http, home, login, api_root, self._explain_login)
        self.api = RestApi(self.rest, lambda: self.companion() is not None)
        self.library = RestLibrary(self.api)

    @property
    def home(self) -> httpx.URL:
        return self.rest.home

    def xmlrpc(self) -> XmlRpc | None:
        from pressonce.destinations.wordpress.xmlrpc.client import XmlRpc

        # WordPress's files may be in a folder of their own.
        folder = httpx.URL(self.rest.index.get("url") or self.home).path.rstrip("/")
        url = self.home.copy_with(path=f"{folder}/xmlrpc.php")
        return (
            XmlRpc(self.http, url, self._user, self._secret, may_pad=True) if self._user else None
        )

    def companion(self) -> Companion | None:
        is_there = NAMESPACE in self.rest.index.get("namespaces", ())
        return Companion(self.api) if is_there and self._wants_companion else None

    def rediscover(self) -> None:
        self.api.once.clear()

    def cache_signs(self) -> list[str]:
        for _ in range(2):
            headers = self.rest.get_with_headers(
                "/wp/v2/posts", is_unique=False, context="edit", _fields="id"
            )[1]
        hits = [
            name for name, value in headers.items() if "cache" in name and "hit" in value.lower()
        ]
        return [
            f"{name}: {self.http.quote(headers[name])}"
            for name in (*hits, "age")
            if name in headers
        ]

    def _log_in(self) -> Collection[str]:
        try:
            return self.api.types()
        except (RestClosed, Blocked, SiteError) as error:
            raise (error.saying(_USE_XMLRPC) if self.custom_fields() else error) from None

    def _explain_login(self, error: SiteError) -> PressonceError:
        who = f'the login for "{self._user}"' if self._user else "the token"
        cause = self.once("why the login failed", lambda: self._cause(error))
        return LoginRefused(f"{self.home.host} refused {who} (401). Nothing was published. {cause}")

    def _cause(self, error: SiteError) -> str:
        if not self._user:
            return "Check that the token is current."
        if error.code in ("incorrect_password", "invalid_username", "invalid_email"):
            return _WRONG_LOGIN
        way_round = f" {_USE_XMLRPC}" if self.custom_fields() else ""
        if not self.rest.index.get("authentication", True) or "disabled" in error.code:
            return f"Application passwords are switched off there, by a security plugin or for lack of HTTPS.{way_round}"
        if not re.fullmatch("[A-Za-z0-9]{24}", self._secret.replace(" ", "")):
            return f"The password is not an application password. Make one under Users > Profile.{way_round}"
        # REST answers a wrong password and a dropped header alike. XML-RPC needs no header, so one call tells.
        with suppress(PressonceError):
            try:
                if way_round and (xmlrpc := self.xmlrpc()) and xmlrpc.read("wp.getProfile"):
                    closed = "a plugin closes REST, or " if self.rest.is_private else ""
                    return f"The password is right, so {closed}the host drops the Authorization header.{way_round}"
            except LoginRefused:
                return _WRONG_LOGIN
        return "Either the password is wrong, or the host drops the Authorization header."
