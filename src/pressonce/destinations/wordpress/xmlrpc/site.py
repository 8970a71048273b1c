"""A WordPress reached over XML-RPC alone."""

from __future__ import annotations

import httpx

from pressonce.destinations.http import Http
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.xmlrpc.client import XmlRpc
from pressonce.destinations.wordpress.xmlrpc.library import XmlRpcLibrary
from pressonce.destinations.wordpress.xmlrpc.posts import XmlRpcApi


class XmlRpcSite(Site):
    api: XmlRpcApi
    transport = "XML-RPC"

    def __init__(
        self, http: Http, home: httpx.URL, user: str, password: str, endpoint: httpx.URL | None
    ) -> None:
        super().__init__(http)
        self._home, self._is_beside_home = home, endpoint is None
        self.api = XmlRpcApi(
            XmlRpc(http, endpoint or home.join("xmlrpc.php"), user, password), home
        )
        self.library = XmlRpcLibrary(self.api.xmlrpc)

    @property
    def home(self) -> httpx.URL:
        settled = self.api.xmlrpc.url if self._is_beside_home else self._home
        return self._home.copy_with(scheme=settled.scheme, netloc=settled.netloc)

    def xmlrpc(self) -> XmlRpc:
        return self.api.xmlrpc
