"""The command, run as a user runs it."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import assert_one_post, crash, new_job, run_command, step_of

from pressonce import key_for
from pressonce.cli.output import exit_code
from pressonce.errors import Conflict, Deferred, Failed
from pressonce.testing import Proxy, Reply, Request
from pressonce.testing.process import free_port

ROOT = Path(__file__).parents[1]


@pytest.fixture
def file(tmp_path, job):
    path = tmp_path / "post.md"
    path.write_text(f"---\ntitle: {job.article.title}\njob_id: {job.job_id}\n---\nSome *text*.\n")
    return path


def test_publish_creates_then_adopts_and_find_agrees(site, env, file, job):
    runs = [
        run_command(*a, "--json", env=env)
        for a in (("publish", file), ("publish", file), ("find", job.job_id))
    ]
    post = assert_one_post(site, job)
    assert "Some <em>text</em>." in post["post_content"]
    for run, outcome in zip(runs, ("created", "adopted", "found"), strict=True):
        expected = {
            "job_id": job.job_id,
            "key": key_for(job.job_id),
            "outcome": outcome,
            "status": "publish",
        }
        expected |= {
            "post_id": str(post["ID"]),
            "url": f"{env['PRESSONCE_URL']}/{post['post_name']}/",
        }
        assert (run.returncode, run.stderr, len(run.lines)) == (0, "", 1)
        assert run.lines[0].items() >= expected.items()


def test_each_outcome_has_its_exit_code(env, file):
    assert run_command("find", "never published", env=env).returncode == 1
    assert run_command("publish", file, env=env).returncode == 0
    conflict = run_command("publish", file, "--status", "draft", "--json", env=env)
    assert (conflict.returncode, conflict.lines[0]["outcome"], conflict.lines[0]["status"]) == (
        3,
        "conflict",
        "publish",
    )
    down = run_command("publish", file, "--json", "--url", f"127.0.0.1:{free_port()}", env=env)
    assert (down.returncode, down.lines[0]["outcome"], down.lines[0]["post_id"]) == (
        75,
        "deferred",
        None,
    )


def test_in_a_batch_failed_outranks_conflict_which_outranks_deferred():
    assert [exit_code([Deferred(""), Conflict(""), Failed("")][:n]) for n in range(4)] == [
        0,
        75,
        3,
        1,
    ]


def stop_command(proxy, env, arguments, stop, *, when):
    """Signal the command while the site withholds its answers to the requests that match `when`."""
    is_waiting = threading.Event()
    has_ended = threading.Event()

    def withhold(request):
        reply = request.forward()
        if when(request):
            is_waiting.set()
            has_ended.wait()
        return reply

    proxy.rule = withhold
    with subprocess.Popen(
        [sys.executable, "-m", "pressonce", *arguments],
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            assert is_waiting.wait(60)
            command.send_signal(stop)
            # A request is allowed 60 s, so a command that waits for its answer fails here.
            stdout, stderr = command.communicate(timeout=20)
        finally:
            has_ended.set()
    proxy.rule = Request.forward
    assert command.returncode == 128 + stop
    assert "Traceback" not in stderr
    assert stderr.endswith(f"Stopped by {stop.name}.\n")
    return stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
@pytest.mark.parametrize("count", [1, 4], ids=["one request", "many requests"])
def test_a_stopped_publish_writes_its_receipts_and_lets_its_jobs_go(
    site, proxy, publisher, env, tmp_path, stop, count
):
    queue = tmp_path / "queue.jsonl"
    receipts = tmp_path / "receipts.csv"
    articles = [new_job() for _ in range(count + 1)]
    rows = [
        json.dumps({"job_id": job_id, "title": article.title, "html": article.html})
        for job_id, article in articles
    ]
    # The job that has its result comes last, behind those that will have none.
    *unfinished, done = articles
    queue.write_text(rows[-1])
    run_command("publish", queue, env=env)
    queue.write_text("\n".join(rows))

    arguments = ["publish", queue, "--json", "--receipts", receipts]
    stdout = stop_command(proxy, env, arguments, stop, when=lambda sent: step_of(sent) == "promote")

    written = list(csv.DictReader(receipts.read_text(encoding="utf-8-sig").splitlines()))
    expected = [(job.job_id, "deferred") for job in unfinished] + [(done.job_id, "adopted")]
    for report in (written, map(json.loads, stdout.splitlines())):
        assert [(row["job_id"], row["outcome"]) for row in report] == expected
    assert all("Publishing again is safe" in row["note"] for row in written[:-1])
    assert written[-1]["post_id"] == str(assert_one_post(site, done)["ID"])
    assert publisher().ledger.store.read(lambda transaction: transaction.leases()) == {}

    assert run_command("publish", queue, env=env | {"PRESSONCE_GRACE": "3"}).returncode == 0
    for job in articles:
        assert_one_post(site, job)


@pytest.mark.parametrize("arguments", [["find", "x"], ["reap"], ["doctor"]], ids=" ".join)
def test_sigterm_stops_any_command(proxy, env, arguments):
    stop_command(proxy, env, arguments, signal.SIGTERM, when=lambda request: True)


def test_recover_records_the_post_of_a_killed_worker(site, proxy, env, job):
    crash(site.destination(url=proxy.url), proxy, job, "promote", ledger=env["PRESSONCE_LEDGER"])
    [line] = run_command("recover", "--json", env=env).lines
    assert (line["outcome"], line["post_id"]) == ("found", str(assert_one_post(site, job)["ID"]))
    assert run_command("recover", "--json", env=env).lines == []


@pytest.mark.parametrize(
    ("arguments", "settings", "code", "cause"),
    [
        ([], {"PRESSONCE_PASSWORD": "abcd efgh ijkl mnop qrst uvwx"}, 1, "refused the login"),
        ([], {"PRESSONCE_PASSWORD": ""}, 2, "PRESSONCE_PASSWORD"),
        ([], {"PRESSONCE_URL": "http://blog.example"}, 2, "plain HTTP"),
        ([], {"PRESSONCE_URL": "https://bot:hunter2hunter2@blog.example"}, 2, "holds a login"),
        ([], {"PRESSONCE_URL": "ftp://"}, 2, "not valid"),
        ([], {"PRESSONCE_GRACE": "soon"}, 2, "grace"),
        ([], {"PRESSONCE_ADAPTER": "joomla"}, 2, "no adapter"),
        ([], {"PRESSONCE_LEDGER": "/dev/full"}, 1, "disk space"),
        (
            [],
            {"PRESSONCE_LEDGER": "mysql://bot:hunter2hunter2@127.0.0.1/x"},
            2,
            "cannot be kept in mysql",
        ),
        (["--job-id", ""], {}, 2, "job id"),
        (["--status", "live"], {}, 2, "status"),
        (["missing.md"], {}, 2, "missing.md"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(
    proxy, env, file, arguments, settings, code, cause
):
    run = run_command("publish", file, *arguments, env=env | settings)
    assert (run.returncode, proxy.writes) == (code, [])
    assert cause in run.stderr
    assert not re.search(f"hunter2|abcd efgh|{env['PRESSONCE_PASSWORD']}", run.stdout + run.stderr)


def test_an_address_that_is_not_wordpress_never_gets_the_password(proxy, env, file):
    proxy.rule = lambda request: Reply(200, b"<html><title>My shop</title></html>")
    run = run_command("publish", file, env=env)
    assert (run.returncode, "No WordPress" in run.stderr, "My shop" in run.stderr) == (
        1,
        True,
        True,
    )
    assert not [r for r in proxy.requests if "authorization" in r.headers or b"editor" in r.body]


def test_a_corrupt_ledger_is_left_as_it_is(proxy, env, file):
    Path(env["PRESSONCE_LEDGER"]).write_text("my notes " * 100)
    run = run_command("publish", file, env=env)
    assert (run.returncode, "damaged" in run.stderr, proxy.writes) == (1, True, [])
    assert Path(env["PRESSONCE_LEDGER"]).read_text() == "my notes " * 100


def test_flags_come_before_the_environment_which_comes_before_the_file(env, tmp_path):
    (tmp_path / "pressonce.toml").write_text(
        f'url = "{env.pop("PRESSONCE_URL")}"\nuser = "nobody"\n'
    )
    assert run_command("find", "x", "--json", env=env, cwd=tmp_path).lines[0]["outcome"] == "absent"
    assert (
        "nobody-else"
        in run_command("find", "x", "--user", "nobody-else", env=env, cwd=tmp_path).stderr
    )


def test_a_job_id_cannot_steer_the_terminal(env):
    assert run_command("find", "a\x1b[2Jb\nc", env=env).stdout == "absent    a\\x1b[2Jb\\nc\n"


def test_it_publishes_when_installed_outside_the_checkout_from_a_wheel_and_from_git(
    site, env, tmp_path
):
    def run(*command, **options):
        subprocess.run(command, check=True, cwd=tmp_path, **options)

    pip = (sys.executable, "-m", "pip", "--quiet")
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(*pip, "wheel", "--no-deps", ROOT)
    del env["PRESSONCE_LEDGER"]
    for package in (
        [next(tmp_path.glob("*.whl"))],
        ["--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"],
    ):
        run(*pip, "--python", "venv/bin/python", "install", "--no-compile", *package)
        job_id = new_job().job_id
        command = ("venv/bin/pressonce", "publish", "-", "--job-id", job_id)
        run(
            *command,
            env=os.environ | env | {"PYTHONPATH": ""},
            input=f"# Title of {job_id}\nText.",
            text=True,
        )
        assert len(site.publish_hooks(job_id)) == 1
    assert (tmp_path / "state/pressonce/ledger.sqlite3").exists()


def test_the_settings_marker_and_xmlrpc_reach_a_named_site(site, proxy, env, file, job):
    config = file.with_name("pressonce.toml")
    config.write_text(f'marker = "hidden"\n[sites.acme]\nurl = "{proxy.url}"\nuser = "editor"\n')
    env |= {"PRESSONCE_ACME_PASSWORD": env["PRESSONCE_PASSWORD"], "PRESSONCE_XMLRPC": "false"}
    command = ("publish", file, "--to", "acme", "--config", config, "--allow-repeat")
    wrong = run_command(*command, env=env | {"PRESSONCE_MARKER": "faint"})
    assert (wrong.returncode, "marker" in wrong.stderr, proxy.writes) == (2, True, [])
    assert run_command(*command, env=env).returncode == 0
    assert "pk-h" in assert_one_post(site, job)["post_content"]
    assert not [request for request in proxy.requests if "xmlrpc" in request.target]


def test_a_full_disk_under_the_receipts_loses_no_result(site, env, file, job):
    run = run_command("publish", file, "--receipts", "/dev/full", "--allow-repeat", env=env)
    assert (run.returncode, run.stdout.split()[:2]) == (1, ["created", job.job_id])
    assert "/dev/full could not be written: No space left on device" in run.stderr
    assert_one_post(site, job)


def test_a_full_disk_under_standard_output_loses_no_result(site, env, file, job):
    command = [sys.executable, "-m", "pressonce", "publish", file, "--allow-repeat"]
    with Path("/dev/full").open("w") as full:
        run = subprocess.run(
            command, env=os.environ | env, stdout=full, stderr=subprocess.PIPE, text=True
        )
    complaint, result = run.stderr.splitlines()
    assert (run.returncode, result.split()[:2]) == (1, ["created", job.job_id])
    assert "No space left on device" in complaint
    assert_one_post(site, job)


def test_set_status_and_revisions_keep_a_takedown(site, env, file, job):
    def run(*arguments):
        done = run_command(*arguments, "--json", env=env)
        return done.returncode, done.lines[0]["outcome"], done.lines[0]["status"]

    assert run("publish", file, "--revision", 1) == (0, "created", "publish")
    assert run("set-status", job.job_id, "draft", "--revision", 3) == (0, "updated", "draft")
    file.write_text(file.read_text() + "More.\n")
    assert run("publish", file, "--update", "--revision", 2) == (0, "adopted", "draft")
    assert run("set-status", job.job_id, "publish") == (3, "conflict", "draft")
    [post] = site.posts(job.job_id)
    assert (post["post_status"], "More." in post["post_content"]) == ("draft", False)
    later = ("--date", "2099-03-09 14:00 +01:00", "--revision", 4)
    assert run("set-status", job.job_id, "future", *later) == (0, "updated", "future")
    assert str(site.posts(job.job_id)[0]["post_date_gmt"]) == "2099-03-09 13:00:00"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["live"], "status"),
        (["future"], "needs a date"),
        (["future", "--date=2099-01-01"], "offset"),
    ],
)
def test_a_wrong_status_or_date_is_refused_before_any_request(arguments, cause):
    run = run_command("set-status", "job", *arguments)
    assert (run.returncode, cause in run.stderr) == (2, True)


def test_a_dry_run_shows_what_would_change_as_harmless_text(proxy, env, file):
    run_command("publish", file, env=env)
    file.write_text(file.read_text() + "\nNew \x9b2J\u202e line.\n", encoding="utf-8")
    proxy.requests.clear()
    text = run_command("publish", file, "--update", "--dry-run", env=env).stdout
    assert "  Changes: body\n" in text
    assert "  +New \\x9b2J\\u202e line.\n" in text
    [plan] = run_command("publish", file, "--update", "--dry-run", "--json", env=env).lines
    assert (plan["changes"], "+New" in plan["diff"]) == (["body"], True)
    assert not [request for request in proxy.writes if b"line." in request.body]


def test_a_deleted_post_is_not_published_again_at_a_renamed_site(site, env, file, job):
    post_id = run_command("publish", file, "--json", env=env).lines[0]["post_id"]
    site.php(f"wp_delete_post({post_id}, true);")
    with Proxy(site.port) as new:
        moved = run_command("ledger", "rename", env["PRESSONCE_URL"], new.url, "--json", env=env)
        again = run_command("publish", file, "--json", "--url", new.url, env=env)
    assert (moved.lines[0]["jobs"], again.lines[0]["outcome"]) == (1, "removed")
    assert site.posts(job.job_id) == []
