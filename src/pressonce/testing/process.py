"""Servers that listen on loopback and end with the test that started them."""

from __future__ import annotations

import contextlib
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pressonce.errors import Failed

# The shell ends its own process group once our end of its pipe closes, even if we were killed.
_WATCHDOG = '"$@" </dev/null & read _; kill -s KILL 0'


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def listens(port: int) -> None:
    socket.create_connection(("127.0.0.1", port), timeout=1).close()


class Server:
    """A process that is started, awaited until `ready` stops raising, and stopped with all its children."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, ready: Callable[[], object], **popen: Any
    ) -> None:
        with log.open("ab") as output:
            self._shell = subprocess.Popen(
                ["sh", "-c", _WATCHDOG, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **popen,
            )
        give_up = time.monotonic() + 90
        while time.monotonic() < give_up:
            with contextlib.suppress(Exception):
                ready()
                return
            time.sleep(0.05)
        self.stop()
        raise Failed(f"{command[0]} did not start: {log.read_text(errors='replace')[-2000:]}")

    def stop(self) -> None:
        self._shell.communicate(b"\n")
