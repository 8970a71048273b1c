"""A git host on loopback: `git http-backend` behind TLS and a login."""

import os
import secrets
import ssl
import subprocess
from base64 import b64encode
from urllib.parse import quote

import trustme

from pressonce.testing import Proxy, Reply


class GitHost:
    """Serves one empty repository. Git trusts it if GIT_SSL_CAINFO names `ca_file`.

    `proxy.rule` may be replaced by one that calls `answer` for what it lets through.
    """

    def __init__(self, folder):
        self.token = f"ghs_{secrets.token_hex(12)}/+$'"
        self.repository = folder / "ledger.git"
        subprocess.run(["git", "init", "--quiet", "--bare", self.repository], check=True)
        self.ca_file = folder / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)
        self.proxy = Proxy(0, self.answer, tls=self.tls)

    def __enter__(self):
        self.proxy.__enter__()
        return self

    def __exit__(self, *exc_info):
        self.proxy.__exit__(*exc_info)

    def location(self, token=None):
        login = f"x-access-token:{quote(token or self.token, safe='')}"
        return f"git+https://{login}@127.0.0.1:{self.proxy.port}/ledger.git"

    @property
    def authorization(self):
        return "Basic " + b64encode(f"x-access-token:{self.token}".encode()).decode()

    @property
    def pushes(self):
        """How many pushes it has been sent, whether it took them or not."""
        return sum(map(is_push, self.proxy.requests))

    def answer(self, request):
        if request.headers.get("authorization") != self.authorization:
            return Reply(401, headers=[("WWW-Authenticate", 'Basic realm="git"')])
        path, _, query = request.target.partition("?")
        cgi = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.repository.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=request.body, env=cgi, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        status = int(headers.pop("Status", "200").split()[0])
        return Reply(status, body, list(headers.items()))


def is_push(request):
    return request.method == "POST" and request.target.endswith("/git-receive-pack")
