"""The rules for editing records, written once for every store."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from pressonce.content.similarity import traits_of
from pressonce.ledger.facts import edits_to_remember
from pressonce.ledger.records import Intent, LedgerEvent, Record
from pressonce.ledger.store import Transaction
from pressonce.model.article import PUBLIC
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt

_KEYS_PER_QUERY = 1000


class Change:
    """The records of some keys, open for editing inside one transaction."""

    def __init__(self, transaction: Transaction, destination: str, keys: Collection[str]) -> None:
        self.transaction = transaction
        self.now = transaction.now
        self._destination = destination
        self._records = records_by_key(transaction, destination, keys)
        self._edited: dict[str, Record] = {}
        self._events: list[LedgerEvent] = []

    def __getitem__(self, key: str) -> Record:
        """Return the key's record, or a blank one. Edits last only if it is `put` or `save`d."""
        if key not in self._records:
            self._records[key] = Record(key=key)
        return self._records[key]

    def put(self, record: Record) -> None:
        """Mark a record to be stored when the transaction ends."""
        if record.state != "unfinished":
            record.unfinished_since = None
        elif record.unfinished_since is None:
            record.unfinished_since = self.now
        record.changed_at = self.now
        self._edited[record.key] = record

    def save(self, record: Record, event: str, detail: str = "") -> None:
        """Store a record, and log the event that changed it."""
        self.put(record)
        self.log(record.key, event, detail)

    def leave_out_if_same(self, stored: Record) -> None:
        """Take back the `put` of a record that says no more than the stored one."""
        edited = self._edited.get(stored.key)
        if edited and edited.model_copy(update={"changed_at": stored.changed_at}) == stored:
            del self._edited[stored.key]

    def log(self, key: str, event: str, detail: str = "") -> None:
        """Add an event to the key's log."""
        self._events.append(LedgerEvent(self.now, self._destination, key, event, detail))

    def lease_left(self, record: Record) -> float:
        """Return the seconds until the job's lease runs out: zero if nobody holds one."""
        expires_at = self._leases.get(record.holder or "", 0)
        return max(0.0, expires_at - self.now)

    def keep(
        self, receipt: Receipt, post: Copy, *, written: bool = False, force: bool = False
    ) -> None:
        """Record where a post is. It needs no lease, as it only repeats what the site said."""
        record = self[receipt.key]
        if _is_already_recorded(record, receipt, post) and not (written or force):
            return

        previous = record.receipt
        if previous:
            is_new_post = previous.post_id != post.id
        else:  # a worker with a new ledger may have begun to change a post that it never recorded
            is_new_post = not record.intent.unfinished_change
        if is_new_post:
            record.baseline = record.intent.first_baseline(post)
            record.version = None
            record.intent = Intent()
        elif not (record.holder or record.intent.unfinished_change):
            record.intent = Intent()  # no change is under way, or left to finish
        if written or post.status in PUBLIC:
            record.last_status = post.status

        was_rewritten = written and previous
        needs_traits = was_rewritten or not record.traits.both
        if needs_traits and (post.title or post.body):
            record.traits = traits_of(post.title, post.body)

        record.job_id = record.job_id or receipt.job_id
        record.source = record.source or post.source
        record.receipt = receipt
        record.words = post.words
        record.note = ""
        if record.alarm:
            record.state = "held"
        else:
            record.state = "done"
        self.save(record, receipt.outcome, f"post {post.id}, {receipt.status}, {receipt.url}")

    def keep_deleted(self, key: str) -> None:
        """Record that the job's post is gone, so that its receipt does not say it is live."""
        record = self[key]
        if record.receipt and record.receipt.status != "deleted":
            record.receipt = record.receipt.model_copy(update={"status": "deleted"})
            self.put(record)

    def note_duplicates(self, record: Record, ids: list[str]) -> None:
        """Record which duplicates are on the site now, and log each new one."""
        for post_id in sorted(set(ids) - set(record.duplicates)):
            self.log(record.key, "duplicate", f"post {post_id}")
        if set(ids) != set(record.duplicates):
            record.duplicates = sorted(ids)
            self.put(record)

    def remember(self, login: str, facts: Mapping[str, Any]) -> None:
        """Do `Ledger.remember` as a part of this change."""
        stored = self.transaction.facts(self._destination, login)
        edits = edits_to_remember(facts, stored, self.now)
        if edits:
            self.transaction.set_facts(self._destination, login, edits)

    def flush(self) -> None:
        """Hand the edits to the transaction. `Ledger.change` calls this once, at the end."""
        self.transaction.put(self._destination, self._edited.values())
        self.transaction.log(self._events)

    @cached_property
    def _leases(self) -> dict[str, float]:
        return self.transaction.leases()


def _is_already_recorded(record: Record, receipt: Receipt, post: Copy) -> bool:
    if record.receipt is None:
        return False
    # The outcome tells of one call, not of the post, so it may differ.
    recorded = record.receipt.model_copy(update={"outcome": receipt.outcome})
    return recorded == receipt and record.words == post.words


def records_by_key(
    transaction: Transaction, destination: str, keys: Collection[str]
) -> dict[str, Record]:
    """Read the records of these keys, leaving out keys that have none."""
    wanted = list(keys)
    found = {}
    for start in range(0, len(wanted), _KEYS_PER_QUERY):
        batch = wanted[start : start + _KEYS_PER_QUERY]
        for record in transaction.records(destination, key=batch):
            found[record.key] = record
    return found
