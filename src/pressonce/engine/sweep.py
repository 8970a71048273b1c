"""Clearing away drafts that can no longer win."""

from __future__ import annotations

from collections.abc import Sequence

from pressonce._util.batches import answers
from pressonce.destinations.capabilities import Drafts, require
from pressonce.destinations.protocol import Session
from pressonce.errors import PressonceError
from pressonce.ledger import Change, Ledger
from pressonce.model.copy import Copy


def discard(session: Session, drafts: Sequence[Copy]) -> Sequence[PressonceError | None]:
    """Delete each draft for good. Returns the error for each that is still there."""
    return answers(lambda some: require(session, Drafts).discard(some), drafts)


def sweep(session: Session, ledger: Ledger, drafts: Sequence[Copy]) -> None:
    """Delete the drafts and log that. A job with one that was missed is left for `recover`."""
    if not drafts:
        return
    errors = discard(session, drafts)
    missed = {draft.key for draft, error in zip(drafts, errors, strict=True) if error}
    ids_by_key: dict[str, list[str]] = {}
    for draft in drafts:
        ids_by_key.setdefault(draft.key, []).append(draft.id)

    def edit(change: Change) -> None:
        for key, ids in ids_by_key.items():
            change[key].loose = key in missed
            change.save(change[key], "swept", ", ".join(ids))

    ledger.change(ids_by_key, edit)
