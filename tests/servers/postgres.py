"""A PostgreSQL server that lives in a temporary folder."""

import os
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Any, Self

import psycopg

from pressonce.testing import debian
from pressonce.testing.process import Server, free_port

CACHE = "postgresql"


def without_root(package: str, home: Path) -> tuple[Path, dict[str, Any]]:
    """Unpack a server that refuses to run as root. Return its folder, and `Popen`'s options."""
    root = debian.build_once(package, lambda folder: debian.unpack(folder, [package]))
    options: dict[str, Any] = {"cwd": home}
    if os.geteuid() == 0:
        # Other users cannot read root's cache.
        root = shutil.copytree(root, home / "programs", symlinks=True)
        shutil.chown(home, "nobody")
        options["user"] = "nobody"
    options["env"] = debian.environment(root)
    return root, options


class ThrowawayPostgres:
    def __enter__(self) -> Self:
        self.port = free_port()
        self._home = Path(tempfile.mkdtemp(prefix="pressonce-"))
        root, self._process_options = without_root(CACHE, self._home)
        self._programs = next(root.glob("usr/lib/postgresql/*/bin"))
        debian.run(
            self._programs / "initdb",
            "-Ddata",
            "-Upostgres",
            "-Atrust",
            "-EUTF8",
            "--no-sync",
            **self._process_options,
        )
        self.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.kill()
        shutil.rmtree(self._home)

    def start(self) -> None:
        command: list[str | Path] = [
            self._programs / "postgres",
            "-Ddata",
            "-h127.0.0.1",
            f"-p{self.port}",
            "-k",
            self._home,
        ]
        self._server = Server(
            command, self._home / "log", lambda: self._run("SELECT 1"), **self._process_options
        )

    def kill(self) -> None:
        """Stop with no checkpoint, as in a crash."""
        # Its children leave the process group, so it must end them itself.
        debian.run(
            self._programs / "pg_ctl", "stop", "-Ddata", "-mimmediate", **self._process_options
        )
        self._server.stop()

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"ledger_{secrets.token_hex(4)}"
        self._run(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database: str) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def _run(self, statement: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement.encode())
