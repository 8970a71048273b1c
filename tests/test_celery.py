"""The recipe in docs/workers.md, as printed, on a real Redis; our errors as Celery's results."""

import importlib
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
import redis
from celery import Celery, uuid
from servers import redis as redis_server
from support import assert_one_post, at
from test_docs import ROOT, examples

import pressonce
from pressonce import Failed, PressonceError, errors
from pressonce.testing.process import Server

PROMISED_DELAY = 60  # before a killed worker's job may be delivered again
FACTS = {
    "job_id": "jöb",
    "key": "pk1",
    "post_id": "7",
    "url": "https://example.com/7",
    "status": "draft",
    "retry_after": 1.5,
    "guard": "slot",
}


class Recipe:
    """The docs' files in a folder, and the processes that run them."""

    def __init__(self, folder, env, cleanup):
        self._folder = folder
        self._cleanup = cleanup
        self._options = {"cwd": folder, "env": os.environ | env}
        self.redis = cleanup.enter_context(redis.Redis.from_url(env["REDIS_URL"]))
        for _, name, text in examples(ROOT / "docs/workers.md"):
            if name in ("tasks.py", "send.py"):
                text = text.replace("https://example.com", env["PRESSONCE_URL"])
                (folder / name).write_text(text.replace('"bot"', '"editor"'))

    def start_worker(self, name):
        """Return the id of its process group, once it is ready."""
        log = self._folder / f"{name}.log"
        pid_file = self._folder / f"{name}.pid"
        command = [sys.executable, "-m", "celery", "--app", "tasks", "worker", "--concurrency=1"]
        command += [f"--hostname={name}", f"--pidfile={pid_file}", "--loglevel=INFO"]
        worker = Server(command, log, lambda: log.read_text().index(" ready."), **self._options)
        self._cleanup.callback(worker.stop)
        return os.getpgid(int(pid_file.read_text()))

    def send(self, job, markdown="Text."):
        """Call the docs' `send` in a process of its own."""
        code = "import sys, send; print(send.send(*sys.argv[1:]))"
        command = [sys.executable, "-c", code, job.job_id, job.article.title, markdown]
        caller = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **self._options)
        self._cleanup.enter_context(caller)
        self._cleanup.callback(caller.kill)
        return caller

    def let_time_pass(self, seconds):
        """Make each unacknowledged delivery this much older, to spare the test the wait."""
        for delivery in self.redis.zrange("unacked_index", 0, -1):
            self.redis.zincrby("unacked_index", -seconds, delivery)


@pytest.fixture
def recipe(need, env, tmp_path):
    need(redis_server.CACHE)
    with ExitStack() as cleanup:
        env["REDIS_URL"] = cleanup.enter_context(redis_server.throwaway_redis(tmp_path))
        yield Recipe(tmp_path, env, cleanup)


def answer(caller):
    # By default, Celery would take 100 s to look for the job, and an hour to give it out again.
    return caller.communicate(timeout=60)[0].strip()


def test_a_killed_workers_job_is_delivered_again_and_a_conflict_names_its_post(
    recipe, site, proxy, job
):
    doomed_group = recipe.start_worker("doomed")
    killed = threading.Event()

    def kill_before_the_reply(request):
        request.forward()
        os.killpg(doomed_group, signal.SIGKILL)
        killed.set()

    proxy.rule = at("stage", kill_before_the_reply)
    caller = recipe.send(job)
    assert killed.wait(60)
    assert [post["post_status"] for post in site.posts(job.job_id)] == ["draft"]

    # A worker also looks for lost jobs as it starts. This one must find the job later.
    recipe.start_worker("survivor")
    time.sleep(1)
    assert (caller.poll(), recipe.redis.zcard("unacked_index")) == (None, 1)
    recipe.let_time_pass(PROMISED_DELAY)
    url = answer(caller)

    post_id = site.posts(job.job_id)[0]["ID"]
    assert answer(recipe.send(job)) == url
    assert answer(recipe.send(job, "Other text.")) == f"Post {post_id} differs: {url}"
    post = assert_one_post(site, job)
    assert url.endswith((f"/{post['post_name']}/", f"?p={post_id}"))
    assert site.creates(job.job_id) == 1


def family(kind):
    return {kind}.union(*map(family, kind.__subclasses__()))


@pytest.fixture(scope="module")
def error_classes():
    for module in pkgutil.walk_packages(pressonce.__path__, "pressonce."):
        if module.name != "pressonce.__main__":
            importlib.import_module(module.name)
    return [kind for kind in family(PressonceError) if kind.__module__.startswith("pressonce.")]


def as_result(error, serializer):
    """Store an error as a worker does, and read it as a caller does."""
    app = Celery(backend="cache+memory://", set_as_current=False)
    app.conf.update(result_serializer=serializer, result_accept_content=[serializer])
    task_id = uuid()
    app.backend.mark_as_failure(task_id, error)
    return app.AsyncResult(task_id).result


@pytest.mark.parametrize("serializer", ["json", "pickle"])
def test_every_error_reaches_the_caller_with_its_facts(error_classes, serializer):
    assert len(error_classes) > 14
    for kind in error_classes:
        sent = kind("No.", post_id="7").about(**FACTS).saying("Really.")
        received = as_result(sent, serializer)
        assert (type(received), str(received), vars(received)) == (type(sent), "No. Really.", FACTS)
        assert (received.outcome, received.retryable) == (kind.outcome, kind.retryable)
        # A caller that has imported only `pressonce` can rebuild no other class.
        assert type(received) is getattr(errors, type(received).__name__)


def test_a_fact_that_json_cannot_hold_costs_no_other():
    received = as_result(Failed("No.", post_id="7", data=object()), "json")
    assert (repr(received), vars(received)) == ("Failed('No.')", {"post_id": "7"})


def test_a_users_own_error_keeps_its_class():
    class Bounced(Failed):
        pass

    assert type(Bounced("No.").about(job_id="job")) is Bounced
