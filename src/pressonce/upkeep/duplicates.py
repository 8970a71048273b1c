"""Going over all of a site's keyed posts: `reconcile` and `reap`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.capabilities import Inventory, Removal, require
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes
from pressonce.engine.election import duplicates_of, original
from pressonce.engine.sweep import discard
from pressonce.errors import PressonceError
from pressonce.ledger import Change, Ledger, Record
from pressonce.model.copy import Copy

_KEYS_AT_ONCE = 200
_WHOLE_SITE = 3600.0  # seconds allowed for listing it


class Reconciled(NamedTuple):
    jobs: int
    """Those that have a post on the site."""
    added: int
    duplicates: int


class Surplus(NamedTuple):
    """A post that carries a key and is not the job's post."""

    key: str
    kind: Literal["duplicate", "abandoned draft", "clone"]
    post_id: str
    url: str | None
    kept_id: str | None
    is_removed: bool = False
    error: PressonceError | None = None


def reconcile(session: Session, ledger: Ledger) -> Reconciled:
    """It only adds: a post that is gone from the site keeps its record, and so never re-arms."""
    by_key = _keyed(session)

    def edit(keys: Sequence[str], change: Change) -> list[tuple[bool, int]]:
        counts = []
        for record in map(change.__getitem__, keys):
            copies = [copy for copy in by_key[record.key] if copy.id not in record.ignored]
            if post := original(copies, outcomes.had(record)):
                counts.append((not record.receipt, len(twins := duplicates_of(post, copies))))
                change.keep(outcomes.receipt_for(post, record, "found", copies), post)
                change.note_duplicates(record, [twin.id for twin in twins])
        return counts

    counts = [
        count
        for keys in chunks(list(by_key), _KEYS_AT_ONCE)
        for count in ledger.change(keys, lambda change, keys=keys: edit(keys, change))  # type: ignore[misc]
    ]
    return Reconciled(
        len(counts), sum(is_new for is_new, _ in counts), sum(twins for _, twins in counts)
    )


def reap(
    session: Session, ledger: Ledger, grace: float, timeout: float, *, apply: bool
) -> list[Surplus]:
    suspects = [
        key for key, copies in _keyed(session).items() if _surplus(copies, Record(key=key), grace)
    ]
    session.expect(suspects)
    found: list[Surplus] = []
    for keys in chunks(suspects, _KEYS_AT_ONCE // 8):
        records = {key: Record(key=key) for key in keys} | ledger.records(keys)
        with within(timeout):
            # The listing may be minutes old by now, and nothing is removed on an old look.
            looks = dict(zip(keys, session.look([Query(key) for key in keys]), strict=True))
            extras = [
                pair for key in keys for pair in _surplus(looks[key].copies, records[key], grace)
            ]
            found += (
                _remove(session, ledger, extras, {k: v.copies for k, v in looks.items()})
                if apply
                else [s for s, _ in extras]
            )
    return found


def _keyed(session: Session) -> dict[str, list[Copy]]:
    by_key: defaultdict[str, list[Copy]] = defaultdict(list)
    with within(_WHOLE_SITE):
        for copy in {
            (copy.key, copy.id): copy for copy in require(session, Inventory).keyed()
        }.values():
            by_key[copy.key].append(copy)
    return by_key


def _surplus(copies: Sequence[Copy], record: Record, grace: float) -> list[tuple[Surplus, Copy]]:
    finals = sorted((copy for copy in copies if copy.state == "final"), key=lambda copy: copy.rank)
    # If a person unpublished the oldest, they chose the one that is still live.
    kept = next(
        (copy for copy in finals if copy.status == "publish"), finals[0] if finals else None
    )
    twins = duplicates_of(kept, finals) if kept else []
    found = []
    for copy in copies:
        kind: Literal["duplicate", "abandoned draft", "clone"]
        if copy.state == "final" and copy is not kept:
            kind = "duplicate" if copy in twins else "clone"
        elif (
            copy.state == "staged"
            and not copy.edited
            and copy.age > grace
            and copy.id != record.intent.pledged
        ):
            kind = "abandoned draft"
        else:
            continue
        found.append((Surplus(copy.key, kind, copy.id, copy.url, kept.id if kept else None), copy))
    return found


def _remove(
    session: Session,
    ledger: Ledger,
    extras: list[tuple[Surplus, Copy]],
    copies: dict[str, tuple[Copy, ...]],
) -> list[Surplus]:
    errors: dict[str, PressonceError | None] = {}
    ledger.change([], lambda change: None)  # nothing is removed unless the removal can be logged
    drafts = [copy for surplus, copy in extras if surplus.kind == "abandoned draft"]
    twins = [copy for surplus, copy in extras if surplus.kind == "duplicate"]
    replies = [
        *discard(session, drafts),
        *answers(lambda some: require(session, Removal).remove(some), twins),
    ]
    errors |= zip((post.id for post in drafts + twins), replies, strict=True)
    done = [
        s._replace(is_removed=not errors[s.post_id], error=errors[s.post_id])
        if s.post_id in errors
        else s
        for s, _ in extras
    ]

    def edit(change: Change) -> None:
        for surplus in (each for each in done if each.is_removed):
            record = change[surplus.key]
            if surplus.kind == "duplicate":
                kept = next(copy for copy in copies[surplus.key] if copy.id == surplus.kept_id)
                change.keep(outcomes.receipt_for(kept, record, "found"), kept)
                change.note_duplicates(record, list({*record.duplicates, surplus.post_id}))
                record.duplicates.remove(surplus.post_id)
                change.save(record, "reaped", f"post {surplus.post_id}, a duplicate of {kept.id}")
            else:
                change.log(surplus.key, "swept", surplus.post_id)

    ledger.change({surplus.key for surplus in done}, edit)
    return done
