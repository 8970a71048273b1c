"""Talking XML-RPC: python-wordpress-xmlrpc, over our own HTTP.

Python's own transport resends a call when the connection drops, which makes two posts. It is never used.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError
from xmlrpc.client import Fault, ResponseError, loads

import httpx
from wordpress_xmlrpc import AuthenticatedMethod, Client

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce._util.ttl_cache import TtlCache
from pressonce.destinations.http import Http
from pressonce.destinations.wordpress.address import settle
from pressonce.destinations.wordpress.api import SiteError
from pressonce.errors import Failed, LoginRefused, PressonceError, Unanswered

_REPLY = re.compile(r"<methodResponse>.*</methodResponse>", re.S)
_NOT_XML = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
)  # WordPress passes these on from old posts
_BAD_LOGIN, _SWITCHED_OFF = 403, 405
_is_writing: ContextVar[bool] = ContextVar("pressonce_xmlrpc_writing", default=False)

# For every call WordPress first tries the password as the user's login password, which takes 50 ms from 6.8 on.
# It skips that for one of over 4,096 bytes, and ignores all but letters and digits in an application password.
_PADDING = " " * 4096 + "."
_FEW = 4  # calls that are not worth the padding


class Method(NamedTuple):
    name: str
    args: tuple[Any, ...] = ()


def result_of(result: Any) -> Any:
    """Raises the error that a batched call ended in."""
    if isinstance(result, PressonceError):
        raise result
    return result


class _Transport:
    """The one method that `xmlrpc.client.ServerProxy` needs of a transport."""

    def __init__(self, http: Http, url: httpx.URL) -> None:
        self._http = http
        self.url = url
        self._is_settled = False

    def request(
        self, host: str, handler: str, body: bytes, verbose: bool = False
    ) -> tuple[Any, ...]:
        wrote = _is_writing.get()
        send = self._http.write if wrote else self._http.read

        def post(url: httpx.URL) -> httpx.Response:
            return send("POST", url, content=body, headers={"Content-Type": "text/xml"})

        # The library's first call carries no login, so it alone may follow redirects.
        response = post(self.url) if self._is_settled else settle(self.url, post)
        self.url, self._is_settled = response.url, True
        start = response.text.find("<methodResponse>")
        # Only the element itself is parsed, so a DOCTYPE and its entities never are.
        if reply := _REPLY.match(response.text, max(start, 0)):
            try:
                return loads(_NOT_XML.sub("", reply[0]))[0]
            except (ExpatError, ResponseError, ValueError, TypeError, IndexError):
                pass
        raise self._http.foreign(response, wrote=wrote)


class XmlRpc:
    def __init__(
        self, http: Http, url: httpx.URL, user: str, password: str, *, may_pad: bool = False
    ) -> None:
        """`may_pad` is for a password that is known to be an application password."""
        self.http, self._may_pad = http, may_pad
        self._transport = _Transport(http, url)
        self._login = (user, password)
        self._once = TtlCache()
        self._multicalls = True

    @property
    def url(self) -> httpx.URL:
        return self._transport.url

    def connect(self) -> Any:
        """Raises unless XML-RPC answers. It sends no login."""

        def client() -> Any:
            try:
                return Client(str(self.url), *self._login, transport=self._transport)
            except Fault as fault:
                raise self._error(fault.faultCode, fault.faultString) from None

        return self._once("client", client)

    def read(self, name: str, *args: Any) -> Any:
        return self._call(Method(name, args), writing=False)

    def call_all(self, methods: Sequence[Method], *, writing: bool) -> list[Any]:
        """Each method's result or error, in one request where the site allows that."""
        if len(methods) > 1 and self._multicalls:
            padding = _PADDING if self._may_pad and len(methods) > _FEW else ""
            calls = [
                {"methodName": method.name, "params": self._arguments(method, padding)}
                for method in methods
            ]
            results = caught(lambda _: self._send("system.multicall", [calls], writing), None)
            if isinstance(results, list) and len(results) == len(methods):
                said = [
                    r[0] if isinstance(r, list) else self._error(r["faultCode"], r["faultString"])
                    for r in results
                ]
                if not (padding and all(isinstance(result, LoginRefused) for result in said)):
                    return said
                results = said[0]
            if padding and isinstance(
                results, Failed
            ):  # a plugin or a firewall refused it, so no call has run
                self._may_pad = False
                return self.call_all(methods, writing=writing)
            if not isinstance(results, Failed):
                lost = Unanswered(f"{self.url.host} gave an incomplete answer to a multicall.")
                return [results if isinstance(results, PressonceError) else lost] * len(methods)
            self._multicalls = False  # firewalls often block it
        # Writes keep their order, as they would in a multicall.
        if writing:
            return [
                caught(lambda method: self._call(method, writing=True), method)
                for method in methods
            ]
        return in_parallel(
            lambda method: caught(lambda m: self._call(m, writing=False), method), methods
        )

    def _call(self, method: Method, *, writing: bool) -> Any:
        return self._send(method.name, self._arguments(method), writing)

    def _arguments(self, method: Method, padding: str = "") -> list[Any]:
        blog, user, password = AuthenticatedMethod().default_args(self.connect())
        # Plain structs both ways: the library's post objects add a title, and its list parser is broken.
        return [blog, user, password + padding, *method.args]

    def _send(self, name: str, arguments: list[Any], writing: bool) -> Any:
        server = self.connect().server
        token = _is_writing.set(writing)
        try:
            return getattr(server, name)(*arguments)
        except Fault as fault:
            raise self._error(fault.faultCode, fault.faultString) from None
        finally:
            _is_writing.reset(token)

    def _error(self, code: int, message: str) -> PressonceError:
        host, said = self.url.host, self.http.quote(message)
        if code == _BAD_LOGIN:
            return LoginRefused(
                f'{host} refused the login for "{self._login[0]}": {said} Nothing was published. '
                "Check the user name and the password."
            )
        if code == _SWITCHED_OFF:
            return Failed(f"XML-RPC is switched off on {host}: {said}")
        # 500 is also how a crash in a plugin's hook arrives, after the post was saved.
        kind = Unanswered if code == 500 and "critical error" in said else SiteError
        return kind(f"{host} said: {said} (XML-RPC {code})", code=str(code))
