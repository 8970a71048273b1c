from datetime import UTC, datetime, timedelta

import pytest
from support import at, changed, drop_reply, edit_post, new_job, picture, publish
from test_publishing import SANITIZER

from pressonce import Conflict, InvalidInput

both_ledgers = pytest.mark.parametrize("ledger", ["ledger", "lost"])


def revised(job, **fields):
    return changed(job, html=f"{job.article.html}<p>And one more thing.</p>", **fields)


def terms_of(site, post_id, taxonomy):
    return site.php(f"return wp_get_object_terms({post_id}, '{taxonomy}', ['fields' => 'names']);")


def next_week():
    return datetime.now(UTC) + timedelta(days=7)


@pytest.fixture
def worker(publisher, connect, proxy):
    return lambda ledger="ledger": publisher(ledger, destination=connect(proxy.url))


@both_ledgers
def test_an_update_changes_the_same_post_and_an_unchanged_input_writes_nothing(
    site, proxy, worker, ledger
):
    job = new_job(tags=["old"], excerpt="Old.", categories=["Updates"])
    first = publish(worker(), job)
    job = revised(job, tags=["new"], excerpt="", custom_fields={"seo": "new"})
    second = publish(worker(ledger), job, if_changed="update")
    [post] = site.posts(job.job_id)
    assert (second.outcome, second.post_id, second.url, second.date) == (
        "updated",
        first.post_id,
        first.url,
        first.date,
    )
    assert ("one more thing" in post["post_content"], post["post_excerpt"]) == (True, "")
    assert terms_of(site, post["ID"], "post_tag") == ["new"]
    assert (site.meta(post["ID"], "seo"), site.meta(post["ID"])) == (["new"], [first.key])
    proxy.requests.clear()
    for each in ("ledger", "lost", "another"):
        assert publish(worker(each), job, if_changed="update").outcome == "adopted"
    assert not proxy.writes
    assert publish(worker(), revised(job), if_changed="update").outcome == "updated"


def test_a_custom_field_is_not_taken_for_a_persons_because_its_line_ends_changed_on_the_way(
    site, worker
):
    job = new_job(custom_fields={"seo": " One\r\ntwo "})
    assert publish(worker(), job).warnings == ()
    receipt = publish(worker(), changed(job, custom_fields={"seo": "new"}), if_changed="update")
    assert site.meta(receipt.post_id, "seo") == ["new"]


@both_ledgers
def test_draft_review_publish_fires_the_hooks_once_and_they_see_everything(
    site, worker, tmp_path, ledger
):
    job = new_job(status="draft")
    publish(worker(), job)
    extras = {
        "tags": ["reviewed"],
        "custom_fields": {"seo": "x"},
        "featured_image": picture(tmp_path / "a.png"),
    }
    receipt = publish(
        worker(ledger),
        changed(job, status="publish", folder=tmp_path, **extras),
        if_changed="update",
    )
    [hook] = site.publish_hooks(job.job_id)
    assert (receipt.is_live, hook["from"], "reviewed" in hook["terms"]) == (True, "draft", True)
    assert {"seo", "_thumbnail_id"} <= hook["meta"].keys()
    assert receipt.url.endswith(job.article.title.lower().replace(" ", "-") + "/")


@both_ledgers
def test_a_persons_change_to_the_same_field_is_a_conflict_unless_forced(
    site, proxy, worker, job, ledger
):
    edit_post(site, publish(worker(), job).post_id, post_title="Theirs")
    job = revised(job, title="Ours")
    proxy.requests.clear()
    for _ in range(2):
        with pytest.raises(Conflict, match="a person changed its title"):
            publish(worker(ledger), job, if_changed="update")
    assert not proxy.writes
    assert publish(worker(ledger), job, if_changed="force").outcome == "updated"
    assert site.posts(job.job_id)[0]["post_title"] == "Ours"


@both_ledgers
def test_a_typo_fix_keeps_what_a_person_did_to_other_fields_and_to_the_status(site, worker, ledger):
    job = new_job(tags=["kept", "lost"])
    post_id = publish(worker(), job).post_id
    theirs = {"post_title": "Theirs", "tags_input": ["kept", "lost", "theirs"]}
    edit_post(site, post_id, post_status="draft", **theirs)
    receipt = publish(worker(ledger), revised(job, tags=["kept", "won"]), if_changed="update")
    [post] = site.posts(job.job_id)
    assert (receipt.outcome, receipt.warnings) == ("updated", ())
    assert (post["post_title"], post["post_status"]) == ("Theirs", "draft")
    assert "one more thing" in post["post_content"]
    assert terms_of(site, post_id, "post_tag") == ["kept", "theirs", "won"]


def test_what_the_input_no_longer_has_is_cleared(site, worker, tmp_path):
    job = new_job(
        categories=["Gone"],
        custom_fields={"kept": "1", "gone": "2"},
        featured_image=picture(tmp_path / "a.png"),
        folder=tmp_path,
    )
    post_id = publish(worker(), job).post_id
    job = changed(job, categories=[], custom_fields={"kept": "1"}, featured_image=None)
    assert publish(worker(), job, if_changed="update").warnings == ()
    assert terms_of(site, post_id, "category") == ["Uncategorized"]
    stored = [site.meta(post_id, name) for name in ("kept", "gone", "_thumbnail_id")]
    assert stored == [["1"], [], []]


def test_a_scheduled_post_whose_date_is_taken_out_goes_live_now(site, worker):
    job = new_job(date=next_week())
    assert publish(worker(), job).status == "future"
    receipt = publish(worker(), changed(job, date=None), if_changed="update")
    assert (receipt.outcome, receipt.is_live) == ("updated", True)
    assert site.posts(job.job_id)[0]["post_status"] == "publish"
    assert len(site.publish_hooks(job.job_id)) == 1


def test_an_update_leaves_a_draft_undated_and_its_tags_unswapped(site, worker):
    job = new_job(status="draft", tags=["C++", "C#", "it's"])
    post_id = publish(worker(), job).post_id
    publish(worker(), changed(job, title="Another title"), if_changed="update")
    assert site.php(f"return get_post({post_id})->post_date_gmt;") == "0000-00-00 00:00:00"
    assert sorted(terms_of(site, post_id, "post_tag")) == ["C#", "C++", "it's"]


def test_a_batch_of_updates_sends_each_post_once_and_the_custom_fields_together(
    site, proxy, publisher
):
    jobs = [new_job(custom_fields={"seo": "old"}) for _ in range(25)]
    publisher().publish_many(jobs)
    proxy.requests.clear()
    jobs = [revised(job, custom_fields={"seo": "new"}) for job in jobs]
    receipts = publisher().publish_many(jobs, if_changed="update")
    assert [receipt.outcome for receipt in receipts] == ["updated"] * 25
    assert [site.meta(receipt.post_id, "seo") for receipt in receipts] == [["new"]] * 25
    saves = [request for request in proxy.writes if "xmlrpc" not in request.target]
    assert len(saves) == 25
    assert not any("batch" in request.target for request in saves)
    assert sum("xmlrpc" in request.target for request in proxy.requests) < 3 * 25


@pytest.mark.parametrize("status", ["publish", "draft"])
def test_a_post_comes_back_from_the_trash_with_its_slug(site, worker, status):
    job = new_job(status=status)
    publish(worker(), job)
    [before] = site.posts(job.job_id)
    assert worker().set_status(job.job_id, "trash").status == "trash"
    receipt = worker().set_status(job.job_id, "publish", revision=1)
    [post] = site.posts(job.job_id)
    assert (post["post_status"], post["post_content"]) == ("publish", before["post_content"])
    assert receipt.url.endswith(job.article.title.lower().replace(" ", "-") + "/")


def test_the_field_that_holds_the_memo_is_not_the_users_to_set():
    with pytest.raises(InvalidInput, match="pressonce_state is set by pressonce itself"):
        new_job(custom_fields={"pressonce_state": "x"})


def test_a_custom_field_that_a_person_set_is_not_overwritten(site, worker):
    job = new_job(custom_fields={"seo": "one"})
    post_id = publish(worker(), job).post_id
    publish(worker(), changed(job, custom_fields={"seo": "two"}), if_changed="update")
    site.php(f"update_post_meta({post_id}, 'seo', 'theirs');")
    with pytest.raises(Conflict, match="'seo'"):
        publish(worker(), changed(job, custom_fields={"seo": "three"}), if_changed="update")
    assert site.meta(post_id, "seo") == ["theirs"]


def test_with_no_facts_in_the_marker_and_no_memo_only_the_ledger_can_tell(site, publisher, job):
    with site.plugin(SANITIZER):
        post_id = publish(publisher(), job).post_id
        site.php(f"delete_post_meta({post_id}, 'pressonce_state');")
        with pytest.raises(Conflict, match="cannot be told"):
            publish(publisher("lost"), revised(job), if_changed="update")
        assert publish(publisher(), revised(job), if_changed="update").outcome == "updated"
        assert publish(publisher(), revised(job), if_changed="update").outcome == "adopted"


def test_a_different_article_under_a_reused_job_id_is_a_conflict(publisher, job):
    publish(publisher(), job)
    with pytest.raises(Conflict, match="different article"):
        publish(
            publisher(),
            changed(job, title="Tax tips", html="<p>File early this year.</p>"),
            if_changed="update",
        )
    assert (
        publish(publisher(), changed(job, title="A better title"), if_changed="update").outcome
        == "updated"
    )


@both_ledgers
@pytest.mark.parametrize("asked", ["publish", "draft"])
def test_not_even_force_undoes_an_unpublishing(site, publisher, ledger, asked):
    job = new_job(status=asked)
    post_id = publish(publisher(), job).post_id
    yesterday = site.php("return gmdate('Y-m-d H:i:s', time() - 86400);")
    edit_post(
        site,
        post_id,
        post_status="publish",
        post_date=yesterday,
        post_date_gmt=yesterday,
        edit_date=True,
    )
    edit_post(site, post_id, post_status="draft")
    job = revised(job, status="publish")
    if asked == "publish":  # the status is no part of this change
        assert publish(publisher(ledger), job, if_changed="force").outcome == "updated"
    else:
        with pytest.raises(Conflict, match="unpublished"):
            publish(publisher(ledger), job, if_changed="force")
    assert site.posts(job.job_id)[0]["post_status"] == "draft"


def test_an_update_whose_reply_is_lost_is_not_sent_again(site, proxy, publisher):
    job = new_job(status="draft")
    publish(publisher(), job)
    proxy.rule = at("promote", drop_reply)
    assert (
        publish(publisher(), changed(job, status="publish"), if_changed="update").outcome
        == "updated"
    )
    assert len(site.publish_hooks(job.job_id)) == 1
