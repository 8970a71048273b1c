"""What guards a change to a post: the companion's conditional write, turns, and slips."""

import threading
import time

import httpx
import pytest
from support import changed, edit_post, new_job, publish, side_by_side

from pressonce import Conflict, Deferred, Failed, key_for
from pressonce.destinations.wordpress.companion.packaging import plugin_source
from pressonce.destinations.wordpress.strategy import PostChange
from pressonce.destinations.wordpress.write.slips import Save, put_back_slips
from pressonce.destinations.wordpress.write.turns import PREFIX, Turns


@pytest.fixture
def reach(site):
    """Makes the adapter's own view of the site, so that a test can act between look and write."""
    destinations = []

    def reach(user="editor", **options):
        destinations.append(site.destination(user, **options))
        remote = destinations[-1].site
        remote.connect()
        return remote

    yield reach
    for destination in destinations:
        destination.close()


@pytest.fixture
def job():
    return new_job(status="draft", custom_fields={"colour": "red", "old": "x"})


@pytest.fixture
def draft(publisher, job):
    return int(publish(publisher(), job).post_id)


@pytest.fixture
def companion(site):
    with site.companion():
        yield


def stored(site, post_id):
    [row] = site.sql("SELECT * FROM wp_posts WHERE ID = %s", post_id)
    return row


def change(remote, job, seen, **fields):
    [reply] = remote.strategy.change([PostChange(key_for(job.job_id), seen, fields, "memo")])
    return reply


def turns_on(site, post_id):
    names = site.sql("SELECT meta_key FROM wp_postmeta WHERE post_id = %s", post_id)
    return [row for row in names if row["meta_key"].startswith(PREFIX)]


# With the companion.


def test_a_stock_site_says_that_it_cannot_make_a_change_conditional(reach, job, draft):
    remote = reach()
    seen = remote.api.get("post", draft)
    assert remote.strategy.change([PostChange(key_for(job.job_id), seen, {}, "memo")]) is None


def test_a_plugin_that_gives_no_version_of_a_post_is_not_asked_to_change_it(
    site, reach, job, draft
):
    with site.plugin(plugin_source().replace("'_pressonce_version'", "'_other'")):
        remote = reach()
        seen = remote.api.get("post", draft)
        assert remote.strategy.change([PostChange(key_for(job.job_id), seen, {}, "memo")]) is None


def test_a_change_is_whole_before_its_hooks_and_is_made_once(site, companion, reach, job, draft):
    remote = reach()
    seen = remote.api.get("post", draft)
    tag = site.php(f"return wp_insert_term('tag {draft}', 'post_tag')['term_id'];")
    fields = {"status": "publish", "tags": [tag], "meta": {"colour": "a\\b", "old": None}}
    note_tags = """add_action('publish_post', fn($id) => update_post_meta($id, 'tags_at_hook',
        implode(wp_get_post_tags($id, ['fields' => 'ids']))));"""
    with site.plugin(note_tags):
        live = change(remote, job, seen, **fields)
    assert isinstance(change(remote, job, seen, **fields), Deferred)
    [hook] = site.publish_hooks(job.job_id)
    assert (hook["meta"]["colour"], hook["meta"]["pressonce_state"]) == (["a\\b"], ["memo"])
    assert "old" not in hook["meta"]
    assert site.meta(draft, "tags_at_hook") == [str(tag)]

    trashed = change(remote, job, live, status="trash")
    assert stored(site, draft)["post_status"] == "trash"
    assert change(remote, job, trashed, status="draft").status == "draft"


def test_a_change_yields_to_any_edit_even_within_the_same_second(
    site, companion, reach, job, draft
):
    remote = reach()
    edits = [
        f"$GLOBALS['wpdb']->update('wp_posts', ['post_excerpt' => 'Hers'], ['ID' => {draft}]);",
        f"wp_add_post_tags({draft}, 'hers');",
        f"update_post_meta({draft}, 'colour', 'hers');",
        f"update_post_meta({draft}, 'pressonce_state', 'a rival');",
    ]
    for edit in edits:
        seen = remote.api.get("post", draft)
        site.php(edit)
        assert isinstance(change(remote, job, seen, title="Ours", meta={"colour": "a"}), Deferred)
    assert stored(site, draft)["post_title"] == job.article.title

    seen = remote.api.get("post", draft)
    site.php(f"update_post_meta({draft}, 'views', '7');")
    assert change(remote, job, seen, title="Ours").title == "Ours"


def test_a_save_between_the_comparison_and_the_write_waits_and_wins(
    site, companion, reach, job, draft
):
    remote = reach()
    seen = remote.api.get("post", draft)
    signal = site.folder / f"compared-{draft}"
    dawdle = f"add_action('pre_post_update', function () {{ touch('{signal}'); sleep(1); }});"
    with site.plugin(dawdle):
        ours = threading.Thread(target=change, args=(remote, job, seen), kwargs={"title": "Ours"})
        ours.start()
        while ours.is_alive() and not signal.exists():
            time.sleep(0.02)
        site.sql("UPDATE wp_posts SET post_title = 'Hers' WHERE ID = %s", draft)
        ours.join()
    assert site.meta(draft, "pressonce_state") == ["memo"]
    assert stored(site, draft)["post_title"] == "Hers"


def test_a_change_that_is_refused_or_crashes_leaves_nothing_and_blocks_nothing(
    site, companion, reach, job, draft
):
    remote = reach()
    seen = remote.api.get("post", draft)
    meta = {"colour": "blue"}
    assert isinstance(change(reach("author"), job, seen, meta=meta), Failed)
    assert isinstance(change(remote, job, seen, status="no-such", meta=meta), Failed)
    for crash in ("no_such_function()", "trigger_error('No', E_USER_ERROR)", "exit()"):
        with site.plugin(f"add_action('pre_post_update', fn() => {crash});"):
            assert isinstance(change(remote, job, seen, title="Ours", meta=meta), Exception)
        assert site.meta(draft, "colour") == ["red"]
    assert change(remote, job, seen, meta=meta).meta["colour"] == "blue"
    assert stored(site, draft)["post_title"] == job.article.title


def test_a_strangers_search_does_not_count_a_drafts_images(site, draft):
    name = f"secret{draft}"
    site.php(f"wp_insert_attachment(['post_title' => '{name}'], false, {draft});")

    def counted(**query):
        return httpx.get(f"{site.url}/wp-json/wp/v2/media", params=query).headers["x-wp-total"]

    assert counted(search=name) == "1"
    with site.companion():
        assert counted(search=name) == counted(slug=name) == "0"
        edit_post(site, draft, post_status="publish")
        assert counted(search=name) == "1"


# Turns.


def test_only_one_worker_has_the_turn_and_a_late_one_sees_the_post_changed(site, reach, draft):
    seen = reach().api.get("post", draft)
    first, second = Turns(reach()), Turns(reach())
    assert first.take([seen], grace=60) == [None]
    assert "Another worker" in str(second.take([seen], grace=60)[0])
    edit_post(site, draft, post_status="publish")
    first.release([seen])
    assert "has changed" in str(second.take([seen], grace=60)[0])
    assert turns_on(site, draft) == []


def test_a_dead_workers_turn_ends_once_it_has_been_watched_for_the_grace(site, reach, draft):
    seen = reach().api.get("post", draft)
    Turns(reach()).take([seen], grace=0.3)
    survivor = Turns(reach())
    assert isinstance(survivor.take([seen], grace=0.3)[0], Deferred)
    time.sleep(0.3)
    assert survivor.take([seen], grace=0.3) == [None]
    assert len(turns_on(site, draft)) == 1


def test_without_xmlrpc_there_are_no_turns(site, reach, draft):
    with site.plugin("add_filter('xmlrpc_enabled', '__return_false');"):
        remote = reach()
        assert Turns(remote).take([remote.api.get("post", draft)], grace=60) == [None]
    assert turns_on(site, draft) == []


# Slips.


def write_after(site, remote, post_id, **their_edit):
    """Look, let a person save, and write a new body."""
    started = time.monotonic()
    seen = remote.api.get("post", post_id)
    if their_edit:
        edit_post(site, post_id, **their_edit)
    fields = {"content": f"<p>Ours, {time.time()}.</p>"}
    [reply] = remote.api.update([("post", post_id, fields)])
    [verdict] = put_back_slips(remote, [Save(seen, fields, reply)], looked_after=started)
    return verdict


@pytest.mark.parametrize("xmlrpc", [False, True])
@pytest.mark.parametrize("kept", [-1, 2])
def test_a_save_that_slipped_in_is_put_back(site, xmlrpc, reach, draft, kept):
    remote = reach(xmlrpc=xmlrpc)
    with site.plugin(f"add_filter('wp_revisions_to_keep', fn() => {kept});"):
        # The first of these makes the post's first revision.
        for text in ("<p>Hers.</p>", "<p>Hers again.</p>"):
            verdict = write_after(site, remote, draft, post_content=text)
            assert isinstance(verdict, Conflict)
            assert "changed the body" in str(verdict)
            assert stored(site, draft)["post_content"] == text
        assert write_after(site, remote, draft) is None
        assert write_after(site, remote, draft, post_title="Her title") is None
    post = stored(site, draft)
    assert (post["post_title"], post["post_content"][:7]) == ("Her title", "<p>Ours")


def test_a_revision_from_before_the_look_is_no_slip(site, reach, draft):
    edit_post(site, draft, post_content="Long ago.")
    site.sql(
        "UPDATE wp_posts SET post_content = 'Imported.', "
        "post_modified_gmt = post_modified_gmt + INTERVAL 1 SECOND WHERE ID = %s",
        draft,
    )
    assert write_after(site, reach(), draft) is None


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_a_site_without_revisions_is_written_all_the_same(site, xmlrpc, reach, draft):
    with site.plugin("add_filter('wp_revisions_to_keep', '__return_zero');"):
        assert write_after(site, reach(xmlrpc=xmlrpc), draft) is None


# All of it, through a publisher.


def test_workers_with_separate_ledgers_take_a_draft_live_with_one_run_of_the_hooks(
    site, connect, publisher, job
):
    workers = [publisher(f"ledger {n}", destination=connect(site.url), grace=20) for n in range(3)]
    for worker in workers:
        post_id = publish(worker, job).post_id
    # The pause gives every worker time to see a draft.
    with site.plugin("add_action('pre_post_update', fn() => sleep(1));"):
        receipts = side_by_side(lambda each: each.set_status(job.job_id, "publish"), workers)
    assert [receipt.status for receipt in receipts] == ["publish"] * 3
    assert len(site.publish_hooks(job.job_id)) == 1
    assert turns_on(site, post_id) == []


def test_an_edit_made_while_an_update_is_on_its_way_is_kept(site, proxy, connect, publisher):
    job = new_job()
    worker = publisher(destination=connect(proxy.url), grace=20)
    post_id = publish(worker, job).post_id
    edits = ["<p>Hers.</p>" + stored(site, post_id)["post_content"]]
    [hers] = edits

    def edit_first(request):
        if request.is_write and edits:
            edit_post(site, post_id, post_content=edits.pop())
        return request.forward()

    proxy.rule = edit_first
    with pytest.raises(Conflict, match="body"):
        publish(worker, changed(job, html=f"{job.article.html}<p>Ours.</p>"), if_changed="update")
    assert stored(site, post_id)["post_content"] == hers


@pytest.mark.parametrize("xmlrpc", [False, True])
def test_an_edit_under_an_update_whose_reply_is_lost_is_put_back(site, proxy, publisher, xmlrpc):
    job = new_job()
    worker = publisher(destination=site.destination(url=proxy.url, xmlrpc=xmlrpc), grace=20)
    post_id = publish(worker, job).post_id
    edits = ["Her title"]

    def edit_first_and_lose_the_reply(request):
        if not (request.is_write and edits):
            return request.forward()
        edit_post(site, post_id, post_title=edits.pop())
        request.forward()
        return None

    proxy.rule = edit_first_and_lose_the_reply
    for _ in range(2):
        with pytest.raises(Conflict, match="title"):
            publish(worker, changed(job, title="Our title"), if_changed="update")
        assert stored(site, post_id)["post_title"] == "Her title"
