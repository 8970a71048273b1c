"""A WordPress reached over XML-RPC alone."""

import httpx

from pressonce.destinations.http import Http
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.xmlrpc.client import XmlRpc
from pressonce.destinations.wordpress.xmlrpc.media import XmlRpcMedia
from pressonce.destinations.wordpress.xmlrpc.posts import XmlRpcApi
from pressonce.destinations.wordpress.xmlrpc.terms import XmlRpcTerms


class XmlRpcSite(Site):
    """With no `endpoint`, it expects xmlrpc.php beside the front page."""

    api: XmlRpcApi
    transport = "XML-RPC"

    def __init__(
        self, http: Http, home: httpx.URL, user: str, password: str, endpoint: httpx.URL | None
    ) -> None:
        url = endpoint or home.join("xmlrpc.php")
        super().__init__(http, SiteMemory(user, f"XML-RPC at {url.scheme}:{url.path}"))
        self._home = home
        self._is_beside_home = endpoint is None
        client = XmlRpc(http, url, user, password, self.memory)
        self.api = XmlRpcApi(client, home, self.memory)
        self.terms = XmlRpcTerms(client)
        self.media = XmlRpcMedia(client)

    @property
    def home(self) -> httpx.URL:
        """The front page. If the endpoint beside it was redirected, it has moved too."""
        if not self._is_beside_home:
            return self._home
        endpoint = self.api.xmlrpc.url
        return self._home.copy_with(scheme=endpoint.scheme, netloc=endpoint.netloc)

    def confirm_types(self) -> None:
        self.api.confirm_types()

    def xmlrpc(self) -> XmlRpc:
        return self.api.xmlrpc

    def languages_listed_apart(self) -> list[str]:
        """XML-RPC does not say which is the default, so that is all of them."""
        return self.api.languages()

    def search_skips_languages(self) -> bool:
        return bool(self.api.languages())
