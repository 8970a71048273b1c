"""Clearing away drafts that can no longer win."""

from collections.abc import Sequence

from pressonce.destinations.capabilities import Drafts, require
from pressonce.destinations.protocol import Session
from pressonce.engine.errand import Errand
from pressonce.engine.timing import Timing
from pressonce.errors import PressonceError
from pressonce.ledger import Change, Ledger
from pressonce.model.copy import Copy


def discard(
    errand: Errand, session: Session, drafts: Sequence[Copy], send_by: float
) -> list[PressonceError | None]:
    """Delete each draft for good. Returns the error for each that is still there."""
    return errand.send(
        "discard", drafts, send_by, lambda some: require(session, Drafts).discard(some)
    )


def sweep(
    session: Session, ledger: Ledger, timing: Timing, drafts: Sequence[Copy], send_by: float
) -> None:
    """Delete the drafts and log that. A job with one that was missed is left for `recover`."""
    if not drafts:
        return
    keys = list(dict.fromkeys(draft.key for draft in drafts))
    with Errand(ledger, timing) as errand:
        held = errand.hold(keys)
        tried = [draft for draft in drafts if draft.key in held]
        errors = discard(errand, session, tried, send_by)
    gone = {draft.id for draft, error in zip(tried, errors, strict=True) if not error}

    def edit(change: Change) -> None:
        for key in keys:
            ids = [draft.id for draft in drafts if draft.key == key]
            change[key].may_have_stray_draft = not gone.issuperset(ids)
            change.put(change[key])
            if gone.intersection(ids):
                change.log(key, "swept", ", ".join(sorted(gone.intersection(ids))))

    ledger.change(keys, edit)
