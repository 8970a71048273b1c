"""Talking XML-RPC: python-wordpress-xmlrpc, over our own HTTP.

Python's own transport resends a call when the connection drops, which makes two posts.
It is never used.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError
from xmlrpc.client import Fault, ResponseError, loads

import httpx
from wordpress_xmlrpc import AuthenticatedMethod, Client

from pressonce._util.batches import caught, each
from pressonce._util.concurrency import chunks, in_parallel
from pressonce._util.ttl_cache import TtlCache
from pressonce.destinations.http import Http
from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress import quirks
from pressonce.destinations.wordpress.address import follow_redirects, moved_to
from pressonce.destinations.wordpress.api import BATCH, PAGE, SiteError
from pressonce.destinations.wordpress.xmlrpc.logins import LoginGate
from pressonce.errors import Blocked, Deferred, Failed, LoginRefused, PressonceError, Unanswered

_REPLY = re.compile(r"<methodResponse>.*</methodResponse>", re.S)
# Characters that XML forbids. WordPress passes them on from old posts.
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BAD_LOGIN = 403
_SWITCHED_OFF = 405
_NO_SUCH_METHOD = -32601
_SERVER_ERROR = 500
_MOST_UNPADDED = 4  # so few calls are not worth a request that only tries the padded password

# The library stands between a call and the transport, and has no argument to carry this.
_is_writing: ContextVar[bool] = ContextVar("pressonce_xmlrpc_writing", default=False)


class SwitchedOff(Failed):
    """The site has turned XML-RPC off, or removed the method."""


class _Forbidden(SiteError):
    """Fault 403: a refused login, or a post type, taxonomy or term that does not exist."""

    said: str


CLOSED = (SwitchedOff, Blocked, LoginRefused)
"""The errors that mean XML-RPC is closed to us, and that trying again will not open it."""


class Method(NamedTuple):
    """One call, with the arguments that follow the blog id and the login."""

    name: str
    args: tuple[Any, ...] = ()


_PROFILE = Method("wp.getProfile")


def _tells_of_login(method: Method) -> bool:
    """Whether fault 403 can only mean a refused login. Elsewhere it is also "no such type"."""
    if method.name == "wp.getPosts":
        return method.args[0]["post_type"] in ("post", "page")
    return method.name in ("wp.getProfile", "wp.getPostTypes", "wp.getPost")


def posts_call(post_type: str, fields: list[str], **query: Any) -> Method:
    """Return the call for a page in every status, highest id first, unless `query` differs."""
    defaults = {
        "post_type": post_type,
        "post_status": quirks.EVERY_STATUS,
        "orderby": "ID",
        "order": "DESC",
        "number": PAGE,
    }
    return Method("wp.getPosts", (defaults | query, fields))


def result_of(result: Any) -> Any:
    """Return a batched call's result, or raise the error that it ended in."""
    if isinstance(result, PressonceError):
        raise result
    return result


def is_gone(result: Any) -> bool:
    """Whether a call failed because its post does not exist."""
    return getattr(result, "code", "") == "404"


def is_gone_or_forbidden(result: Any) -> bool:
    """Whether a call failed because its post does not exist, or this user may not edit it."""
    return is_gone(result) or getattr(result, "code", "") == "401"


class _Transport:
    """The one method that `xmlrpc.client.ServerProxy` needs of a transport."""

    def __init__(self, http: Http, url: httpx.URL, memory: SiteMemory) -> None:
        self._http = http
        self._memory = memory
        self.url = url

    def request(
        self, host: str, handler: str, body: bytes, verbose: bool = False
    ) -> tuple[Any, ...]:
        post = partial(self._post, body)
        if b"<methodName>mt.supportedMethods<" not in body:
            return self._values(post(self.url))

        # The library's first call carries no login, so it alone may follow redirects. Only
        # where it ends is of use, so on a known site it is not sent.
        def find_endpoint() -> str:
            response = follow_redirects(self.url, post)
            self._values(response)
            return str(response.url)

        endpoint = self._memory.fact("XML-RPC endpoint", find_endpoint)
        self.url = moved_to(self.url, endpoint).copy_with(raw_path=httpx.URL(endpoint).raw_path)
        return ([],)

    def _post(self, body: bytes, url: httpx.URL) -> httpx.Response:
        send = self._http.write if _is_writing.get() else self._http.read
        return send("POST", url, content=body, headers={"Content-Type": "text/xml"})

    def _values(self, response: httpx.Response) -> tuple[Any, ...]:
        wrote = _is_writing.get()
        # Only the element itself is parsed, so a DOCTYPE and its entities never are.
        start = response.text.find("<methodResponse>")
        element = _REPLY.match(response.text, max(start, 0))
        if element:
            with suppress(ExpatError, ResponseError, ValueError, TypeError, IndexError):
                values, _ = loads(_NOT_XML.sub("", element[0]))
                return values
        elif start >= 0 and not wrote:
            raise Deferred(f"{self.url.host} cut its XML-RPC reply short.")
        raise self._http.foreign(response, wrote=wrote)


class XmlRpc:
    """One login at one endpoint. It turns faults into our own errors."""

    def __init__(
        self,
        http: Http,
        url: httpx.URL,
        user: str,
        password: str,
        memory: SiteMemory,
        *,
        may_pad: bool = False,
    ) -> None:
        """`may_pad` is for a known application password: see `quirks.PASSWORD_PADDING`."""
        self.http = http
        self._transport = _Transport(http, url, memory)
        self._memory = memory
        self._gate = LoginGate(memory, user, password, "password", self._try_padding_too)
        self._padded_gate = LoginGate(memory, user, password, "padded password")
        self._user = user
        self._password = password
        self._may_pad = may_pad
        self._has_multicall = True
        self._cache = TtlCache()

    @property
    def url(self) -> httpx.URL:
        """The endpoint, after any redirects."""
        return self._transport.url

    def connect(self) -> Any:
        """Return the library's client, or raise if XML-RPC does not answer. It sends no login."""
        return self._cache(("client", self._memory.changes), self._new_client)

    def in_language(self, code: str) -> XmlRpc:
        """Return a client whose listings hold this language of Polylang's."""
        url = self.url.copy_merge_params({"lang": code})

        def new_client() -> XmlRpc:
            # It has a memory of its own, or it would be sent to the usual endpoint.
            memory = SiteMemory(self._user, str(url))
            return XmlRpc(self.http, url, self._user, self._password, memory)

        return self._cache(url, new_client)

    def log_in_for_batches(self) -> None:
        """Make the tries that would otherwise come before the first long multicall."""
        self._log_in()
        self._is_padding_accepted()

    def read(self, name: str, *args: Any) -> Any:
        """Make one call that changes nothing. Return its result, or raise its error."""
        return self._call(Method(name, args), writing=False)

    def call_in_batches(self, methods: Sequence[Method], *, writing: bool = False) -> list[Any]:
        """As `call_all`, for any number of calls. The batches go one after another."""
        results = []
        for batch in chunks(methods, BATCH):
            results += self.call_all(batch, writing=writing)
        return results

    def call_all(self, methods: Sequence[Method], *, writing: bool) -> list[Any]:
        """Return each method's result or error, in one request where the site allows that."""
        # Only a multicall is padded, and a padded call is quicker.
        gains_by_multicall = len(methods) > 1 or (methods and self._is_padding)
        if gains_by_multicall and self._has_multicall:
            results = self._multicall(methods, writing=writing)
            if results is not None:
                return results
            self._has_multicall = False  # firewalls often block it
        call = partial(self._call, writing=writing)
        if writing:
            # Writes keep their order, as they would in a multicall.
            return each(call, methods)
        return in_parallel(lambda method: caught(call, method), methods)

    def _multicall(self, methods: Sequence[Method], *, writing: bool) -> list[Any] | None:
        """Return None if the multicall was turned away whole, so that single calls are safe."""
        is_short = len(methods) <= _MOST_UNPADDED
        is_short_read = is_short and not (writing or self._is_padding)
        # WordPress tries no login of a multicall after one has failed, so this is a single try.
        tries_login = (
            is_short_read and _tells_of_login(methods[0]) and self._gate.has_worked_today()
        )
        if tries_login:
            is_padded = self._has_padding_worked_today()
        else:
            try:
                self._log_in()
            except PressonceError as error:
                return [error] * len(methods)
            is_padded = self._is_padding or (not is_short and self._is_padding_accepted())
        calls = [
            {"methodName": method.name, "params": self._arguments(method, is_padded=is_padded)}
            for method in methods
        ]
        if tries_login:
            send = partial(self._send_reads, calls)
            if is_padded:
                send = partial(self._trying_padding, send)
            reply = caught(self._trying_login, send)
        else:
            reply = caught(partial(self._send, "system.multicall", writing=writing), [calls])

        if isinstance(reply, list) and len(reply) == len(methods):
            results = [self._unpack(item) for item in reply]
            return self._with_refusals_checked(results)
        if isinstance(reply, Failed) and not isinstance(reply, LoginRefused):
            if is_padded:
                return self._call_all_unpadded(methods, writing=writing)
            return None
        if not isinstance(reply, PressonceError):
            reply = Unanswered(f"{self.url.host} gave an incomplete answer to a multicall.")
        return [reply] * len(methods)

    def _call_all_unpadded(self, methods: Sequence[Method], *, writing: bool) -> list[Any]:
        """A firewall refused the padding. No call has run, so all can go again."""
        self._may_pad = False
        return self.call_all(methods, writing=writing)

    def _log_in(self) -> None:
        """Unless the login has just worked, try it in a single call."""
        self._gate.enter(self._try_login)

    def _try_login(self) -> None:
        if self._has_padding_worked_today():
            try:
                self._trying_padding(self._send_padded_login)
                return
            except Failed:  # a firewall has turned it away, so no login was tried
                self._may_pad = False
        self._send_one(_PROFILE)

    def _has_padding_worked_today(self) -> bool:
        return self._may_pad and self._padded_gate.has_worked_today()

    def _trying_padding(self, send: Callable[[], Any]) -> Any:
        """Make a padded request that stands in for a try of the plain password."""
        try:
            reply = send()
        except LoginRefused as refusal:
            self._padded_gate.refused(refusal)
            raise self._gate.suspend() from None
        self._padded_gate.worked()
        return reply

    @property
    def _is_padding(self) -> bool:
        """Whether the padded password has worked just now."""
        return self._may_pad and self._padded_gate.is_open

    def _send_padded_login(self) -> None:
        self._send_one(_PROFILE, is_padded=True)

    def _try_padding_too(self) -> dict[str, Any]:
        if not self._may_pad:
            return {}
        return self._padded_gate.try_under_claim(self._send_padded_login)

    def _is_padding_accepted(self) -> bool:
        if not self._may_pad:
            return False
        try:
            self._padded_gate.enter(self._send_padded_login)
        except Failed:
            self._may_pad = False
        except Deferred:
            return False
        return self._may_pad

    def _with_refusals_checked(self, results: list[Any]) -> list[Any]:
        """Fault 403 has other causes too, so it counts as a refusal only if the login fails."""
        if not any(isinstance(result, _Forbidden) for result in results):
            self._gate.worked()
            return results
        error = None
        if all(isinstance(result, _Forbidden) for result in results):
            self._gate.doubt()
            error = caught(lambda _: self._log_in(), None)
        if not error:
            return results
        return [error] * len(results)

    def _unpack(self, item: Any) -> Any:
        """A multicall wraps each result in a list, and gives each fault as a struct."""
        if isinstance(item, list):
            return item[0]
        return self._error(item["faultCode"], item["faultString"])

    def _new_client(self) -> Any:
        try:
            return Client(str(self.url), self._user, self._password, transport=self._transport)
        except Fault as fault:
            raise self._error(fault.faultCode, fault.faultString) from None

    def _call(self, method: Method, *, writing: bool) -> Any:
        if not _tells_of_login(method):
            self._log_in()
            send = partial(self._send, method.name, writing=writing)
            result = caught(send, self._arguments(method))
            if isinstance(result, _Forbidden):
                [result] = self._with_refusals_checked([result])
            return result_of(result)

        return result_of(self._trying_login(partial(self._send_one, method)))

    def _trying_login(self, send: Callable[[], Any]) -> Any:
        """Make a request that tells of the login, and so saves one that only tries it."""
        results: list[Any] = []
        self._gate.enter(lambda: results.append(send()))
        if not results:
            try:
                results.append(send())
            except LoginRefused as refusal:
                self._gate.refused(refusal)
                raise
            self._gate.worked()
        return results[0]

    def _send_reads(self, calls: list[dict[str, Any]]) -> Any:
        """Send a multicall whose first call tells of the login."""
        reply = self._send("system.multicall", [calls], writing=False)
        first = self._unpack(reply[0]) if reply and isinstance(reply, list) else None
        if isinstance(first, _Forbidden):
            raise self._refusal(first)
        return reply

    def _send_one(self, method: Method, *, is_padded: bool = False) -> Any:
        """Make a call that tells of the login. A fault that came after the login is returned."""
        try:
            arguments = self._arguments(method, is_padded=is_padded)
            return self._send(method.name, arguments, writing=False)
        except _Forbidden as fault:
            raise self._refusal(fault) from None
        except SiteError as fault:
            return fault

    def _refusal(self, fault: _Forbidden) -> LoginRefused:
        return LoginRefused(
            f'{self.url.host} refused the login for "{self._user}": {fault.said} '
            "Nothing was published. Check the user name and the password."
        )

    def _arguments(self, method: Method, *, is_padded: bool = False) -> list[Any]:
        blog, user, password = AuthenticatedMethod().default_args(self.connect())
        if is_padded:
            password += quirks.PASSWORD_PADDING
        return [blog, user, password, *method.args]

    def _send(self, name: str, arguments: list[Any], *, writing: bool) -> Any:
        # Plain structs go both ways: the library's post objects add a title, and its list parser
        # is broken.
        server = self.connect().server
        token = _is_writing.set(writing)
        try:
            return getattr(server, name)(*arguments)
        except Fault as fault:
            raise self._error(fault.faultCode, fault.faultString) from None
        finally:
            _is_writing.reset(token)

    def _error(self, code: int, message: str) -> PressonceError:
        host = self.url.host
        said = self.http.quote(message)
        if code in (_SWITCHED_OFF, _NO_SUCH_METHOD):
            return SwitchedOff(f"XML-RPC is switched off on {host}: {said}")
        text = f"{host} said: {said} (XML-RPC {code})"
        if code == _BAD_LOGIN:
            return _Forbidden(text, code=str(code), said=said)
        if code == _SERVER_ERROR and quirks.is_crash(message):
            # A plugin's hook can crash after the post was saved.
            return Unanswered(text, code=str(code))
        return SiteError(text, code=str(code))
