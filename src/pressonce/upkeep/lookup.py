"""Asking the site about keys: `find`, and `recover` after a crash."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes
from pressonce.engine.election import Do, Step, Writer, next_step
from pressonce.engine.sweep import sweep
from pressonce.errors import Deferred, PressonceError, Staged
from pressonce.ledger import Change, Ledger, Record
from pressonce.model.copy import Copy, Look, post_facts
from pressonce.model.receipt import Receipt, Result

_KEYS_PER_LOOK = 200
_LATEST_LANDING = 24 * 3600  # after this long, a create that went unanswered is not coming


class Absent(NamedTuple):
    """The site surely has no copy of this job."""

    job_id: str | None
    key: str
    outcome: str = "absent"


class Finding(NamedTuple):
    record: Record
    step: Step
    result: Result | Absent


def findings(
    session: Session, records: Sequence[Record], timeout: float
) -> Iterator[list[Finding]]:
    session.expect([record.key for record in records])
    outage: PressonceError | None = None
    for some in chunks(records, _KEYS_PER_LOOK):
        queries = [Query(record.key, receipt=record.receipt) for record in some]
        with within(timeout):
            looks = [outage] * len(some) if outage else answers(session.look, queries)
        outage = looks[0] if isinstance(looks[0], PressonceError) else None
        yield [_finding(record, look) for record, look in zip(some, looks, strict=True)]


def recover(session: Session, ledger: Ledger, timeout: float) -> list[Result | Absent]:
    records = {
        record.key: record
        for record in (*ledger.having(state=["unfinished"]), *ledger.having(loose=[True]))
    }
    results = []
    for found in findings(session, list(records.values()), timeout):
        _keep(ledger, found)
        with within(timeout):
            _sweep(session, ledger, found)
        results += [
            each.result for each in found if each.record.state == "unfinished" or each.step.discard
        ]
    return results


def _finding(record: Record, look: Look | PressonceError) -> Finding:
    names = {"job_id": record.job_id, "key": record.key}
    if isinstance(look, PressonceError):
        return Finding(record, Step(Do.WAIT), look.about(**names))
    look = replace(
        look, copies=tuple(copy for copy in look.copies if copy.id not in record.ignored)
    )
    step = next_step(
        look, Writer(had=outcomes.had(record), pledged=record.intent.pledged), grace=float("inf")
    )
    staged = [copy for copy in look.copies if copy.state == "staged"]
    result: Receipt | PressonceError
    if step.do is Do.ADOPT and step.copy:
        return Finding(record, step, outcomes.receipt_for(step.copy, record, "found", look.copies))
    if step.do is Do.REMOVED:
        result = outcomes.removed(step.copy, record)
    elif step.do is Do.HOLD:
        result = outcomes.held(step.why)
    elif edited := next((copy for copy in staged if copy.edited), None):
        result = outcomes.held("a person or a plugin changed its unfinished draft", edited)
    elif staged:
        result = Staged(
            "Only an unfinished draft exists. Publishing again finishes it.",
            **post_facts(staged[0]),
        )
    elif look.hidden:
        result = Deferred(
            "A post that this user may not read holds the key. Ask again as an editor."
        )
    else:
        return Finding(record, step, Absent(record.job_id, record.key))
    return Finding(record, step, result.about(**names))


def _keep(ledger: Ledger, found: list[Finding]) -> None:
    posts: list[tuple[Record, Copy]] = [
        (each.record, each.step.copy)
        for each in found
        if each.step.do in (Do.ADOPT, Do.REMOVED)
        and each.step.copy
        and not each.step.copy.never_live
    ]

    def edit(change: Change) -> None:
        for record, post in posts:
            change.keep(outcomes.receipt_for(post, record, "found"), post)

    if posts:
        ledger.change((record.key for record, _ in posts), edit)


def _sweep(session: Session, ledger: Ledger, found: list[Finding]) -> None:
    ended = [each for each in found if each.step.do in (Do.ADOPT, Do.REMOVED)]
    sweep(session, ledger, [draft for each in ended for draft in each.step.discard])
    still_watched = [
        each.record.key for each in ended if each.record.loose and not each.step.discard
    ]

    def stop_watching(change: Change) -> None:
        for key in still_watched:
            if time.time() - change[key].changed_at > _LATEST_LANDING:
                change[key].loose = False
                change.save(change[key], "swept")

    if still_watched:
        ledger.change(still_watched, stop_watching)
