"""Servers that listen on loopback and end with the test that started them."""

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
    """Return a loopback port that nothing listens on just now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def listens(port: int) -> None:
    """Raise `OSError` unless something accepts connections on this loopback port."""
    socket.create_connection(("127.0.0.1", port), timeout=1).close()


class Server:
    """A running process. Making one starts `command`, and waits until `ready` stops raising.

    Its output goes to `log`. Raises `Failed`, with the end of the log, after 90 seconds.
    """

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
        """End the process and all its children."""
        self._shell.communicate(b"\n")
