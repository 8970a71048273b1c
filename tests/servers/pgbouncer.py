"""PgBouncer in front of a throwaway PostgreSQL."""

import shutil
import tempfile
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from pressonce.testing.process import Server, free_port, listens
from servers.postgres import without_root

CACHE = "pgbouncer"
PASSWORD = "pooler-password"


class ThrowawayPgBouncer:
    """Serves every database of the PostgreSQL on `database_port`. `settings` are PgBouncer's."""

    def __init__(self, database_port: int, **settings: object) -> None:
        self._database_port = database_port
        self._port = free_port()
        self._settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self._port,
            "unix_socket_dir": "",
            "auth_type": "scram-sha-256",
            "auth_file": "users.txt",
            "pool_mode": "transaction",
            "default_pool_size": 2,
            # So that a client's transactions do not keep to one connection by luck.
            "server_round_robin": 1,
            **settings,
        }

    def __enter__(self) -> Self:
        self._home = Path(tempfile.mkdtemp(prefix="pressonce-"))
        root, process_options = without_root(CACHE, self._home)
        lines = ["[databases]", f"* = host=127.0.0.1 port={self._database_port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in self._settings.items()]
        (self._home / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        (self._home / "users.txt").write_text(f'"postgres" "{PASSWORD}"\n')
        self._server = Server(
            [root / "usr/sbin/pgbouncer", "pgbouncer.ini"],
            self._home / "log",
            lambda: listens(self._port),
            **process_options,
        )
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._server.stop()
        shutil.rmtree(self._home)

    def url(self, direct_url: str) -> str:
        """The URL that reaches the same database through the pooler."""
        url = sa.make_url(direct_url).set(port=self._port, password=PASSWORD)
        return url.render_as_string(hide_password=False)
