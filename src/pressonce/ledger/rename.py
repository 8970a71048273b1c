"""Moving a destination's history to another address, for a site that changes its domain."""

import re

from pressonce.errors import Deferred, InvalidInput
from pressonce.ledger.journal import Journal, add_missing
from pressonce.ledger.records import LedgerEvent, Record
from pressonce.ledger.store import Store, Transaction


def rename(store: Store, old: str, new: str, *, new_url: str) -> Journal:
    """Move the records and events of `old` to `new`, whole or not at all. Return what was moved.

    `old` and `new` are each a `Destination.address`. In the receipts' links, `new_url` takes the
    place of the old site. What `new` already has is merged as in an import, and the facts of the
    old site are dropped.

    Raises `Deferred` while a lease is running. Raises `InvalidInput` if `old` has no job, is the
    same as `new`, or names another post than `new` does for some job.
    """
    if old == new:
        raise InvalidInput(
            f"The ledger knows both addresses as {old}, so there is nothing to rename."
        )

    def check(transaction: Transaction) -> None:
        _check_has_jobs(transaction, old, store.name)
        _check_no_lease(transaction, store.name)

    def move(transaction: Transaction) -> Journal:
        check(transaction)
        moved = Journal()
        for record in transaction.records(old):
            _rewrite_link(record, old, new_url)
            moved.records[new, record.key] = record
        for event in transaction.events(destination=[old]):
            moved.events.append(event._replace(destination=new))

        add_missing(transaction, moved, origin=f"under {old}")
        transaction.clear(old)
        transaction.log(
            LedgerEvent(transaction.now, new, key, "renamed", f"from {old}")
            for _, key in moved.records
        )
        return moved

    # A write would create the ledger, if its location was mistyped.
    store.read(check)
    return store.write(move)


def _check_has_jobs(transaction: Transaction, old: str, ledger_name: str) -> None:
    known = sorted(transaction.destinations())
    if old in known:
        return
    advice = "It is empty or does not exist; check PRESSONCE_LEDGER."
    if known:
        advice = f"It has jobs for {', '.join(known)}."
    raise InvalidInput(
        f"The ledger {ledger_name} has no job for {old}. Nothing was changed. {advice}"
    )


def _check_no_lease(transaction: Transaction, ledger_name: str) -> None:
    # A lease does not name its destination, and its worker may be between two jobs. So any counts.
    if any(until > transaction.now for until in transaction.leases().values()):
        raise Deferred(
            f"A worker is publishing with the ledger {ledger_name}. Nothing was changed. "
            "Stop the workers, and try again."
        )


def _rewrite_link(record: Record, old: str, new_url: str) -> None:
    """Point the receipt at the new site. A link that leads anywhere else stays."""
    receipt = record.receipt
    if not receipt or not receipt.url:
        return
    # An address leaves out the scheme and "www.".
    old_site = re.match(rf"https?://(www\.)?{re.escape(old)}(?=[/?#]|$)", receipt.url, re.I)
    if old_site:
        link = new_url.rstrip("/") + receipt.url[old_site.end() :]
        record.receipt = receipt.model_copy(update={"url": link})
