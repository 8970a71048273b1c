"""The faults that the private canary tries. Each must leave its job with one post."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from pressonce.canary.faults import Moment, lose_reply
from pressonce.canary.posts import CanaryPosts
from pressonce.canary.results import Check
from pressonce.canary.trial import Disproved, Trial, Undecided, has_capability
from pressonce.canary.worker import Order, run_worker
from pressonce.destinations.capabilities import Drafts, Removal, Statuses, require
from pressonce.destinations.protocol import Session
from pressonce.errors import Conflict, PressonceError, Removed
from pressonce.model.article import Job
from pressonce.model.copy import Copy
from pressonce.model.receipt import Result

RACERS = 4
# No worker dies there, so nothing waits it out, and an update needs a part of it to be sent in.
_LATE_GRACE = 30.0
_CORRECTION = "This is its second version."


class Scenarios:
    """Each scenario has a job and ledgers of its own, so they can run side by side."""

    def __init__(self, trial: Trial, posts: CanaryPosts, folder: Path, grace: float) -> None:
        self._trial = trial
        self._destination = trial.destination
        self._posts = posts
        self._folder = folder
        self._grace = grace

    def all(self) -> list[Callable[[], None]]:
        """Return the scenarios that suit the destination, in the order to start them."""
        scenarios: list[Callable[[], None]] = [
            partial(self._killed, "killed staged", "after_stage"),
            self._race,
            partial(self._killed, "killed final", "after_final"),
            self._life_cycle,
        ]
        if "future" in self._destination.quiet_statuses:
            scenarios.append(self._scheduled)
        return scenarios

    def _scheduled(self) -> None:
        with self._trial.check("scheduled") as check:
            if self._posts.status != self._destination.quiet_statuses[0]:
                raise Undecided(
                    "This user may not schedule a post. Run the canary as a user who may publish."
                )
            job = self._posts.job("scheduled", status="future", date=_far_ahead())
            first = self._publish(check, "first", job, "scheduled first")
            retry = self._publish(check, "retry", job, "scheduled retry")
            post = self._trial.the_one_post(job, first, retry)
            check.detail = f"a retry with no ledger adopted post {post.id}"

    def late_redelivery(self) -> None:
        """Deliver a job's first version again, after its correction and after its takedown."""
        with self._trial.check("late") as check:
            job = self._posts.job("late")
            quiet_statuses = self._destination.quiet_statuses
            if self._posts.status == quiet_statuses[0] == "draft" and "future" in quiet_statuses:
                # A draft cannot be taken down.
                job = self._posts.job("late", status="future", date=_far_ahead())
            first = _version_of(job, revision=1)
            second = _version_of(job, revision=2, html=f"{job.article.html}<p>{_CORRECTION}</p>")
            for version in (first, second):
                _raise_if_error(self._update(check, "first", version, "late"))
            post = self._redeliver(check, first)
            if _CORRECTION not in post.body:
                raise Disproved(f"A late delivery put the first version back on post {post.id}.")
            check.detail = f"post {post.id} kept its second version"

            if job.article.status == "draft" or not has_capability(self._destination, Statuses):
                check.detail += "; no takedown could be tried"
                return
            with self._trial.publisher(check, "first", self._folder / "late", _LATE_GRACE) as ours:
                ours.set_status(job.job_id, "draft", revision=3)
            post = self._redeliver(check, first)
            if post.status != "draft" or _CORRECTION not in post.body:
                raise Disproved(f"A late delivery changed post {post.id} after its takedown.")
            check.detail += ", and stayed down"

    def _redeliver(self, check: Check, job: Job) -> Copy:
        """Deliver the job to a worker with its ledger, and to another. Return the post after."""
        for ledger in ("late", "late elsewhere"):
            result = self._update(check, "retry", job, ledger)
            if not isinstance(result, Conflict):  # which has written nothing either
                _raise_if_error(result)
        return self._trial.the_one_post(job)

    def _update(self, check: Check, actor: str, job: Job, ledger: str) -> Result:
        path = self._folder / ledger
        return self._trial.publish(check, actor, job, path, _LATE_GRACE, if_changed="update")

    def _killed(self, name: str, moment: Moment) -> None:
        with self._trial.check(name) as check:
            job = self._posts.job(name)
            self._trial.crash(check, job, self._folder / name, self._grace, moment)
            result = self._publish(check, "retry", job, name)
            post = self._trial.the_one_post(job, result)
            verb = "adopted" if result.outcome == "adopted" else "finished"
            check.detail = f"1 post; the retry {verb} {post.id}"

    def _race(self) -> None:
        with self._trial.check("race") as check, ThreadPoolExecutor(RACERS) as pool:
            job = self._posts.job("race")
            gate = threading.Barrier(RACERS)
            racers = []
            for number in range(1, RACERS + 1):
                # With a ledger each, no lease keeps them apart: only the site can.
                options = {"ledger": self._folder / f"race {number}", **self._trial.marker_options}
                order = Order(self._destination, job, options, wait_at="before_stage")
                note = partial(check.note, f"writer {number}")
                racers.append(pool.submit(run_worker, order, note, gate))
            results = [racer.result() for racer in racers]
            post = self._trial.the_one_post(job, *results)
            check.detail = f"1 post; all {RACERS} returned {post.id}"

    def _life_cycle(self) -> None:
        """Take one post through a lost reply, a lost ledger, the trash and deletion."""
        job = self._posts.job("life")
        session = self._destination.open(writing=True)
        post = self._lost_reply(job)
        if post:
            self._lost_ledger(job, post)
            self._trashed(session, job, post)
            self._deleted(session, job, post)

    def _lost_reply(self, job: Job) -> Copy | None:
        post = None
        with self._trial.check("lost reply") as check:

            def lose() -> None:
                check.note("first", "crash", "the site's reply is dropped")
                lose_reply()

            faults: dict[Moment, Callable[[], None]] = {"after_stage": lose, "after_final": lose}
            ledger = self._folder / "life"
            result = self._trial.publish(check, "first", job, ledger, self._grace, faults)
            post = self._trial.the_one_post(job, result)
            check.detail = f"1 post, {post.id}"
        return post

    def _lost_ledger(self, job: Job, post: Copy) -> None:
        with self._trial.check("lost ledger") as check:
            result = self._publish(check, "retry", job, "life lost")
            self._trial.the_one_post(job, result)
            check.detail = f"1 post; the retry adopted {post.id}"

    def _trashed(self, session: Session, job: Job, post: Copy) -> None:
        with self._trial.check("trash") as check:
            check.note("person", "person", f"removes post {post.id}")
            [error] = require(session, Removal).remove([post])
            _raise_if_error(error)
            result = self._publish(check, "retry", job, "life trash")
            self._trial.the_one_post(job)
            if result.post_id != post.id:
                _raise_if_error(result)
                raise Disproved("The retry made a new post.")
            check.detail = f"a retry with no ledger found {post.id} and wrote nothing"

    def _deleted(self, session: Session, job: Job, post: Copy) -> None:
        with self._trial.check("deleted") as check:
            check.note("person", "person", f"deletes post {post.id} for good")
            [error] = require(session, Drafts).discard([post])
            _raise_if_error(error)
            result = self._publish(check, "retry", job, "life")
            if not isinstance(result, Removed):
                _raise_if_error(result)
                raise Disproved("The deleted post was made again.")
            check.detail = "the retry reported it removed"

    def _publish(self, check: Check, actor: str, job: Job, ledger: str) -> Result:
        return self._trial.publish(check, actor, job, self._folder / ledger, self._grace)


def _far_ahead() -> datetime:
    return datetime.now(UTC) + timedelta(days=3650)


def _version_of(job: Job, **fields: object) -> Job:
    return Job(job.job_id, job.article.model_copy(update=fields))


def _raise_if_error(answer: object) -> None:
    if isinstance(answer, PressonceError):
        raise answer
