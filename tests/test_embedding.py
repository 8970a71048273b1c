"""What a program that depends on pressonce sees: asyncio, logging, and the things it tests with."""

import asyncio
import base64
import logging
import os
import subprocess
import sys
import threading

import pytest
from support import GRACE, assert_one_post, at, new_job, publish, step_of

from pressonce import AsyncPublisher, Deferred, Failed, Publisher, Removed, WordPress
from pressonce.testing import Crash
from pressonce.testing.process import free_port


def test_awaiting_does_not_block_the_loop(site, proxy, job, tmp_path):
    loop_has_run = threading.Event()
    proxy.rule = lambda request: loop_has_run.wait(30) and request.forward()

    async def main():
        async with AsyncPublisher(
            site.destination(url=proxy.url), ledger=tmp_path / "ledger"
        ) as publisher:
            calls = asyncio.gather(
                *(publisher.publish(job.article, job_id=job.job_id) for _ in range(4))
            )
            while not proxy.requests:
                await asyncio.sleep(0.01)
            loop_has_run.set()
            return [*await calls, await publisher.find(job.job_id)]

    assert_one_post(site, job, *asyncio.run(main()))


@pytest.mark.parametrize("step", ["stage", "promote"])
def test_a_cancelled_call_stops_and_a_retry_finishes_it(
    site, proxy, publisher, job, tmp_path, step
):
    reached, cancelled = threading.Event(), threading.Event()
    proxy.rule = at(
        step, lambda request: reached.set() or (cancelled.wait(30) and request.forward())
    )

    async def main():
        async with AsyncPublisher(
            site.destination(url=proxy.url), ledger=tmp_path / "ledger", grace=GRACE
        ) as worker:
            call = asyncio.create_task(worker.publish(job.article, job_id=job.job_id))
            await asyncio.to_thread(reached.wait, 30)
            call.cancel()
            await asyncio.gather(call, return_exceptions=True)
            cancelled.set()

    asyncio.run(main())
    assert step_of(proxy.requests[-1]) == step
    assert_one_post(site, job, publish(publisher(), job))
    assert site.creates(job.job_id) == 1


FORKING = """
import asyncio, os, signal, sys
from pressonce import Article, AsyncPublisher, WordPress

url, ledger, *job_ids = sys.argv[1:]
destination = WordPress(url, user="editor", password=os.environ["PRESSONCE_PASSWORD"])
worker = AsyncPublisher(destination, ledger=ledger)

def publish(job_id):
    signal.alarm(120)
    asyncio.run(worker.publish(Article(title=job_id, html=f"<p>{job_id}</p>"), job_id=job_id))

publish(job_ids[0])
for job_id in job_ids[1:-1]:
    if not os.fork():
        sys.exit(publish(job_id))
assert not any([os.wait()[1] for _ in job_ids[1:-1]])
publish(job_ids[-1])
"""


def test_workers_forked_from_a_used_publisher_share_no_connection(site, env, ledger_location):
    jobs = [new_job() for _ in range(5)]
    command = [
        sys.executable,
        "-c",
        FORKING,
        env["PRESSONCE_URL"],
        ledger_location,
        *(job.job_id for job in jobs),
    ]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for job in jobs:
        assert_one_post(site, job)


def test_logs_name_the_job_key_and_step_and_hold_no_secret(site, publisher, job, caplog, tmp_path):
    with caplog.at_level(logging.DEBUG):
        receipt = publish(publisher(), job)
    steps = [(r.job_id, r.key, r.step) for r in caplog.records if r.name == "pressonce"]
    assert steps == [(job.job_id, receipt.key, step) for step in ("stage", "promote", "created")]
    password = site.passwords["editor"]
    for secret in (password, base64.b64encode(f"editor:{password}".encode()).decode()):
        assert secret not in caplog.text + (tmp_path / "ledger").read_text("latin-1")


def test_it_is_silent_by_default_even_when_a_callback_fails(tmp_path):
    script = """from pressonce import *; from pressonce.testing import MemoryDestination
publisher = Publisher(MemoryDestination(), on_event=lambda event: 1 / 0)
publisher.publish(Article(title="T"), job_id="a")"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("step", ["look", "stage", "promote"])
@pytest.mark.parametrize("fault", ["down", "refuse", "lose_reply", "crash"])
def test_the_memory_destination_ends_with_one_post_after_any_fault(
    pressonce_memory, pressonce_publisher, job, step, fault
):
    pressonce_memory.fail(step, fault)
    try:
        publish(pressonce_publisher, job)
        raised = None
    except (Deferred, Failed, Crash) as error:
        raised = error
    assert (raised is None) == (step != "look" and fault in ("down", "lose_reply"))
    assert publish(pressonce_publisher, job).post_id == pressonce_memory.live[0].id
    assert (len(pressonce_memory.posts), pressonce_memory.publish_count) == (1, 1)


def test_a_post_deleted_from_the_memory_destination_is_removed(pressonce_memory, tmp_path):
    publisher, job = Publisher(pressonce_memory, ledger=tmp_path / "ledger"), new_job()
    del pressonce_memory.posts[publish(publisher, job).post_id]
    with pytest.raises(Removed):
        publish(publisher, job)


def test_a_job_that_never_reached_the_site_counts_as_unfinished(job, tmp_path):
    nowhere = WordPress(f"http://127.0.0.1:{free_port()}", user="bot", password="x" * 24)
    with Publisher(nowhere, ledger=tmp_path / "ledger", timeout=0.2) as publisher:
        with pytest.raises(Deferred):
            publish(publisher, job)
        assert [record.job_id for record in publisher.status().unfinished] == [job.job_id]
