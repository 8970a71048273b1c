"""The object that users make."""

import re
from collections.abc import Iterator
from typing import Unpack

from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.linkedin.api import PostsApi
from pressonce.destinations.linkedin.session import LinkedInSession
from pressonce.destinations.protocol import Destination, Diagnosis, Session
from pressonce.destinations.sending import NoLookup
from pressonce.errors import InvalidInput

_AUTHOR = re.compile(r"urn:li:(person:[\w-]+|organization:\d+)", re.ASCII)


class LinkedIn(Destination):
    """A person or an organisation on LinkedIn. Making one sends no request.

    `user` is the author's URN, such as "urn:li:organization:123", and `token` an OAuth access
    token, which may also be given as `password`. `version` is the API's, as YYYYMM; LinkedIn
    retires each after about a year. The other arguments are those of `HttpOptions`. It has not
    been tried on the real service.

    Raises `InvalidInput` if the author, the token, the version, the address or an option is not
    valid.
    """

    promise = (
        "At most one send, if all writers share a ledger. A send whose outcome was not read is "
        "held, unless the token may list posts and the list shows it. "
        "Not tried on the real service."
    )
    kind = "one-shot"
    stamps = ()
    quiet_statuses = ()
    can_delete = False

    def __init__(
        self,
        url: str = "https://api.linkedin.com",
        *,
        user: str = "",
        token: str = "",
        password: str = "",
        version: str | int = "202611",
        **http: Unpack[HttpOptions],
    ) -> None:
        token = (token or password).strip()
        if not _AUTHOR.fullmatch(user):
            raise InvalidInput(
                "LinkedIn needs the author's URN as the user (PRESSONCE_USER): "
                "urn:li:person:ID or urn:li:organization:NUMBER."
            )
        if not re.fullmatch("[!-~]+", token):
            raise InvalidInput("LinkedIn needs an access token (PRESSONCE_TOKEN), as one word.")
        if not re.fullmatch("20[0-9]{2}(0[1-9]|1[0-2])", str(version)):
            raise InvalidInput("LinkedIn's version must be a year and a month, such as 202611.")
        given = parse_address(url, allow_http=http.get("allow_http", False))
        home = given.copy_with(path="/", query=None)
        self.address = f"{site_name(home)}/{user}"
        self._api = PostsApi(Http([token], **http), home, user, token, str(version))

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return LinkedInSession(self._api, writing=writing)

    def diagnose(self) -> Iterator[Diagnosis]:
        """Report whether the token may list posts. Only a post could show that it may write."""
        try:
            next(self._api.newest_first(), None)
        except NoLookup:
            yield Diagnosis(
                "Lookup",
                "warning",
                "The token may not list posts, so a send whose outcome was not read is held.",
                "Get a token with r_organization_social or, for a person, r_member_social.",
            )
        else:
            yield Diagnosis("Lookup", "ok", "The token may list this author's posts.")

    def close(self) -> None:
        """Close the connections to LinkedIn."""
        self._api.http.close()
