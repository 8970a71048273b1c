"""Intents, leases, receipts and an add-only event log."""

from pressonce.ledger.lease import Lease
from pressonce.ledger.ledger import Change, Ledger, default_location, open_store
from pressonce.ledger.records import Event, Intent, Record, Write

__all__ = ["Change", "Event", "Intent", "Lease", "Ledger", "Record", "Write", "default_location", "open_store"]
