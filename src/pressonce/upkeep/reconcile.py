"""`reconcile`: adding all of a site's keyed posts to the ledger."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.capabilities import Inventory, require
from pressonce.destinations.protocol import Session
from pressonce.engine import outcomes
from pressonce.engine.election import duplicates_of
from pressonce.engine.evidence import own_copies, own_post
from pressonce.ledger import Change, Ledger
from pressonce.model.copy import Copy, Look

_KEYS_AT_ONCE = 200
_WHOLE_SITE = 3600.0  # seconds allowed for listing it


class Reconciled(NamedTuple):
    """What `reconcile` found."""

    jobs: int
    """Those that have a post on the site."""
    added: int
    duplicates: int


def copies_by_key(session: Session) -> dict[str, list[Copy]]:
    """Return every copy on the site. The listing may be minutes old by the time it ends."""
    with within(_WHOLE_SITE):
        distinct = {(copy.key, copy.id): copy for copy in require(session, Inventory).keyed()}
    by_key: defaultdict[str, list[Copy]] = defaultdict(list)
    for copy in distinct.values():
        by_key[copy.key].append(copy)
    return by_key


def reconcile(session: Session, ledger: Ledger) -> Reconciled:
    """It only adds: a post that is gone from the site keeps its record, and so never re-arms."""
    by_key = copies_by_key(session)
    parts = [
        ledger.change(keys, partial(_add, by_key, keys))
        for keys in chunks(list(by_key), _KEYS_AT_ONCE)
    ]
    return Reconciled(
        jobs=sum(part.jobs for part in parts),
        added=sum(part.added for part in parts),
        duplicates=sum(part.duplicates for part in parts),
    )


def _add(by_key: dict[str, list[Copy]], keys: Sequence[str], change: Change) -> Reconciled:
    jobs = added = duplicates = 0
    for key in keys:
        record = change[key]
        look = own_copies(Look(tuple(by_key[key])), record)
        post = own_post(look, record)
        if not post:
            continue
        twins = duplicates_of(post, look.copies)
        jobs += 1
        added += record.receipt is None
        duplicates += len(twins)
        change.keep(outcomes.receipt_for(post, record, "found", look.copies), post)
        change.note_duplicates(record, [twin.id for twin in twins])
    return Reconciled(jobs, added, duplicates)
