"""Kills and lost, late and stalled writes, counted in the site's database and hook log."""

import threading
import time

import pytest
from support import (
    GRACE,
    Worker,
    assert_one_post,
    at,
    crash,
    drop_reply,
    kill_at_each_request,
    new_job,
    publish,
    side_by_side,
    step_of,
)

from pressonce import Publisher
from pressonce.testing import Proxy, Reply

STALL = """
add_filter('wp_insert_post_data', function ($data) {
    if (isset($_SERVER['HTTP_X_STALL'])) { sleep(2); }
    return $data;
});
add_action('add_post_meta', function ($id, $name) {
    if (isset($_SERVER['HTTP_X_STALL']) && 'publication_key' === $name) { sleep(2); }
}, 10, 2);
"""


@pytest.mark.parametrize(
    ("way", "moment", "ledger"),
    [
        *(
            ("rest", moment, ledger)
            for moment in ("before", "after")
            for ledger in ("same", "lost")
        ),
        *(
            (way, *case)
            for way in ("xmlrpc", "companion")
            for case in (("before", "same"), ("after", "lost"))
        ),
    ],
    indirect=["way"],
)
def test_a_kill_at_any_request_leaves_one_post(site, connect, way, tmp_path, moment, ledger):
    kills = {"moment": moment, "ledger": ledger, "writes_only": way != "rest"}
    for job, receipt in kill_at_each_request(site, connect, new_job, tmp_path, **kills):
        assert_one_post(site, job, receipt)
        assert site.creates(job.job_id) == 1


def test_a_final_post_is_adopted_without_waiting_for_the_dead_workers_lease(
    site, proxy, publisher, job, tmp_path
):
    crash(
        site.destination(url=proxy.url),
        proxy,
        job,
        "promote",
        ledger=tmp_path / "ledger",
        grace=3600,
    )
    steps = []
    receipt = publish(publisher(grace=3600, on_event=lambda event: steps.append(event.step)), job)
    assert steps == ["adopted"]
    assert_one_post(site, job, receipt)


def late(request):
    threading.Timer(2, request.forward).start()
    return Reply(504, b"Gateway Timeout")


def stalled(request):
    request.headers["x-stall"] = "1"
    threading.Thread(target=request.forward).start()
    time.sleep(0.3)
    return Reply(504, b"Gateway Timeout")


@pytest.mark.parametrize("fault", [drop_reply, late, stalled])
def test_each_write_may_go_unanswered(site, connect, tmp_path, fault):
    with Proxy(site.port) as proxy:
        Worker(connect(proxy.url), [new_job()], ledger=tmp_path / "count").results()
    steps = [step_of(request) for request in proxy.writes]
    # A takeover is a write too, where a crash can leave a draft behind.
    steps += ["claim"] if "promote" in steps else []

    def scenario(step):
        job, struck = new_job(), []
        with Proxy(site.port) as proxy:
            if step == "claim":
                crash(connect(proxy.url), proxy, job, "stage", ledger=tmp_path / "dead")
            proxy.rule = at(step, lambda request: struck.append(request) or fault(request))
            with Publisher(connect(proxy.url), ledger=tmp_path / step, grace=9) as publisher:
                receipt = publish(publisher, job)
            time.sleep(2.5)  # whatever was still running has now landed
        assert struck
        assert_one_post(site, job, receipt)
        assert receipt.stamps == ("marker", "metadata")
        assert site.creates(job.job_id) == 1

    with site.plugin(STALL):
        side_by_side(scenario, steps)


@pytest.mark.parametrize("fault", [drop_reply, late, stalled])
def test_a_discard_may_go_unanswered(site, proxy, publisher, job, fault):
    def twice(request):  # as a load balancer does when it retries
        request.forward()
        proxy.rule = at("discard", fault)
        return request.forward()

    proxy.rule = at("stage", twice)
    receipt = publish(publisher(grace=9), job)
    assert site.creates(job.job_id) == 2
    assert_one_post(site, job, receipt)


def test_a_create_that_saved_only_its_custom_fields_is_no_copy(
    site, proxy, publisher, job, monkeypatch
):
    monkeypatch.setattr(
        "pressonce.destinations.wordpress.lookup.key_index._CHEAP_SEARCH", 0
    )  # so that it reads each new id
    # Other fields are saved before the key, and only a row with the key could pass for a copy.
    die = """add_action('added_post_meta', fn($id, $post_id, $name) =>
        isset($_SERVER['HTTP_X_DIE']) && 'publication_key' === $name && exit, 99, 3);"""
    proxy.rule = at(
        "stage", lambda request: request.headers.update({"x-die": "1"}) or drop_reply(request)
    )
    with site.plugin(die):
        worker = publisher(destination=site.destination(url=proxy.url, xmlrpc=True))
        receipt = publish(worker, job)
    holders = (
        "SELECT post_status FROM wp_posts JOIN wp_postmeta ON ID = post_id "
        "WHERE meta_value = %s ORDER BY ID"
    )
    assert {row["post_status"] for row in site.sql(holders, receipt.key)} == {
        "auto-draft",
        "publish",
    }
    assert_one_post(site, job, receipt)


def test_a_write_that_never_arrived_is_sent_again_only_after_the_grace_period(
    site, proxy, publisher, job
):
    times = []

    def lose_the_first(request):
        if step_of(request) == "promote":
            times.append(time.monotonic())
        return None if step_of(request) == "promote" and len(times) == 1 else request.forward()

    proxy.rule = lose_the_first
    assert_one_post(site, job, publish(publisher(), job))
    assert times[1] - times[0] >= GRACE


def test_a_create_that_lands_after_the_post_is_live_is_swept_by_recover(
    site, proxy, publisher, job
):
    held_back = []
    proxy.rule = at("stage", held_back.append)
    worker = publisher()
    receipt = publish(worker, job)
    held_back[0].forward()
    assert [post["post_status"] for post in site.posts(job.job_id)] == ["publish", "draft"]
    assert [result.outcome for result in worker.recover()] == ["found"]
    assert_one_post(site, job, receipt)
    assert worker.recover() == []


def test_recover_records_what_is_final_and_never_creates_or_promotes(
    site, proxy, publisher, tmp_path
):
    jobs = {"found": new_job(), "staged": new_job(), "absent": new_job()}
    destination, ledger = site.destination(url=proxy.url), tmp_path / "ledger"
    crash(destination, proxy, jobs["found"], "promote", ledger=ledger)
    crash(destination, proxy, jobs["staged"], "stage", ledger=ledger)
    crash(destination, proxy, jobs["absent"], "stage", after=False, ledger=ledger)
    proxy.requests.clear()
    worker = publisher()
    assert {result.outcome: result.job_id for result in worker.recover()} == {
        k: j.job_id for k, j in jobs.items()
    }
    assert not proxy.writes
    assert_one_post(site, jobs["found"], worker.receipt(jobs["found"].job_id))
