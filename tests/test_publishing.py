"""One writer on the real site, and the people who get there first."""

import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from support import (
    GRACE,
    assert_one_post,
    at,
    changed,
    crash,
    drop_reply,
    edit_post,
    new_job,
    publish,
    step_of,
)

from pressonce import Conflict, Deferred, Failed, Held, LedgerError, Removed, Staged, key_for
from pressonce.content.marker import read_markers
from pressonce.testing import Reply

REGISTERED = (
    "register_post_meta('', 'publication_key', ['show_in_rest' => true, 'single' => true]);"
)
NO_XMLRPC = "add_filter('xmlrpc_enabled', '__return_false');"
SANITIZER = r"""add_filter('content_save_pre', fn($html) =>
    preg_replace(['/<!--.*?-->/s', '/<(\w+) [^>]*>/'], ['', '<$1>'], $html));"""


@pytest.fixture
def leftover(site, proxy, job, tmp_path):
    """The draft of a worker that died after staging."""
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "ledger")
    return site.posts(job.job_id)[0]["ID"]


@pytest.mark.parametrize(
    ("plugin", "stamps"),
    [
        ("", ("marker", "metadata")),
        (REGISTERED + NO_XMLRPC, ("marker", "metadata")),
        (NO_XMLRPC, ("marker",)),
    ],
    ids=["stock", "registered meta", "neither"],
)
def test_the_receipt_says_which_stamps_hold(site, publisher, job, plugin, stamps):
    with site.plugin(plugin):
        first, again = publish(publisher(), job), publish(publisher("lost"), job)
    post = assert_one_post(site, job, first, again)
    assert (first.outcome, first.stamps, again.outcome, again.stamps) == (
        "created",
        stamps,
        "adopted",
        stamps,
    )
    seen_by_hook = site.publish_hooks(job.job_id)[0]["meta"].get("publication_key", [])
    assert seen_by_hook == site.meta(post["ID"]) == ([first.key] if "metadata" in stamps else [])
    assert post["post_content"].startswith(job.article.html)
    assert f"Ref: {first.key}" in httpx.get(first.url).text


def test_the_stamp_does_not_rewrite_the_post(site, publisher, job):
    post_id = publish(publisher(), job).post_id
    saves = site.sql("SELECT new_status FROM witness WHERE post_id = %s ORDER BY n", post_id)
    assert [save["new_status"] for save in saves] == ["draft", "publish"]


def test_where_comments_are_stripped_a_comment_marker_posts_three_times_and_we_once(
    site, publisher, job
):
    theirs = new_job()
    with site.plugin(SANITIZER), httpx.Client(auth=("editor", site.passwords["editor"])) as client:
        posts, comment = f"{site.url}/wp-json/wp/v2/posts", f"<!-- {theirs.job_id} -->"
        for _ in range(3):
            if not client.get(posts, params={"search": theirs.job_id}).json():
                client.post(
                    posts,
                    json={
                        "title": theirs.article.title,
                        "content": f"Hi {comment}",
                        "status": "publish",
                    },
                )
        ours = [publish(publisher(f"lost-{n}"), job) for n in range(3)]
    live = site.sql(
        "SELECT ID FROM wp_posts WHERE post_title = %s AND post_status = 'publish'",
        theirs.article.title,
    )
    assert len(live) == 3
    assert "class=" not in assert_one_post(site, job, *ours)["post_content"]


@pytest.mark.parametrize("status", ["draft", "pending", "private", "future"])
def test_a_post_that_was_not_asked_to_be_live_is_final_too(site, connect, publisher, status):
    job = new_job(
        status=status, date=datetime.now(UTC) + timedelta(days=3) if status == "future" else None
    )
    first, again = (publish(publisher(name, destination=connect(site.url)), job) for name in "ab")
    [post] = site.posts(job.job_id)
    assert (post["post_status"], post["post_password"], site.publish_hooks(job.job_id)) == (
        status,
        "",
        [],
    )
    assert (first.status, again.status, again.outcome, again.is_live) == (
        status,
        status,
        "adopted",
        False,
    )


@pytest.mark.parametrize("ledger", ["ledger", "lost"])
@pytest.mark.parametrize("status", ["draft", "trash", "archived"])
def test_an_unpublished_or_trashed_post_is_never_republished(
    site, connect, proxy, publisher, job, status, ledger
):
    with site.plugin(
        "add_action('init', "
        "fn() => register_post_status('archived', ['exclude_from_search' => true]));"
    ):
        post_id = publish(publisher(destination=connect(proxy.url)), job).post_id
        edit_post(site, post_id, post_status=status)
        saves = site.sql("SELECT * FROM witness WHERE post_key = %s", key_for(job.job_id))
        [result] = publisher(ledger, destination=connect(proxy.url)).publish_many([job])
    assert (result.outcome, result.post_id) == (
        "removed" if status == "trash" else "adopted",
        post_id,
    )
    assert [post["post_status"] for post in site.posts(job.job_id)] == [result.status] == [status]
    assert site.sql("SELECT * FROM witness WHERE post_key = %s", result.key) == saves


def test_a_post_deleted_for_good_is_never_republished(site, connect, publisher, job):
    worker = publisher(destination=connect(site.url))
    site.php(f"wp_delete_post({publish(worker, job).post_id}, true);")
    with pytest.raises(Removed, match="deleted for good"):
        publish(worker, job)
    assert site.creates(job.job_id) == 1


def test_a_post_deleted_before_its_receipt_was_saved_is_not_republished(
    site, proxy, publisher, job, tmp_path
):
    crash(site.destination(url=proxy.url), proxy, job, "promote", ledger=tmp_path / "ledger")
    site.php(f"wp_delete_post({site.posts(job.job_id)[0]['ID']}, true);")
    with pytest.raises(Held, match="may have gone live"):
        publish(publisher(), job)
    assert site.creates(job.job_id) == 1


@pytest.mark.parametrize("plugin", ["", NO_XMLRPC], ids=["stock", "no metadata"])
def test_a_live_post_whose_marker_and_slug_were_edited_is_adopted_with_no_ledger(
    site, publisher, job, plugin
):
    with site.plugin(plugin):
        post_id = publish(publisher(), job).post_id
        edit_post(site, post_id, post_content="Rewritten.", post_name=f"renamed-{post_id}")
        results = [
            publish(publisher(), job),
            publish(publisher("lost"), job),
            publisher("none").find(job.job_id),
        ]
    assert [(result.post_id, "marker" in result.stamps) for result in results] == [
        (post_id, False)
    ] * 3
    assert site.creates(job.job_id) == 1


def test_a_large_batch_finds_a_post_without_its_marker_by_its_slug_and_asks_for_no_404(
    site, proxy, publisher
):
    jobs = [new_job(title=f"Café & crème: “{n}” {time.time()}") for n in range(8)]
    ids = [receipt.post_id for receipt in publisher().publish_many(jobs)]
    edit_post(site, ids[3], post_content="Rewritten.")
    assert [receipt.post_id for receipt in publisher("lost").publish_many(jobs)] == ids
    assert not [request for request in proxy.requests if "name=" in request.target]


def test_a_site_that_redirects_every_404_does_not_make_us_adopt_a_stranger(site, publisher, job):
    other = publish(publisher(), new_job())
    edit_post(site, other.post_id, post_content="No marker.")
    site.sql("DELETE FROM wp_postmeta WHERE post_id = %s", other.post_id)
    redirect = f"if (is_404()) {{ wp_redirect(get_permalink({other.post_id}), 301); exit; }}"
    with site.plugin(f"add_action('template_redirect', function () {{ {redirect} }}, 20);"):
        assert_one_post(site, job, publish(publisher(), job))


def test_a_post_that_quotes_the_key_is_not_adopted(site, publisher, job):
    publish(publisher(), new_job(html=f"<p>We filed it under {key_for(job.job_id)} last week.</p>"))
    assert_one_post(site, job, publish(publisher(), job))


@pytest.mark.parametrize("ledger", ["ledger", "lost"])
def test_other_input_under_a_used_job_id_is_a_conflict_unless_asked_to_adopt(
    site, publisher, job, ledger
):
    first = publish(publisher(), job)
    for fields in ({"html": "<p>Regenerated.</p>"}, {"post_type": "page"}):
        with pytest.raises(Conflict) as conflict:
            publish(publisher(ledger), changed(job, **fields))
        assert (conflict.value.post_id, conflict.value.url) == (first.post_id, first.url)
    assert publisher(ledger).receipt(job.job_id).post_id == first.post_id
    assert_one_post(
        site, job, publish(publisher(ledger), changed(job, html="Again."), if_changed="adopt")
    )


@pytest.mark.parametrize("ledger", ["ledger", "lost"])
def test_a_rerun_with_corrected_text_rewrites_the_draft_before_it_goes_live(
    site, publisher, job, leftover, ledger
):
    post = assert_one_post(
        site, job, publish(publisher(ledger), changed(job, html="<p>Corrected.</p>"))
    )
    assert (post["ID"], post["post_content"].split("\n")[0]) == (leftover, "<p>Corrected.</p>")


@pytest.mark.parametrize("ledger", ["ledger", "lost"])
@pytest.mark.parametrize(
    "edits",
    [[{"post_title": "An editor's title"}], [{"post_status": "publish"}, {"post_status": "draft"}]],
    ids=["edited", "published and unpublished"],
)
def test_a_draft_that_a_person_touched_is_held(site, publisher, job, leftover, edits, ledger):
    for edit in edits:
        edit_post(site, leftover, **edit)
    [before] = site.posts(job.job_id)
    with pytest.raises(Held, match="a person or a plugin changed") as held:
        publish(publisher(ledger), job)
    [after] = site.posts(job.job_id)
    assert (held.value.post_id, after["post_status"]) == (str(leftover), "draft")
    assert (after["post_title"], after["post_content"]) == (
        before["post_title"],
        before["post_content"],
    )


def test_a_trashed_leftover_is_reported_as_never_live(site, publisher, job, leftover):
    site.php(f"wp_trash_post({leftover});")
    with pytest.raises(Removed, match="never went live"):
        publish(publisher("lost"), job)
    assert (site.creates(job.job_id), site.publish_hooks(job.job_id)) == (1, [])


def test_a_paused_writer_does_not_promote_what_was_trashed_meanwhile(site, publisher, job):
    def pause(event):
        if event.step == "promote":
            site.php(f"wp_trash_post({site.posts(job.job_id)[0]['ID']});")
            time.sleep(GRACE / 3)

    with pytest.raises(Removed):
        publish(publisher(on_event=pause), job)
    assert site.publish_hooks(job.job_id) == []


def test_a_writer_that_lost_its_lease_sends_nothing_more(site, proxy, publisher, job):
    def usurp(event):
        def edit(change):
            change[event.key].holder = "rival"
            change.transaction.set_lease("rival", change.now + 3600)
            change.save(change[event.key], "intent")

        if event.step == "promote":
            worker.ledger.change([event.key], edit)

    worker = publisher(on_event=usurp, timeout=8)
    with pytest.raises(Staged, match="another worker"):
        publish(worker, job)
    assert "promote" not in map(step_of, proxy.requests)

    proxy.rule = lambda request: time.sleep(2)  # so the time runs out during a look
    with pytest.raises(Deferred, match="another worker"):
        publish(publisher(timeout=1), job)


def test_an_edited_clone_is_reported_and_never_adopted_or_deleted(site, publisher, job):
    first = publish(publisher(), job)
    clone = site.php(f"""$post = get_post({first.post_id}, ARRAY_A); unset($post['ID']);
        return wp_insert_post(['post_title' => 'Part two', 'post_name' => ''] + $post);""")
    again = publish(publisher("lost"), job)
    assert again.post_id == first.post_id
    assert f"Post {clone} carries this key too" in again.warnings[0]
    site.php(f"wp_delete_post({first.post_id}, true);")
    with pytest.raises(Removed):
        publish(publisher(), job)
    assert [(post["ID"], post["post_status"]) for post in site.posts(job.job_id)] == [
        (clone, "publish")
    ]


def test_an_id_that_now_belongs_to_another_post_is_not_returned(site, publisher, job):
    post_id = publish(publisher(), job).post_id
    edit_post(
        site, post_id, post_content="Other", post_name="other", post_date_gmt="2020-01-01 00:00:00"
    )
    site.sql("DELETE FROM wp_postmeta WHERE post_id = %s", post_id)
    with pytest.raises(Removed):
        publish(publisher(), job)


def test_a_contributor_is_refused_before_any_write(site, connect, proxy, publisher, job):
    worker = publisher(destination=connect(proxy.url, "contributor"))
    with pytest.raises(Failed, match="not publish"):
        publish(worker, job)
    assert not proxy.writes


def test_a_contributor_may_submit_for_review(site, publisher, job):
    receipt = publish(publisher(user="contributor"), changed(job, status="pending"))
    assert (site.posts(job.job_id)[0]["post_status"], receipt.stamps) == (
        "pending",
        ("marker", "metadata"),
    )


def test_a_refused_promote_leaves_no_draft_behind(site, proxy, publisher, job):
    proxy.rule = lambda request: (
        Reply(403, b"Forbidden") if "users" in request.target else request.forward()
    )
    with pytest.raises(Failed, match="rest_cannot_publish"):
        publish(publisher(user="contributor"), job)
    assert (site.creates(job.job_id), site.posts(job.job_id)) == (1, [])


def test_another_authors_draft_is_never_taken_for_absent(site, publisher, job):
    publish(publisher("first", user="author"), changed(job, status="draft"))
    other = publisher(user="author2", grace=1)
    with pytest.raises(Deferred, match="may not read"):
        other.find(job.job_id)
    with pytest.raises(Held, match="another user"):
        publish(other, job)
    assert site.creates(job.job_id) == 1


def test_a_discard_that_a_rival_beat_us_to_is_no_failure(site, proxy, publisher, job):
    def twice(request):
        request.forward()
        proxy.rule = at(
            "discard", lambda discard: discard.forward() and Reply(403, b"Already gone")
        )
        return request.forward()

    proxy.rule = at("stage", twice)
    assert_one_post(site, job, publish(publisher(), job))


def test_a_lost_reply_to_a_create_does_not_cost_a_grace_period(site, proxy, publisher, job):
    proxy.rule = at("stage", drop_reply)
    assert_one_post(site, job, publish(publisher(grace=3600, timeout=60), job))


@pytest.mark.parametrize(
    "reply", [None, Reply(500, b"Error"), Reply(200, b"<html>Hi</html>"), Reply(200, b'[{"id":')]
)
def test_a_failed_lookup_is_never_absent(proxy, publisher, job, reply):
    proxy.rule = lambda request: reply if "search=pk1" in request.target else request.forward()
    for call in (lambda worker: worker.find(job.job_id), lambda worker: publish(worker, job)):
        with pytest.raises((Deferred, Failed)):
            call(publisher())
    assert not proxy.writes


def test_find_takes_a_job_id_or_a_key_and_touches_no_ledger(
    site, proxy, publisher, job, leftover, tmp_path
):
    live, asker = publish(publisher(), other := new_job()), publisher("untouched")
    proxy.requests.clear()
    assert asker.find(other.job_id).url == asker.find(live.key).url == live.url
    assert asker.find("never published") is asker.receipt(other.job_id) is None
    with pytest.raises(Staged):
        asker.find(job.job_id)
    assert not proxy.writes
    assert not (tmp_path / "untouched").exists()


def test_a_batch_answers_in_order_and_one_failure_stops_no_other(site, publisher, job):
    jobs = [
        job,
        new_job(post_type="nonesuch"),
        new_job(post_type="page"),
        job,
        changed(job, title="Other"),
    ]
    results = publisher().publish_many(jobs)
    assert [result.outcome for result in results] == [
        "created",
        "failed",
        "created",
        "adopted",
        "conflict",
    ]
    assert [result.job_id for result in results] == [each.job_id for each in jobs]
    assert_one_post(site, job, results[0], results[3])


def test_a_sweep_finds_every_post_although_rows_vanish_between_its_pages(site, proxy, publisher):
    jobs = [new_job() for _ in range(130)]
    ids = [receipt.post_id for receipt in publisher().publish_many(jobs)]
    newer = [
        receipt.post_id for receipt in publisher().publish_many([new_job() for _ in range(12)])
    ]

    def delete_meanwhile(request):
        if "search=pk1&" in request.target + "&" and "offset=95" in request.target and newer:
            site.sql(f"DELETE FROM wp_posts WHERE ID IN ({','.join(newer)})")
            newer.clear()
        return request.forward()

    proxy.rule = delete_meanwhile
    assert [
        result.post_id for result in publisher("lost").find_many(job.job_id for job in jobs)
    ] == ids
    assert not newer


def test_a_rival_that_surfaces_under_an_old_id_is_seen(site, publisher):
    """An XML-RPC create takes its id first, and shows up whenever it is done."""
    jobs = [new_job() for _ in range(3)]
    early = publish(publisher("rival"), jobs[0]).post_id
    site.sql("UPDATE wp_posts SET post_status = 'auto-draft', post_name = '' WHERE ID = %s", early)
    publisher().publish_many([new_job() for _ in range(40)])

    def surface(event):
        site.sql(
            "UPDATE wp_posts SET post_status = 'publish' WHERE ID = %s AND %s = 'stage'",
            early,
            event.step,
        )

    assert publisher(on_event=surface).publish_many(jobs)[0].post_id == early
    assert len(site.posts(jobs[0].job_id)) == 1


def test_an_unclosed_comment_does_not_hide_the_marker_from_readers(site, publisher):
    receipt = publish(publisher(), new_job(html="<p>Hi</p><!-- to do"))
    assert [marker.key for marker in read_markers(httpx.get(receipt.url).text)] == [receipt.key]


def test_an_outage_just_after_the_promote_does_not_claim_that_nothing_is_live(
    site, proxy, publisher, job
):
    def go_down(request):
        request.forward()
        proxy.rule = lambda request: Reply(403, b"Banned")

    proxy.rule = at("promote", go_down)
    with pytest.raises(Failed, match="may have made the post live") as failure:
        publish(publisher(), job)
    assert failure.value.post_id == str(assert_one_post(site, job)["ID"])


def test_a_site_too_slow_for_the_grace_period_is_not_claimed_without_end(
    site, proxy, publisher, job, leftover
):
    proxy.rule = lambda request: (
        time.sleep(2.1 * (step_of(request) == "claim")) or request.forward()
    )
    with pytest.raises(Staged, match="Raise PRESSONCE_GRACE"):
        publish(publisher("lost", grace=3), job)
    assert (list(map(step_of, proxy.writes)).count("claim"), site.publish_hooks(job.job_id)) == (
        6,
        [],
    )


def test_a_full_disk_stops_the_job_before_any_write(proxy, publisher, job):
    with pytest.raises(LedgerError, match="disk"):
        publish(publisher("/dev/full"), job)
    assert not proxy.writes


def test_a_ledger_that_fails_after_the_promote_still_names_the_post(
    site, proxy, publisher, job, tmp_path
):
    proxy.rule = at(
        "promote",
        lambda request: (tmp_path / "ledger").write_text("x" * 9999) and request.forward(),
    )
    with pytest.raises(LedgerError, match="is on the site") as failure:
        publish(publisher(), job)
    assert failure.value.post_id == str(assert_one_post(site, job)["ID"])


def test_a_failing_event_callback_changes_nothing(site, publisher, job):
    assert_one_post(site, job, publish(publisher(on_event=lambda event: 1 / 0), job))
