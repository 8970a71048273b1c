"""The file that carries a login's refresh token from one process to the next."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import httpx
from filelock import FileLock
from platformdirs import user_state_path

from pressonce._util.deadline import time_left

_TOKEN = re.compile(r"[!-~]{1,4096}")  # what fits in a header
_LONGEST_WAIT = 5.0
_HASH_ROUNDS = 100_000


class TokenFile:
    """Keeps one token where only this user can read it.

    It only saves logins, so no trouble with the disk stops a job.
    """

    def __init__(self, home: httpx.URL, user: str, password: str) -> None:
        self._folder = user_state_path("pressonce") / "bluesky"
        self._account = f"{home} {user}"
        self._password = password
        self._unsaved_token: str | None = None
        self.warnings: tuple[str, ...] = ()
        """What to tell the user, if the last token could not be saved."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes waiting, so that each finds the token that the last one saved."""
        with ExitStack() as held:
            # `Timeout` is an `OSError` too. A frozen process must not stop the others, and going
            # on without the lock costs one more login at worst.
            with suppress(OSError):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                wait = max(0.0, min(_LONGEST_WAIT, time_left()))
                lock = FileLock(self._path.with_suffix(".lock"), timeout=wait, mode=0o600)
                held.enter_context(lock)
            yield

    def read(self) -> str | None:
        """Return the newest token, or None if the file is missing or damaged."""
        if self._unsaved_token:
            return self._unsaved_token
        try:
            token = self._path.read_text("ascii")
        except OSError, UnicodeDecodeError:
            return None
        return token if _TOKEN.fullmatch(token) else None

    def write(self, token: str) -> None:
        """Save the token. If the disk refuses it, keep it in memory and set `warnings`."""
        try:
            self._replace_file(token)
        except OSError as error:
            self._unsaved_token = token
            self.warnings = (
                f"The Bluesky login cannot be saved in {self._folder}: {error.strerror}. Each run "
                "logs in again, and logins are limited. Set XDG_STATE_HOME to a writable folder.",
            )
        else:
            self._unsaved_token = None
            self.warnings = ()

    def _replace_file(self, token: str) -> None:
        # mkstemp's file is private from its first moment, and a reader never sees half of it.
        descriptor, temporary = tempfile.mkstemp(dir=self._folder)
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(token)
            os.replace(temporary, self._path)
        finally:
            Path(temporary).unlink(missing_ok=True)

    @cached_property
    def _path(self) -> Path:
        # Only the same server, user and password lead to this name. So a token goes to no other
        # server, and never lets a wrong password pass. The hash is slow to make guessing slow.
        password = self._password.encode(errors="surrogatepass")
        salt = self._account.encode(errors="surrogatepass")
        name = hashlib.pbkdf2_hmac("sha256", password, salt, _HASH_ROUNDS, dklen=16).hex()
        return self._folder / f"{name}.token"
