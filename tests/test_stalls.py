"""Slow sites, wrong clocks and busy ledgers, counted in the site's database and hook log.

Times are scaled down together: a grace period of 3 s stands for 30 s, and so on.
"""

import itertools
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from email.utils import formatdate

import pytest
from support import GRACE, LEAN, assert_one_post, crash, new_job, publish, step_of
from test_races import race

from pressonce import Publisher
from pressonce.destinations.wordpress.companion.packaging import plugin_source
from pressonce.testing import Proxy, Reply, ThrowawayWordPress, wordpress

SLOW_HOOKS = """
add_action('transition_post_status', function ($new, $old, $post) {
    if ('publish' === $new && str_starts_with($post->post_title, 'Slow')) { sleep(%d); }
}, 10, 3);
"""


class Gateway:
    """A proxy rule that answers 504 after so many seconds, while PHP goes on."""

    def __init__(self, seconds):
        self.seconds = seconds
        self._pool = ThreadPoolExecutor(64)

    def __call__(self, request):
        reply = self._pool.submit(request.forward)
        if wait([reply], self.seconds).done:
            return reply.result()
        return Reply(504, b"Gateway Timeout")

    def wait_for_php(self):
        self._pool.shutdown()


def slow_job():
    return new_job(title=f"Slow {new_job().job_id}")


def unpublished(site):
    """The posts that went from live to any other status."""
    return site.sql(
        "SELECT post_id FROM witness WHERE old_status = 'publish' AND new_status <> 'publish'"
    )


@pytest.fixture(scope="module")
def site(need):
    """A small host."""
    need(wordpress.CACHE)
    with ThrowawayWordPress(plugins=[LEAN], php_workers=6) as site:
        yield site


@pytest.fixture(autouse=True)
def _empty_site(site):
    site.sql("DELETE FROM wp_posts")
    site.sql("DELETE FROM witness")


@pytest.mark.parametrize("has_companion", [False, True], ids=["stock", "companion"])
@pytest.mark.parametrize("quick_posts", [0, 8], ids=["from the start", "after quick posts"])
def test_slow_hooks_behind_a_gateway_fire_once(site, tmp_path, has_companion, quick_posts):
    jobs = [new_job() for _ in range(quick_posts)] + [slow_job() for _ in range(16)]
    gateway = Gateway(3)
    with (
        site.plugin(SLOW_HOOKS % 2),
        site.plugin(plugin_source() if has_companion else ""),
        Proxy(site.port, gateway) as proxy,
        Publisher(site.destination(url=proxy.url), ledger=tmp_path / "l", grace=3) as publisher,
    ):
        receipts = publisher.publish_many(jobs)
        gateway.wait_for_php()
    for job, receipt in zip(jobs, receipts, strict=True):
        assert_one_post(site, job, receipt)
    assert not unpublished(site)


@pytest.mark.parametrize("seconds_ahead", [60, -60], ids=["ahead", "behind"])
def test_a_wrong_date_header_lets_no_racer_take_a_fresh_draft(site, tmp_path, job, seconds_ahead):
    def cdn(request):
        if step_of(request) == "promote":
            time.sleep(2)  # so that each loser surely sees the winner's draft
        reply = request.forward()
        reply.headers = [pair for pair in reply.headers if pair[0].lower() != "date"]
        reply.headers.append(("Date", formatdate(time.time() + seconds_ahead, usegmt=True)))
        return reply

    with Proxy(site.port, cdn) as proxy:
        racers = [lambda url: site.destination(url=url)] * 4
        receipts = race(proxy, racers, job, tmp_path)
        assert "claim" not in map(step_of, proxy.requests)
        assert sorted(receipt.outcome for receipt in receipts) == ["adopted"] * 3 + ["created"]
        assert_one_post(site, job, *receipts)

        # Nor does it keep an abandoned draft from going stale.
        abandoned = new_job()
        destination = site.destination(url=proxy.url)
        crash(destination, proxy, abandoned, "stage", ledger=tmp_path / "dead")
        with Publisher(destination, ledger=tmp_path / "retry", grace=3, timeout=40) as publisher:
            assert_one_post(site, abandoned, publish(publisher, abandoned))


@pytest.mark.parametrize("nth_write", [1, 2], ids=["to take the lease", "to note the deletion"])
def test_reap_that_waits_for_a_busy_ledger_spares_the_post_that_went_live(
    site, proxy, publisher, tmp_path, job, monkeypatch, nth_write
):
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "dead")
    reaper = publisher("reaper")
    reaper.ledger.change([], lambda change: None)  # creates the file
    other_program = sqlite3.connect(tmp_path / "reaper", check_same_thread=False)
    is_waiting = threading.Event()
    writes = itertools.count(1)
    change = reaper.ledger.change

    def lock_before_the_nth_write(keys, edit):
        if next(writes) == nth_write:
            other_program.execute("BEGIN IMMEDIATE")
            is_waiting.set()
        return change(keys, edit)

    monkeypatch.setattr(reaper.ledger, "change", lock_before_the_nth_write)
    with ThreadPoolExecutor() as background, closing(other_program):
        reaping = background.submit(reaper.reap, apply=True)
        assert is_waiting.wait(60)
        receipt = publish(publisher("retry"), job)
        assert not reaping.done()
    assert not any(surplus.is_removed for surplus in reaping.result())
    assert_one_post(site, job, receipt)


def test_a_slow_writer_whose_draft_a_rival_discarded_starts_over(site, tmp_path, job):
    left_by_the_rival = []

    def reap_before_the_next_look(request):
        if not request.is_write and site.posts(job.job_id):
            with one_at_a_time:
                if not left_by_the_rival:
                    rival.reap(apply=True)
                    left_by_the_rival.append(site.posts(job.job_id))
        return request.forward()

    one_at_a_time = threading.Lock()
    with (
        Proxy(site.port, reap_before_the_next_look) as proxy,
        Publisher(site.destination(url=proxy.url), ledger=tmp_path / "slow", grace=GRACE) as slow,
        Publisher(site.destination(), ledger=tmp_path / "rival", grace=GRACE) as rival,
    ):
        receipt = publish(slow, job)
    assert left_by_the_rival == [[]]
    assert site.creates(job.job_id) == 2
    assert_one_post(site, job, receipt)
