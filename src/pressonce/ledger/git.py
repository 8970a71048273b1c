"""A ledger in a git repository, for scheduled jobs that have no database.

Each transaction is one commit that adds one journal file, and it counts once it is pushed.
A push that is not a fast-forward lost a race, and the transaction is run again. Queries go to
a copy in memory.
"""

import io
import os
import random
import threading
import time
from collections.abc import Callable
from typing import cast

from pressonce.errors import Deferred, LedgerError
from pressonce.ledger.git_remote import BRANCH, PATIENCE, GitRemote, NotPushed
from pressonce.ledger.journal import Journal, Recording
from pressonce.ledger.sql import SqlStore
from pressonce.ledger.store import Transaction

_MOST_REFUSALS = 3
_MOST_FILES_BY_NAME = 1000  # each goes on the command line


class GitStore:
    """A `Store` on one branch of a git repository."""

    has_one_clock = False
    has_cheap_writes = False

    def __init__(self, location: str) -> None:
        self._remote = GitRemote(location)
        self.name = self._remote.name
        self._lock = threading.RLock()
        self._reset_copy()

    def read[T](self, work: Callable[[Transaction], T]) -> T:
        with self._lock:
            self._catch_up()
            return self._copy.read(work)

    def write[T](self, work: Callable[[Transaction], T]) -> T:
        def work_and_push(transaction: Transaction) -> T:
            recording = Recording(transaction)
            result = work(cast(Transaction, recording))
            if len(recording.journal):
                self._push(recording.journal)
            return result

        give_up_at = time.monotonic() + PATIENCE
        refusals = 0
        with self._lock:
            self._catch_up()
            while time.monotonic() < give_up_at:
                try:
                    return self._copy.write(work_and_push)
                except NotPushed as refusal:
                    # A random wait keeps racing writers from meeting again.
                    time.sleep(random.uniform(0.02, 0.2))
                    tip_before = self._tip
                    self._catch_up()
                    if self._tip == tip_before:
                        # Nobody else got there first, so the push itself fails.
                        refusals += 1
                    else:
                        refusals = 0
                    if refusals >= _MOST_REFUSALS:
                        raise self._remote.error("take a push", str(refusal)) from None
        raise Deferred(f"The ledger {self.name} is too busy. Try again.")

    def close(self) -> None:
        with self._lock:
            self._remote.close()
            self._reset_copy()

    def _reset_copy(self) -> None:
        self._copy = SqlStore("sqlite://")
        self._tip = ""
        self._next_file_number = 0

    def _catch_up(self) -> None:
        """Bring the copy in memory up to the branch's newest commit."""
        tip = self._remote.fetch()
        if self._tip and not tip:
            raise LedgerError(f"The branch {BRANCH} has been deleted from {self.name}. Restore it.")
        if tip == self._tip:
            return

        paths = []
        if self._tip:
            paths = self._remote.only_added(self._tip, tip)
        if not paths or len(paths) > _MOST_FILES_BY_NAME:
            # The first read, a rewritten history or a long absence: read every file afresh.
            self._reset_copy()
            paths = []

        journal = Journal()
        next_number = self._next_file_number
        for path, file in self._remote.files(tip, paths):
            if path.startswith("journal/"):
                journal.read(io.TextIOWrapper(file, "utf-8"), f"{path} in {self.name}")
                next_number = max(next_number, _file_number(path) + 1)
        self._copy.write(journal.apply)
        self._tip = tip
        self._next_file_number = next_number

    def _push(self, journal: Journal) -> None:
        summary = "update"
        if journal.events:
            summary = journal.events[0].name
        self._tip = self._remote.push_file(
            _file_path(self._next_file_number),
            "".join(journal.lines()),
            # Two writers' commits must differ, or the second push would succeed with nothing to do.
            subject=f"{summary} {os.urandom(6).hex()}",
            parent=self._tip,
        )
        self._next_file_number += 1


def _file_path(number: int) -> str:
    return f"journal/{number // 1000:06}/{number:09}.jsonl"


def _file_number(path: str) -> int:
    file_name = path.rpartition("/")[2]
    return int(file_name.removesuffix(".jsonl"))
