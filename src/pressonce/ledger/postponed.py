"""Edits that wait for their job's next write to the ledger, so that all take one transaction.

Why it is right
    An edit is first only rehearsed, on the ledger as it is read, and the worker goes on as if it
    were stored. That can do no harm, because nothing is sent to the site without a note. The
    transaction that stores the note first makes the edit in earnest. If the job's record is no
    longer the one that was read, or the edit now turns the job away, the job is not ours. That is
    the same as a lease that was lost: the note is refused, and the worker starts the job over.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from pressonce.ledger.change import Change
from pressonce.ledger.records import Record

Admission = Callable[[Change, Sequence[str]], Collection[str]]
"""An edit to the records of some keys. It returns those that it turns away."""


class Postponed:
    """The edits of one lease's holder that are not stored yet."""

    def __init__(self, holder: str) -> None:
        self._holder = holder
        self._edits: list[tuple[Admission, set[str]]] = []
        self._as_read: dict[str, Record] = {}

    def among(self, keys: Iterable[str]) -> list[str]:
        """Return those of the keys that have an edit waiting."""
        return [key for key in keys if key in self._as_read]

    def add(self, edit: Admission, as_read: dict[str, Record]) -> None:
        """Keep an edit for the keys of these records, on which it was rehearsed."""
        if as_read:
            self._edits.append((edit, set(as_read)))
            self._as_read = as_read | self._as_read  # the first reading is the one that must hold

    def apply(self, change: Change, keys: Iterable[str]) -> set[str]:
        """Make the edits that wait for these keys. Return the keys that are lost."""
        waiting = self.among(keys)
        lost = {key for key in waiting if self._is_overtaken(change[key])}
        for edit, its_keys in self._edits:
            due = [key for key in waiting if key in its_keys and key not in lost]
            if due:
                lost.update(edit(change, due))
        for key in lost:
            if change[key].holder == self._holder:
                change[key].holder = None
                change.put(change[key])
        return lost

    def leave_out_unchanged(self, change: Change, keys: Iterable[str]) -> None:
        """Store nothing for a job that was taken and given back just as it was."""
        for key in self.among(keys):
            change.leave_out_if_same(self._as_read[key])

    def drop(self, keys: Iterable[str]) -> None:
        """Forget the edits for these keys, as they are stored or lost."""
        done = set(self.among(keys))
        for key in done:
            del self._as_read[key]
        self._edits = [(edit, its_keys - done) for edit, its_keys in self._edits if its_keys - done]

    def _is_overtaken(self, record: Record) -> bool:
        # It may be ours already, by a write that arrived although it was reported as failed.
        return record.holder != self._holder and record != self._as_read[record.key]
