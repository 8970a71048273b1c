"""A real Bluesky PDS that lives in a temporary folder, and a view of its database."""

import json
import secrets
import shutil
import sqlite3
import tempfile
from base64 import urlsafe_b64encode
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

import httpx
import jwt

from pressonce.destinations.bluesky import Bluesky
from pressonce.testing import debian
from pressonce.testing.process import Server, free_port
from servers.node import SQLITE_DRIVER, Node

CACHE = "bluesky"
_NODE = Node()
# Later releases of its dependencies can break a pinned PDS. A lock file would name a registry.
_RESOLVED_AS_OF = "2027-01-08"
_PACKAGE = {
    "private": True,
    "dependencies": {"@atproto/pds": "0.7.3", "@did-plc/server": "0.0.1"},
    "overrides": {"better-sqlite3": SQLITE_DRIVER},
}


def _install(folder: Path) -> None:
    (folder / "package.json").write_text(json.dumps(_PACKAGE))
    options = ("--ignore-scripts", "--no-audit", "--no-fund", f"--before={_RESOLVED_AS_OF}")
    _NODE.run(folder, "npm", "install", *options)


def install() -> Path:
    return debian.build_once(CACHE, _install)


class ThrowawayBluesky:
    """A PDS and its identity directory, on loopback, with one account."""

    handle = "announcer.test"
    password = "throwaway-password"

    def __enter__(self) -> Self:
        root = install()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        with ExitStack() as self._cleanup:
            folder = tempfile.TemporaryDirectory(prefix="pressonce-")
            self._folder = Path(self._cleanup.enter_context(folder))
            (self._folder / "node_modules").symlink_to(root / "node_modules")
            shutil.copy(Path(__file__).with_name("pds.mjs"), self._folder)
            self.api = self._cleanup.enter_context(
                httpx.Client(base_url=f"{self.url}/xrpc/", timeout=60)
            )
            """Logged in as the account, to act as a person would."""
            command = ["node", "pds.mjs", str(self.port), str(free_port())]
            self._jwt_secret = secrets.token_hex(32)
            env = _NODE.environment() | {"JWT_SECRET": self._jwt_secret}
            server = Server(command, self._folder / "log", self._ping, env=env, cwd=self._folder)
            self._cleanup.callback(server.stop)
            self._create_account()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._cleanup.close()

    def destination(self, *, url: str | None = None, **options: Any) -> Bluesky:
        options.setdefault("password", self.password)
        return Bluesky(url or self.url, user=self.handle, **options)

    def expired(self, token: str) -> str:
        """The same token, as the server would have signed it long ago."""
        claims = jwt.decode(token, options={"verify_signature": False}) | {"iat": 1, "exp": 2}
        secret = urlsafe_b64encode(self._jwt_secret.encode()).decode()
        key = jwt.PyJWK({"kty": "oct", "k": secret}, "HS256")
        return jwt.encode(claims, key, "HS256", headers=jwt.get_unverified_header(token))

    def records(self, containing: str, collection: str = "app.bsky.feed.post") -> list[str]:
        """From the account's database: the record keys of those that hold this text."""
        query = (
            "SELECT rkey FROM record JOIN repo_block USING (cid) "
            "WHERE collection = ? AND instr(content, ?)"
        )
        store = next(self._folder.glob("actors/*/*/store.sqlite"))
        with closing(sqlite3.connect(store, timeout=30)) as database:
            return [rkey for (rkey,) in database.execute(query, (collection, containing.encode()))]

    def _ping(self) -> None:
        self.api.get("_health").raise_for_status()

    def _create_account(self) -> None:
        login = {
            "handle": self.handle,
            "password": self.password,
            "email": "announcer@throwaway-mail.org",
        }
        reply = self.api.post("com.atproto.server.createAccount", json=login)
        account = reply.raise_for_status().json()
        self.did: str = account["did"]
        self.api.headers["Authorization"] = f"Bearer {account['accessJwt']}"
