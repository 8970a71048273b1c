"""One clock for each comparison: how long a draft has gone unwritten.

Few sites tell their own time, and a `Date` header may come from a CDN whose clock is minutes off.
So a draft is timed on the worker's clock alone: if it has the same owner now as when it was first
seen, nobody has staged or claimed it in between.
"""

from collections.abc import Mapping
from dataclasses import replace

from pressonce.engine.timing import LedgerReading, Span
from pressonce.model.copy import Copy, Look


class DraftWatch:
    """The drafts of one key, and when each was first seen with its present owner."""

    def __init__(self) -> None:
        self._first_seen: dict[str, float] = {}

    def with_ages(self, look: Look, span: Span) -> Look:
        """Return the look with each draft as old as it surely is."""
        drafts = [_name(copy) for copy in look.copies if _is_draft(copy)]
        self._first_seen = {name: self._first_seen.get(name, span.ended) for name in drafts}
        copies = []
        for copy in look.copies:
            if _is_draft(copy):
                watched_for = span.started - self._first_seen[_name(copy)]
                copy = replace(copy, age=max(copy.age, watched_for))
            copies.append(copy)
        return replace(look, copies=tuple(copies))

    def sightings(self, ledger_now: float, before_asking: float) -> dict[str, float]:
        """Return the sightings in the ledger's time, given ours just before we asked for that."""
        return {name: ledger_now - (before_asking - at) for name, at in self._first_seen.items()}

    def carry_on(self, sightings: Mapping[str, float], reading: LedgerReading) -> None:
        """Take up an earlier call's sightings, so that short calls add up to a grace period."""
        self._first_seen |= {name: reading.latest(at) for name, at in sightings.items()}


def _is_draft(copy: Copy) -> bool:
    return copy.state == "staged" or copy.never_live


def _name(draft: Copy) -> str:
    return f"{draft.id}.{draft.owner}"
