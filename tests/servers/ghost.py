"""A real Ghost that lives in a temporary folder, and a view of its database."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

import httpx

from pressonce.destinations.ghost import Ghost
from pressonce.testing import debian
from pressonce.testing.process import Server, free_port
from servers.node import SQLITE_DRIVER, Node

CACHE = "ghost"
_NODE = Node(22)  # Ghost does not support 26 yet
_OWNER = {
    "name": "Owner",
    "email": "owner@example.test",
    "password": "a long throwaway phrase 19",
    "blogTitle": "Throwaway",
}


def _unpack(package: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    archive = _NODE.run(folder, "npm", "pack", "--silent", package).strip()
    debian.run("tar", "-xzf", archive, "--strip-components=1", cwd=folder)


def _install(folder: Path) -> None:
    _unpack("ghost@6.65.0", folder)
    _NODE.run(
        folder,
        "npx",
        "--yes",
        "pnpm@12.4.2",
        "install",
        "--prod",
        "--frozen-lockfile",
        "--ignore-scripts",
    )
    # Ghost's own release of this driver would have to be compiled.
    driver = (folder / "node_modules/better-sqlite3").resolve()
    shutil.rmtree(driver)
    _unpack(f"better-sqlite3@{SQLITE_DRIVER}", driver)


def install() -> Path:
    return debian.build_once(CACHE, _install)


class ThrowawayGhost:
    """On loopback, with update checks, mail and every other call home turned off.

    With `has_admin_host`, the Admin API is on another host than the pages, as on Ghost(Pro).
    """

    def __init__(self, *, has_admin_host: bool = False) -> None:
        self._admin_host = "localhost" if has_admin_host else "127.0.0.1"

    def __enter__(self) -> Self:
        root = install()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.admin_url = f"http://{self._admin_host}:{self.port}"
        with ExitStack() as self._cleanup:
            folder = tempfile.TemporaryDirectory(prefix="pressonce-")
            self.folder = Path(self._cleanup.enter_context(folder))
            shutil.copytree(root / "content", self.folder / "content")
            env = _NODE.environment() | {"NODE_ENV": "development"} | self._settings()
            admin = self._cleanup.enter_context(
                httpx.Client(base_url=f"{self.admin_url}/ghost/api/admin/", timeout=60)
            )

            def ping() -> None:
                admin.get("authentication/setup/").raise_for_status()

            server = Server(["node", "index.js"], self.folder / "log", ping, env=env, cwd=root)
            self._cleanup.callback(server.stop)
            self._set_up(admin)
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._cleanup.close()

    def destination(self, *, url: str | None = None, **options: Any) -> Ghost:
        return Ghost(url or self.admin_url, password=self.key, **options)

    def sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        with closing(sqlite3.connect(self.folder / "ghost.db", timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(statement, values)]

    def _set_up(self, admin: httpx.Client) -> None:
        admin.headers["Origin"] = self.admin_url
        admin.post("authentication/setup/", json={"setup": [_OWNER]}).raise_for_status()
        login = {"username": _OWNER["email"], "password": _OWNER["password"]}
        admin.post("session/", json=login).raise_for_status()
        integration = {"integrations": [{"name": "Tests"}]}
        made = admin.post("integrations/?include=api_keys", json=integration)
        keys = made.raise_for_status().json()["integrations"][0]["api_keys"]
        self.key: str = next(key["secret"] for key in keys if key["type"] == "admin")
        # Drawing a page would fetch the stock images from outside.
        no_cover = {"settings": [{"key": "cover_image", "value": None}]}
        admin.put("settings/", json=no_cover).raise_for_status()
        for post in admin.get("posts/").json()["posts"]:
            admin.delete(f"posts/{post['id']}/").raise_for_status()
        self.admin = admin
        """Logged in as the owner, to act as a person would."""

    def _settings(self) -> dict[str, str]:
        """Ghost takes any setting from the environment, with __ between the parts of its name."""
        settings: dict[str, Any] = {
            "url": self.url,
            "admin.url": self.admin_url,
            "server.host": "127.0.0.1",
            "server.port": self.port,
            "database.client": "sqlite3",
            "database.connection.filename": f"{self.folder}/ghost.db",
            "paths.contentPath": f"{self.folder}/content",
            "privacy.useTinfoil": True,
            "updateCheck.url": "http://127.0.0.1:9",
            "explore.update_url": "",
            "machinePayments.x402.enabled": False,
            "mail.transport": "stub",
            "sendWelcomeEmail": False,
            "backgroundJobs.emailAnalytics": False,
            "security.staffDeviceVerification": False,
        }
        variables = {}
        for name, value in settings.items():
            text = value if isinstance(value, str) else json.dumps(value)
            variables[name.replace(".", "__")] = text
        return variables
