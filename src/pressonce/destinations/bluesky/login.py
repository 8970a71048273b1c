"""Staying logged in while sending the password as seldom as possible.

A PDS allows 300 logins a day, and bsky.social is reported to allow fewer. Refreshing a login is
not counted. So each process begins by trading the saved refresh token for new tokens, which also
shows at once whether the login has been revoked.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pressonce._util.ttl_cache import TtlCache
from pressonce.destinations.bluesky.token_file import TokenFile
from pressonce.destinations.bluesky.xrpc import Xrpc, XrpcError
from pressonce.errors import LoginRefused


@dataclass(frozen=True, slots=True)
class Access:
    """Whose account it is, and the token that goes with each call."""

    did: str
    token: str = field(repr=False)


class Login:
    """One account's login, safe to share between threads. Making one sends no request."""

    def __init__(self, xrpc: Xrpc, user: str, password: str) -> None:
        self._xrpc = xrpc
        self._credentials = {"identifier": user, "password": password}
        self._token_file = TokenFile(xrpc.home, user, password)
        self._cache = TtlCache()

    @property
    def warnings(self) -> tuple[str, ...]:
        """What to tell the user, if the login will not outlive this process."""
        return self._token_file.warnings

    def access(self) -> Access:
        """Return the access to the account, or raise `LoginRefused`. Either lasts ten minutes."""
        answer = self._cache("access", self._renew)
        if isinstance(answer, LoginRefused):
            raise answer.about()
        return answer

    def expire(self) -> None:
        """Note that the server no longer takes the access token."""
        self._cache.clear()

    def _renew(self) -> Access | LoginRefused:
        # Each refresh replaces the refresh token, so processes take turns.
        with self._token_file.locked():
            try:
                session = self._refresh() or self._log_in()
            except XrpcError as error:
                return LoginRefused(
                    f"{error} Nothing was sent. Check the handle and the app password."
                )
            self._token_file.write(session["refreshJwt"])
        return Access(session["did"], session["accessJwt"])

    def _refresh(self) -> Any:
        """Return new tokens, or None if no refresh token is saved or the server refuses it."""
        token = self._token_file.read()
        if token:
            # A server that is down raises `Deferred` instead, and so costs no login.
            with suppress(XrpcError):
                return self._xrpc.send(
                    "POST", "com.atproto.server.refreshSession", token=token, is_read=True
                )
        return None

    def _log_in(self) -> Any:
        return self._xrpc.send(
            "POST", "com.atproto.server.createSession", is_read=True, json=self._credentials
        )
