"""`list` and `receipts`."""

import csv
from datetime import UTC, datetime

import pytest
from support import edit_post, new_job, publish, run_command

from pressonce import InvalidInput, Job, PressonceError

HIDE_FROM_LISTS = """add_action('pre_get_posts', function ($query) {
    if ($query->get('post__in')) { $query->set('post__in', [PHP_INT_MAX]); }
});"""


def statuses(receipts):
    return {receipt.job_id: receipt.status for receipt in receipts}


def test_a_refresh_sees_removals_in_a_few_requests(site, proxy, publisher, connect):
    jobs = [new_job() for _ in range(24)]
    ours = publisher(destination=connect(proxy.url))
    ids = [int(receipt.post_id) for receipt in ours.publish_many(jobs)]
    site.php(
        f"array_map('wp_trash_post', {ids[:10]});"
        f"foreach ({ids[10:20]} as $id) {{ wp_delete_post($id, true); }}"
    )
    edit_post(site, ids[20], post_status="draft")
    proxy.requests.clear()
    records = ours.ledger.having()
    assert [receipt.is_live for receipt in ours.receipts()] == [True] * 24
    assert (proxy.requests, ours.ledger.having()) == ([], records)

    started = datetime.now(UTC)
    expected = ["trash"] * 10 + ["deleted"] * 10 + ["draft"] + ["publish"] * 3
    expected = {job.job_id: status for job, status in zip(jobs, expected, strict=True)}
    assert statuses(ours.receipts(refresh=True)) == expected
    assert len(proxy.requests) < 8
    assert not proxy.writes
    assert statuses(ours.receipts()) == expected
    assert statuses(ours.receipts(since=started)) == dict(list(expected.items())[:21])

    edit_post(site, ids[0], post_status="publish")
    assert statuses(ours.receipts(refresh=True))[jobs[0].job_id] == "publish"


def test_a_post_that_is_only_out_of_sight_is_not_recorded_as_deleted(site, publisher, job):
    receipt = publish(publisher(), job)
    with site.plugin(HIDE_FROM_LISTS):
        assert publisher().receipts(refresh=True)[0].is_live
    edit_post(site, receipt.post_id, post_status="private")
    [unsure] = publisher(user="author").receipts(refresh=True)
    assert "as last recorded" in unsure.warnings[-1]
    assert publisher().receipt(job.job_id) == receipt


def test_an_outage_records_nothing(proxy, publisher, job):
    receipt = publish(publisher(), job)
    proxy.rule = lambda request: None
    with pytest.raises(PressonceError):
        publisher(timeout=1).receipts(refresh=True)
    assert publisher().receipts() == [receipt]


def test_a_refresh_does_not_overwrite_what_was_recorded_meanwhile(proxy, publisher, job):
    ours = publisher()
    publish(ours, job)

    def record_after_the_read(request):
        reply = request.forward()
        if "include=" in request.target:
            key = ours.receipt(job.job_id).key
            ours.ledger.change([key], lambda change: change.keep_deleted(key))
        return reply

    proxy.rule = record_after_the_read
    assert statuses(ours.receipts(refresh=True)) == {job.job_id: "deleted"}


def test_a_bad_time_is_refused(publisher):
    with pytest.raises(InvalidInput, match="since"):
        publisher().receipts(since="last week")


def test_one_failing_site_stops_no_other(proxy, publisher, env, tmp_path, job):
    receipt = publish(publisher(), Job(f"={job.job_id}", job.article))
    (tmp_path / "pressonce.toml").write_text(
        "".join(
            f'[sites.{name}]\nurl = "{proxy.url}"\nuser = "editor"\n' for name in ("bad", "good")
        )
    )
    env |= {"PRESSONCE_BAD_PASSWORD": "wrong", "PRESSONCE_GOOD_PASSWORD": env["PRESSONCE_PASSWORD"]}
    arguments = ["list", "--refresh", "--to", "bad", "--to", "good", "--receipts", "list.csv"]
    done = run_command(*arguments, env=env, cwd=tmp_path)
    assert done.returncode == 1
    assert receipt.url in done.stdout
    bad, good = csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines())
    assert (bad["site"], bad["outcome"]) == ("bad", "failed")
    assert (good["job_id"], good["url"]) == (f"'={job.job_id}", receipt.url)
