"""A WordPress reached over REST, with XML-RPC on the side for custom fields."""

from __future__ import annotations

import re
from base64 import b64encode
from typing import TYPE_CHECKING

import httpx

from pressonce.destinations.http import Http
from pressonce.destinations.wordpress.api import SiteError
from pressonce.destinations.wordpress.rest import Rest
from pressonce.destinations.wordpress.rest_api import RestApi
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import LoginRefused, PressonceError

if TYPE_CHECKING:
    from pressonce.destinations.wordpress.xmlrpc import XmlRpc


class RestSite(Site):
    api: RestApi
    transport = "REST"

    def __init__(self, http: Http, home: httpx.URL, user: str | None, secret: str, api_root: httpx.URL | None) -> None:
        """With no `user`, the secret is a bearer token."""
        super().__init__(http)
        self._user, self._secret = user, secret
        login = f"Basic {b64encode(f'{user}:{secret}'.encode()).decode()}" if user else f"Bearer {secret}"
        self.rest = Rest(http, home, login, api_root, self._explain_login)
        self.api = RestApi(self.rest)

    @property
    def home(self) -> httpx.URL:
        return self.rest.home

    def xmlrpc(self) -> XmlRpc | None:
        from pressonce.destinations.wordpress.xmlrpc import XmlRpc

        # WordPress's files may be in a folder of their own.
        folder = httpx.URL(self.rest.index.get("url") or self.home).path.rstrip("/")
        url = self.home.copy_with(path=f"{folder}/xmlrpc.php")
        return XmlRpc(self.http, url, self._user, self._secret) if self._user else None

    def cache_signs(self) -> list[str]:
        for _ in range(2):
            headers = self.rest.get_with_headers("/wp/v2/posts", is_unique=False, context="edit", _fields="id")[1]
        hits = [name for name, value in headers.items() if "cache" in name and "hit" in value.lower()]
        return [f"{name}: {self.http.quote(headers[name])}" for name in (*hits, "age") if name in headers]

    def _explain_login(self, error: SiteError) -> PressonceError:
        who = f'the login for "{self._user}"' if self._user else "the token"
        return LoginRefused(f"{self.home.host} refused {who} (401). Nothing was published. {self._cause(error)}")

    def _cause(self, error: SiteError) -> str:
        if not self._user:
            return "Check that the token is current."
        if not re.fullmatch("[A-Za-z0-9]{24}", self._secret.replace(" ", "")):
            return "The password is not an application password. Make one under Users > Profile."
        return "Check the user name and the application password."
