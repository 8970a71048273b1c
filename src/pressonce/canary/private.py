"""The default canary. Nothing it makes is public, and it takes all of it away again."""

from __future__ import annotations

import re
import secrets
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from pressonce._util.batches import answers
from pressonce.canary.faults import Moment, lose_reply
from pressonce.canary.results import Check, Report
from pressonce.canary.trial import Disproved, Listener, Trial, Undecided, Weak, refuse_if_alarmed
from pressonce.canary.worker import Order, run_worker
from pressonce.destinations.capabilities import Drafts, Listing, Removal, require
from pressonce.destinations.protocol import Answer, Query, Submission
from pressonce.errors import InvalidInput, PressonceError, Removed
from pressonce.model.article import Article, Job, Status
from pressonce.model.copy import Copy
from pressonce.model.key import key_for
from pressonce.model.receipt import Result
from pressonce.publisher import Publisher

_TITLE = "pressonce canary"
_OUR_TITLE = re.compile(rf"{_TITLE} [0-9a-f]{{8}} [a-z ]+")
_RACERS = 4
_PROMISES = {
    "marker": "The marker survives saving",
    "draft": "A lookup sees drafts",
    "metadata": "The metadata stamp holds",
    "routes": "Each route goes miss, write, hit",
    "scheduled": "A lookup sees scheduled posts",
    "killed staged": "A worker is killed after staging",
    "killed final": "A worker is killed before its receipt",
    "lost reply": "A reply is lost",
    "lost ledger": "The ledger is lost",
    "race": f"{_RACERS} writers race",
    "trash": "A lookup sees removed posts",
    "deleted": "A deleted post is not re-armed",
    "cleanup": "Nothing is left behind",
}


def run_canary(publisher: Publisher, *, on_change: Listener | None = None) -> Report:
    """Try `publisher`'s destination with real faults. Its ledger is only read."""
    destination = publisher.destination
    if not destination.quiet_statuses:
        raise InvalidInput(
            f"Every post on {destination.address} is public, so only a --live canary can run there."
        )
    publisher.check_writer()
    refuse_if_alarmed(publisher)
    names = [
        name for name in _PROMISES if name != "scheduled" or "future" in destination.quiet_statuses
    ]
    report = Report(destination.address, [Check(name, _PROMISES[name]) for name in names])
    with tempfile.TemporaryDirectory(prefix="pressonce-canary-") as folder:
        Canary(Trial(destination, report, on_change, publisher.options.label), Path(folder)).run()
    return report


class Canary:
    def __init__(self, trial: Trial, folder: Path) -> None:
        self._trial, self._destination, self._folder = trial, trial.destination, folder
        self._run = secrets.token_hex(4)
        self._status: Status = self._destination.quiet_statuses[0]
        self._grace = 30.0
        self._made: dict[str, Copy] = {}
        self._keys: set[str] = set()

    def run(self) -> None:
        scenarios = [
            self._killed_staged,
            self._race,
            self._killed_final,
            self._life,
            self._scheduled,
        ]
        pool = ThreadPoolExecutor(3)
        try:
            if self._basics():
                for done in [pool.submit(scenario) for scenario in scenarios]:
                    done.result()
        finally:
            # Writes that are under way are left to land, so that the cleanup finds them.
            self._trial.stopping.set()
            pool.shutdown(cancel_futures=True)
            self._clean_up()
            self._trial.close("Not run, as an earlier step did not pass.")

    def _job(self, name: str, *, status: Status | None = None, date: datetime | None = None) -> Job:
        title = f"{_TITLE} {self._run} {name}"
        html = f"<p>Canary {self._run} {name} tests automated publishing. It is not public, and may be deleted.</p>"
        self._keys.add(key_for(title))
        return Job(title, Article(title=title, html=html, status=status or self._status, date=date))

    def _basics(self) -> bool:
        """One post by hand, step by step, so that a failure names its cause."""
        trial, session = self._trial, self._destination.open(writing=True)
        with trial.check("marker") as check:
            for self._status in self._destination.quiet_statuses[:2]:  # noqa: B020
                job = self._job("basics")
                key, article = key_for(job.job_id), job.article
                submission = Submission(
                    key, article, article.fingerprint, trial.label, secrets.token_hex(4)
                )
                if not (refusal := session.check([article])[0] or session.prepare([submission])[0]):
                    break
            query = Query(key, article)
            before, _ = session.routes(query), session.look([query])
            started = time.monotonic()
            draft = self._kept(refusal or session.stage([submission])[0])
            if "marker" not in draft.stamps:
                raise Disproved(
                    "The site removed the visible marker, so a retry could not find the post."
                )
            check.detail = f"read back from post {draft.id}"
        if check.state != "pass":
            return False
        with trial.check("draft") as check:
            if not (seen := session.look([query])[0].copies):
                raise Disproved(
                    f"A lookup missed post {draft.id} just after it was saved: lookups are stale or filtered."
                )
            # A claim and a look must fit well into a third of the grace period, with other checks running.
            self._grace = max(4.0, 9 * (time.monotonic() - started))
            post = self._kept(
                require(session, Drafts).promote([(seen[0], submission)])[0]
                if draft.state == "staged"
                else draft
            )
            check.detail = f"found post {draft.id} at once"
        if check.state != "pass":
            return False
        with trial.check("metadata") as check:
            if "metadata" not in post.stamps:
                weakness = "Only the marker identifies a post here, and an editor can delete it."
                raise Weak(f"{weakness} {self._destination.stamp_advice}".strip())
            check.detail = f"read back from post {post.id}"
        with trial.check("routes") as check:
            after = session.routes(query)
            if wrong := [name for name in after if before.get(name) or not after[name]]:
                raise Disproved(
                    f"The lookup by {' and by '.join(wrong)} is stale or filtered: it did not go miss, hit."
                )
            check.detail = ", ".join(after)
        return check.state == "pass"

    def _scheduled(self) -> None:
        if "future" not in self._destination.quiet_statuses:
            return
        with self._trial.check("scheduled") as check:
            if self._status != self._destination.quiet_statuses[0]:
                raise Undecided(
                    "This user may not schedule a post. Run the canary as a user who may publish."
                )
            job = self._job(
                "scheduled", status="future", date=datetime.now(UTC) + timedelta(days=3650)
            )
            results = [
                self._publish(check, actor, job, f"scheduled {actor}")
                for actor in ("first", "retry")
            ]
            check.detail = (
                f"a retry with no ledger adopted post {self._trial.the_one_post(job, *results).id}"
            )

    def _killed_staged(self) -> None:
        self._killed("killed staged", "after_stage")

    def _killed_final(self) -> None:
        self._killed("killed final", "after_final")

    def _killed(self, name: str, moment: Moment) -> None:
        with self._trial.check(name) as check:
            job = self._job(name)
            self._trial.crash(check, job, self._folder / name, self._grace, moment)
            result = self._publish(check, "retry", job, name)
            post = self._trial.the_one_post(job, result)
            check.detail = f"1 post; the retry {'adopted' if result.outcome == 'adopted' else 'finished'} {post.id}"

    def _race(self) -> None:
        with self._trial.check("race") as check, ThreadPoolExecutor(_RACERS) as pool:
            job, gate = self._job("race"), threading.Barrier(_RACERS)
            options = [
                {"ledger": self._folder / f"race {n}", "label": self._trial.label}
                for n in range(_RACERS)
            ]
            orders = [
                Order(self._destination, job, each, wait_at="before_stage") for each in options
            ]
            racers = [
                pool.submit(run_worker, order, partial(check.note, f"writer {n}"), gate)
                for n, order in enumerate(orders, 1)
            ]
            post = self._trial.the_one_post(job, *(racer.result() for racer in racers))
            check.detail = f"1 post; all {_RACERS} returned {post.id}"

    def _life(self) -> None:
        """One post through a lost reply, a lost ledger, the trash and deletion."""
        trial, job, session = self._trial, self._job("life"), self._destination.open(writing=True)
        post = None
        with trial.check("lost reply") as check:

            def lose() -> None:
                check.note("first", "crash", "the site's reply is dropped")
                lose_reply()

            faults: dict[Moment, Callable[[], None]] = {"after_stage": lose, "after_final": lose}
            post = trial.the_one_post(
                job, trial.publish(check, "first", job, self._folder / "life", self._grace, faults)
            )
            check.detail = f"1 post, {post.id}"
        if not post:
            return
        with trial.check("lost ledger") as check:
            trial.the_one_post(job, self._publish(check, "retry", job, "life lost"))
            check.detail = f"1 post; the retry adopted {post.id}"
        with trial.check("trash") as check:
            check.note("person", "person", f"removes post {post.id}")
            _raise_any(*require(session, Removal).remove([post]))
            result = self._publish(check, "retry", job, "life trash")
            trial.the_one_post(job)
            if result.post_id != post.id:
                raise (
                    result
                    if isinstance(result, PressonceError)
                    else Disproved("The retry made a new post.")
                )
            check.detail = f"a retry with no ledger found {post.id} and wrote nothing"
        with trial.check("deleted") as check:
            check.note("person", "person", f"deletes post {post.id} for good")
            _raise_any(*require(session, Drafts).discard([post]))
            result = self._publish(check, "retry", job, "life")
            if not isinstance(result, Removed):
                raise (
                    result
                    if isinstance(result, PressonceError)
                    else Disproved("The deleted post was made again.")
                )
            check.detail = "the retry reported it removed"

    def _publish(self, check: Check, actor: str, job: Job, ledger: str) -> Result:
        return self._trial.publish(check, actor, job, self._folder / ledger, self._grace)

    def _kept(self, answer: Answer) -> Copy:
        _raise_any(answer)
        assert isinstance(answer, Copy)
        self._made[answer.id] = answer
        return answer

    def _clean_up(self) -> None:
        """This run's posts, and those of any run that was killed."""
        with self._trial.check("cleanup") as check:
            session = self._destination.open(writing=True)
            try:
                listed = [
                    *require(session, Listing).recent(),
                    *require(session, Listing).recent(_TITLE),
                ]
            except PressonceError as error:
                raise Undecided(
                    f'Delete any post titled "{_TITLE} {self._run} …" by hand. {error}'
                ) from None
            ours = {post.id: post for post in listed if _OUR_TITLE.fullmatch(post.title)}
            posts = list((self._made | ours).values())
            errors = zip(posts, answers(require(session, Drafts).discard, posts), strict=True)
            if left := [f'{post.id} ("{post.title}"): {error}' for post, error in errors if error]:
                raise Disproved(f"Delete these posts by hand. {' '.join(left)}")
            session.forget([*self._keys, *(key_for(post.title) for post in posts)])
            if not self._destination.can_delete:
                raise Weak(
                    f"This API cannot delete. Drafts {', '.join(post.id for post in posts)} were blanked instead."
                )
            check.detail = f"{len(posts)} posts deleted"


def _raise_any(*answers: object) -> None:
    for answer in answers:
        if isinstance(answer, PressonceError):
            raise answer
