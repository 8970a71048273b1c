"""A loopback proxy that stands where a host's firewall, cache or load balancer would."""

import math
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

_PER_HOP = ("connection", "content-length", "transfer-encoding", "keep-alive")
_XMLRPC_WRITES = (b"wp.new", b"wp.edit", b"wp.delete", b"wp.upload")


@dataclass
class Reply:
    """What the proxy sends back to its client."""

    status: int = 200
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Request:
    """A request as the proxy got it. A rule may change it before it calls `forward`."""

    method: str
    target: str
    headers: dict[str, str]
    """With names in lower case."""
    body: bytes
    port: int
    started: float = field(default_factory=time.monotonic)
    ended: float = math.inf
    """When its rule had the reply. Both times are `time.monotonic`'s."""

    @property
    def is_write(self) -> bool:
        """Whether it asks WordPress to change something. XML-RPC's reads are POSTs too."""
        if "xmlrpc.php" in self.target:
            return any(name in self.body for name in _XMLRPC_WRITES)
        is_read_by_post = "lookup" in self.target or "_method=GET" in self.target
        return self.method not in ("GET", "HEAD") and not is_read_by_post

    def forward(self) -> Reply:
        """Send it to the real server and return the reply. Raises `OSError` if that is down."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request(self.method, self.target, self.body or None, self.headers)
            reply = connection.getresponse()
            headers = [pair for pair in reply.getheaders() if pair[0].lower() not in _PER_HOP]
            return Reply(reply.status, reply.read(), headers)
        finally:
            connection.close()


Rule = Callable[[Request], Reply | None]
"""Answers a request, usually by way of `request.forward()`. None drops the connection."""


class Proxy:
    """Passes requests to `port` on loopback, by way of `rule`, for as long as its `with` block.

    Point the client at `url`, which is HTTPS if `tls` is given. `rule` may be replaced at any
    time, and `requests` holds every request so far.
    """

    def __init__(
        self, port: int, rule: Rule = Request.forward, *, tls: ssl.SSLContext | None = None
    ) -> None:
        self.rule = rule
        self.requests: list[Request] = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self._server.upstream = port
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self) -> list[Request]:
        """The requests so far that asked for a change."""
        return [request for request in self.requests if request.is_write]

    @property
    def round_trips(self) -> int:
        """The longest run of requests so far in which each began after the last had ended.

        Requests that were sent together overlap for certain only if `rule` delays them.
        """
        count = 0
        free_at = -math.inf
        for request in sorted(self.requests, key=lambda request: request.ended):
            if request.started >= free_at:
                count += 1
                free_at = request.ended
        return count


class _Server(ThreadingHTTPServer):
    proxy: Proxy
    upstream: int
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # tests kill their clients
            super().handle()

    def answer(self) -> None:
        headers = {
            name.lower(): value
            for name, value in self.headers.items()
            if name.lower() not in _PER_HOP
        }
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body, self.server.upstream)
        self.server.proxy.requests.append(request)
        reply = self.server.proxy.rule(request)
        request.ended = time.monotonic()
        if not reply:
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        for name, value in [*reply.headers, ("Content-Length", str(len(reply.body)))]:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = answer

    def log_message(self, format: str, *args: Any) -> None:
        pass
