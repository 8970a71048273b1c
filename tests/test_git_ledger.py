"""A git ledger over HTTPS with a login: how often it pushes, and where its token goes."""

import logging
import os
import shutil
import subprocess
import time
import traceback
from base64 import b64decode

import pytest
from servers.git import GitHost, is_push
from support import assert_one_post, changed, new_job, picture, publish, run_command

from pressonce import Deferred, Image, InvalidInput, LedgerError, OneShot, Publisher, Refused
from pressonce.ledger import Lease, Ledger
from pressonce.testing import MemoryDestination, Proxy, Reply
from pressonce.testing.memory import _MemorySession
from pressonce.testing.process import free_port


@pytest.fixture
def host(tmp_path, monkeypatch):
    with GitHost(tmp_path) as host:
        monkeypatch.setenv("GIT_SSL_CAINFO", str(host.ca_file))
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
        yield host


@pytest.fixture
def memory():
    return MemoryDestination()


def pushes_for(host, destination, jobs, **options):
    """Publish as a new process would. Return the outcomes, and the pushes that the host got."""
    before = host.pushes
    with Publisher(destination, ledger=host.location()) as publisher:
        results = publisher.publish_many(jobs, **options)
    return {result.outcome for result in results}, host.pushes - before


def leases(host):
    return Ledger(host.location(), "any").store.read(lambda transaction: transaction.leases())


def test_a_job_takes_a_push_for_each_write_and_one_for_its_receipt(host, site, job):
    def run(job, **options):
        return pushes_for(host, site.destination(), [job], **options)

    assert run(new_job()) == ({"created"}, 5)  # two are for the day's first XML-RPC login
    assert run(job) == ({"created"}, 3)
    assert run(job) == ({"adopted"}, 0)
    assert run(job, if_changed="update") == ({"adopted"}, 0)
    assert_one_post(site, job)
    assert run(changed(job, title="Corrected"), if_changed="update") == ({"updated"}, 2)
    assert leases(host) == {}


def test_a_batch_shares_its_pushes(host, memory):
    jobs = [new_job() for _ in range(4)]
    assert pushes_for(host, memory, jobs) == ({"created"}, 3)
    assert pushes_for(host, memory, jobs, if_changed="update") == ({"adopted"}, 0)
    assert memory.publish_count == 4


def test_a_one_shot_send_is_pushed_before_it_goes_and_after(host, job):
    noted = []

    def send(article, key):
        record = Ledger(host.location(), destination.address).records([key])[key]
        noted.append((host.pushes, record.intent.sent.kind, record.holder in leases(host)))

    destination = OneShot("mail", send)
    assert pushes_for(host, destination, [job]) == ({"created"}, 2)
    assert noted == [(1, "stage", True)]


def test_a_lease_is_renewed_only_once_half_of_it_is_used(host, monkeypatch):
    ticks = []
    monkeypatch.setattr(
        "pressonce._util.clock.Clock.repeat", lambda _, seconds, work: ticks.append(work)
    )
    lease = Lease(Ledger(host.location(), "any"), 100)
    lease.change(["k"], lambda change: lease.take(change, change["k"]))
    real_time = time.time
    counts = []
    for seconds in (25, 51, 76):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: real_time() + seconds)
        ticks[0]()
        counts.append(host.pushes)
    assert counts == [1, 2, 2]


def overtake(monkeypatch, method, rival):
    """Let a rival run to its end just before the next call of this method of a session."""
    original = getattr(_MemorySession, method)

    def after_the_rival(session, *arguments, **options):
        monkeypatch.setattr(_MemorySession, method, original)
        rival()
        return original(session, *arguments, **options)

    monkeypatch.setattr(_MemorySession, method, after_the_rival)


@pytest.fixture
def workers(host, memory):
    """Two on one ledger. They need no login, which would only slow them down."""
    location = f"git+{host.repository.as_uri()}"
    with Publisher(memory, ledger=location) as first, Publisher(memory, ledger=location) as second:
        yield first, second


def test_of_two_workers_with_the_same_content_one_passes_the_guard(
    workers, memory, job, monkeypatch
):
    slow, quick = workers
    # By then the slow one has read the ledger and the site, and has found no repeat.
    overtake(monkeypatch, "prepare", lambda: quick.publish(job.article, job_id="twin"))
    with pytest.raises(Refused, match="repeat guard"):
        publish(slow, job)
    assert (len(memory.posts), slow.status().unfinished) == (1, [])


def test_of_two_workers_that_found_a_job_free_one_sends(workers, memory, job, monkeypatch):
    slow, quick = workers
    overtake(monkeypatch, "prepare", lambda: publish(quick, job))
    assert publish(slow, job).outcome == "adopted"
    assert [event.name for event in slow.history(job.job_id)].count("stage") == 1
    assert list(memory.posts) == ["1"]


def test_a_worker_that_was_overtaken_uploads_nothing(workers, monkeypatch, tmp_path):
    slow, quick = workers
    cover = Image.from_bytes(picture(tmp_path / "a.png").read_bytes(), name="a.png")
    job = new_job(featured_image=cover)
    uploads = []
    prepare = _MemorySession.prepare

    def count_uploads(session, submissions):
        uploads.extend(submissions)
        return prepare(session, submissions)

    monkeypatch.setattr(_MemorySession, "prepare", count_uploads)
    overtake(monkeypatch, "check", lambda: publish(quick, job))
    assert (publish(slow, job).outcome, len(uploads)) == ("adopted", 1)


def test_a_job_that_was_dropped_and_brought_back_meanwhile_goes_on(
    workers, memory, job, monkeypatch
):
    slow, person = workers
    person.settle(job.job_id, drop=True)
    overtake(monkeypatch, "look", lambda: person.settle(job.job_id, retry=True))
    assert (publish(slow, job).outcome, memory.publish_count) == ("created", 1)


def test_a_push_whose_reply_is_lost_is_not_made_twice(host, memory, job):
    def lose_replies(request):
        reply = host.answer(request)
        return Reply(502) if is_push(request) else reply

    host.proxy.rule = lose_replies
    assert pushes_for(host, memory, [job]) == ({"created"}, 3)


def assert_no_token(host, *texts):
    for secret in (host.token[:20], host.authorization.split()[1]):
        assert [text for text in texts if secret in text] == []


def test_the_token_is_in_no_output_command_line_file_or_commit(
    host, memory, job, tmp_path, monkeypatch, caplog
):
    spy = tmp_path / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/commands\nexec {shutil.which("git")} "$@"')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))  # the commands that git itself runs
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/stored")
    caplog.set_level(logging.DEBUG)

    with Publisher(memory, ledger=host.location()) as publisher:
        shown = [publish(publisher, job), publisher, publisher.ledger, publisher.ledger.store]
        files = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert any(file.match("pressonce-ledger-*/config") for file in files)
    assert b"push" in files[tmp_path / "commands"]
    assert b"remote-https" in files[tmp_path / "trace"]
    history = subprocess.check_output(["git", "-C", host.repository, "log", "--all", "--patch"])
    assert job.job_id.encode() in history
    texts = [content.decode(errors="replace") for content in (history, *files.values())]
    assert_no_token(host, caplog.text, *map(repr, shown), *texts)


def quoting_the_login(status):
    """As a careless server might. Git shows a plain text to its user."""

    def reply(request):
        header = request.headers["authorization"]
        text = f"No: {header}, ".encode() + b64decode(header.split()[1])
        return Reply(status, text, [("Content-Type", "text/plain")])

    return reply


@pytest.mark.parametrize(
    ("fault", "kind", "says"),
    [
        ("wrong token", LedgerError, "Check that the token"),
        ("read-only token", LedgerError, "Check that the token"),
        ("down", Deferred, "127.0.0.1"),
        ("503", Deferred, "503"),
        ("429", Deferred, "fewer requests"),
        ("429 for a push", Deferred, "fewer requests"),
    ],
)
def test_a_host_that_refuses_stops_the_job_and_shows_no_token(
    host, memory, job, caplog, fault, kind, says
):
    status, refuses = {
        "read-only token": (403, lambda request: "receive-pack" in request.target),
        "503": (503, bool),
        "429": (429, bool),
        "429 for a push": (429, is_push),
    }.get(fault, (None, lambda request: False))

    def rule(request):
        if "authorization" in request.headers and refuses(request):
            return quoting_the_login(status)(request)
        return host.answer(request)

    host.proxy.rule = rule
    location = host.location(f"{host.token}x" if fault == "wrong token" else None)
    if fault == "down":
        location = location.replace(f":{host.proxy.port}/", f":{free_port()}/")
    caplog.set_level(logging.DEBUG)
    with (
        Publisher(memory, ledger=location) as publisher,
        pytest.raises(kind, match=says) as raised,
    ):
        publish(publisher, job)
    error = raised.value
    assert memory.posts == {}
    assert host.pushes <= 2  # the note, and then the record of the failure
    assert_no_token(host, caplog.text, repr(vars(error)), *traceback.format_exception(error))


def test_the_command_shows_no_token(host):
    done = run_command("ledger", "export", env={"PRESSONCE_LEDGER": host.location(host.token * 2)})
    assert (done.returncode, "Check that the token" in done.stderr) == (1, True)
    assert_no_token(host, done.stdout, done.stderr)


def test_the_token_does_not_follow_a_redirect_to_another_host(host):
    with Proxy(0, host.answer, tls=host.tls) as other:
        host.proxy.rule = lambda request: Reply(
            302, b"", [("Location", other.url + request.target)]
        )
        with pytest.raises(LedgerError):
            Ledger(host.location(), "any").records(["k"])
    assert other.requests
    assert [request for request in other.requests if "authorization" in request.headers] == []


@pytest.mark.parametrize("mark", "/?#[")
def test_a_token_that_breaks_the_address_is_refused_and_not_shown(mark):
    with pytest.raises(InvalidInput, match="%2F") as error:
        Ledger(f"git+https://127.0.0.1:1{mark}hunter2@127.0.0.1/ledger.git", "any").records(["k"])
    assert "hunter2" not in str(error.value)
