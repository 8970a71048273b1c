"""HTTP for every adapter: polite, bounded in size and time, and never resending a write."""

import logging
import re
import ssl
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path
from typing import Any, TypedDict, Unpack

import httpx

from pressonce._util.deadline import time_left
from pressonce._util.per_process import PerProcess
from pressonce.destinations.http.address import is_same_site, parse_address, site_name
from pressonce.destinations.http.pacing import (
    Pacer,
    asks_for_pause,
    is_nginx_refusal,
    read_retries,
    retry_after,
)
from pressonce.destinations.http.replies import describe_fault, explain_foreign, is_host_fault
from pressonce.destinations.http.secrets import Secrets
from pressonce.errors import Blocked, Deferred, Failed, InvalidInput, PressonceError, Unanswered

__all__ = [
    "Http",
    "HttpOptions",
    "ReplyTooLarge",
    "is_same_site",
    "parse_address",
    "request_watcher",
    "site_name",
]

log = logging.getLogger("pressonce.http")
request_watcher: ContextVar[Callable[[str], None] | None] = ContextVar(
    "pressonce_watcher", default=None
)
"""If set, it is called with one line for each request: its path, outcome and duration."""

MAX_REPLY = 64 * 2**20
_PROXY_VARIABLES = "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY"
_BAD_PROXY = (
    f"NO_PROXY, {_PROXY_VARIABLES} is not valid. Nothing was sent. "
    "Give a proxy like http://proxy.example.com:3128, or unset the variable."
)
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")


class ReplyTooLarge(Failed):
    """The reply to a read was over `MAX_REPLY` bytes. Asking for less may work."""


class HttpOptions(TypedDict, total=False):
    """The keyword arguments that every adapter takes for its connection."""

    allow_http: bool
    """Send the password over plain HTTP to another machine. False by default."""
    ca_file: str | Path | None
    """The certificates to trust in place of the usual ones."""
    headers: Mapping[str, str] | None
    """Sent with every request. Their values are treated as secrets."""
    request_timeout: float
    """Seconds for one request and its whole reply. 60 by default."""
    max_in_flight: int
    """How many requests may run at once. 4 by default."""
    transport: httpx.BaseTransport | None
    """An httpx transport to send with."""


@cache  # reading the certificates takes longer than a request
def _trust(ca_file: str | Path | None) -> ssl.SSLContext:
    try:
        if ca_file:
            return ssl.create_default_context(cafile=ca_file)
        return httpx.create_ssl_context()
    except OSError as error:
        raise InvalidInput(f"The CA file {ca_file} cannot be used: {error}.") from None


class Http:
    """A client for one site, safe to share between threads. It follows no redirect by itself.

    `secrets` are kept out of every error. `options` are described in `HttpOptions`.
    Raises `InvalidInput` for an unknown or unusable option.
    """

    def __init__(self, secrets: Iterable[str] = (), **options: Unpack[HttpOptions]) -> None:
        unknown = options.keys() - HttpOptions.__annotations__.keys()
        if unknown:
            raise InvalidInput(f"Unknown setting: {', '.join(sorted(unknown))}.")
        self._options = options

        self._headers = dict(options.get("headers") or {})
        for name, value in self._headers.items():
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
                raise InvalidInput(f"The header {name!r} must be one line of plain ASCII.")
        self._secrets = Secrets([*secrets, *self._headers.values()])

        max_in_flight = options.get("max_in_flight", 4)
        if max_in_flight < 1:
            raise InvalidInput("max_in_flight must be 1 or more.")
        self._pacer = Pacer(max_in_flight)
        self._client = PerProcess(self._new_client)
        self._may_keep_alive = False
        self.clock_offset = 0.0
        """The site's clock less ours, in seconds, from its last reply."""

    @property
    def max_in_flight(self) -> int:
        """How many requests may run at once: one, while the site is limiting us."""
        return self._pacer.max_in_flight

    @property
    def learned_pace(self) -> float:
        """The seconds between requests that this client has seen the site need. Zero if none."""
        return self._pacer.gap if self._pacer.has_seen_limit else 0.0

    def keep_pace(self, seconds: float) -> None:
        """Start at an earlier client's `learned_pace`, without being refused first."""
        if seconds > 0:
            self._pacer.keep_gap(seconds)

    def now(self) -> datetime:
        """Return the time at the site, as its last reply told it."""
        return datetime.fromtimestamp(time.time() + self.clock_offset, UTC)

    def read(self, method: str, url: httpx.URL | str, **request: Any) -> httpx.Response:
        """Send a request that changes nothing, and return its reply. `request` goes to httpx.

        It is tried again after a passing fault. Raises `Deferred` if the fault lasts, `Blocked`
        for a bot challenge, and `Failed` for an untrusted certificate or too large a reply.
        """
        retrying = read_retries()
        return retrying(self._send, method, httpx.URL(url), request, is_write=False)

    def write(self, method: str, url: httpx.URL | str, **request: Any) -> httpx.Response:
        """Send a request once, and return its reply. `request` goes to httpx.

        Raises `Unanswered` if it may have arrived, and a plain `Deferred` if it did not. Like
        `read`, it raises `Blocked` for a bot challenge and `Failed` for an untrusted certificate.
        """
        return self._send(method, httpx.URL(url), request, is_write=True)

    def json(self, response: httpx.Response, *, wrote: bool | None = None) -> Any:
        """Return the body of a JSON API's reply, be it a result or the API's own error.

        `wrote` says whether the request was a write; by default, any but a GET was. A server
        error raises `Unanswered` after a write and `Deferred` after a read. A reply that is not
        the API's raises the error that `foreign` gives.
        """
        if wrote is None:
            wrote = response.request.method != "GET"
        if response.is_server_error:
            message = f"{response.url.host} answered {response.status_code}."
            raise _lost_reply(message, is_write=wrote)
        if response.status_code == 204:
            return {}
        with suppress(ValueError):
            body = response.json()
            if response.is_success or isinstance(body, dict):
                return body
        raise self.foreign(response, wrote=wrote)

    def page(self, home: httpx.URL, url: str | None) -> str | None:
        """Return a public page of the site at `home`. Raises as `read` does.

        Returns None after three redirects, or if `url` leads to another site: the user's extra
        headers go with every request, so no other host is asked.
        """
        link = httpx.URL(url or "")
        for _ in range(3):
            if not is_same_site(home, link):
                break
            response = self.read("GET", link)
            if not response.has_redirect_location:
                return response.text
            link = link.join(response.headers["location"])
        return None

    def quote(self, said: object) -> str:
        """Return the site's words, fit for an error: short, on one line, and with no secret."""
        return self._secrets.quote(said)

    def foreign(self, response: httpx.Response, *, wrote: bool = False) -> PressonceError:
        """Return the error for a reply that is not the API's own, such as a firewall's."""
        return explain_foreign(response, self.quote, wrote=wrote)

    def prepare(self) -> None:
        """Load the certificates now. Other threads can work meanwhile, as on the ledger."""
        self._client.get()

    def close(self) -> None:
        """Close this process's connections."""
        self._client.close(httpx.Client.close)

    def _new_client(self) -> httpx.Client:
        trust = _trust(self._options.get("ca_file"))
        try:
            return httpx.Client(
                verify=trust,
                headers={"User-Agent": "pressonce", "Cache-Control": "no-cache", **self._headers},
                transport=self._options.get("transport"),
            )
        except ImportError:
            raise InvalidInput(
                f"{_PROXY_VARIABLES} names a SOCKS proxy. Nothing was sent. "
                "Run `pip install 'httpx[socks]'`, or unset the variable."
            ) from None
        except ValueError, httpx.InvalidURL:  # their messages may quote the proxy's password
            raise InvalidInput(_BAD_PROXY) from None

    def _send(
        self, method: str, url: httpx.URL, request: dict[str, Any], *, is_write: bool
    ) -> httpx.Response:
        """Send one request in its turn, and raise if the reply says that the host is unwell."""
        with self._pacer.turn(url.host, is_write=is_write):
            sent_at = time.monotonic()
            response = self._exchange(method, url, request, is_write=is_write)
            self._pacer.learn(response, sent_at=sent_at)
        self._set_clock(response)
        # Apache's prefork holds a whole worker for each idle connection, and small hosts have few.
        self._may_keep_alive = not response.headers.get("server", "").startswith("Apache")

        status = response.status_code
        if asks_for_pause(response):
            pause = retry_after(response, self.now())
            self._pacer.pause(pause)
            raise Deferred(
                f"{url.host} is limiting requests ({status}) for {pause:.0f} s.", retry_after=pause
            )
        if is_nginx_refusal(response):
            if self._pacer.is_down:
                raise Deferred(f"{url.host} answers 503 to every request.")
            raise Deferred(f"{url.host} is limiting requests (503).", retry_after=self._pacer.gap)
        if is_host_fault(response):
            explanation = self.foreign(response)
            if isinstance(explanation, Blocked):
                raise explanation
            raise _lost_reply(describe_fault(response, self.quote), is_write=is_write)
        return response

    def _set_clock(self, response: httpx.Response) -> None:
        with suppress(KeyError, ValueError):
            # The header drops the fraction of a second, so the middle is the best guess.
            site_time = parsedate_to_datetime(response.headers["date"]).timestamp() + 0.5
            self.clock_offset = site_time - time.time()

    def _exchange(
        self, method: str, url: httpx.URL, request: dict[str, Any], *, is_write: bool
    ) -> httpx.Response:
        """Put one request on the wire. This is where httpx's errors become ours."""
        started = time.monotonic()
        timeout = min(self._options.get("request_timeout", 60.0), max(time_left(), 0.001))
        headers = httpx.Headers(request.get("headers"))
        if "authorization" in headers:
            self._secrets.note_login(headers["authorization"])
        if not self._may_keep_alive:
            headers["Connection"] = "close"
        request = request | {"headers": headers}

        outcome = "no answer"
        try:
            with self._client.get().stream(method, url, timeout=timeout, **request) as stream:
                response = _read_whole(stream, deadline=started + timeout, is_write=is_write)
            outcome = str(response.status_code)
            return response
        except (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.PoolTimeout,
            httpx.ProxyError,
        ) as error:
            # With no connection nothing was sent, so even a write may be tried again.
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Failed(
                    f"The certificate of {url.host} is not trusted: {error}. "
                    "For a private CA, set ca_file."
                ) from None
            raise Deferred(f"Could not connect to {url.host}: {self.quote(error)}.") from None
        except httpx.HTTPError as error:
            reason = self.quote(error) or type(error).__name__
            raise _lost_reply(f"{url.host} did not answer: {reason}.", is_write=is_write) from None
        finally:
            _log_request(method, url, outcome, seconds=time.monotonic() - started)


def _lost_reply(message: str, *, is_write: bool) -> Deferred:
    """Return the error for a request that went out and got no usable reply."""
    if is_write:
        return Unanswered(message)
    return Deferred(message)


def _read_whole(stream: httpx.Response, *, deadline: float, is_write: bool) -> httpx.Response:
    """Read a streamed reply into memory, within the limits of size and time."""
    body = bytearray()
    for part in stream.iter_bytes():
        body += part
        if len(body) > MAX_REPLY:
            message = f"{stream.url.host} sent a reply of over {MAX_REPLY >> 20} MB."
            if is_write:
                raise Unanswered(message)
            raise ReplyTooLarge(message)
        # httpx times each read alone, so a reply that trickles in would never time out.
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("the reply came too slowly")

    # The body is already decoded, and this header would have it decoded again.
    headers = [
        (name, value) for name, value in stream.headers.raw if name.lower() != b"content-encoding"
    ]
    return httpx.Response(
        stream.status_code, headers=headers, content=bytes(body), request=stream.request
    )


def _log_request(method: str, url: httpx.URL, outcome: str, *, seconds: float) -> None:
    path = url.params.get("rest_route") or url.path
    line = f"{method} {path}: {outcome} in {seconds * 1000:.0f} ms"
    log.debug(line)
    watcher = request_watcher.get()
    if watcher:
        watcher(line)
