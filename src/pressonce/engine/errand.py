"""Writes that are no step of a publish, such as a sweep or a reap, on their way to the gate."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Self

from pressonce.engine import gate
from pressonce.engine.phases import must_be_outwaited
from pressonce.engine.timing import Timing
from pressonce.errors import PressonceError, Unanswered
from pressonce.ledger import Change, Lease, Ledger, Record, Write
from pressonce.ledger.records import WriteKind
from pressonce.model.copy import Copy


def lease_for(ledger: Ledger, timing: Timing) -> Lease:
    """Return a new lease, as short as this ledger allows."""
    return Lease(ledger, timing.short_lease if ledger.store.has_one_clock else timing.grace)


class Errand:
    """Holds the leases of some jobs for the length of a `with` block."""

    def __init__(self, ledger: Ledger, timing: Timing) -> None:
        self._timing = timing
        self._lease = lease_for(ledger, timing)
        self._records: dict[str, Record] = {}

    def hold(self, keys: Iterable[str]) -> dict[str, Record]:
        """Take the jobs for which no worker and no unanswered write is at work, and return them."""
        wanted = list(dict.fromkeys(keys))

        def edit(change: Change) -> dict[str, Record]:
            held = {}
            for key in wanted:
                record = change[key]
                is_quiet = not must_be_outwaited(record.intent.sent, change.now, self._timing)
                if is_quiet and self._lease.take(change, record):
                    held[key] = record
            return held

        held = self._lease.change(wanted, edit) if wanted else {}
        self._records |= held
        return held

    def send[R](
        self,
        kind: WriteKind,
        posts: Sequence[Copy],
        send_by: float,
        request: Callable[[Sequence[Copy]], Sequence[R]],
    ) -> list[R | PressonceError]:
        """Write to posts of jobs that it holds, if `send_by` allows. Return the answers."""
        if not posts:
            return []
        writes = []
        for post in posts:
            intent = self._records[post.key].intent
            ids = tuple(each.id for each in posts if each.key == post.key)
            intent.sent = Write(kind=kind, ids=ids)
            writes.append(gate.PendingWrite(post.key, intent, send_by, post))
        replies, _ = gate.send(self._lease, writes, request)
        in_doubt = {
            post.key
            for post, reply in zip(posts, replies, strict=True)
            if isinstance(reply, Unanswered)
        }
        for write in writes:
            if write.key not in in_doubt:
                write.intent.sent = None
        return replies

    def finish(self, edit: Callable[[Change], None]) -> None:
        """Let the jobs go, and in the same transaction record with `edit` what was done."""

        def release(change: Change) -> None:
            for key, held in self._records.items():
                record = change[key]
                if record.holder == self._lease.holder:
                    record.holder = None
                    record.intent = held.intent
                    change.put(record)
            edit(change)

        if self._records:
            self._lease.change(self._records, release, is_last=True)
        self._records = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        with suppress(PressonceError):  # the lease runs out by itself
            self.finish(lambda change: None)
        self._lease.end()
