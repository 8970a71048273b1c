"""HTTP for every adapter: polite, bounded in size and time, and never resending a write."""

from __future__ import annotations

import ipaddress
import logging
import re
import ssl
import threading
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
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from pressonce._util.deadline import is_too_late_to_write, time_left
from pressonce._util.per_process import PerProcess
from pressonce.errors import Blocked, Deferred, Failed, InvalidInput, PressonceError, Unanswered

log = logging.getLogger("pressonce.http")
request_watcher: ContextVar[Callable[[str], None] | None] = ContextVar(
    "pressonce_watcher", default=None
)
MAX_REPLY = 64 * 2**20
_READ_TRIES = 3
_CHALLENGE = re.compile(
    r"captcha|just a moment|one moment, please|checking your browser|challenge|enable javascript",
    re.I,
)


class ReplyTooLarge(Failed):
    pass


class HttpOptions(TypedDict, total=False):
    allow_http: bool
    ca_file: str | Path | None
    headers: Mapping[str, str] | None
    request_timeout: float
    max_in_flight: int
    transport: httpx.BaseTransport | None


def parse_address(address: str, *, allow_http: bool = False) -> httpx.URL:
    """An address as people type it, refused if a secret would travel to it in the clear."""
    text = address.strip()
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.userinfo:
        raise InvalidInput(
            "The site's address holds a login. Give the user and password separately."
        )
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", url.host):
        raise InvalidInput("The site's address is not valid. Give one like https://example.com.")
    if "://" not in text and _is_loopback(url.host):
        url = url.copy_with(scheme="http")
    if url.scheme == "http" and not (allow_http or _is_loopback(url.host)):
        raise InvalidInput(
            f"The password would go to {url.host} over plain HTTP, where others can read it. Nothing was sent. "
            "Use https://, or pass --allow-http (allow_http=True) on a network that you trust."
        )
    return url


def site_name(url: httpx.URL) -> str:
    """What stays the same when a site moves to https or to www."""
    return url.netloc.decode().removeprefix("www.") + url.path.rstrip("/")


def is_same_site(old: httpx.URL, new: httpx.URL) -> bool:
    """True of a move to https or to and from www., and of no other."""
    same_host = old.host.removeprefix("www.") == new.host.removeprefix("www.")
    is_upgrade = (old.scheme, new.scheme) == ("http", "https")
    return same_host and (is_upgrade or (old.scheme, old.port) == (new.scheme, new.port))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@cache  # reading the certificates takes longer than a request
def _trust(ca_file: str | Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()
    except OSError as error:
        raise InvalidInput(f"The CA file {ca_file} cannot be used: {error}.") from None


class Http:
    def __init__(self, secrets: Iterable[str] = (), **options: Unpack[HttpOptions]) -> None:
        if unknown := options.keys() - HttpOptions.__annotations__.keys():
            raise InvalidInput(f"Unknown setting: {', '.join(sorted(unknown))}.")
        self._options = options
        self._headers = dict(options.get("headers") or {})
        for name, value in self._headers.items():
            if not (
                re.fullmatch(r"[\w-]+", name, re.A) and re.fullmatch(r"[!-~]([ -~]*[!-~])?", value)
            ):
                raise InvalidInput(f"The header {name!r} must be one line of plain ASCII.")
        self._secrets = [
            secret for secret in (*secrets, *self._headers.values()) if len(secret) > 7
        ]
        self.ways = options.get("max_in_flight", 4)
        if self.ways < 1:
            raise InvalidInput("max_in_flight must be 1 or more.")
        self._client = PerProcess(self._new_client)
        self._slots = threading.Semaphore(self.ways)
        self._one_at_a_time = threading.Lock()
        self._pause_until = self._careful_until = 0.0
        self.clock_offset = 0.0
        """The site's clock less ours, in seconds, from its last reply."""

    def now(self) -> datetime:
        """The time at the site."""
        return datetime.fromtimestamp(time.time() + self.clock_offset, UTC)

    def read(self, method: str, url: httpx.URL | str, **request: Any) -> httpx.Response:
        """A request that changes nothing, tried again after a passing fault."""
        retrying = Retrying(
            retry=retry_if_exception_type(Deferred), wait=_backoff, stop=_give_up, reraise=True
        )
        return retrying(self._send, method, httpx.URL(url), request, Deferred)

    def write(self, method: str, url: httpx.URL | str, **request: Any) -> httpx.Response:
        """Sent once. `Unanswered` means that it may have arrived, and a plain `Deferred` that it did not."""
        return self._send(method, httpx.URL(url), request, Unanswered)

    def json(self, response: httpx.Response, *, wrote: bool | None = None) -> Any:
        """The body of a JSON API's reply, be it a result or the API's own error."""
        wrote = response.request.method != "GET" if wrote is None else wrote
        if response.is_server_error:
            raise (Unanswered if wrote else Deferred)(
                f"{response.url.host} answered {response.status_code}."
            )
        with suppress(ValueError):
            body = {} if response.status_code == 204 else response.json()
            if response.is_success or isinstance(body, dict):
                return body
        raise self.foreign(response, wrote=wrote)

    def page(self, home: httpx.URL, url: str | None) -> str | None:
        """A public page of this site. The user's extra headers go with every request, so no other host is asked."""
        link = httpx.URL(url or "")
        for _ in range(3):
            if not is_same_site(home, link):
                break
            if not (response := self.read("GET", link)).has_redirect_location:
                return response.text
            link = link.join(response.headers["location"])
        return None

    def quote(self, said: object) -> str:
        """The site's words, fit for an error: short, on one line, and without our secrets."""
        text = str(said)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return " ".join(re.sub(r"<[^<>]*>|[\0-\x1f\x7f-\x9f]", " ", text[:2000]).split())[:300]

    def foreign(self, response: httpx.Response, *, wrote: bool = False) -> PressonceError:
        """The error for a reply that is not the API's own."""
        from bs4 import BeautifulSoup  # slow to import, and only needed now

        page = response.text[:20_000]
        title = (
            BeautifulSoup(page[start:], "html.parser").title
            if (start := page.find("<title")) >= 0
            else None
        )
        host, status = response.url.host, response.status_code
        clues = [
            str(status),
            self.quote(title.get_text() if title else ""),
            self.quote(response.headers.get("server", "")),
        ]
        seen = ", ".join(filter(None, clues))
        if response.is_redirect:
            return Failed(
                f"{host} redirected an API request ({status}). It was not followed; check the address."
            )
        if status == 413:
            return Failed(
                f"{host} refused the request as too large (413). Send less, or raise the host's limit."
            )
        if "cf-mitigated" in response.headers or _CHALLENGE.search(page):
            return Blocked(
                f"A bot challenge answered for {host} ({seen}). Ask the host to exempt the API from it."
            )
        if status in (401, 403, 405, 406, 412, 418, 451):
            return Blocked(
                f"A firewall answered for {host} ({seen}). Ask the host to let this client use the API."
            )
        kind = Unanswered if wrote and response.is_success else Failed
        return kind(f"{host} answered with something other than its API ({seen}).")

    def close(self) -> None:
        self._client.close(httpx.Client.close)

    def _new_client(self) -> httpx.Client:
        verify = _trust(self._options.get("ca_file"))
        headers = {"User-Agent": "pressonce", "Cache-Control": "no-cache", **self._headers}
        return httpx.Client(
            verify=verify, headers=headers, transport=self._options.get("transport")
        )

    def _send(
        self, method: str, url: httpx.URL, request: dict[str, Any], lost: type[Deferred]
    ) -> httpx.Response:
        if (pause := self._pause_until - time.monotonic()) > 0:
            if lost is Unanswered or pause >= time_left():
                # A write that waited here would go out on a look that is no longer fresh.
                raise Deferred(f"{url.host} asked for a pause of {pause:.0f} s.", retry_after=pause)
            time.sleep(pause)
        with self._one_at_a_time if time.monotonic() < self._careful_until else self._slots:
            response = self._exchange(method, url, request, lost)
        with suppress(KeyError, ValueError):
            self.clock_offset = (
                parsedate_to_datetime(response.headers["date"]).timestamp() + 0.5 - time.time()
            )
        status = response.status_code
        if status == 429 or (status == 503 and "retry-after" in response.headers):
            pause = self._retry_after(response)
            self._pause_until = time.monotonic() + pause
            self._careful_until = self._pause_until + 10
            raise Deferred(
                f"{url.host} is limiting requests ({status}) for {pause:.0f} s.", retry_after=pause
            )
        # A 500 in JSON is the API's own word, and its adapter knows best what that means.
        if (status >= 500 or status == 408) and not (
            status == 500 and response.content.startswith(b'{"')
        ):
            if isinstance(blocker := self.foreign(response), Blocked):
                raise blocker
            if status == 503:
                self._careful_until = time.monotonic() + 10
            raise lost(
                f"{url.host} answered {status} {self.quote(response.text)[:120]}".strip() + "."
            )
        return response

    def _exchange(
        self, method: str, url: httpx.URL, request: dict[str, Any], lost: type[Deferred]
    ) -> httpx.Response:
        started, outcome = time.monotonic(), "no answer"
        allowed = min(self._options.get("request_timeout", 60.0), time_left())
        if lost is Unanswered and is_too_late_to_write():
            raise Deferred(f"A write to {url.host} waited too long for its turn.", retry_after=0.01)
        if allowed <= 0:
            raise Deferred(f"The time allowed ran out while working with {url.host}.")
        try:
            with self._client.get().stream(method, url, timeout=allowed, **request) as reply:
                body = bytearray()
                for part in reply.iter_bytes():
                    body += part
                    if len(body) > MAX_REPLY:
                        kind = Unanswered if lost is Unanswered else ReplyTooLarge
                        raise kind(f"{url.host} sent a reply of over {MAX_REPLY >> 20} MB.")
                    if time.monotonic() - started > allowed:
                        raise httpx.ReadTimeout("the reply came too slowly")
            outcome = str(reply.status_code)
            headers = [pair for pair in reply.headers.raw if pair[0].lower() != b"content-encoding"]
            return httpx.Response(
                reply.status_code, headers=headers, content=bytes(body), request=reply.request
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Failed(
                    f"The certificate of {url.host} is not trusted: {error}. For a private CA, set ca_file."
                ) from None
            raise Deferred(f"Could not connect to {url.host}: {self.quote(error)}.") from None
        except httpx.HTTPError as error:
            raise lost(
                f"{url.host} did not answer: {self.quote(error) or type(error).__name__}."
            ) from None
        finally:
            where, took = (
                url.params.get("rest_route") or url.path,
                (time.monotonic() - started) * 1000,
            )
            log.debug(line := f"{method} {where}: {outcome} in {took:.0f} ms")
            if watcher := request_watcher.get():
                watcher(line)

    def _retry_after(self, response: httpx.Response) -> float:
        said = response.headers.get("retry-after", "")
        if said.isdecimal():
            return max(float(said), 0.1)
        with suppress(ValueError, TypeError):
            return max((parsedate_to_datetime(said) - self.now()).total_seconds(), 1.0)
        return 2.0


def _asked_pause(state: RetryCallState) -> float | None:
    return getattr(state.outcome and state.outcome.exception(), "retry_after", None)


def _backoff(state: RetryCallState) -> float:
    return _asked_pause(state) or 0.2 * 2.0**state.attempt_number


def _give_up(state: RetryCallState) -> bool:
    return _backoff(state) >= time_left() or (
        state.attempt_number >= _READ_TRIES and not _asked_pause(state)
    )
