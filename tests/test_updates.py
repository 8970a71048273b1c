import pytest
from support import at, changed, drop_reply, edit_post, new_job, picture, publish
from test_publishing import SANITIZER

from pressonce import Conflict

both_ledgers = pytest.mark.parametrize("ledger", ["ledger", "lost"])


def revised(job, **fields):
    return changed(job, html=f"{job.article.html}<p>And one more thing.</p>", **fields)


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
    assert site.php(f"return wp_list_pluck(get_the_tags({post['ID']}), 'name');") == ["new"]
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
@pytest.mark.parametrize(
    "edit", [{"post_title": "Theirs"}, {"tags_input": ["theirs"]}], ids=["title", "tags"]
)
def test_a_persons_change_is_a_conflict_unless_forced(site, proxy, worker, job, edit, ledger):
    edit_post(site, publish(worker(), job).post_id, **edit)
    proxy.requests.clear()
    for _ in range(2):
        with pytest.raises(Conflict, match="a person changed it"):
            publish(worker(ledger), revised(job), if_changed="update")
    assert not proxy.writes
    assert publish(worker(ledger), revised(job), if_changed="force").outcome == "updated"


def test_a_custom_field_that_a_person_set_is_not_overwritten(site, worker):
    job = new_job(custom_fields={"seo": "one"})
    post_id = publish(worker(), job).post_id
    publish(worker(), changed(job, custom_fields={"seo": "two"}), if_changed="update")
    site.php(f"update_post_meta({post_id}, 'seo', 'theirs');")
    with pytest.raises(Conflict, match="'seo'"):
        publish(worker(), changed(job, custom_fields={"seo": "three"}), if_changed="update")
    assert site.meta(post_id, "seo") == ["theirs"]


def test_where_the_marker_keeps_no_facts_only_the_ledger_can_tell(site, publisher, job):
    with site.plugin(SANITIZER):
        publish(publisher(), job)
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
    with pytest.raises(Conflict, match="unpublished"):
        publish(publisher(ledger), revised(job, status="publish"), if_changed="force")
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
