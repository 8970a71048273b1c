"""settle, reconcile, reap and status. Each test that counts a whole site has a site of its own."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from support import LEAN, assert_one_post, changed, crash, edit_post, new_job, publish, run_command
from test_guards import again, by_hand

from pressonce import Conflict, Deferred, Failed, Held, InvalidInput, Refused, Removed
from pressonce.testing import Reply, Request, ThrowawayWordPress, wordpress


@pytest.fixture(scope="module")
def site(need):
    need(wordpress.CACHE)
    with ThrowawayWordPress(plugins=[LEAN]) as site:
        yield site


@pytest.fixture(autouse=True)
def _empty_site(site):
    site.sql("DELETE FROM wp_posts")


def duplicate(site, post_id, **changes):
    """Past every hook, as a duplicate from before the companion would be."""
    [row] = site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)
    row = {name: value for name, value in (row | changes).items() if name != "ID"}
    site.sql(
        f"INSERT INTO wp_posts ({', '.join(row)}) VALUES ({', '.join(['%s'] * len(row))})",
        *row.values(),
    )
    return str(site.sql("SELECT MAX(ID) AS id FROM wp_posts")[0]["id"])


def statuses(site):
    return {
        str(row["ID"]): row["post_status"]
        for row in site.sql("SELECT * FROM wp_posts WHERE post_type = 'post'")
    }


@pytest.mark.parametrize("by", ["id", "url"])
def test_settle_adopts_and_stamps_a_post_that_has_no_key(site, connect, publisher, job, by):
    post_id, worker = by_hand(site, job), publisher(destination=connect(site.url))
    with pytest.raises(Refused):
        publish(worker, job)
    reference = post_id if by == "id" else site.php(f"return get_permalink({post_id});")
    assert worker.settle(job.job_id, post=reference).stamps == ("marker", "metadata")
    assert publish(publisher("lost", destination=connect(site.url)), job).post_id == post_id
    assert site.posts(job.job_id)[0]["post_content"].startswith(job.article.html)
    with pytest.raises(Conflict, match="another job"):
        worker.settle("another", post=post_id)


def test_settle_refuses_what_makes_no_sense(publisher, job):
    publish(publisher(), job)
    for verdict, error in [
        ({"retry": True}, Conflict),
        ({"post": 999_999}, Failed),
        ({"post": "https://elsewhere.invalid/?p=1"}, InvalidInput),
        ({"retry": True, "drop": True}, InvalidInput),
    ]:
        with pytest.raises(error):
            publisher().settle(job.job_id, **verdict)


def test_settle_drop_refuses_a_live_job_and_says_why(site, publisher, env, job, tmp_path):
    receipt = publish(publisher(), job)
    for ledger in ("ledger", "lost"):
        run = run_command("settle", job.job_id, "--drop", "--ledger", tmp_path / ledger, env=env)
        assert run.returncode == 3
        assert "dropped" not in run.stdout
        assert f"already has post {receipt.post_id}" in run.stderr
        assert "Nothing was changed" in run.stderr
        assert_one_post(site, job, publish(publisher(ledger), job))


@pytest.mark.parametrize("deletion", ["wp_trash_post({})", "wp_delete_post({}, true)"])
def test_settle_retry_rearms_a_removed_job(site, connect, publisher, job, deletion):
    worker = publisher(destination=connect(site.url))
    site.php(deletion.format(first := publish(worker, job).post_id) + ";")
    with pytest.raises(Removed):
        publish(worker, job)
    worker.settle(job.job_id, retry=True)
    second = publish(worker, job)
    assert (second.outcome, publish(worker, job).post_id) == ("created", second.post_id)
    assert (
        [post for post, status in statuses(site).items() if status == "publish"]
        == [second.post_id]
        != [first]
    )


def test_settle_retry_clears_a_trashed_leftover_for_every_writer(
    site, proxy, publisher, job, tmp_path
):
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "dead")
    site.php(f"wp_trash_post({site.posts(job.job_id)[0]['ID']});")
    publisher().settle(job.job_id, retry=True)
    assert_one_post(site, job, publish(publisher("lost"), job))


@pytest.mark.parametrize("verdict", ["--post", "--retry", "--drop"])
def test_a_held_job_is_listed_until_it_is_settled(
    site, proxy, publisher, env, job, tmp_path, verdict
):
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "dead")
    edit_post(site, draft := str(site.posts(job.job_id)[0]["ID"]), post_title="Theirs")
    with pytest.raises(Held):
        publish(publisher(grace=1), job)
    health = run_command("status", env=env)
    assert (health.returncode, job.job_id in health.stdout, "by hand" in health.stdout) == (
        3,
        True,
        False,
    )
    assert (
        job.job_id
        in run_command(
            "publish", "-", "--job-id", "x", "--dry-run", env=env, stdin="# T\nText"
        ).stderr
    )
    assert (
        run_command(
            "settle", job.job_id, verdict, *[draft] * (verdict == "--post"), env=env
        ).returncode
        == 0
    )
    assert run_command("status", env=env).returncode == 0
    [result] = publisher().publish_many([job])
    assert (
        result.outcome == {"--post": "adopted", "--retry": "created", "--drop": "refused"}[verdict]
    )
    assert (statuses(site)[draft], run_command("status", env=env).returncode) == ("draft", 0)
    history = [line["event"] for line in run_command("status", job.job_id, "--json", env=env).lines]
    assert history.index("held") < history.index("settled")


def test_reconcile_rebuilds_a_ledger_that_a_later_deletion_does_not_rearm(site, connect, publisher):
    jobs = [new_job(source_id=str(n), post_type=["post", "page"][n % 2]) for n in range(4)]
    ids = [
        receipt.post_id
        for receipt in publisher("first", destination=connect(site.url)).publish_many(jobs)
    ]
    rebuilt = publisher(destination=connect(site.url))
    assert [rebuilt.reconcile(), rebuilt.reconcile()] == [(4, 4, 0), (4, 0, 0)]
    site.php(f"wp_delete_post({ids[0]}, true);")
    assert rebuilt.reconcile() == (3, 0, 0)
    assert [rebuilt.receipt(job.job_id).post_id for job in jobs] == ids
    results = rebuilt.publish_many(
        [jobs[0], new_job(source_id="0"), again(jobs[0], source_id=None)]
    )
    assert [result.outcome for result in results] == ["removed", "refused", "refused"]


@pytest.mark.parametrize("adapter", ["wordpress", "wordpress-xmlrpc"])
def test_reap_keeps_the_oldest_and_never_touches_an_edited_clone(
    site, proxy, publisher, env, job, tmp_path, adapter
):
    env |= {"PRESSONCE_ADAPTER": adapter, "PRESSONCE_GRACE": "6"}
    oldest = publish(publisher(), job).post_id
    twin = duplicate(site, oldest, post_name="twin")
    clone = duplicate(
        site, oldest, post_content=f"<img src='/x.png'>{site.posts(job.job_id)[0]['post_content']}"
    )
    crash(
        site.destination(url=proxy.url),
        proxy,
        abandoned := new_job(),
        "stage",
        ledger=tmp_path / "dead",
    )
    draft = str(site.posts(abandoned.job_id)[0]["ID"])
    before, _ = statuses(site), proxy.requests.clear()
    shown = run_command("reap", "--json", env=env).lines
    assert {line["post_id"]: line["kind"] for line in shown} == {
        twin: "duplicate",
        clone: "clone",
        draft: "abandoned draft",
    }
    assert (statuses(site), proxy.writes) == (before, [])
    assert run_command("reconcile", "--json", env=env).lines[0]["duplicates"] == 1
    assert run_command("status", env=env).returncode == 3
    assert run_command("reap", "--apply", env=env).returncode == 0
    assert statuses(site) == {oldest: "publish", twin: "trash", clone: "publish"}
    health = run_command("status", "--json", env=env)
    assert (
        health.returncode,
        health.lines[-1]["duplicates_detected"],
        health.lines[-1]["duplicates_removed"],
    ) == (
        0,
        1,
        1,
    )
    assert publish(publisher(), job).post_id == publish(publisher("lost"), job).post_id == oldest


def test_reap_does_not_take_down_the_only_live_copy(site, publisher, job):
    oldest = publish(publisher(), job).post_id
    twin = duplicate(site, oldest, post_name="twin")
    edit_post(site, oldest, post_status="draft")
    publisher().reap(apply=True)
    assert statuses(site) == {oldest: "draft", twin: "publish"}


def test_status_reports_a_scheduled_post_only_while_the_site_has_missed_it(site, publisher, job):
    worker = publisher()
    post_id = publish(
        worker, job := changed(job, date=datetime.now(UTC) + timedelta(days=1))
    ).post_id
    assert not worker.status().needs_a_person
    site.sql(
        "UPDATE wp_posts SET post_date = '2020-01-01', post_date_gmt = '2020-01-01' WHERE ID = %s",
        post_id,
    )
    publish(worker, job)
    assert [record.job_id for record in worker.status().overdue] == [job.job_id]
    site.php(f"wp_publish_post({post_id});")
    assert not worker.status().needs_a_person


def test_a_job_that_is_deferred_again_and_again_is_stuck_after_a_day(
    proxy, publisher, env, job, monkeypatch
):
    def defer(job):
        with pytest.raises(Deferred):
            publish(publisher(), job)

    is_busy = Reply(429, headers=[("Retry-After", "3600")])
    proxy.rule = lambda request: is_busy if "pk1" in request.target else request.forward()
    real_time = time.time
    for hours_ago in (25, 13, 2):
        with monkeypatch.context() as past:  # a SQLite ledger reads this machine's clock
            past.setattr(time, "time", lambda hours=hours_ago: real_time() - hours * 3600)
            defer(job)
            assert not publisher().status().needs_a_person
    recent = new_job()
    defer(job)
    defer(recent)

    run = run_command("status", env=env)
    assert run.returncode == 3
    assert f"stuck       {job.job_id}" in run.stdout
    assert f"unfinished  {recent.job_id}" in run.stdout
    *lines, counts = run_command("status", "--json", env=env).lines
    assert {line["job_id"]: line["is_stuck"] for line in lines} == {
        job.job_id: True,
        recent.job_id: False,
    }
    assert (counts["unfinished"], counts["stuck"]) == (2, 1)

    proxy.rule = Request.forward
    publish(publisher(), job)
    assert run_command("status", env=env).returncode == 0
