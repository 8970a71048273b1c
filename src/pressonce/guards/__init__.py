"""Checks that fail independently of the key."""

from pressonce.guards.repeats import RepeatGuard
from pressonce.guards.slots import slot_id
from pressonce.guards.writers import WriterGuard

__all__ = ["RepeatGuard", "WriterGuard", "slot_id"]
