"""The tests that an adapter must pass if its `kind` is "one-shot"."""

import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from pressonce.canary.faults import Faulty, lose_reply
from pressonce.canary.worker import Order, run_worker
from pressonce.errors import Failed, Held
from pressonce.model.article import Job
from pressonce.model.receipt import Result
from pressonce.testing.subject import (
    BaseSuite,
    Subject,
    assert_one,
    publish,
    publisher_for,
    update,
    word_of,
)

__all__ = ["OneShotSuite", "Subject", "assert_one_or_held"]

_WRITERS = 8


class OneShotSuite(BaseSuite):
    """Checks that a job is sent at most once for each ledger, under crashes and races.

    Subclass it under a name that pytest collects, with a `subject` fixture that returns a
    `Subject`. The tests send for real, so give them a throwaway site.
    """

    def test_a_job_is_created_then_adopted(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        results = [publish(subject, job, tmp_path / "ledger") for _ in range(2)]
        assert [result.outcome for result in results] == ["created", "adopted"]
        assert_one(subject, job, *results)

    def test_a_worker_killed_before_the_send_leaves_one_post_or_a_held_job(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        options = {"ledger": tmp_path / "ledger", "grace": subject.grace}
        assert run_worker(Order(subject.destination, job, options, die_at="before_stage")) is None
        assert subject.public_ids(job.job_id) == []
        assert_one_or_held(subject, job, publish(subject, job, tmp_path / "ledger"))

    def test_a_worker_killed_after_the_send_leaves_one_post(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        options = {"ledger": tmp_path / "ledger", "grace": subject.grace}
        assert run_worker(Order(subject.destination, job, options, die_at="after_final")) is None
        _assert_not_sent_again(subject, job, publish(subject, job, tmp_path / "ledger"))

    def test_a_lost_reply_leaves_one_post(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        faulty = Faulty(subject.destination, {"after_final": lose_reply})
        first = publish(replace(subject, destination=faulty), job, tmp_path / "ledger")
        assert not faulty.pending
        _assert_not_sent_again(subject, job, first)
        _assert_not_sent_again(subject, job, publish(subject, job, tmp_path / "ledger"))

    def test_eight_writers_on_one_ledger_make_one_post(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        gate = threading.Barrier(_WRITERS)

        def write(_: int) -> Result:
            own_destination = pickle.loads(pickle.dumps(subject.destination))
            # The pause lets the others look before the send, so only the ledger can stop them.
            slow = Faulty(own_destination, {"before_stage": lambda: time.sleep(0.3)})
            with own_destination:
                gate.wait(timeout=60)
                return publish(replace(subject, destination=slow), job, tmp_path / "ledger")

        with ThreadPoolExecutor(_WRITERS) as pool:
            results = list(pool.map(write, range(_WRITERS)))
        assert_one(subject, job, *results)

    def test_a_deleted_post_is_not_sent_again(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = publish(subject, job, tmp_path / "ledger")
        assert_one(subject, job, first)
        subject.delete(str(first.post_id))
        assert publish(subject, job, tmp_path / "ledger").outcome in ("adopted", "removed")
        assert subject.public_ids(job.job_id) == []

    def test_a_draft_is_refused(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        article = job.article
        draft = subject.job(job.job_id, title=article.title, html=article.html, status="draft")
        assert isinstance(publish(subject, draft, tmp_path / "ledger"), Failed)
        assert subject.public_ids(job.job_id) == []

    def test_an_update_is_refused(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        first = update(subject, job, 1, tmp_path / "ledger")
        second = update(subject, job, 2, tmp_path / "ledger")
        assert isinstance(second, Failed), second
        assert subject.public_ids(word_of(job, 2)) == []
        assert_one(subject, job, first)

    def test_a_status_change_is_refused(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        first = publish(subject, job, tmp_path / "ledger")
        with pytest.raises(Failed):
            publisher_for(subject, tmp_path / "ledger").set_status(job.job_id, "draft")
        assert_one(subject, job, first)


def assert_one_or_held(subject: Subject, job: Job, result: Result) -> None:
    """Assert the one-shot promise: the result names the job's one post, or the job is held."""
    if isinstance(result, Held):
        assert len(subject.public_ids(job.job_id)) <= 1
    else:
        assert_one(subject, job, result)


def _assert_not_sent_again(subject: Subject, job: Job, result: Result) -> None:
    """For a send that did arrive, though its outcome was not read."""
    assert len(subject.public_ids(job.job_id)) == 1
    if subject.can_recheck:
        assert_one(subject, job, result)
    else:
        assert_one_or_held(subject, job, result)
