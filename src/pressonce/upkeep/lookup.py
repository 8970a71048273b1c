"""Asking the site about keys: `find`, and `recover` after a crash."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pressonce._util import clock
from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes, phases
from pressonce.engine.election import Do, Step, next_step
from pressonce.engine.evidence import own_copies
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.engine.sweep import sweep
from pressonce.engine.timing import Span
from pressonce.errors import Deferred, PressonceError, Staged
from pressonce.ledger import Change, Ledger, Record
from pressonce.model.copy import Look, post_facts
from pressonce.model.receipt import Result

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
    look_span: Span


def findings(
    session: Session, records: Sequence[Record], options: RunOptions
) -> Iterator[list[Finding]]:
    """Yield what the site shows of each job, a few hundred at a time."""

    def look(queries: Sequence[Query]) -> list[Look]:
        hides_marker = options.marker == "hidden"
        return session.look([replace(query, hides_marker=hides_marker) for query in queries])

    return _findings(session, look, records, options.timeout)


def find_by_receipts(
    session: Session, ledger: Ledger, keys: Sequence[str], timeout: float
) -> list[Result | Absent]:
    """Return each job's post, with no search for one that is still where the ledger has it."""

    def look(queries: Sequence[Query]) -> list[Look]:
        looks, _ = look_for(session, queries)
        return looks

    stored = ledger.records(keys)
    records = [stored.get(key) or Record(key=key) for key in keys]
    return [each.result for found in _findings(session, look, records, timeout) for each in found]


def _findings(
    session: Session,
    look: Callable[[Sequence[Query]], list[Look]],
    records: Sequence[Record],
    timeout: float,
) -> Iterator[list[Finding]]:
    session.expect([record.key for record in records])
    outage: PressonceError | None = None
    for some in chunks(records, _KEYS_PER_LOOK):
        queries = [
            Query(record.key, receipt=record.receipt, unread_send=record.intent.unread_send)
            for record in some
        ]
        started = clock.now()
        with within(timeout):
            looks = [outage] * len(some) if outage else answers(look, queries)
        span = Span(started, clock.now())
        if isinstance(looks[0], PressonceError):  # the site is out for every key
            outage = looks[0]
        yield [_finding(record, seen, span) for record, seen in zip(some, looks, strict=True)]


def recover(session: Session, ledger: Ledger, options: RunOptions) -> list[Result | Absent]:
    """Look up each unfinished job, record those that have a post, and clear their stray drafts."""
    open_jobs = [*ledger.having(state=["unfinished"]), *ledger.having(loose=[True])]
    open_jobs += filter(_has_unread_send, ledger.having(state=["held"]))
    records = {record.key: record for record in open_jobs}
    results = []
    for found in findings(session, list(records.values()), options):
        ended = [each for each in found if each.step.do in (Do.ADOPT, Do.REMOVED)]
        _record(ledger, ended)
        with within(options.timeout):
            _sweep(session, ledger, options, ended)
        for each in found:
            was_open = each.record.state == "unfinished" or _has_unread_send(each.record)
            if was_open or each.step.discard:
                results.append(each.result)
    return results


def _has_unread_send(record: Record) -> bool:
    return record.intent.unread_send is not None


def _finding(record: Record, look: Look | PressonceError, span: Span) -> Finding:
    if isinstance(look, PressonceError):
        look = Look(doubt=look)
    look = own_copies(look, record)
    me = phases.as_onlooker(record)
    step = next_step(look, me, grace=math.inf)
    result = _result(record, look, step)
    if isinstance(result, PressonceError):
        result = result.about(job_id=record.job_id, key=record.key)
    return Finding(record, step, result, span)


def _result(record: Record, look: Look, step: Step) -> Result | Absent:
    drafts = [copy for copy in look.copies if copy.state == "staged"]
    edited = [draft for draft in drafts if draft.edited]
    if step.do is Do.ADOPT and step.copy:
        return outcomes.receipt_for(step.copy, record, "found", look.copies)
    if look.doubt:
        return look.doubt
    if step.do is Do.REMOVED:
        return outcomes.removed(step.copy, record)
    if step.do is Do.HOLD:
        return outcomes.held(step.why)
    if edited:
        return outcomes.held("a person or a plugin changed its unfinished draft", edited[0])
    if drafts:
        said = "Only an unfinished draft exists. Publishing again finishes it."
        return Staged(said, **post_facts(drafts[0]))
    if look.hidden:
        return Deferred("A post that this user may not read holds the key. Ask again as an editor.")
    if look.is_busy:
        return Deferred("The site is creating its post right now. Ask again shortly.")
    return Absent(record.job_id, record.key)


def _record(ledger: Ledger, ended: list[Finding]) -> None:
    def edit(change: Change) -> None:
        for each in ended:
            record = change[each.record.key]
            if record.may_have_stray_draft and change.now - record.changed_at > _LATEST_LANDING:
                record.may_have_stray_draft = False
                change.save(record, "swept")
            post = each.step.copy
            # Another worker may have recorded something newer since our look.
            is_still_news = record.receipt == each.record.receipt
            if post and not post.never_live and is_still_news:
                change.keep(outcomes.receipt_for(post, each.record, "found"), post)
            elif is_still_news:
                change.keep_deleted(record.key)

    if ended:
        ledger.change([each.record.key for each in ended], edit)


def _sweep(session: Session, ledger: Ledger, options: RunOptions, ended: list[Finding]) -> None:
    # Only beside a final post are drafts sure to have lost.
    finished = [each for each in ended if each.step.do is Do.ADOPT]
    drafts = [draft for each in finished for draft in each.step.discard]
    if drafts:
        send_by = phases.final_post_send_by(finished[0].look_span, options.timing)
        sweep(session, ledger, options.timing, drafts, send_by)
