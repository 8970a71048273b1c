"""The tests that every adapter must pass."""

from __future__ import annotations

import re
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pressonce.canary.faults import Faulty, Moment, lose_reply
from pressonce.canary.trial import has_capability
from pressonce.canary.worker import Order, run_worker
from pressonce.content.markup import BLOCK_TAGS, text_of
from pressonce.destinations.capabilities import Statuses, Updates
from pressonce.destinations.protocol import Destination
from pressonce.errors import Conflict, Failed, Removed
from pressonce.model.article import Article, Job
from pressonce.model.receipt import Receipt, Result
from pressonce.publisher import Publisher

# Ordinary Markdown that converters get wrong. It is short enough for a microblog.
_NESTED_MARKDOWN = """\
{} *{}*

1. {}

   ```
   {}
   ```

   {}
2. {}

   {}

> {}
>
> - {}

| {} |
|---|
| {} |

<details><summary>{}</summary>{}</details>

{}
"""


@dataclass(frozen=True)
class Subject:
    """The destination under test, and a way to its site that does not pass through it."""

    destination: Destination
    public_ids: Callable[[str], list[str]]
    """The ids of the public posts whose body holds this word, from the site's database."""
    delete: Callable[[str], object]
    """Delete the post with this id, as a person would."""
    grace: float = 6.0
    """A third of it must cover a write and a look."""
    stored_body: Callable[[str], str] | None = None
    """The body of the post with this id, from the site's database.

    Without it, the suite checks that a body's words arrive, but not in which order.
    """


class DestinationSuite:
    """Checks that an adapter gives one post under crashes, lost replies and races.

    Subclass it under a name that pytest collects, with a `subject` fixture that returns a
    `Subject`. The tests publish for real, so give them a throwaway site.
    """

    @pytest.fixture
    def job(self) -> Job:
        """A new job, whose id is a word that only its own body holds."""
        word = f"w{secrets.token_hex(6)}"
        return Job(word, Article(title=f"Title {word}", html=f"<p>Body {word} of a test.</p>"))

    def test_a_job_is_absent_then_created_then_adopted_and_found(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        assert _publisher(subject, tmp_path / "none").find(job.job_id) is None
        results = [
            _publish(subject, job, tmp_path / ledger) for ledger in ("first", "first", "lost")
        ]
        assert [result.outcome for result in results] == ["created", "adopted", "adopted"]
        _assert_one(subject, job, *results, _publisher(subject, tmp_path / "none").find(job.job_id))
        assert getattr(results[0], "stamps", None) == subject.destination.stamps

    def test_the_words_arrive_whole_and_in_order_or_the_result_says_what_did_not(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        stem = job.job_id[:8]
        words = [f"{stem}{number:02}" for number in range(_NESTED_MARKDOWN.count("{}"))]
        article = Article(title=job.article.title, markdown=_NESTED_MARKDOWN.format(*words))
        result = _publish(subject, Job(job.job_id, article), tmp_path / "ledger")
        if not isinstance(result, Receipt):
            assert stem in str(result), f"The error does not say which words were changed: {result}"
            assert subject.public_ids(stem) == []
            return

        arrived = [word for word in words if subject.public_ids(word) == [result.post_id]]
        if subject.stored_body:
            body = subject.stored_body(str(result.post_id))
            text = text_of(re.sub(rf"</?(?:{BLOCK_TAGS})\b", r" \g<0>", body))
            arrived = re.findall(rf"{stem}\w*", text)
        if not any(stem in warning for warning in result.warnings):
            assert arrived == words

    def test_other_input_is_a_conflict_even_with_no_ledger(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = _publish(subject, job, tmp_path / "first")
        other = Job(job.job_id, Article(title="Other", html=job.article.html))
        assert isinstance(_publish(subject, other, tmp_path / "lost"), Conflict)
        _assert_one(subject, job, first)

    @pytest.mark.parametrize("ledger", ["same", "lost"])
    @pytest.mark.parametrize("moment", ["before_stage", "after_stage", "after_final"])
    def test_a_killed_worker_leaves_one_post(
        self, subject: Subject, job: Job, tmp_path: Path, moment: Moment, ledger: str
    ) -> None:
        options = {"ledger": tmp_path / "same", "grace": subject.grace}
        assert run_worker(Order(subject.destination, job, options, die_at=moment)) is None
        _assert_one(subject, job, _publish(subject, job, tmp_path / ledger))

    @pytest.mark.parametrize("moment", ["after_stage", "after_final"])
    def test_a_lost_reply_leaves_one_post(
        self, subject: Subject, job: Job, tmp_path: Path, moment: Moment
    ) -> None:
        faulty = Faulty(subject.destination, {moment: lose_reply})
        publisher = Publisher(faulty, ledger=tmp_path / "ledger", grace=subject.grace)
        [result] = publisher.publish_many([job])
        assert not faulty.pending
        _assert_one(subject, job, result)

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
        _assert_one(subject, job, *results)

    def test_a_deleted_post_is_not_published_again(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        subject.delete(str(_publish(subject, job, tmp_path / "ledger").post_id))
        assert isinstance(_publish(subject, job, tmp_path / "ledger"), Removed)
        assert subject.public_ids(job.job_id) == []

    def test_a_draft_is_refused_or_stays_out_of_public(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        draft = Job(
            job.job_id, Article(title=job.article.title, html=job.article.html, status="draft")
        )
        results = [_publish(subject, draft, tmp_path / ledger) for ledger in ("first", "lost")]
        assert [result.outcome for result in results] in (
            ["created", "adopted"],
            ["failed", "failed"],
        )
        assert subject.public_ids(job.job_id) == []

    def test_an_update_is_refused_or_outlasts_a_late_redelivery(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = _update(subject, job, 1, tmp_path / "ledger")
        second = _update(subject, job, 2, tmp_path / "ledger")
        if not has_capability(subject.destination, Updates):
            assert isinstance(second, Failed), second
            assert subject.public_ids(_word_of(job, 1)) == [first.post_id]
            return
        late = [_update(subject, job, 1, tmp_path / ledger) for ledger in ("ledger", "lost")]
        assert [each.outcome for each in (second, *late)] == ["updated", "adopted", "adopted"]
        assert subject.public_ids(_word_of(job, 2)) == [first.post_id]
        _assert_one(subject, job, first, second, *late)

    def test_a_lost_reply_to_an_update_does_not_block_the_next(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = _update(subject, job, 1, tmp_path / "ledger")
        faulty = Faulty(subject.destination, {"after_update": lose_reply})
        _update(replace(subject, destination=faulty), job, 2, tmp_path / "ledger")
        third = _update(subject, job, 3, tmp_path / "ledger")
        if not has_capability(subject.destination, Updates):
            assert isinstance(third, Failed), third
            return
        assert not faulty.pending
        _assert_one(subject, job, first, third)
        assert subject.public_ids(_word_of(job, 3)) == [first.post_id]

    def test_a_takedown_is_refused_or_lasts_until_the_post_is_put_back(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        first = _update(subject, job, 1, tmp_path / "ledger")
        publisher = _publisher(subject, tmp_path / "ledger")
        if not has_capability(subject.destination, Statuses):
            with pytest.raises(Failed):
                publisher.set_status(job.job_id, "draft", revision=3)
            _assert_one(subject, job, first)
            return
        assert publisher.set_status(job.job_id, "draft", revision=3).status == "draft"
        for ledger in ("ledger", "lost"):
            _update(subject, job, 2, tmp_path / ledger)
        publisher.set_status(job.job_id, "publish", revision=2)
        assert subject.public_ids(job.job_id) == []
        _assert_one(subject, job, first, publisher.set_status(job.job_id, "publish", revision=4))
        assert subject.public_ids(_word_of(job, 1)) == [first.post_id]

    def test_reconcile_rebuilds_a_receipt(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        _publish(subject, job, tmp_path / "first")
        rebuilt = _publisher(subject, tmp_path / "lost")
        rebuilt.reconcile()
        _assert_one(subject, job, rebuilt.receipt(job.job_id))

    def test_the_canary_passes(self, subject: Subject, job: Job, tmp_path: Path) -> None:
        from pressonce.canary import run_canary, run_live_canary

        publisher = _publisher(subject, tmp_path / "ledger")
        reports = []
        if subject.destination.quiet_statuses:
            reports.append(run_canary(publisher))
        reports.append(run_live_canary(publisher, job.job_id))
        for report in reports:
            assert report.passed, report.summary


def _publisher(subject: Subject, ledger: Path) -> Publisher:
    return Publisher(subject.destination, ledger=ledger, grace=subject.grace)


def _publish(subject: Subject, job: Job, ledger: Path) -> Result:
    return _publisher(subject, ledger).publish_many([job])[0]


def _word_of(job: Job, revision: int) -> str:
    """Return a word that only this version of the job holds."""
    return f"{job.job_id}v{revision}"


def _update(subject: Subject, job: Job, revision: int, ledger: Path) -> Result:
    html = f"<p>Body {_word_of(job, revision)} of a test.</p>"
    version = Job(job.job_id, Article(title=job.article.title, html=html, revision=revision))
    return _publisher(subject, ledger).publish_many([version], if_changed="update")[0]


def _assert_one(subject: Subject, job: Job, *results: Result | None) -> None:
    for result in results:
        assert isinstance(result, Receipt), result
        assert subject.public_ids(job.job_id) == [result.post_id]
        assert result.is_live
