import re
import signal
import subprocess
import sys
import time
from functools import partial
from xml.etree import ElementTree

import pytest
from support import assert_one_post, new_job, publish, run_command, step_of

from pressonce import Failed, Held, Publisher, WordPress
from pressonce.canary import run_canary, run_live_canary
from pressonce.destinations import Look
from pressonce.destinations.wordpress.session import WordPressSession
from pressonce.destinations.wordpress.write.read_back import in_full
from pressonce.ledger import journal, open_store
from pressonce.testing import MemoryDestination, Reply

EATS_MARKER = r"add_filter('content_save_pre', fn($html) => preg_replace('/pk1\w+/', '', $html));"


def everything(site):
    tables = ("wp_posts", "wp_postmeta", "wp_term_relationships")
    return [site.sql(f"SELECT * FROM {table}") for table in tables] + [
        site.sql("SELECT n FROM witness WHERE new_status = 'publish'")
    ]


def states(report):
    return {check.name: check.state for check in report.checks}


def test_it_passes_and_leaves_the_site_and_the_ledger_as_they_were(
    site, connect, publisher, tmp_path
):
    publish(publisher("other", destination=connect(site.url)), new_job())
    before = everything(site)
    report = run_canary(publisher(destination=connect(site.url)))
    assert set(states(report).values()) == {"pass"}, report.checks
    assert everything(site) == before
    assert not (tmp_path / "ledger").exists()


def test_the_command_writes_json_junit_and_a_page_that_holds_no_secret(env, tmp_path):
    with_files = ("--junit", tmp_path / "junit.xml", "--report", tmp_path / "report.html")
    run = run_command("canary", "--json", *with_files, env=env)
    assert (run.returncode, run.lines[-1]["verdict"]) == (0, "pass"), run.stdout
    suite = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == (str(len(run.lines) - 1), "0")
    page = (tmp_path / "report.html").read_text()
    assert all(words in page for words in ("SIGKILL", "adopted", "POST /wp/v2/posts"))
    assert not re.search(f"<script|src=|{env['PRESSONCE_PASSWORD']}", page)


def test_a_stamp_that_cannot_hold_is_a_weakness_with_its_fix(site, publisher):
    with site.plugin("add_filter('xmlrpc_enabled', '__return_false');"):
        report = run_canary(publisher(user="author"))
    not_passed = [check for check in report.checks if check.state != "pass"]
    assert len(not_passed) == 1, [(check.name, check.detail) for check in not_passed]
    [weak] = not_passed
    assert (weak.name, weak.state, "companion" in weak.detail, report.passed) == (
        "metadata",
        "weakness",
        True,
        True,
    )


def test_it_fails_on_a_site_that_eats_the_marker(site, env):
    before = everything(site)
    with site.plugin(EATS_MARKER):
        run = run_command("canary", env=env)
    assert run.returncode == 1
    assert re.search("FAIL: .* removes the visible marker", run.stdout)
    assert everything(site) == before


def test_it_fails_on_a_site_whose_lookups_are_stale(site, proxy, publisher):
    cache, before = {}, everything(site)

    def ignore_unknown_parameters(request):
        name = re.sub(r"_pressonce=\w+", "", request.target)
        return (
            cache.setdefault(name, request.forward())
            if request.method == "GET"
            else request.forward()
        )

    proxy.rule = ignore_unknown_parameters
    report = run_canary(publisher())
    assert (report.verdict, "stale" in report.summary, states(report)["race"]) == (
        "fail",
        True,
        "inconclusive",
    )
    assert everything(site) == before


class NaiveSession(WordPressSession):
    def stage(self, submissions):
        """Search, then create."""
        posts = [
            ("post", self._writer._staging(s, is_new=True) | self._writer._promotion(s))
            for s in submissions
        ]
        return [
            in_full(self._writer.copy_of(row, s.key), row)
            for row, s in zip(self._api.create(posts), submissions, strict=True)
        ]


class Naive(WordPress):
    def open(self, *, writing):
        return NaiveSession(self.site, writing=writing)


def test_it_fails_for_an_adapter_that_searches_and_then_creates(site, publisher):
    report = run_canary(
        publisher(destination=Naive(site.url, user="editor", password=site.passwords["editor"]))
    )
    assert [name for name, state in states(report).items() if state == "fail"] == ["race"]
    assert "One job made 4 posts" in report.summary


def test_it_fails_where_a_late_redelivery_is_written(monkeypatch, tmp_path):
    monkeypatch.setattr("pressonce.engine.order.is_late", lambda *_: False)
    report = run_canary(Publisher(MemoryDestination(), ledger=tmp_path / "ledger"))
    [late] = [check for check in report.checks if check.name == "late"]
    assert (late.state, "first version back" in late.detail) == ("fail", True)


def test_a_count_that_cannot_be_made_is_inconclusive_and_no_pass(proxy, publisher):
    def empty_listing(request):
        is_census = "per_page=100" in request.target and "content.raw" in request.target
        if is_census and not re.search("search=|include=|slug=", request.target):
            return Reply(200, b"[]", [("X-WP-Total", "0")])
        return request.forward()

    proxy.rule = empty_listing
    report = run_canary(publisher())
    assert (report.verdict, states(report)["race"]) == ("inconclusive", "inconclusive")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_cleans_up_and_the_next_run_clears_what_a_killed_one_left(
    site, proxy, env, publisher, monkeypatch, stop
):
    before = everything(site)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    canary = subprocess.Popen(
        [sys.executable, "-m", "pressonce", "canary"], stdout=subprocess.PIPE, text=True
    )
    while list(map(step_of, proxy.requests)).count("stamp") < 3 and canary.poll() is None:
        time.sleep(0.02)
    canary.send_signal(stop)
    canary.communicate()
    assert canary.returncode != 0
    if stop == signal.SIGKILL:
        assert everything(site) != before
        with site.plugin(EATS_MARKER):  # a run that ends early cleans up all the same
            time.sleep(2)
            run_canary(publisher())
    assert everything(site) == before


def test_it_names_what_it_could_not_remove(site, proxy, publisher):
    proxy.rule = lambda request: (
        Reply(403, b"No") if step_of(request) == "discard" else request.forward()
    )
    with site.plugin(EATS_MARKER):
        cleanup = run_canary(publisher()).checks[-1]
        [left] = site.sql("SELECT * FROM wp_posts WHERE post_title LIKE 'pressonce canary%'")
        assert (cleanup.state, f'{left["ID"]} ("{left["post_title"]}")' in cleanup.detail) == (
            "fail",
            True,
        )
    site.php(f"wp_delete_post({left['ID']}, true);")


def test_a_live_canary_makes_one_post_however_often_it_runs_and_stops_at_a_twin(
    site, proxy, env, publisher, job
):
    first = run_command("canary", "--live", "--job-id", job.job_id, "--json", env=env)
    assert (first.returncode, "adopted" in first.lines[0]["detail"]) == (0, True), first.stdout
    proxy.requests.clear()
    assert run_live_canary(publisher(), job.job_id).passed
    post = assert_one_post(site, job, publisher().receipt(job.job_id))
    twin = site.php(
        f"$post = get_post({post['ID']}, ARRAY_A); unset($post['ID']); "
        "return wp_insert_post($post);"
    )
    with pytest.raises(Held, match="live 2 times"):
        run_live_canary(publisher(), job.job_id)
    site.php(f"wp_delete_post({twin}, true);")
    for send in (lambda: run_live_canary(publisher(), "another"), lambda: run_canary(publisher())):
        with pytest.raises(Held, match="No further canary"):
            send()
    assert not proxy.writes


def test_doctor_writes_nothing_and_gives_a_fix_for_each_problem(site, proxy, env, tmp_path):
    healthy = run_command("doctor", "--json", env=env)
    assert (healthy.returncode, {line["state"] for line in healthy.lines}) == (0, {"ok"})

    def cached_and_late(request):
        reply = request.forward()
        reply.headers = [pair for pair in reply.headers if pair[0] != "Date"]
        reply.headers += [("X-Cache", "HIT"), ("Date", "Mon, 01 Jan 2024 00:00:00 GMT")]
        return Reply(403, b"No") if "xmlrpc" in request.target else reply

    proxy.rule = cached_and_late
    author = {"PRESSONCE_USER": "author", "PRESSONCE_PASSWORD": site.passwords["author"]}
    warnings = [
        line
        for line in run_command("doctor", "--json", env=env | author).lines
        if line["state"] != "ok"
    ]
    assert {line["topic"] for line in warnings if line["fix"]} == {
        "Rights",
        "Metadata",
        "Clock",
        "Caching",
    }
    assert run_command("doctor", env=env | {"PRESSONCE_PASSWORD": "x" * 24}).returncode == 1
    assert not proxy.writes
    assert not len(journal.export(open_store(tmp_path / "ledger")))  # only facts about the site


def test_a_full_disk_under_its_files_loses_no_result(site, env, tmp_path):
    files = ("--junit", "/dev/full", "--report", tmp_path / "report.html")
    with site.plugin(EATS_MARKER):  # the shortest run there is
        run = run_command("canary", *files, env=env)
    assert "/dev/full could not be written: No space left on device" in run.stderr
    assert "removes the visible marker" in run.stdout
    assert "removes the visible marker" in (tmp_path / "report.html").read_text()


class WithoutMethod:
    """A session, less one of its methods."""

    def __init__(self, session, method):
        self._session = session
        self._method = method

    def __getattr__(self, name):
        if name == self._method:
            raise AttributeError(name)
        return getattr(self._session, name)


@pytest.mark.parametrize(
    ("method", "is_live"),
    [("discard", False), ("recent", False), ("remove", False), ("promote", True), ("recent", True)],
)
def test_it_refuses_an_adapter_that_lacks_a_method_before_any_write(
    proxy, publisher, job, monkeypatch, method, is_live
):
    whole = WordPress.open
    monkeypatch.setattr(
        WordPress, "open", lambda self, writing: WithoutMethod(whole(self, writing=writing), method)
    )
    run = partial(run_live_canary, job_id=job.job_id) if is_live else run_canary
    with pytest.raises(Failed, match=f"has no {method} method"):
        run(publisher())
    assert not proxy.writes


def test_a_lookup_in_doubt_is_not_taken_for_a_miss(proxy, publisher, job, monkeypatch):
    in_doubt = Look(doubt=Failed("The search is down."))
    monkeypatch.setattr(WordPressSession, "look", lambda self, queries: [in_doubt])
    live = run_live_canary(publisher(), job.job_id)
    assert not proxy.writes
    for report in (live, run_canary(publisher())):
        assert (report.verdict, "The search is down" in report.summary) == ("inconclusive", True)


def test_a_live_canary_hides_its_marker_and_fails_if_readers_see_it(site, publisher, job):
    hiding = publisher(user="author", marker="hidden")
    report = run_live_canary(hiding, job.job_id)
    assert report.passed, report.checks
    assert "pk-h" in assert_one_post(site, job)["post_content"]
    with site.plugin("add_filter('the_content', fn($html) => str_replace('style=', 'x=', $html));"):
        assert "sees the marker" in run_live_canary(hiding, job.job_id).summary
