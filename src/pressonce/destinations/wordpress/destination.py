"""The WordPress destinations, as users make them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Unpack

from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.protocol import Destination, Diagnosis, Session
from pressonce.destinations.wordpress.address import home_of
from pressonce.destinations.wordpress.rest_site import RestSite
from pressonce.destinations.wordpress.session import WordPressSession
from pressonce.errors import InvalidInput


class WordPress(Destination):
    """A WordPress site, over REST. Nothing is sent until it is first used."""

    quiet_statuses = ("private", "draft", "future")
    stamp_advice = "Install the companion plugin (`pressonce companion`), or allow XML-RPC."

    def __init__(
        self,
        url: str,
        *,
        user: str | None = None,
        password: str | None = None,
        token: str | None = None,
        api_root: str | None = None,
        **http: Unpack[HttpOptions],
    ) -> None:
        secret = (token or password or "").strip()
        if not secret or not (token or user):
            raise InvalidInput("WordPress needs a user and an application password, or else a token.")
        if token and not re.fullmatch("[!-~]+", secret):
            raise InvalidInput("The token must be one word of plain ASCII.")
        allow_http = http.get("allow_http", False)
        home = home_of(parse_address(url, allow_http=allow_http))
        root = parse_address(api_root, allow_http=allow_http) if api_root else None
        self.address = site_name(home)
        self._settings = {"url": url, "user": user, "password": password, "token": token, "api_root": api_root, **http}
        self.site = RestSite(Http([secret], **http), home, None if token else user, secret, root)

    def open(self, *, writing: bool) -> Session:
        return WordPressSession(self.site, writing=writing)

    def diagnose(self) -> Iterator[Diagnosis]:
        from pressonce.destinations.wordpress.doctor import diagnose

        return diagnose(self.site, self.stamp_advice)

    def close(self) -> None:
        self.site.http.close()

    def __getstate__(self) -> dict[str, Any]:
        return self._settings

    def __setstate__(self, settings: dict[str, Any]) -> None:
        type(self).__init__(self, **settings)
