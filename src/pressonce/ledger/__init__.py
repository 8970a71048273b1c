"""Intents, leases, receipts and an add-only event log."""

from pressonce.ledger.change import Change
from pressonce.ledger.lease import Lease
from pressonce.ledger.ledger import Ledger, open_store
from pressonce.ledger.location import default_location
from pressonce.ledger.records import Intent, LedgerEvent, Record, Write
from pressonce.ledger.store import Transaction

__all__ = [
    "Change",
    "Intent",
    "Lease",
    "Ledger",
    "LedgerEvent",
    "Record",
    "Transaction",
    "Write",
    "default_location",
    "open_store",
]
