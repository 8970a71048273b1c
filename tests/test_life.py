"""A post's whole life, from a queue that delivers each message three times to workers that die.

A job's first deliveries come in order, as from a queue that retries a message until it is done.
Its redeliveries come at any time after that. A person works on the same posts meanwhile.
"""

import base64
import json
import random
import threading
import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from support import GRACE, _forks, changed, new_job, side_by_side, tags_of, times_made_public

from pressonce import Conflict, Job, PressonceError, Publisher, Receipt
from pressonce.testing import Request

WORKERS = 8
BATCH = 10
DELIVERIES_FOR_EACH_KILL = 90
DRAFT, EDIT, APPROVAL, CORRECTION, TAKEDOWN = STAGES = range(1, 6)
"""Each stage's number is the revision of its message."""
THEIRS = "An editor wrote this."
EDITS = [
    # What the person changes, and before which of our writes.
    ("title", EDIT),
    ("title", APPROVAL),
    ("body", APPROVAL),
    ("body", CORRECTION),
    ("excerpt", CORRECTION),
    ("excerpt", TAKEDOWN),
    (None, None),
]


@dataclass
class Life:
    job: Job
    last_status: str
    edited_field: str | None
    edited_before: int | None
    is_edit_last_minute: bool
    """The person saves between our look and our write."""
    was_edited: bool = False

    def message(self, stage):
        """Return the job as it is at this stage, or the status to give it."""
        html = self.job.article.html
        if stage == APPROVAL:
            return "publish"
        if stage == TAKEDOWN:
            return self.last_status
        if stage == DRAFT:
            return changed(self.job, revision=stage)
        if stage == EDIT:
            return changed(self.job, revision=stage, html=f"{html}<p>Edited.</p>", tags=["edited"])
        html = f"{html}<p>Corrected.</p>"
        return changed(self.job, revision=stage, html=html, tags=["corrected"], status="publish")


class Delivery(NamedTuple):
    life: Life
    stage: int
    is_first: bool

    @property
    def job_id(self):
        return self.life.job.job_id

    @property
    def is_article(self):
        return self.stage not in (APPROVAL, TAKEDOWN)


class Queue:
    def __init__(self, lives, chance):
        self.done = []
        self._total = 3 * len(STAGES) * len(lives)
        self._ready = [Delivery(life, DRAFT, is_first=True) for life in lives]
        self._chance = chance
        self._lock = threading.Lock()

    @property
    def is_finished(self):
        return len(self.done) == self._total

    def take(self):
        """Return a random status change, or a batch of articles of different jobs."""
        with self._lock:
            self._chance.shuffle(self._ready)
            batch = self._ready[:1]
            if batch and batch[0].is_article:
                articles = {each.job_id: each for each in self._ready if each.is_article}
                batch = list(articles.values())[:BATCH]
            for delivery in batch:
                self._ready.remove(delivery)
            return batch

    def retry(self, delivery):
        with self._lock:
            self._ready.append(delivery)

    def finish(self, delivery, result):
        with self._lock:
            self.done.append((delivery, result))
            if delivery.is_first:
                self._ready += [delivery._replace(is_first=False)] * 2
            if delivery.is_first and delivery.stage != TAKEDOWN:
                self._ready.append(delivery._replace(stage=delivery.stage + 1))


def serve(pipe, destination, ledger):
    """A worker. Before each write it names the job, and waits for the test to let it go on."""

    def pause_before_a_write(event):
        if event.step in ("stage", "promote", "update"):
            pipe.send(event.job_id)
            pipe.recv()

    options = {"ledger": ledger, "grace": GRACE, "on_event": pause_before_a_write}
    with Publisher(destination, **options) as publisher:
        while batch := pipe.recv():
            pipe.send(handle(publisher, batch))


def handle(publisher, batch):
    first = batch[0]
    if first.is_article:
        jobs = [each.life.message(each.stage) for each in batch]
        return publisher.publish_many(jobs, if_changed="update")
    try:
        status = first.life.message(first.stage)
        return [publisher.set_status(first.job_id, status, revision=first.stage)]
    except PressonceError as error:
        return [error]


def edit_as_a_person(site, life):
    """Over REST, as the block editor does, and as another user."""
    [post] = site.posts(life.job.job_id)
    fields = {life.edited_field: THEIRS}
    if life.edited_field == "body":
        fields = {"content": f"<p>{THEIRS}</p>{post['post_content']}"}
    login = base64.b64encode(f"administrator:{site.passwords['administrator']}".encode()).decode()
    headers = {"authorization": f"Basic {login}", "content-type": "application/json"}
    target = f"/?rest_route=/wp/v2/posts/{post['ID']}&_fields=id"
    reply = Request("POST", target, headers, json.dumps(fields).encode(), site.port).forward()
    assert reply.status == 200, reply.body
    life.was_edited = True


class Orchestrator:
    """Feeds the queue to real processes, kills some as they write, and lets the person act."""

    def __init__(self, site, lives, ledger):
        self._chance = random.Random(15)
        self.queue = Queue(lives, self._chance)
        self.kills = 0
        self.deferred = 0
        self._site = site
        self._ledger = ledger
        self._give_up_at = time.monotonic() + 180 + 10 * len(lives)

    def keep_a_worker_busy(self, _slot):
        while self._is_running():
            pipe, theirs = _forks.Pipe()
            arguments = (theirs, self._site.destination(), self._ledger)
            process = _forks.Process(target=serve, args=arguments, daemon=True)
            process.start()
            theirs.close()
            try:
                self._feed_until_killed(pipe)
            finally:
                process.kill()
                process.join()

    def _is_running(self):
        return not self.queue.is_finished and time.monotonic() < self._give_up_at

    def _feed_until_killed(self, pipe):
        while self._is_running():
            batch = self.queue.take()
            if not batch:
                time.sleep(0.05)
                continue
            results = self._deliver(pipe, batch)
            if results is None:
                for delivery in batch:
                    self.queue.retry(delivery)
                return
            for delivery, result in zip(batch, results, strict=True):
                if isinstance(result, Receipt) or not result.retryable:
                    self.queue.finish(delivery, result)
                else:
                    self.deferred += 1
                    self.queue.retry(delivery)

    def _deliver(self, pipe, batch):
        """Return the results, or None if the worker is to be killed now."""
        by_job = {delivery.job_id: delivery for delivery in batch}
        for delivery in batch:
            self._let_the_person_act(delivery, is_last_minute=False)
        pipe.send(batch)
        while isinstance(heard := pipe.recv(), str):
            self._let_the_person_act(by_job[heard], is_last_minute=True)
            pipe.send("go on")
            is_kill_due = self.kills * DELIVERIES_FOR_EACH_KILL < len(self.queue.done)
            if is_kill_due:
                self.kills += 1
                time.sleep(self._chance.uniform(0, 0.1))  # before, during or after the write
                return None
        return heard

    def _let_the_person_act(self, delivery, *, is_last_minute):
        life = delivery.life
        is_due = delivery.is_first and delivery.stage == life.edited_before
        if is_due and is_last_minute == life.is_edit_last_minute and not life.was_edited:
            edit_as_a_person(self._site, life)


def new_life(number):
    field, stage = EDITS[number % len(EDITS)]
    last_status = ("draft", "trash", "private")[number % 3]
    job = new_job(status="draft", tags=["drafted"])
    return Life(job, last_status, field, stage, is_edit_last_minute=number % 2 == 1)


def assert_last_intended_state(site, life):
    [post] = site.posts(life.job.job_id)
    assert (post["post_status"], times_made_public(site, life.job)) == (life.last_status, 1)
    assert life.was_edited == bool(life.edited_field)
    if life.edited_field == "body":  # so the correction was a conflict
        assert THEIRS in post["post_content"]
        assert "Edited." in post["post_content"]
        return
    assert "Corrected." in post["post_content"]
    assert tags_of(site, post["ID"]) == {"corrected"}
    if life.edited_field:
        assert post[f"post_{life.edited_field}"] == THEIRS


@pytest.mark.timeout(0)  # it has a limit of its own, which grows with --jobs
@pytest.mark.parametrize("way", ["rest", "companion"], indirect=True)
def test_each_post_ends_as_last_intended_with_one_publish_hook_and_no_edit_lost(
    site, way, tmp_path, request
):
    lives = [new_life(number) for number in range(request.config.getoption("--jobs"))]
    orchestrator = Orchestrator(site, lives, tmp_path / "ledger")
    side_by_side(orchestrator.keep_a_worker_busy, range(WORKERS), threads=WORKERS)

    done = orchestrator.queue.done
    outcomes = Counter(result.outcome for _, result in done)
    edits = sum(life.was_edited for life in lives)
    print(f"{len(lives)} jobs, {len(done)} deliveries: {dict(outcomes)}")
    print(f"{orchestrator.kills} kills, {orchestrator.deferred} deferred, {edits} edits")
    assert orchestrator.queue.is_finished
    assert orchestrator.kills
    for delivery, result in done:
        is_contested = delivery.stage == CORRECTION and delivery.life.edited_field == "body"
        if is_contested and delivery.is_first:
            assert isinstance(result, Conflict), (delivery, result)
        elif not is_contested:
            assert isinstance(result, Receipt), (delivery, result)
    for life in lives:
        assert_last_intended_state(site, life)
