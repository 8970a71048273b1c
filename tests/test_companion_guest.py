"""The companion does a site no harm, whatever state the site or the plugin's table is in."""

import io
import json
import re
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from support import assert_one_post, edit_post, new_job, publish, run_command

from pressonce import PressonceError, Removed, key_for
from pressonce.content.markup import text_of
from pressonce.destinations.wordpress.companion.packaging import plugin_zip
from pressonce.testing import ThrowawayWordPress, wordpress

SAMPLES = Path(__file__).with_name("samples")
VERSION_1_0 = (SAMPLES / "companion-1.0.php").read_text()
PLUGIN = "pressonce-companion/pressonce-companion.php"
ADMIN = "require_once ABSPATH . 'wp-admin/includes/admin.php';"
ADMIN_PAGES = [
    "index.php",
    "edit.php",
    "edit.php?post_type=page",
    "post.php?action=edit&post={post}",
    "upload.php?mode=list",
    "site-editor.php?postType=wp_template",
    "plugins.php",
    "options-general.php",
]
MAKE_NETWORK = """require_once ABSPATH . 'wp-admin/includes/upgrade.php';
    foreach ($wpdb->tables('ms_global') as $name => $table) { $wpdb->$name = $table; }
    install_network();
    populate_network(1, 'blog.test', 'administrator@example.test', 'Network', '/', false);
    $wpdb->query("UPDATE wp_options SET option_value = 'http://blog.test'
        WHERE option_name IN ('home', 'siteurl')");"""
NETWORK_CONFIG = """<?php
    define('MULTISITE', true);
    define('SUBDOMAIN_INSTALL', false);
    define('DOMAIN_CURRENT_SITE', 'blog.test');
    define('PATH_CURRENT_SITE', '/');
    $_SERVER['HTTP_HOST'] = 'blog.test';"""
# As on a site in debug mode, where a failed statement is printed into the reply.
SHOW_ERRORS = "$GLOBALS['wpdb']->show_errors();"


@pytest.fixture(scope="module")
def network(need):
    need(wordpress.CACHE)
    with ThrowawayWordPress(php_workers=3) as network:
        network.php(MAKE_NETWORK)
        (network.folder / "network.php").write_text(NETWORK_CONFIG)
        network.php("""update_site_option('using_application_passwords', 1);
            wpmu_create_blog('blog.test', '/shop/', 'Shop', 1);""")
        yield network


@pytest.fixture(scope="module")
def single(need):
    """Not the shared site: that one leaves out core's blocks, and keeps its table."""
    need(wordpress.CACHE)
    with ThrowawayWordPress(php_workers=3) as single:
        yield single


def rest(site, method, route, user="administrator", folder="", **request):
    url = f"{site.url}{folder}/wp-json{route}"
    return httpx.request(method, url, auth=(user, site.passwords[user]), timeout=60, **request)


def marker(key, classes="pk-r"):
    return f'<p class="{classes}"><sub>Our ref: {key}</sub></p>'


def insert_post(site, content):
    post = {"post_title": "By hand", "post_content": content, "post_status": "publish"}
    encoded = json.dumps(post).encode().hex()
    return site.php(f"return wp_insert_post(wp_slash(json_decode(hex2bin('{encoded}'), true)));")


def admin_page(site, cookies, page):
    """Return the page's status and visible words, without the numbers that move with the clock."""
    reply = httpx.get(f"{site.url}/wp-admin/{page}", cookies=cookies, timeout=60)
    markup = re.sub(r"<(script|style)\b.*?</\1>", "", reply.text, flags=re.S)
    return reply.status_code, re.sub(r"\d+", "", text_of(markup)).split()


@pytest.mark.parametrize("kind", ["single", "network"])
def test_core_answers_the_same_with_it_on_and_off(request, need, kind):
    need(wordpress.CACHE)  # the site is asked for too late to mark this as a server test
    site = request.getfixturevalue(kind)
    sample = site.php(f"return require '{SAMPLES}/core-content.php';")
    # The Media Library words a new file's age, which turns from "seconds" to "min" to "mins".
    site.sql(
        "UPDATE wp_posts SET post_date = '2020-01-01', post_date_gmt = post_date WHERE ID = %s",
        sample["ids"]["media"],
    )
    pages = [page.format(post=sample["ids"]["posts"]) for page in ADMIN_PAGES]
    if kind == "network":
        pages.append("network/sites.php")
    read_routes = f"$ids = json_decode('{json.dumps(sample['ids'])}', true);"
    read_routes += f"return require '{SAMPLES}/core-routes.php';"

    def answers():
        seen = {page: admin_page(site, sample["cookies"], page) for page in pages}
        return seen | site.php(read_routes)

    # The empty plugin evens the count on the Plugins page.
    with site.plugin(""):
        for page in pages:  # a first visit leaves things behind, such as global styles
            admin_page(site, sample["cookies"], page)
        off = answers()
    with site.companion():
        on = answers()

    assert [page for page in pages if off[page][0] not in (200, 302)] == []
    assert "ago" not in off["upload.php?mode=list"][1]
    assert off["administrator edit /wp/v2/templates"]["status"] == 200
    assert sum(answer["status"] == 200 for name, answer in off.items() if name not in pages) > 100
    assert on.keys() == off.keys()
    assert {name: (off[name], on[name]) for name in off if on[name] != off[name]} == {}


def test_hidden_meta_of_a_type_without_custom_fields_stays_hidden(site, publisher):
    book = """add_action('init', function () {
        $type = ['public' => true, 'show_in_rest' => true, 'supports' => ['title', 'editor']];
        register_post_type('book', $type);
        register_post_meta('book', 'cost', ['show_in_rest' => true, 'single' => true]);
    });"""
    job = new_job(post_type="book", custom_fields={"cost": "wholesale"})
    with site.plugin(book), site.companion():
        receipt = publish(publisher(), job)
        assert publish(publisher("lost"), job).stamps == ("marker", "metadata")
        for query in ("", "?_fields=id,meta,pressonce_fields"):
            public = httpx.get(f"{site.url}/wp-json/wp/v2/book/{receipt.post_id}{query}")
            assert (public.status_code, "wholesale" in public.text) == (200, False)
    assert site.meta(receipt.post_id, "cost") == ["wholesale"]
    assert site.meta(receipt.post_id) == [receipt.key]


@pytest.mark.parametrize("mishap", ["DROP TABLE", "TRUNCATE TABLE"])
def test_a_lost_table_costs_no_save_and_is_rebuilt(single, publisher, job, mishap):
    with single.companion(), single.plugin(SHOW_ERRORS):
        first = publish(publisher(destination=single.destination()), job)
        publisher("lost", destination=single.destination()).find(job.job_id)
        single.sql(f"{mishap} wp_pressonce_keys")
        if mishap == "DROP TABLE":
            saved = rest(single, "POST", f"/wp/v2/posts/{first.post_id}", json={"title": "Mine"})
            assert (saved.status_code, saved.json()["title"]["raw"]) == (200, "Mine")
            single.sql("REPLACE INTO wp_options VALUES (NULL, 'pressonce_schema', '2', 'yes')")
        again = publish(publisher("lost again", destination=single.destination()), job)
    assert (again.post_id, single.creates(job.job_id)) == (first.post_id, 1)


@contextmanager
def failing_statements(site, pattern):
    breaks = f"fn($sql) => preg_match('~{pattern}~s', $sql) ? 'SELECT * FROM nowhere' : $sql"
    with site.plugin(f"add_filter('query', {breaks});"):
        yield


def test_a_key_saved_while_the_table_failed_is_still_found(site, publisher, job):
    post_id = insert_post(site, "<p>Words</p>")
    with site.companion():
        assert publisher().find(job.job_id) is None
        with failing_statements(site, "pressonce_keys"):
            edit_post(site, post_id, post_content=marker(key_for(job.job_id)))
        assert publisher("lost").find(job.job_id).post_id == str(post_id)


@pytest.mark.parametrize("statements", ["pressonce_keys", "INSERT.*keys .*was_final"])
def test_nothing_is_published_while_the_table_cannot_be_used(site, publisher, job, statements):
    item = {
        "key": key_for(job.job_id),
        "route": "/wp/v2/posts",
        "draft": {"content": marker(key_for(job.job_id)), "password": f"{key_for(job.job_id)}.a"},
        "promotion": {"status": "publish"},
    }
    with site.companion():
        publisher().find("sets the plugin up")
        with failing_statements(site, statements):
            reply = rest(site, "POST", "/pressonce/v1/posts", json={"items": [item]})
            with pytest.raises(PressonceError, match="cannot use its table"):
                publish(publisher(timeout=2), job)
    assert (reply.status_code, site.publish_hooks(job.job_id)) == (500, [])


def test_the_lock_does_not_go_by_the_count_of_changed_rows(site, publisher, job):
    take = f"Pressonce\\take_lock('{key_for(job.job_id)}', "
    # Like SQLite's, this connection counts a row that a statement found and left alone.
    found_rows = "define('MYSQL_CLIENT_FLAGS', MYSQLI_CLIENT_FOUND_ROWS); $wpdb->db_connect();"
    with site.companion():
        publisher().find("sets the plugin up")
        taken = site.php(f"""{found_rows}
            $taken = [{take} 1), {take} 2)];
            Pressonce\\release_lock('{key_for(job.job_id)}', 2);
            $taken[] = {take} 3);
            Pressonce\\release_lock('{key_for(job.job_id)}', 1);
            return [...$taken, {take} 4)];""")
    assert taken == [True, False, False, True]


def test_on_a_network_a_save_on_another_site_works_and_deleting_leaves_nothing(network):
    def leftovers():
        tables = network.sql("SHOW TABLES LIKE '%pressonce%'")
        options = "SELECT option_name FROM {} WHERE option_name LIKE 'pressonce%'"
        rows = [*tables, *network.sql(options.format("wp_options"))]
        rows += network.sql(options.format("wp_2_options"))
        return sorted(name for row in rows for name in row.values())

    key = key_for("on the shop")
    zipfile.ZipFile(io.BytesIO(plugin_zip())).extractall(network.folder / "wp-content/plugins")
    assert network.php(f"{ADMIN} return activate_plugin('{PLUGIN}', '', true);") is None
    post_id = network.php(f"""wpmu_create_blog('blog.test', '/brief/', 'Brief', 1);
        switch_to_blog(2);
        return wp_insert_post(['post_content' => '{marker(key)}', 'post_status' => 'publish']);""")
    for folder, posts in (("", []), ("/shop", [{"id": post_id}]), ("/brief", [])):
        found = rest(network, "POST", "/pressonce/v1/lookup", folder=folder, json={"keys": [key]})
        assert found.json()[key]["posts"] == posts

    network.php(f"{ADMIN} wp_delete_site(3); deactivate_plugins('{PLUGIN}');")
    assert leftovers() == [*["pressonce_schema"] * 2, "wp_2_pressonce_keys", "wp_pressonce_keys"]
    assert network.php(f"{ADMIN} return delete_plugins(['{PLUGIN}']);") is True
    assert leftovers() == []
    assert network.sql("SELECT ID FROM wp_2_posts WHERE ID = %s", post_id)


def test_the_zip_replaces_version_1_0_and_keeps_its_table(publisher, tmp_path):
    def finding(site):
        login = {"PRESSONCE_USER": "editor", "PRESSONCE_PASSWORD": site.passwords["editor"]}
        lines = run_command("doctor", "--json", env=login | {"PRESSONCE_URL": site.url}).lines
        [line] = [line for line in lines if "Companion" in line.values()]
        return line["state"], "1.0 is older" in line["detail"]

    kept, deleted = new_job(custom_fields={"colour": "red"}), new_job()
    rows = "SELECT * FROM wp_pressonce_keys WHERE post_id > 0"
    (tmp_path / "new.zip").write_bytes(plugin_zip())
    with ThrowawayWordPress(php_workers=3) as site:
        main_file = site.folder / "wp-content/plugins" / PLUGIN
        main_file.parent.mkdir(parents=True)
        main_file.write_text(VERSION_1_0)
        site.php(f"{ADMIN} activate_plugin('{PLUGIN}');")
        worker = publisher(destination=site.destination())
        first = publish(worker, kept)
        assert site.meta(first.post_id, "colour") == ["red"]
        site.php(f"wp_delete_post({publish(worker, deleted).post_id}, true);")
        assert finding(site) == ("warning", True)
        before = site.sql(rows)

        # What wp-admin does on "Replace current with uploaded". It runs in a web request,
        # where WordPress can also tell PHP to drop the old file from its cache.
        upload = f"""add_action('wp_loaded', function () {{ {ADMIN}
            require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';
            $upgrader = new Plugin_Upgrader(new Automatic_Upgrader_Skin());
            wp_send_json($upgrader->install('{tmp_path}/new.zip', ['overwrite_package' => true]));
        }});"""
        with site.plugin(upload):
            assert httpx.get(site.url, timeout=60).json() is True

        assert finding(site) == ("ok", False)
        assert_one_post(
            site, kept, publish(publisher("lost", destination=site.destination()), kept)
        )
        with pytest.raises(Removed, match="deleted for good"):
            publish(publisher("lost", destination=site.destination()), deleted)
        assert (len(before), site.sql(rows)) == (2, before)


HIDDEN = '<p class="pk-r pk-h"><i style="font:0/0 a">Our ref: {key}</i></p>'
IN_SHORTCODE = '<p class="pk-r pk-h">[caption]<i>Our ref: {key}</i><br>[/caption]</p>'
BLOCK = "<!-- wp:paragraph -->\n{}\n<!-- /wp:paragraph -->"


def public_views(site, post_id):
    """Return what shows the whole post, and what shows only a summary of it."""
    post = httpx.get(f"{site.url}/wp-json/wp/v2/posts/{post_id}").json()
    feed = httpx.get(f"{site.url}/feed/?p={post_id}&withoutcomments=1", follow_redirects=True).text
    whole = [httpx.get(post["link"]).text, post["content"]["rendered"], feed]
    # As an SEO plugin does, this cuts a description from the stored body.
    seo = site.php(f"""$GLOBALS['post'] = get_post({post_id});
        $text = wp_strip_all_tags(strip_shortcodes(get_post()->post_content));
        return apply_filters('wpseo_opengraph_desc', $text);""")
    return whole, [post["excerpt"]["rendered"], re.findall("<description>.*", feed)[-1], seo]


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Few words.</p>\n\n{HIDDEN}",
        f"<p>Few words.</p>\n\n{IN_SHORTCODE}",
        BLOCK.format("<p>Few words.</p>") + BLOCK.format(HIDDEN),
    ],
    ids=["classic", "shortcode", "blocks"],
)
def test_a_hidden_marker_shows_nowhere_but_the_client_still_sees_it(single, publisher, job, body):
    post_id = insert_post(single, body.format(key=key_for(job.job_id)))
    with single.companion():
        whole, summaries = public_views(single, post_id)
        for view in whole + summaries:
            assert "Few words." in view
            assert not re.search("pk1[a-z2-7]{26}|Our ref|pk-h", view)
        # An author may not edit this post, and so is sent it as rendered.
        for uses_plugin in (True, False):
            author = single.destination("author", companion=uses_plugin)
            found = publisher(str(uses_plugin), destination=author).find(job.job_id)
            assert (found.post_id, found.stamps) == (str(post_id), ("marker",))


def test_a_visible_marker_shows_in_the_post_and_in_no_summary(single, job):
    key = key_for(job.job_id)
    post_id = insert_post(single, f"<p>Few words.</p>\n\n{marker(key, 'pressonce-ref')}")
    with single.companion():
        whole, summaries = public_views(single, post_id)
    assert [key in view for view in whole] == [True] * 3
    for view in summaries:
        assert ("Few words." in view, key in view, "Our ref" in view) == (True, False, False)
