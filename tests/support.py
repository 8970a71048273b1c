"""Helpers that many tests share."""

import itertools
import json
import multiprocessing
import os
import re
import secrets
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import PIL.Image

from pressonce import Article, Job, Publisher, key_for
from pressonce.testing import Proxy, Request

GRACE = 6
LEAN = Path(__file__).with_name("lean.php")
# The fork server does not inherit sys.path.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.path.dirname(__file__), os.environ.get("PYTHONPATH")])
)
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["preload"])


def new_job(**fields):
    name = secrets.token_hex(5)
    defaults = {
        "title": f"Article {name}",
        "html": f"<p>Opening sentence {name}.</p>\n<p>More words.</p>",
    }
    return Job(f"job-{name}", Article(**defaults | fields))


def picture(path, size=(64, 48)):
    """An image that no other test has."""
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.frombytes("RGB", (8, 8), os.urandom(192)).resize(size).save(path)
    return path


def changed(job, **fields):
    return Job(job.job_id, Article(**dict(job.article) | fields))


def publish(publisher, job, **options):
    return publisher.publish(job.article, job_id=job.job_id, **options)


def _work(pipe, destination, jobs, options):
    with Publisher(destination, **options) as publisher:
        pipe.send(publisher.publish_many(jobs))


class Worker:
    """A real process that publishes jobs."""

    def __init__(self, destination, jobs, **options):
        self._pipe, theirs = _forks.Pipe(duplex=False)
        self.process = _forks.Process(
            target=_work, args=(theirs, destination, jobs, options), daemon=True
        )
        self.process.start()
        theirs.close()

    def kill(self):
        self.process.kill()

    def results(self):
        """None if it was killed."""
        try:
            return self._pipe.recv()
        except EOFError:
            return None
        finally:
            self.process.join()


def step_of(request):
    """Which write of the protocol a request is, if any."""
    if not request.is_write:
        return None
    if re.search(
        rb"%2F(media|tags|categories)|/wp/v2/(tags|categories)|wp.\w+(Term|File)",
        request.target.encode() + request.body[:300],
    ):
        return "library"
    if b"pressonce-fields-only" in request.body:
        return "stamp"
    if "pressonce%2Fv1" in request.target:
        return "stage"
    if b"DELETE" in request.body + request.target.encode() or b"wp.deletePost" in request.body:
        return "discard"
    if b"publish" in request.body and b"draft" not in request.body:
        return "promote"
    is_edit = (
        b"wp.editPost" in request.body or "posts%2F" in request.target or b"/posts/" in request.body
    )
    return "claim" if is_edit else "stage"


def at(step, act):
    """A proxy rule: `act` handles the first request that is this step."""
    first = threading.Lock()

    def rule(request):
        is_it = step_of(request) == step and first.acquire(blocking=False)
        return act(request) if is_it else request.forward()

    return rule


def drop_reply(request):
    request.forward()


def crash(destination, proxy, job, step, *, after=True, **options):
    """Run a worker that is killed just after, or just before, the site gets this step."""
    started, earlier = threading.Event(), proxy.rule

    def kill(request):
        if after:
            earlier(request)
        started.wait()
        worker.kill()

    trap = at(step, kill)
    proxy.rule = lambda request: trap(request) if step_of(request) == step else earlier(request)
    worker = Worker(destination, [job], **{"grace": GRACE} | options)
    started.set()
    assert worker.results() is None, "the worker was not killed"
    proxy.rule = earlier


def kill_at_each_request(site, connect, make_job, folder, *, moment, ledger, writes_only=False):
    """For each request of a publish: a new job, a worker killed there, and the receipt of a rerun."""

    def counts(request):
        return request.is_write or not writes_only

    with Proxy(site.port) as proxy:
        Worker(connect(proxy.url), [make_job()], ledger=folder / "count").results()
    requests = sum(map(counts, proxy.requests))

    def scenario(nth):
        job, count, started = make_job(), itertools.count(), threading.Event()

        def kill(request):
            if not counts(request) or next(count) != nth:
                return request.forward()
            if moment == "after":
                request.forward()
            started.wait()
            return worker.kill()

        with Proxy(site.port, kill) as proxy:
            worker = Worker(connect(proxy.url), [job], ledger=folder / f"{nth}-same", grace=GRACE)
            started.set()
            was_killed = worker.results() is None
            proxy.rule = Request.forward
            with Publisher(
                connect(proxy.url), ledger=folder / f"{nth}-{ledger}", grace=GRACE
            ) as publisher:
                publish(publisher, job)
                return job, publisher.receipt(job.job_id), was_killed

    runs = side_by_side(scenario, range(requests + (not writes_only)), threads=4)
    # The number of requests varies with what the site holds.
    assert sum(was_killed for *_, was_killed in runs) >= max(1, requests - 3)
    return [run[:2] for run in runs]


def assert_one_post(site, job, *receipts):
    """In the site's own records: one live post, one publish hook, and receipts that point at it."""
    [post] = site.posts(job.job_id)
    assert (post["post_status"], post["post_password"]) == ("publish", "")
    assert len(site.publish_hooks(job.job_id)) == 1
    for receipt in receipts:
        assert getattr(receipt, "post_id", None) == str(post["ID"]), receipt
        assert receipt.is_live
        assert receipt.url.endswith((f"/{post['post_name']}/", f"?p={post['ID']}"))
        stamp = [key_for(job.job_id)]
        assert site.meta(post["ID"]) in ([stamp] if "metadata" in receipt.stamps else [stamp, []])
    return post


def side_by_side(work, cases, threads=6):
    """For scenarios that mostly wait."""
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, cases))


def edit_post(site, post_id, **fields):
    """As a person would, through WordPress itself."""
    encoded = json.dumps({"ID": int(post_id), **fields}).encode().hex()
    site.php(f"wp_update_post(wp_slash(json_decode(hex2bin('{encoded}'), true)));")


def run_command(*arguments, env=None, cwd=None, stdin=None):
    command = [sys.executable, "-m", "pressonce", *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | (env or {}), cwd=cwd, input=stdin, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr, done.stderr
    done.lines = (
        [json.loads(line) for line in done.stdout.splitlines()] if "--json" in arguments else None
    )
    return done
