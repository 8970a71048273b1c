"""A dry run: the same lookups, election and guards, with nothing written to site or ledger."""

import re
from collections.abc import Sequence
from difflib import unified_diff
from typing import Literal, NamedTuple

from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.content.markup import BLOCK_TAGS, text_of
from pressonce.destinations.protocol import Destination
from pressonce.engine import changes
from pressonce.engine.attempt import Attempt
from pressonce.engine.batches import LARGEST_WAVE
from pressonce.engine.election import Do
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.engine.phases import Electing
from pressonce.engine.preflight import Preflight
from pressonce.engine.results import ending_of, unchanged
from pressonce.engine.updates import NothingToWrite, Plan
from pressonce.errors import Deferred, PressonceError
from pressonce.ledger import Ledger
from pressonce.model.article import Job
from pressonce.model.change import BODY, TITLE
from pressonce.model.copy import post_facts
from pressonce.model.key import key_for
from pressonce.model.receipt import Result


class Planned(NamedTuple):
    """A write that publishing would make."""

    job_id: str
    key: str
    outcome: Literal["would-create", "would-finish", "would-update"]
    status: str
    post_id: str | None = None
    url: str | None = None
    changes: tuple[str, ...] = ()
    """For an update: the fields that would be written."""
    diff: str = ""
    """For an update: how the title and text would change, as a unified diff."""


class Preview:
    def __init__(self, destination: Destination, ledger: Ledger, options: RunOptions) -> None:
        self._session = destination.open(writing=True)
        self._ledger = ledger
        self._options = options
        self._preflight = Preflight(self._session, ledger, options.repeats, recorder=None)

    def of(self, jobs: Sequence[Job]) -> list[Result | Planned]:
        """Return, for each job, its result or the write that publishing would make."""
        self._session.expect([key_for(job.job_id) for job in jobs])
        results: list[Result | Planned] = []
        for wave in chunks(jobs, LARGEST_WAVE):
            attempts = [Attempt(job, self._options) for job in wave]
            with within(self._options.timeout):
                previewed = answers(self._preview_wave, attempts)
            for attempt, result in zip(attempts, previewed, strict=True):
                if isinstance(result, PressonceError):
                    result = result.about(job_id=attempt.job_id, key=attempt.key)
                results.append(result)
        return results

    def _preview_wave(self, attempts: Sequence[Attempt]) -> list[Result | Planned]:
        records = self._ledger.records([attempt.key for attempt in attempts])
        for attempt in attempts:
            attempt.follow(records.get(attempt.key, attempt.record))
            # As the job will stand once any lease and any write in flight are over.
            attempt.phase = Electing()
        looks, span = look_for(self._session, [attempt.query for attempt in attempts])

        results: dict[Attempt, Result | Planned] = {}
        for attempt, look in zip(attempts, looks, strict=True):
            step = attempt.decide(look, span)
            ending = ending_of(attempt, self._options.if_changed)
            if ending:
                results[attempt] = ending.result
            elif look.doubt and step.do is Do.WAIT:
                results[attempt] = look.doubt

        changing = [each for each in attempts if each.step.do is Do.UPDATE and each not in results]
        for ending in changes.judge(self._session, changing):
            results[ending.attempt] = ending.result

        writers = [attempt for attempt in attempts if attempt not in results]
        for attempt, refusal in zip(writers, answers(self._preflight.check, writers), strict=True):
            describe = _planned_update if attempt in changing else _planned
            results[attempt] = refusal or describe(attempt)
        return [results[attempt] for attempt in attempts]


def _planned(attempt: Attempt) -> Planned:
    facts = post_facts(attempt.step.copy)
    facts["status"] = attempt.submission.article.status
    job_id = attempt.job_id
    assert job_id
    if attempt.step.do is Do.STAGE:
        return Planned(job_id, attempt.key, "would-create", **facts)
    if attempt.step.do is Do.COMPLETE:
        lacks = attempt.targets[0].lacks
        return Planned(job_id, attempt.key, "would-update", changes=lacks, **facts)
    return Planned(job_id, attempt.key, "would-finish", **facts)


def _planned_update(attempt: Attempt) -> Result | Planned:
    if attempt.step.do is not Do.UPDATE:  # its post could not be read
        return Deferred(attempt.patience.last_setback)
    job_id = attempt.job_id
    assert job_id
    [post] = attempt.targets
    article = attempt.submission.article
    plan = attempt.plan_change()
    assert isinstance(plan, Plan)
    if not plan.pending.changes_the_post:
        return unchanged(attempt, post, NothingToWrite()).result
    edit = plan.edit
    is_whole_post = BODY in edit.fields and not post.values
    title = article.title if TITLE in edit.fields or is_whole_post else post.title
    body = article.html if BODY in edit.fields else post.body
    old = _lines(post.title, post.body)
    diff = unified_diff(old, _lines(title, body), "site", "input", lineterm="", n=1)
    status = edit.status or post.status
    names = tuple(edit.names)
    return Planned(
        job_id, attempt.key, "would-update", status, post.id, post.url, names, "\n".join(diff)
    )


def _lines(title: str, body: str) -> list[str]:
    """Return the title, and then the text of each paragraph."""
    paragraphs = re.split(rf"</?(?:{BLOCK_TAGS})\b[^<>]*>|\n\s*\n", body)
    texts = [" ".join(text_of(paragraph).split()) for paragraph in paragraphs]
    return [title, *filter(None, texts)]
