"""The WordPress destinations, as users make them."""

import re
from collections.abc import Iterator, Sequence
from typing import Unpack

import httpx

from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.protocol import Destination, Diagnosis, Session
from pressonce.destinations.wordpress.address import home_of
from pressonce.destinations.wordpress.lookup import in_advance
from pressonce.destinations.wordpress.rest.site import RestSite
from pressonce.destinations.wordpress.session import WordPressSession
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import InvalidInput
from pressonce.model.article import Job
from pressonce.model.receipt import Receipt
lazy from pressonce.destinations.wordpress.doctor import diagnose
lazy from pressonce.destinations.wordpress.xmlrpc.site import XmlRpcSite


class _AnyWordPress(Destination):
    """What the REST and XML-RPC destinations share. Nothing is sent until first use."""

    quiet_statuses = ("private", "draft", "future")
    stamp_advice = "Install the companion plugin (`pressonce companion`), or allow XML-RPC."
    promise = "One post under crashes and races, on a stock site."
    site: Site

    def open(self, *, writing: bool) -> Session:
        return WordPressSession(self.site, writing=writing)

    def diagnose(self) -> Iterator[Diagnosis]:
        return diagnose(self.site, self.stamp_advice)

    def urls_in_advance(self, jobs: Sequence[Job]) -> Sequence[str | None]:
        return in_advance.urls_in_advance(self.site, jobs)

    def leads_to(self, url: str, receipt: Receipt) -> bool:
        return in_advance.leads_to(self.site, url, receipt)

    def close(self) -> None:
        self.site.http.close()

    def _locate(
        self, url: str, api_root: str | None, http: HttpOptions
    ) -> tuple[httpx.URL, httpx.URL | None]:
        """Check both addresses and note the site's name. Return the home and the API's root."""
        allow_http = http.get("allow_http", False)
        home = home_of(parse_address(url, allow_http=allow_http))
        self.address = site_name(home)
        if not api_root:
            return home, None
        return home, parse_address(api_root, allow_http=allow_http)


class WordPress(_AnyWordPress):
    """WordPress over REST, and by way of the companion plugin where that is installed.

    Log in with `user` and an application `password`, or with a bearer `token`. `api_root` is for
    an API that cannot be discovered from `url`. `companion=False` ignores the plugin.
    `xmlrpc=False` sends nothing to `xmlrpc.php`, which a stock site needs for custom fields.

    Nothing is sent until first use. Raises `InvalidInput` for a bad address or a missing login.
    """

    promise = (
        f"{_AnyWordPress.promise} With the companion, atomic, and a deleted post stays deleted."
    )

    def __init__(
        self,
        url: str,
        *,
        user: str | None = None,
        password: str | None = None,
        token: str | None = None,
        api_root: str | None = None,
        companion: bool = True,
        xmlrpc: bool = True,
        **http: Unpack[HttpOptions],
    ) -> None:
        secret = (token or password or "").strip()
        if not secret or not (token or user):
            raise InvalidInput(
                "WordPress needs a user (PRESSONCE_USER) and an application password, "
                "or else a token."
            )
        if token and not re.fullmatch("[!-~]+", secret):
            raise InvalidInput("The token must be one word of plain ASCII.")
        home, root = self._locate(url, api_root, http)
        if token:
            user = None  # a token is the whole login
        self.site = RestSite(
            Http([secret], **http), home, user, secret, root, companion=companion, xmlrpc=xmlrpc
        )
        self.batch_lanes = self.site.http.max_in_flight
        self.memory = self.site.memory


class WordPressXmlRpc(_AnyWordPress):
    """WordPress over XML-RPC, for sites with REST closed or with no application passwords.

    `api_root` is the address of `xmlrpc.php`, if that is not directly under `url`.

    Nothing is sent until first use. Raises `InvalidInput` for a bad address or a missing login.
    """

    def __init__(
        self,
        url: str,
        *,
        user: str = "",
        password: str = "",
        api_root: str | None = None,
        **http: Unpack[HttpOptions],
    ) -> None:
        if not (user and password):
            raise InvalidInput("XML-RPC needs a user (PRESSONCE_USER) and a password.")
        home, endpoint = self._locate(url, api_root, http)
        self.site = XmlRpcSite(Http([password], **http), home, user, password, endpoint)
        self.memory = self.site.memory
        self.batch_lanes = self.site.http.max_in_flight
