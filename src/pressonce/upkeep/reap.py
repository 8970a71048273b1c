"""`reap`: finding what carries a key and is not the job's post, and removing it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pressonce._util import clock
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import pause, within
from pressonce.destinations.capabilities import Removal, require
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes, phases
from pressonce.engine.election import Writer, duplicates_of, is_disposable, is_free
from pressonce.engine.errand import Errand
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.engine.staleness import DraftWatch
from pressonce.engine.sweep import discard
from pressonce.engine.timing import Span
from pressonce.errors import Deferred, PressonceError
from pressonce.ledger import Change, Ledger, Record
from pressonce.model.copy import Copy, Look
from pressonce.upkeep.reconcile import copies_by_key

_KEYS_AT_ONCE = 25
SurplusKind = Literal["duplicate", "abandoned draft", "clone"]


class Surplus(NamedTuple):
    """A post that carries a key and is not the job's post."""

    key: str
    kind: SurplusKind
    post_id: str
    url: str | None
    kept_id: str | None
    is_removed: bool = False
    error: PressonceError | None = None


class _Extra(NamedTuple):
    kind: SurplusKind
    post: Copy
    kept: Copy | None

    def report(self) -> Surplus:
        kept_id = self.kept.id if self.kept else None
        return Surplus(self.post.key, self.kind, self.post.id, self.post.url, kept_id)


class Reaper:
    def __init__(self, session: Session, ledger: Ledger, options: RunOptions) -> None:
        self._session = session
        self._ledger = ledger
        self._timing = options.timing
        self._timeout = options.timeout
        self._watches: dict[str, DraftWatch] = {}

    def reap(self, *, apply: bool) -> list[Surplus]:
        """Return what is surplus. With `apply`, remove all of it but the clones."""
        suspects = self._suspects()
        self._session.expect(suspects)
        found: list[Surplus] = []
        for keys in chunks(suspects, _KEYS_AT_ONCE):
            with within(self._timeout):
                found += self._remove(keys) if apply else self._show(keys)
        return found

    def _suspects(self) -> list[str]:
        """Return the keys worth a look, once their drafts have had the time to go stale."""
        by_key = copies_by_key(self._session)
        listed_at = clock.now()
        suspects = []
        has_young_draft = False
        for key, copies in by_key.items():
            drafts = [copy for copy in copies if is_disposable(copy, Writer())]
            finals = [copy for copy in copies if copy.state == "final"]
            if drafts or len(finals) > 1:
                suspects.append(key)
                self._watches[key] = DraftWatch()
                self._watches[key].with_ages(Look(tuple(copies)), Span(listed_at, listed_at))
                has_young_draft |= any(draft.age <= self._timing.grace for draft in drafts)
        if has_young_draft:  # only time tells an abandoned draft from one that is being published
            pause(self._timing.grace + 0.01)
        return suspects

    def _show(self, keys: Sequence[str]) -> list[Surplus]:
        extras, _ = self._look(keys, self._ledger.records(keys))
        return [extra.report() for extra in extras]

    def _remove(self, keys: Sequence[str]) -> list[Surplus]:
        with Errand(self._ledger, self._timing) as errand:
            # The leases come first, so that no wait for the ledger makes the look old.
            held = errand.hold(keys)
            extras, span = self._look(keys, held)
            ours = [extra for extra in extras if extra.post.key in held]
            drafts = [extra.post for extra in ours if extra.kind == "abandoned draft"]
            twins = [extra.post for extra in ours if extra.kind == "duplicate"]

            send_by = phases.send_by(phases.Electing(), drafts, span, self._timing)
            replies = discard(errand, self._session, drafts, send_by)
            send_by = phases.final_post_send_by(span, self._timing)
            replies += errand.send("trash", twins, send_by, self._trash)
            errors = dict(zip([post.id for post in drafts + twins], replies, strict=True))

            removed = [extra for extra in ours if errors.get(extra.post.id, True) is None]
            errand.finish(lambda change: _log_removals(change, removed))
        return [_outcome(extra, errors) for extra in extras]

    def _trash(self, posts: Sequence[Copy]) -> Sequence[PressonceError | None]:
        return require(self._session, Removal).remove(posts)

    def _look(self, keys: Sequence[str], records: dict[str, Record]) -> tuple[list[_Extra], Span]:
        queries = [Query(key) for key in keys]
        looks, span = look_for(self._session, queries)
        if span.ended - span.started > self._timing.takeover_window / 2:
            # A first look may have searched the whole site. The next is quick enough to act on.
            looks, span = look_for(self._session, queries)
        extras = []
        for key, look in zip(keys, looks, strict=True):
            # A route that failed can hide a copy, but makes none of these less surplus.
            if look.doubt and look.doubt.retryable and not look.copies:
                raise look.doubt
            look = self._watches[key].with_ages(look, span)
            extras += self._extras(look, records.get(key) or Record(key=key))
        return extras, span

    def _extras(self, look: Look, record: Record) -> list[_Extra]:
        finals = [copy for copy in look.copies if copy.state == "final"]
        # If a person unpublished the oldest, they chose the one that is still live.
        kept = min(finals, key=lambda copy: (copy.status != "publish", copy.rank), default=None)
        twins = duplicates_of(kept, finals) if kept else []
        # The reaper owns no draft, so it may clear only those that any writer could.
        me = phases.as_onlooker(record)
        extras = []
        for copy in look.copies:
            if copy.state == "final" and copy is not kept:
                extras.append(_Extra("duplicate" if copy in twins else "clone", copy, kept))
            elif is_disposable(copy, me) and is_free(copy, me, self._timing.grace):
                extras.append(_Extra("abandoned draft", copy, kept))
        return extras


def _outcome(extra: _Extra, errors: dict[str, PressonceError | None]) -> Surplus:
    if extra.kind == "clone":
        return extra.report()
    is_busy = Deferred("A worker is publishing this job right now. Try again shortly.")
    error = errors.get(extra.post.id, is_busy)
    return extra.report()._replace(is_removed=error is None, error=error)


def _log_removals(change: Change, removed: list[_Extra]) -> None:
    for kind, post, kept in removed:
        record = change[post.key]
        if kind == "duplicate" and kept:
            change.keep(outcomes.receipt_for(kept, record, "found"), kept)
            change.note_duplicates(record, list({*record.duplicates, post.id}))
            record.duplicates.remove(post.id)
            change.save(record, "reaped", f"post {post.id}, a duplicate of {kept.id}")
        else:
            change.log(post.key, "swept", post.id)
