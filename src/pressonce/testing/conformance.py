"""The tests that an adapter must pass if its `kind` is "staged" or "atomic"."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from pressonce.canary.faults import Faulty, Moment, lose_reply
from pressonce.canary.trial import has_capability
from pressonce.canary.worker import Order, run_worker
from pressonce.destinations.capabilities import Statuses, Updates
from pressonce.errors import Conflict, Failed, Removed
from pressonce.model.article import Job
from pressonce.publisher import Publisher
from pressonce.testing.subject import (
    BaseSuite,
    Subject,
    assert_one,
    publish,
    publisher_for,
    update,
    word_of,
)
lazy from pressonce.canary import run_canary, run_live_canary

__all__ = ["DestinationSuite", "Subject"]


class DestinationSuite(BaseSuite):
    """Checks that an adapter gives one post under crashes, lost replies and races.

    Subclass it under a name that pytest collects, with a `subject` fixture that returns a
    `Subject`. The tests publish for real, so give them a throwaway site.
    """

    def test_a_job_is_absent_then_created_then_adopted_and_found(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        assert publisher_for(subject, tmp_path / "none").find(job.job_id) is None
        results = [
            publish(subject, job, tmp_path / ledger) for ledger in ("first", "first", "lost")
        ]
        assert [result.outcome for result in results] == ["created", "adopted", "adopted"]
        assert_one(
            subject, job, *results, publisher_for(subject, tmp_path / "none").find(job.job_id)
        )
        assert getattr(results[0], "stamps", None) == subject.destination.stamps

    def test_other_input_is_a_conflict_even_with_no_ledger(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = publish(subject, job, tmp_path / "first")
        other = subject.job(job.job_id, title="Other", html=job.article.html)
        assert isinstance(publish(subject, other, tmp_path / "lost"), Conflict)
        assert_one(subject, job, first)

    @pytest.mark.parametrize("ledger", ["same", "lost"])
    @pytest.mark.parametrize("moment", ["before_stage", "after_stage", "after_final"])
    def test_a_killed_worker_leaves_one_post(
        self, subject: Subject, job: Job, tmp_path: Path, moment: Moment, ledger: str
    ) -> None:
        options = {"ledger": tmp_path / "same", "grace": subject.grace}
        assert run_worker(Order(subject.destination, job, options, die_at=moment)) is None
        assert_one(subject, job, publish(subject, job, tmp_path / ledger))

    @pytest.mark.parametrize("moment", ["after_stage", "after_final"])
    def test_a_lost_reply_leaves_one_post(
        self, subject: Subject, job: Job, tmp_path: Path, moment: Moment
    ) -> None:
        faulty = Faulty(subject.destination, {moment: lose_reply})
        publisher = Publisher(faulty, ledger=tmp_path / "ledger", grace=subject.grace)
        [result] = publisher.publish_many([job])
        assert not faulty.pending
        assert_one(subject, job, result)

    def test_eight_writers_that_share_nothing_make_one_post(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        gate = threading.Barrier(8)
        orders = [
            Order(subject.destination, job, {"ledger": tmp_path / str(n)}, wait_at="before_stage")
            for n in range(8)
        ]
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda order: run_worker(order, gate=gate), orders))
        assert_one(subject, job, *results)

    def test_a_deleted_post_is_not_published_again(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        subject.delete(str(publish(subject, job, tmp_path / "ledger").post_id))
        assert isinstance(publish(subject, job, tmp_path / "ledger"), Removed)
        assert subject.public_ids(job.job_id) == []

    def test_a_draft_is_refused_or_stays_out_of_public(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        draft = subject.job(
            job.job_id, title=job.article.title, html=job.article.html, status="draft"
        )
        results = [publish(subject, draft, tmp_path / ledger) for ledger in ("first", "lost")]
        assert [result.outcome for result in results] in (
            ["created", "adopted"],
            ["failed", "failed"],
        )
        assert subject.public_ids(job.job_id) == []

    def test_an_update_is_refused_or_outlasts_a_late_redelivery(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = update(subject, job, 1, tmp_path / "ledger")
        second = update(subject, job, 2, tmp_path / "ledger")
        if not has_capability(subject.destination, Updates):
            assert isinstance(second, Failed), second
            assert subject.public_ids(word_of(job, 1)) == [first.post_id]
            return
        late = [update(subject, job, 1, tmp_path / ledger) for ledger in ("ledger", "lost")]
        assert [each.outcome for each in (second, *late)] == ["updated", "adopted", "adopted"]
        assert subject.public_ids(word_of(job, 2)) == [first.post_id]
        assert_one(subject, job, first, second, *late)

    def test_a_lost_reply_to_an_update_does_not_block_the_next(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = update(subject, job, 1, tmp_path / "ledger")
        faulty = Faulty(subject.destination, {"after_update": lose_reply})
        update(replace(subject, destination=faulty), job, 2, tmp_path / "ledger")
        third = update(subject, job, 3, tmp_path / "ledger")
        if not has_capability(subject.destination, Updates):
            assert isinstance(third, Failed), third
            return
        assert not faulty.pending
        assert_one(subject, job, first, third)
        assert subject.public_ids(word_of(job, 3)) == [first.post_id]

    def test_a_takedown_is_refused_or_lasts_until_the_post_is_put_back(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = update(subject, job, 1, tmp_path / "ledger")
        publisher = publisher_for(subject, tmp_path / "ledger")
        if not has_capability(subject.destination, Statuses):
            with pytest.raises(Failed):
                publisher.set_status(job.job_id, "draft", revision=3)
            assert_one(subject, job, first)
            return
        assert publisher.set_status(job.job_id, "draft", revision=3).status == "draft"
        for ledger in ("ledger", "lost"):
            update(subject, job, 2, tmp_path / ledger)
        publisher.set_status(job.job_id, "publish", revision=2)
        assert subject.public_ids(job.job_id) == []
        assert_one(subject, job, first, publisher.set_status(job.job_id, "publish", revision=4))
        assert subject.public_ids(word_of(job, 1)) == [first.post_id]

    def test_reconcile_rebuilds_a_receipt(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        publish(subject, job, tmp_path / "first")
        rebuilt = publisher_for(subject, tmp_path / "lost")
        rebuilt.reconcile()
        assert_one(subject, job, rebuilt.receipt(job.job_id))

    def test_the_canary_passes(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        publisher = publisher_for(subject, tmp_path / "ledger")
        reports = []
        if subject.destination.quiet_statuses:
            reports.append(run_canary(publisher))
        reports.append(run_live_canary(publisher, job.job_id))
        for report in reports:
            assert report.passed, report.summary
