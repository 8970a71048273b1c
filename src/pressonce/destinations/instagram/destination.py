"""The object that users make."""

import re
from typing import Unpack

from pressonce.destinations.http import Http, HttpOptions, parse_address
from pressonce.destinations.instagram.api import GraphApi
from pressonce.destinations.instagram.session import InstagramSession
from pressonce.destinations.protocol import Destination, Session
from pressonce.errors import InvalidInput

_API_VERSION = "v26.0"


class Instagram(Destination):
    """A professional account on Instagram. Making one sends no request.

    `url` is the API's host, and may end in a version such as /v26.0. `user` is the account's
    numeric id. The access token is `token` or, as the command gives it, `password`. The other
    arguments are those of `HttpOptions`. It has not been tried on the real service.

    Raises `InvalidInput` if the login is missing, or the address or an option is not valid.
    """

    promise = (
        "At most one publish, if all writers share a ledger. One whose outcome was not read is "
        "adopted if Instagram shows it, and else held. Not tried on the real service."
    )
    kind = "one-shot"
    stamps = ("marker",)
    quiet_statuses = ()
    can_delete = False

    def __init__(
        self,
        url: str = "https://graph.instagram.com",
        *,
        user: str | int = "",
        token: str = "",
        password: str = "",
        **http: Unpack[HttpOptions],
    ) -> None:
        account_id = str(user).strip()
        token = (token or password).strip()
        if not (re.fullmatch("[0-9]+", account_id) and re.fullmatch("[!-~]+", token)):
            raise InvalidInput(
                "Instagram needs the account's numeric id as the user (PRESSONCE_USER), "
                "and an access token."
            )
        given = parse_address(url, allow_http=http.get("allow_http", False))
        version = given.path.strip("/") or _API_VERSION
        is_website = given.host.removeprefix("www.") == "instagram.com"
        if is_website or given.query or not re.fullmatch(r"v\d+\.\d+", version):
            raise InvalidInput(
                "Instagram's address is that of its API, with nothing after it but a version: "
                f"https://graph.instagram.com or https://graph.facebook.com/{_API_VERSION}."
            )
        # Both of Meta's hosts, in every version, lead to the same account.
        self.address = f"instagram/{account_id}"
        root = given.copy_with(path=f"/{version}/")
        self._api = GraphApi(Http([token], **http), root, account_id, token)

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return InstagramSession(self._api, writing=writing)

    def close(self) -> None:
        """Close the connections to the API."""
        self._api.http.close()
