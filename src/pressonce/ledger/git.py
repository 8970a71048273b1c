"""A ledger in a git repository, for scheduled jobs that have no database.

Each transaction is one commit that adds one journal file, and it counts once it is pushed. A push that is
not a fast-forward lost a race, and the transaction is run again. Queries go to a copy in memory.
"""

from __future__ import annotations

import io
import os
import random
import shutil
import subprocess
import tarfile
import tempfile
import threading
import time
import weakref
from base64 import b64encode
from collections.abc import Callable
from typing import cast
from urllib.parse import unquote, urlsplit

from pressonce.errors import Deferred, InvalidInput, LedgerError
from pressonce.ledger.journal import Journal, Recording
from pressonce.ledger.sql import SqlStore
from pressonce.ledger.store import T, Transaction

BRANCH = "refs/heads/pressonce-ledger"
_PATIENCE = 60  # seconds, for one git command and for winning a push
_MOST_REFUSALS = 3
_PASSING = (
    "could not resolve",
    "timed out",
    "connection",
    "failed to connect",
    "error: 5",
    "hung up",
)
_OF_ANOTHER_REPOSITORY = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)


class _NotPushed(Exception):
    pass


class _Clone:
    """A temporary folder. Unlike a `TemporaryDirectory`, it outlives a forked child that exits."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="pressonce-ledger-")
        self.remove = weakref.finalize(self, self._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: str, owner: int) -> None:
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)


class GitStore:
    def __init__(self, location: str) -> None:
        url = urlsplit(location.removeprefix("git+"))
        if url.scheme not in ("ssh", "https", "file"):
            raise InvalidInput(
                "A git ledger's address starts with git+ssh://, git+https:// or git+file://."
            )
        login, _, host = url.netloc.rpartition("@")
        self._env = {
            name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY
        }
        self._env |= {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        self.name = f"{url.scheme}://{url.netloc if url.scheme == 'ssh' and ':' not in login else host}{url.path}"
        if (
            login and url.scheme == "https"
        ):  # in the address, it would show in the list of processes
            token = b64encode(unquote(login if ":" in login else f"{login}:").encode()).decode()
            count = int(self._env.get("GIT_CONFIG_COUNT", 0))
            self._env[f"GIT_CONFIG_KEY_{count}"] = f"http.{self.name}.extraHeader"
            self._env |= {
                f"GIT_CONFIG_VALUE_{count}": f"Authorization: Basic {token}",
                "GIT_CONFIG_COUNT": str(count + 1),
            }
        self._turn = threading.RLock()
        self._clone: _Clone | None = None
        self._forget()

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self._turn:
            self._catch_up()
            return self._copy.read(work)

    def write(self, work: Callable[[Transaction], T]) -> T:
        def work_and_push(transaction: Transaction) -> T:
            recording = Recording(transaction)
            result = work(cast(Transaction, recording))
            if len(recording.journal):
                self._push(recording.journal)
            return result

        give_up, refusals = time.monotonic() + _PATIENCE, 0
        with self._turn:
            self._catch_up()
            while time.monotonic() < give_up:
                try:
                    return self._copy.write(work_and_push)
                except _NotPushed as refusal:
                    time.sleep(random.uniform(0.02, 0.2))
                    tip = self._tip
                    self._catch_up()
                    refusals = refusals + 1 if self._tip == tip else 0
                    if (
                        refusals >= _MOST_REFUSALS
                    ):  # nobody else got there first, so the push itself fails
                        raise self._error("take a push", str(refusal)) from None
        raise Deferred(f"The ledger {self.name} is too busy. Try again.")

    def close(self) -> None:
        with self._turn:
            if self._clone:
                self._clone.remove()
            self._clone = None
            self._forget()

    def _forget(self) -> None:
        self._copy, self._tip, self._files = SqlStore("sqlite://"), "", 0

    def _catch_up(self) -> None:
        if not (tip := self._fetch()) and self._tip:
            raise LedgerError(f"The branch {BRANCH} has been deleted from {self.name}. Restore it.")
        if tip == self._tip:
            return
        changes = (
            self._git("diff-tree", "-r", "--name-status", self._tip, tip).decode().split()
            if self._tip
            else []
        )
        if (
            set(changes[::2]) != {"A"} or len(changes) > 1000
        ):  # the first read, or the history was rewritten
            self._forget()
            changes = []
        journal, files = Journal(), 0
        with tarfile.open(
            fileobj=io.BytesIO(self._git("archive", "--format=tar", tip, *changes[1::2]))
        ) as archive:
            for member in archive:
                if member.name.startswith("journal/") and (file := archive.extractfile(member)):
                    journal.read(io.TextIOWrapper(file, "utf-8"), f"{member.name} in {self.name}")
                    files = int(member.name.removesuffix(".jsonl").rpartition("/")[2]) + 1
        self._copy.write(journal.apply)
        self._tip, self._files = tip, max(self._files, files)

    def _fetch(self) -> str:
        if not self._clone:
            self._clone = _Clone()
            self._git("init", "--quiet", "--bare", "--template=")
        # With a pattern, a repository that has no such branch yet is no error.
        self._git(
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-auto-gc",
            "--prune",
            self.name,
            f"+{BRANCH}*:refs/remote/tip*",
        )
        return (
            self._git("for-each-ref", "--format=%(objectname)", "refs/remote/tip").decode().strip()
        )

    def _push(self, journal: Journal) -> None:
        text, n = "".join(journal.lines()), self._files
        # Two writers' commits must differ, or the second push would succeed with nothing to do.
        subject = f"{journal.events[0].name if journal.events else 'update'} {os.urandom(6).hex()}"
        stream = [
            "reset refs/heads/next",
            "commit refs/heads/next",
            f"committer pressonce <pressonce@localhost> {time.time():.0f} +0000",
            f"data {len(subject)}\n{subject}",
            *([f"from {self._tip}"] if self._tip else []),
            f"M 644 inline journal/{n // 1000:06}/{n:09}.jsonl",
            f"data {len(text)}\n{text}",
        ]
        self._git("fast-import", "--quiet", "--force", stdin="\n".join(stream).encode())
        commit = self._git("rev-parse", "refs/heads/next").decode().strip()
        try:
            self._git(
                "push", "--quiet", "--no-verify", "--no-signed", self.name, f"{commit}:{BRANCH}"
            )
        except (LedgerError, Deferred) as error:
            # It may have arrived although its answer did not.
            if not (tip := self._fetch()) or self._git("rev-list", "-1", commit, f"^{tip}"):
                raise _NotPushed(vars(error).get("said", error)) from None
        self._tip, self._files = commit, n + 1

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        assert self._clone
        command = ["git", f"--git-dir={self._clone.path}", "-c", "core.autocrlf=false", *arguments]
        try:
            # Its own session, so that ssh has no terminal to ask on.
            done = subprocess.run(
                command,
                input=stdin,
                capture_output=True,
                env=self._env,
                timeout=_PATIENCE,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise self._error("be reached", "git timed out") from None
        except OSError as error:
            raise LedgerError(f"A git ledger needs the git command: {error.strerror}.") from None
        if done.returncode:
            raise self._error(
                "be read", " ".join(done.stderr.decode(errors="replace").split())[:300]
            )
        return done.stdout

    def _error(self, what: str, said: str) -> LedgerError | Deferred:
        kind = Deferred if any(words in said.lower() for words in _PASSING) else LedgerError
        return kind(
            f"The ledger {self.name} would not {what}: {said} Check its address and your access.",
            said=said,
        )
