"""Processes that share nothing but the site."""

import random
import threading
import time
from contextlib import ExitStack

import pytest
from support import Worker, assert_one_post, crash, new_job, publish, side_by_side, step_of

from pressonce.destinations.wordpress.companion.packaging import plugin_source
from pressonce.testing import Proxy, Request


def race(site, destinations, job, folder, *, grace=30, kill=()):
    """Hold every writer until all have finished their first lookup and are about to write."""
    gate = threading.Barrier(len(destinations))
    with ExitStack() as stack:
        workers = []
        for n, destination in enumerate(destinations):

            def rule(request, first=threading.Lock()):  # noqa: B008
                if request.is_write and first.acquire(blocking=False):
                    gate.wait(60)
                    for victim, delay in kill:
                        threading.Timer(delay, workers[victim].kill).start()
                return request.forward()

            proxy = stack.enter_context(Proxy(site.port, rule))
            workers.append(
                Worker(
                    destination(proxy.url), [job], ledger=folder / f"{job.job_id}-{n}", grace=grace
                )
            )
        return [results[0] for worker in workers if (results := worker.results())]


@pytest.fixture
def rounds(request):
    return range(request.config.getoption("--rounds"))


def test_eight_writers_make_one_post(site, connect, rounds, tmp_path):
    for _ in rounds:
        job = new_job()
        receipts = race(site, [connect] * 8, job, tmp_path)
        assert sorted(receipt.outcome for receipt in receipts) == ["adopted"] * 7 + ["created"]
        assert_one_post(site, job, *receipts)


@pytest.mark.parametrize("users", [("author", "author2"), ("author", "editor")], ids="+".join)
def test_two_users_make_one_post(site, connect, rounds, tmp_path, users):
    for _ in rounds:
        job = new_job()
        writers = [lambda url, user=user: connect(url, user) for user in users * 4]
        receipts = race(site, writers, job, tmp_path)
        assert len(receipts) == 8
        assert_one_post(site, job, *receipts)


def test_writers_that_are_killed_at_random_make_one_post(site, connect, rounds, tmp_path):
    for seed in rounds:
        job, chance = new_job(), random.Random(seed)
        kills = [(victim, chance.uniform(0, 1.0)) for victim in chance.sample(range(8), 5)]
        receipts = race(site, [connect] * 8, job, tmp_path, grace=6, kill=kills)
        assert len(receipts) >= 3
        # A dead writer's create may land after the others have finished. The next run clears it.
        receipts += Worker(connect(site.url), [job], ledger=tmp_path / f"{seed}-next").results()
        assert_one_post(site, job, *receipts)


def test_waiters_that_all_see_a_draft_go_stale_fire_the_hooks_once(site, proxy, rounds, tmp_path):
    for _ in rounds:
        job = new_job()
        crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "dead")
        time.sleep(7.5)
        receipts = race(site, [lambda url: site.destination(url=url)] * 6, job, tmp_path, grace=6)
        assert len(receipts) == 6
        assert_one_post(site, job, *receipts)
        assert site.creates(job.job_id) == 1


def test_threads_that_share_a_publisher_send_one_create(site, publisher, job):
    shared = publisher(grace=30)
    assert_one_post(site, job, *side_by_side(lambda _: publish(shared, job), range(8), threads=8))
    assert site.creates(job.job_id) == 1


def test_overlapping_batches_in_opposite_order_make_one_post_each(site, connect, tmp_path):
    jobs = [new_job() for _ in range(60)]
    workers = [
        Worker(connect(site.url), jobs[::way], ledger=tmp_path / str(way)) for way in (1, -1)
    ]
    forward, backward = (worker.results() for worker in workers)
    for job, *receipts in zip(jobs, forward, reversed(backward), strict=True):
        assert_one_post(site, job, *receipts)


@pytest.mark.parametrize("step", ["stage", "promote"])
@pytest.mark.parametrize("fault", ["cut off", "half applied", "killed"])
def test_a_broken_batch_makes_one_post_each(site, proxy, publisher, tmp_path, step, fault):
    jobs, first = [new_job() for _ in range(20)], threading.Lock()
    die_halfway = """add_action('save_post_post', function () {
        static $saves = 0;
        if (isset($_SERVER['HTTP_X_DIE']) && ++$saves === 3) { exit; }
    });"""

    def rule(request):
        if step_of(request) != step or not first.acquire(blocking=False):
            return request.forward()
        if fault == "half applied":
            request.headers["x-die"] = "1"
        reply = request.forward()
        reply.body = reply.body[: len(reply.body) // 2]
        return worker.kill() if fault == "killed" else reply

    with site.plugin(die_halfway):
        proxy.rule = rule
        worker = Worker(site.destination(url=proxy.url), jobs, ledger=tmp_path / "ledger", grace=9)
        results = worker.results()
        assert first.locked()
        proxy.rule = Request.forward
        if fault == "killed":
            results = publisher(grace=9).publish_many(jobs)
    for job, receipt in zip(jobs, results, strict=True):
        assert_one_post(site, job, receipt)


@pytest.mark.parametrize("has_companion", [False, True], ids=["stock", "companion"])
def test_writers_on_different_transports_make_one_post(site, rounds, tmp_path, has_companion):
    ways = [{"xmlrpc": True}, {"companion": False}, {}] * 2
    with site.plugin(plugin_source() if has_companion else ""):
        for _ in rounds:
            job = new_job()
            writers = [lambda url, way=way: site.destination(url=url, **way) for way in ways]
            assert_one_post(site, job, *race(site, writers, job, tmp_path))
