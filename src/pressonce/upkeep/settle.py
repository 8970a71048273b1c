"""Recording a person's verdict on a job."""

from __future__ import annotations

from collections.abc import Callable

from pressonce.destinations.capabilities import Drafts, Stamping, require
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes
from pressonce.engine.election import original
from pressonce.errors import Conflict, Deferred
from pressonce.ledger import Change, Intent, Ledger, Record
from pressonce.model.copy import post_facts
from pressonce.model.receipt import Receipt


def adopt(session: Session, ledger: Ledger, job: Record, reference: str, label: str) -> Receipt:
    """This post is the job's. It gets the job's stamps if it lacks them."""
    _refuse_if_running(ledger, job)
    post = require(session, Stamping).resolve(reference)
    if post.key not in ("", job.key):
        raise Conflict(f"Post {post.id} belongs to another job, {post.key}.", **post_facts(post))
    post = require(session, Stamping).stamp(post, job.key, label)
    receipt = outcomes.receipt_for(post, job, "adopted")

    def edit(change: Change, record: Record) -> None:
        record.duplicates, record.ignored = [], []
        change.keep(receipt, post, force=True)

    _settle(ledger, job, f"post {post.id}", edit)
    return receipt


def retry(session: Session, ledger: Ledger, job: Record) -> None:
    """Whatever the job left behind does not count, and it may be published again."""
    _refuse_if_running(ledger, job)
    copies = session.look([Query(job.key)])[0].copies
    if (post := original(copies)) and post.state == "final":
        raise Conflict(
            f"The job has post {post.id}, and a retry would make a second.", **post_facts(post)
        )
    # A trashed leftover is ours to delete. The rest are a person's, and are only passed over.
    leftovers = [copy for copy in copies if copy.never_live]
    for error in require(session, Drafts).discard(leftovers) if leftovers else ():
        if error:
            raise error
    session.forget([job.key])

    def edit(change: Change, record: Record) -> None:
        record.ignored = [copy.id for copy in copies if copy.state != "staged" or copy.edited]
        record.receipt, record.version, record.state = None, None, "idle"

    _settle(ledger, job, "retry", edit)


def drop(ledger: Ledger, job: Record) -> None:
    """It is not to be published, and needs no more attention."""

    def edit(change: Change, record: Record) -> None:
        record.state, record.duplicates = "done" if record.receipt else "dropped", []

    _settle(ledger, job, "drop", edit)


def _refuse_if_running(ledger: Ledger, job: Record) -> None:
    ledger.change([job.key], lambda change: _unleased(change, job.key))


def _unleased(change: Change, key: str) -> Record:
    if change.is_leased(change[key]):
        raise Deferred(
            "A worker is publishing this job right now. Nothing was changed. Try again shortly."
        )
    return change[key]


def _settle(
    ledger: Ledger, job: Record, verdict: str, edit: Callable[[Change, Record], None]
) -> None:
    def settle(change: Change) -> None:
        record = _unleased(change, job.key)
        record.job_id = record.job_id or job.job_id
        record.holder, record.intent, record.alarm, record.note = None, Intent(), "", ""
        edit(change, record)
        change.save(record, "settled", verdict)

    ledger.change([job.key], settle)
