"""The object that users make."""

import re
from typing import ClassVar, Unpack

from pressonce.destinations.devto.api import ForemApi
from pressonce.destinations.devto.session import DevToSession
from pressonce.destinations.http import HttpOptions, parse_address, site_name
from pressonce.destinations.protocol import Destination, Session
from pressonce.errors import InvalidInput


class DevTo(Destination):
    """An account on dev.to, or on the Forem site at `url`. Making one sends no request.

    `user` is the account's user name, and `password` its API key. The other arguments are those
    of `HttpOptions`. It has not been tried on the real service.

    Raises `InvalidInput` if the login is missing, or the address or an option is not valid.
    """

    promise = (
        "One post under crashes and races; a losing draft stays, blanked. "
        "Not tried on the real service."
    )
    stamps = ("marker",)
    stamp_advice = (
        "dev.to has no metadata. A comment at the top of the Markdown serves as a second stamp."
    )
    first_wave = 4
    can_delete = False
    runs_liquid = True

    _time_scale: ClassVar[float] = 1.0
    """How long the site's rate limits last, against dev.to's own. Less for a stand-in."""

    def __init__(
        self,
        url: str = "https://dev.to",
        *,
        user: str = "",
        password: str = "",
        **http: Unpack[HttpOptions],
    ) -> None:
        password = password.strip()
        if not (user and re.fullmatch("[!-~]+", password)):
            raise InvalidInput(
                "dev.to needs the account's user name (PRESSONCE_USER), "
                "and its API key as the password."
            )
        given = parse_address(url, allow_http=http.get("allow_http", False))
        home = given.copy_with(path="/", query=None)
        user = user.removeprefix("@").lower()
        self.address = f"{site_name(home)}/{user}"
        self._api = ForemApi(home, user, password, self._time_scale, **http)

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return DevToSession(self._api)

    def close(self) -> None:
        """Close the connections to the site."""
        self._api.close()
