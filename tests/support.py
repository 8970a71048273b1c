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
_import_paths = [os.path.dirname(__file__), os.environ.get("PYTHONPATH")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, _import_paths))
_LIBRARY_WRITE = re.compile(
    rb"%2F(media|tags|categories)|/wp/v2/(tags|categories)|wp.\w+(Term|File)"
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
        pipe.send(jobs(publisher) if callable(jobs) else publisher.publish_many(jobs))


class Worker:
    """A real process that publishes jobs. In their place it takes a function of its publisher."""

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


def publish_with_a_fault(stand_in, nth, destination, jobs, *, arrives, kills, **options):
    """Run a worker whose `nth` request gets no reply, and return its results: None if killed.

    `arrives` says whether the stand-in carries that request out, and `kills` whether the worker
    dies there. Later requests are answered as usual.
    """
    count = itertools.count()
    started = threading.Event()

    def strike(request):
        if next(count) != nth:
            return stand_in.answer(request)
        if arrives:
            stand_in.answer(request)
        if kills:
            started.wait()
            worker.kill()
        return None

    stand_in.rule = strike
    worker = Worker(destination, jobs, **options)
    started.set()
    return worker.results()


def step_of(request):
    """Which write of the protocol a request is, if any."""
    if not request.is_write:
        return None
    target = request.target.encode()
    body = request.body
    if _LIBRARY_WRITE.search(target + body[:300]):
        return "library"
    if b"pressonce-fields-only" in body:
        return "stamp"
    if b"pressonce%2Fv" in target:
        return "stage"
    if b"DELETE" in body + target or b"wp.deletePost" in body:
        return "discard"
    if b"publish" in body and b"draft" not in body:
        return "promote"
    if b"wp.editPost" in body or b"posts%2F" in target or b"/posts/" in body:
        return "claim"
    return "stage"


def at(step, act):
    """A proxy rule: `act` handles the first request that is this step."""
    first = threading.Lock()

    def rule(request):
        if step_of(request) == step and first.acquire(blocking=False):
            return act(request)
        return request.forward()

    return rule


def drop_reply(request):
    request.forward()


def crash(destination, proxy, job, step, *, after=True, **options):
    """Run a worker that is killed just after, or just before, the site gets this step."""
    started = threading.Event()
    earlier = proxy.rule

    def kill(request):
        if after:
            earlier(request)
        started.wait()
        worker.kill()

    trap = at(step, kill)

    def rule(request):
        if step_of(request) == step:
            return trap(request)
        return earlier(request)

    proxy.rule = rule
    options.setdefault("grace", GRACE)
    worker = Worker(destination, [job], **options)
    started.set()
    assert worker.results() is None, "the worker was not killed"
    proxy.rule = earlier


def kill_at_each_request(site, connect, make_job, folder, *, moment, ledger, writes_only=False):
    """For each request of a publish, kill a new job's worker there and run the job again.

    Return each job with the receipt of its second run.
    """

    def counts(request):
        return request.is_write or not writes_only

    with Proxy(site.port) as proxy:
        Worker(connect(proxy.url), [make_job()], ledger=folder / "count").results()
    requests = sum(map(counts, proxy.requests))

    def scenario(nth):
        job = make_job()
        count = itertools.count()
        started = threading.Event()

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
            retry_ledger = folder / f"{nth}-{ledger}"
            with Publisher(connect(proxy.url), ledger=retry_ledger, grace=GRACE) as publisher:
                publish(publisher, job)
                return job, publisher.receipt(job.job_id), was_killed

    # The number of requests varies with what the site holds.
    scenarios = requests if writes_only else requests + 1
    runs = side_by_side(scenario, range(scenarios), threads=4)
    assert sum(was_killed for *_, was_killed in runs) >= max(1, requests - 3)
    return [(job, receipt) for job, receipt, _ in runs]


def assert_one_post(site, job, *receipts):
    """In the site's own records: one live post, one publish hook, and receipts that point at it."""
    [post] = site.posts(job.job_id)
    assert (post["post_status"], post["post_password"]) == ("publish", "")
    assert len(site.publish_hooks(job.job_id)) == 1
    for receipt in receipts:
        assert getattr(receipt, "post_id", None) == str(post["ID"]), receipt
        assert receipt.is_live
        assert receipt.url.endswith((f"/{post['post_name']}/", f"?p={post['ID']}"))
        stamps = site.meta(post["ID"])
        if stamps or "metadata" in receipt.stamps:
            assert stamps == [key_for(job.job_id)]
    return post


def times_made_public(site, job):
    """How often the hooks saw the post go live. Saving a post that is live does not count."""
    return sum(hook["from"] != "publish" for hook in site.publish_hooks(job.job_id))


def tags_of(site, post_id):
    rows = site.sql(
        "SELECT name FROM wp_terms JOIN wp_term_taxonomy USING (term_id) "
        "JOIN wp_term_relationships USING (term_taxonomy_id) "
        "WHERE taxonomy = 'post_tag' AND object_id = %s",
        post_id,
    )
    return {row["name"] for row in rows}


def side_by_side(work, cases, threads=6):
    """For scenarios that mostly wait."""
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, cases))


def edit_post(site, post_id, **fields):
    """As a person would, through WordPress itself."""
    encoded = json.dumps({"ID": int(post_id), **fields}).encode().hex()
    site.php(f"wp_update_post(wp_slash(json_decode(hex2bin('{encoded}'), true)));")


def run_command(*arguments, env=None, cwd=None, stdin=None):
    """Run `pressonce`. With `--json`, the result's `lines` holds what it printed, parsed."""
    command = [sys.executable, "-m", "pressonce", *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | (env or {}), cwd=cwd, input=stdin, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr, done.stderr
    done.lines = None
    if "--json" in arguments:
        done.lines = [json.loads(line) for line in done.stdout.splitlines()]
    return done
