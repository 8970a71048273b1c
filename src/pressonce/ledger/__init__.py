"""Intents, leases, receipts and an add-only event log."""

from pressonce.ledger.lease import Lease
from pressonce.ledger.ledger import Change, Ledger, default_location, open_store
from pressonce.ledger.records import Event, Intent, Record, Write
from pressonce.ledger.store import Transaction

__all__ = [
    "Change",
    "Event",
    "Intent",
    "Lease",
    "Ledger",
    "Record",
    "Transaction",
    "Write",
    "default_location",
    "open_store",
]
