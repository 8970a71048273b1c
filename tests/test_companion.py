import zipfile

import httpx
import pytest
from support import assert_one_post, edit_post, new_job, publish, run_command, step_of

from pressonce import Failed, Removed, key_for
from pressonce.testing import ThrowawayWordPress

CLONE = """$post = get_post({0}, ARRAY_A); unset($post['ID']);
    $id = wp_insert_post(wp_slash($post));
    foreach (get_post_meta({0}) as $name => $values) {{ add_post_meta($id, $name, $values[0]); }}
    return $id;"""


@pytest.fixture
def companion(site):
    with site.companion():
        yield


def call(site, route, user=None, **body):
    login = (user, site.passwords[user]) if user else None
    return httpx.post(f"{site.url}/wp-json/pressonce/v1/{route}", json=body, auth=login)


def test_the_zip_installs_and_finds_posts_from_before_and_they_are_found_after_it_is_gone(
    site, publisher, tmp_path
):
    assert run_command("companion", cwd=tmp_path).returncode == 0
    with (
        zipfile.ZipFile(tmp_path / "pressonce-companion.zip") as archive,
        ThrowawayWordPress() as fresh,
    ):
        before, during, switch = new_job(), new_job(), "pressonce-companion/pressonce-companion.php"
        first = publish(publisher(destination=fresh.destination()), before)
        edit_post(fresh, first.post_id, post_content="No marker.", post_name="moved")
        archive.extractall(fresh.folder / "wp-content/plugins")
        admin = "require_once ABSPATH . 'wp-admin/includes/plugin.php';"
        assert fresh.php(f"{admin} return activate_plugin('{switch}');") is None
        long_lived = fresh.destination()
        assert publish(publisher("lost", destination=long_lived), before).post_id == first.post_id
        second = publish(publisher(destination=long_lived), during)
        assert len(fresh.sql("SELECT * FROM wp_pressonce_keys WHERE post_id > 0")) == 2
        fresh.php(f"{admin} deactivate_plugins('{switch}');")
        assert_one_post(
            fresh, during, second, publish(publisher("lost", destination=long_lived), during)
        )


@pytest.mark.usefixtures("companion")
def test_a_batch_needs_no_search_no_xmlrpc_and_one_lookup(site, proxy, publisher):
    jobs = [new_job(post_type=kind) for kind in ["post", "page"] * 10]
    for job, receipt in zip(jobs, publisher().publish_many(jobs), strict=True):
        assert_one_post(site, job, receipt)
        assert site.publish_hooks(job.job_id)[0]["meta"]["publication_key"] == [receipt.key]
    assert not [r for r in proxy.requests if "search=" in r.target or "xmlrpc" in r.target]
    assert sum("lookup" in request.target for request in proxy.requests) == 1
    assert set(map(step_of, proxy.writes)) == {"stage"}


@pytest.mark.usefixtures("companion")
def test_a_batch_renders_no_body_and_leaves_cores_counts_and_flags_right(site, publisher):
    calendar = "wp_calendar_block_has_published_posts"
    site.php(f"update_option('{calendar}', false); set_transient('is_multi_author', 'stale');")
    tag = new_job().job_id
    jobs = [new_job(tags=[tag], excerpt=excerpt) for excerpt in ("Short.", "") * 3]
    note_rendering = f"""add_filter('the_content', function ($body) {{
        if (strpos($_SERVER['REQUEST_URI'], 'pressonce')) {{ add_option('{tag}', 1); }}
        return $body; }});"""
    with site.plugin(note_rendering):
        assert [receipt.warnings for receipt in publisher().publish_many(jobs)] == [()] * 6
    assert site.php(f"""return [get_option('{tag}'), (bool) get_option('{calendar}'),
        get_transient('is_multi_author'), get_term_by('name', '{tag}', 'post_tag')->count];
    """) == [False, True, False, 6]


@pytest.mark.usefixtures("companion")
def test_a_running_publisher_needs_one_request_for_a_new_job(site, proxy, publisher, job):
    publish(worker := publisher(), new_job())
    proxy.requests.clear()
    assert_one_post(site, job, publish(worker, job))
    assert len(proxy.requests) == 1


@pytest.mark.usefixtures("companion")
def test_it_stores_the_key_on_a_type_without_custom_fields(site, publisher):
    book = "['public' => true, 'show_in_rest' => true, 'supports' => ['title', 'editor']]"
    with site.plugin(f"add_action('init', fn() => register_post_type('book', {book}));"):
        receipt = publish(publisher(), new_job(post_type="book"))
    assert (site.meta(receipt.post_id), receipt.stamps) == ([receipt.key], ("marker", "metadata"))


@pytest.mark.usefixtures("companion")
def test_it_remembers_a_post_that_was_deleted_for_good(site, publisher, job):
    site.php(f"wp_delete_post({publish(publisher(), job).post_id}, true);")
    with pytest.raises(Removed, match="deleted for good"):
        publish(publisher("lost"), job)
    assert call(
        site, "forget", "author", keys=[key_for(job.job_id)]
    ).is_success  # not that user's to forget
    with pytest.raises(Removed):
        publisher("none").find(job.job_id)
    assert site.creates(job.job_id) == 1


@pytest.mark.usefixtures("companion")
def test_a_clone_does_not_inherit_the_key_and_a_quote_does_not_take_it(site, publisher, job):
    publish(
        publisher(),
        new_job(
            html=f"<p>We call it {key_for(job.job_id)}</p><pre>Ref: {key_for(job.job_id)}</pre>"
        ),
    )
    first = publish(publisher(), job)
    clone = site.php(CLONE.format(first.post_id))
    [row] = site.sql("SELECT post_content FROM wp_posts WHERE ID = %s", clone)
    assert (row["post_content"].strip(), site.meta(clone), site.meta(clone, "_wp_old_slug")) == (
        job.article.html,
        [],
        [],
    )
    assert publish(publisher("lost"), job).warnings == ()


@pytest.mark.usefixtures("companion")
@pytest.mark.parametrize("marker", ["visible", "hidden"])
def test_a_clone_loses_every_form_of_the_marker(site, publisher, marker):
    bodies = [
        f"<p>{'word ' * 120}end.</p>",
        "<p>A short post that names [caption].</p>",
        "<!-- wp:paragraph -->\n<p>A short block.</p>\n<!-- /wp:paragraph -->",
    ]
    worker = publisher(marker=marker)
    for body in bodies:
        clone = site.php(CLONE.format(publish(worker, new_job(html=body)).post_id))
        [row] = site.sql("SELECT post_content FROM wp_posts WHERE ID = %s", clone)
        assert row["post_content"].strip() == body


@pytest.mark.usefixtures("companion")
@pytest.mark.parametrize(
    "hook", ["rest_pre_insert_post", "rest_insert_post", "pre_post_update", "publish_post"]
)
def test_a_php_crash_halfway_neither_duplicates_nor_blocks(site, publisher, job, hook):
    crash_once = (
        f"if (add_option('crashed {job.job_id}', 1)) {{ no_such_function(); }} return $first;"
    )
    with site.plugin(f"add_filter('{hook}', function ($first) {{ {crash_once} }});"):
        assert_one_post(site, job, publish(publisher(), job))
    assert (
        site.sql(
            "SELECT * FROM wp_pressonce_keys WHERE post_id = 0 AND publication_key = %s",
            key_for(job.job_id),
        )
        == []
    )


@pytest.mark.usefixtures("companion")
def test_the_lock_of_a_process_that_was_killed_runs_out(site, publisher, job):
    publisher().find("sets the plugin up")
    lock = (
        "INSERT INTO wp_pressonce_keys (publication_key, post_id, locked_at) "
        "VALUES (%s, 0, UNIX_TIMESTAMP() - 56)"
    )
    site.sql(lock, key_for(job.job_id))
    steps = []
    assert_one_post(
        site, job, publish(publisher(on_event=lambda event: steps.append(event.step)), job)
    )
    assert "wait" in steps


@pytest.mark.usefixtures("companion")
def test_it_shows_strangers_nothing_and_respects_each_users_rights(site, publisher):
    live, draft = publish(publisher(), new_job()), publish(publisher(), new_job(status="draft"))
    item = {"key": key_for("x"), "route": "/wp/v2/posts", "draft": {}, "promotion": {}}
    assert {
        call(site, r, keys=[live.key], items=[item]).status_code
        for r in ("lookup", "posts", "forget")
    } == {401}
    public = httpx.get(f"{site.url}/wp-json/wp/v2/posts/{live.post_id}").json()
    assert not {"publication_key", "pressonce_fields"} & {*public, *public["meta"]}
    seen = call(site, "lookup", "author", keys=[draft.key]).json()[draft.key]
    assert (seen["posts"], seen["hidden"]) == ([], 1)
    assert call(site, "lookup", "editor", keys=["x') OR 1=1 -- "]).status_code == 400
    assert (
        call(site, "posts", "editor", items=[item | {"route": "/wp/v2/users"}]).status_code == 400
    )
    job = new_job()
    with site.plugin(
        "add_filter('rest_endpoints', fn($all) => array_diff_key($all, ['/wp/v2/users/me' => 1]));"
    ):
        [result] = publisher(user="contributor").publish_many([job])
    assert (type(result), site.posts(job.job_id)) == (Failed, [])
