"""With the companion, a lone new article needs no look first, and loses nothing by that."""

import secrets
from pathlib import Path

import httpx
import pytest
from support import (
    assert_one_post,
    at,
    changed,
    drop_reply,
    new_job,
    picture,
    publish,
    side_by_side,
    tags_of,
)

from pressonce import Conflict, Failed, Job, Refused
from pressonce.destinations.wordpress import WordPress
from pressonce.errors import LoginRefused
from pressonce.testing import Reply

VERSION_1_0 = (Path(__file__).with_name("samples") / "companion-1.0.php").read_text()
GENRE = """add_action('init', fn() => register_taxonomy('genre', 'post',
    ['show_in_rest' => true, 'rest_base' => 'genres', 'hierarchical' => true]));"""
# Terms of every kind that a name could be mistaken for.
TERMS = """foreach (['category', 'post_tag'] as $taxonomy) {
        $all = ['taxonomy' => $taxonomy, 'hide_empty' => false, 'fields' => 'ids', 'exclude' => 1];
        foreach (get_terms($all) as $id) { wp_delete_term($id, $taxonomy); }
        foreach (['C++', 'CI/CD', 'Q&A', "Bob's", 'Café', 'Two Words', 'Новости'] as $name) {
            wp_insert_term(wp_slash($name), $taxonomy);
        }
        wp_insert_term('Renamed', $taxonomy, ['slug' => 'old-name']);
    }
    foreach (['North' => ['Town', 'Hill'], 'South' => ['Town', 'Q&A']] as $name => $children) {
        $parent = wp_insert_term($name, 'category')['term_id'];
        foreach ($children as $child) { wp_insert_term($child, 'category', compact('parent')); }
    }"""
NAMES = ["C#", "C", "CI/CD", "q&a", "Bob's", "CAFÉ", "two  words", "новости", "old-name", "<b>"]
PATHS = ["Hill", "South/Town", "North > New/Newer", r"A\/B"]


@pytest.fixture
def new_process(site, proxy, publisher):
    """Makes publishers whose ledger has met the site. The proxy counts from there."""

    def make(**options):
        publish(publisher(**options), new_job())
        proxy.requests.clear()
        return publisher(**options)

    with site.companion():
        yield make


def names(count):
    return [f"term {secrets.token_hex(4)}" for _ in range(count)]


def all_terms(site, post_id):
    """Each of the site's terms, with its parent's name and whether the post has it."""
    rows = site.sql(
        "SELECT taxonomy, t.name, p.name AS parent, r.object_id IS NOT NULL AS is_used "
        "FROM wp_terms t JOIN wp_term_taxonomy x USING (term_id) "
        "LEFT JOIN wp_terms p ON p.term_id = x.parent "
        "LEFT JOIN wp_term_relationships r "
        "ON r.term_taxonomy_id = x.term_taxonomy_id AND r.object_id = %s",
        post_id,
    )
    return sorted(str(list(row.values())) for row in rows)


def count(site, table):
    return site.sql(f"SELECT COUNT(*) AS n FROM {table}")[0]["n"]


def with_images(folder, how_many=3, **fields):
    files = [picture(folder / f"{secrets.token_hex(4)}.png").name for _ in range(how_many)]
    html = "".join(f'<img src="{name}">' for name in files)
    return new_job(html=f"<p>{secrets.token_hex(8)}</p>{html}", folder=folder, **fields)


def attachments(site, job):
    stems = tuple(file.stem for file in job.article.files)
    sql = "SELECT * FROM wp_posts WHERE post_type = 'attachment' AND post_title IN %s"
    return site.sql(sql, stems)


def test_an_article_is_one_request_with_no_terms_new_terms_or_old_ones(site, proxy, new_process):
    terms = {"tags": names(3), "categories": names(2)}
    for fields in ({}, terms, terms, {"source_id": secrets.token_hex(8)}):
        job = new_job(**fields)
        receipt = publish(new_process(), job)
        assert len(proxy.requests) == 1
        assert_one_post(site, job, receipt)
        assert receipt.warnings == ()
        if fields is terms:
            [hook] = site.publish_hooks(job.job_id)
            assert sorted(hook["terms"]) == sorted(terms["tags"] + terms["categories"])
    made = site.sql("SELECT * FROM wp_terms WHERE name IN %s", terms["tags"] + terms["categories"])
    assert len(made) == 5


@pytest.mark.parametrize(
    ("fields", "is_one_request"),
    [
        ({"tags": NAMES, "categories": NAMES + PATHS}, True),
        # The plugin cannot tell whether these are "Café", and leaves them to the client.
        ({"tags": ["Cafe\u0301"], "categories": ["Cafe"]}, False),
    ],
)
def test_a_name_means_the_same_term_to_the_plugin_as_to_the_client(
    site, proxy, publisher, new_process, fields, is_one_request
):
    site.php(TERMS)
    without = publisher("other", destination=site.destination(companion=False))
    expected = all_terms(site, publish(without, new_job(**fields)).post_id)
    site.php(TERMS)
    receipt = publish(new_process(), new_job(**fields))
    assert all_terms(site, receipt.post_id) == expected
    assert (len(proxy.requests) == 1) == is_one_request


def test_a_term_that_cannot_be_had_gets_the_clients_own_error(site, new_process):
    site.php(TERMS)
    for user, category, words in (
        ("editor", "Town", "Several categories are called 'Town'"),
        ("author", "Not there", "rest_cannot_create.*'Not there', in categories"),
    ):
        job = new_job(categories=[category])
        with pytest.raises(Failed, match=words):
            publish(new_process(user=user), job)
        assert site.creates(job.job_id) == 0


def test_no_term_or_file_is_made_for_a_job_that_gets_no_new_post(
    site, publisher, new_process, tmp_path
):
    job = new_job(source_id=secrets.token_hex(8))
    first = publish(publisher("other"), job)
    before = count(site, "wp_terms"), site.sql("SELECT MAX(ID) AS id FROM wp_posts")
    for number, article in enumerate([new_job().article, with_images(tmp_path).article]):
        again = changed(Job(job.job_id, article), tags=names(1))
        with pytest.raises(Conflict, match=f"already has post {first.post_id}"):
            publish(publisher(f"a{number}"), again)
        other = changed(Job(f"{job.job_id} {number}", article), tags=names(1))
        with pytest.raises(Refused, match="source id"):
            publish(publisher(f"b{number}"), changed(other, source_id=job.article.source_id))
    assert (count(site, "wp_terms"), site.sql("SELECT MAX(ID) AS id FROM wp_posts")) == before


def test_an_author_is_refused_the_source_of_anothers_post(publisher, new_process):
    source_id = secrets.token_hex(8)
    publish(publisher("other"), new_job(source_id=source_id))
    with pytest.raises(Refused, match="source id"):
        publish(new_process(user="author"), new_job(source_id=source_id))


@pytest.mark.parametrize("mishap", ["none", "lost reply", "lost ledger", "crash"])
def test_an_update_knows_which_of_the_named_terms_were_ours(
    site, proxy, publisher, new_process, mishap
):
    kept, dropped, added, by_hand = names(4)
    job = new_job(tags=[kept, dropped])
    worker = new_process()
    if mishap == "lost reply":
        proxy.rule = at("stage", drop_reply)
    crash = f"""add_filter('add_post_metadata', function ($verdict, $id, $name) {{
        if ($name === 'pressonce_state' && add_option('{job.job_id}', 1)) {{ no_such_function(); }}
        return $verdict; }}, 10, 3);"""
    with site.plugin(crash if mishap == "crash" else ""):
        receipt = publish(worker, job)
    site.php(f"wp_set_post_tags({receipt.post_id}, ['{by_hand}'], true);")
    if mishap == "lost ledger":
        worker = publisher("lost")
    publish(worker, changed(job, tags=[kept, added]), if_changed="update")
    assert tags_of(site, receipt.post_id) == {kept, added, by_hand}


def test_terms_of_the_sites_own_taxonomy_go_by_name_too(site, proxy, publisher, new_process):
    old, new = names(2)
    with site.plugin(GENRE):
        publish(publisher(), new_job(terms={"genre": [old]}))
        job = new_job(terms={"genre": [f"{old}/{new}"]})
        assert publish(new_process(), job).warnings == ()
        assert len(proxy.requests) == 1
    assert new in site.publish_hooks(job.job_id)[0]["post"]["terms"]


def test_an_older_plugin_is_sent_ids(site, proxy, publisher):
    tags = names(2)
    job = new_job(tags=tags)
    with site.plugin(VERSION_1_0):
        post = assert_one_post(site, job, publish(publisher(), job))
    assert tags_of(site, post["ID"]) == set(tags)
    assert not [request for request in proxy.requests if "pressonce%2Fv2" in request.target]


def test_a_plugin_that_was_put_back_to_an_older_one_costs_no_term(site, publisher):
    with site.companion():
        publish(publisher(), new_job())
    tags = names(2)
    job = new_job(tags=tags)
    with site.plugin(VERSION_1_0):
        post = assert_one_post(site, job, publish(publisher(), job))
    assert tags_of(site, post["ID"]) == set(tags)


def test_images_cost_one_request_each_and_are_hidden_until_their_post_is_live(
    site, proxy, new_process, tmp_path
):
    job = with_images(tmp_path, tags=names(3), categories=names(2))
    seen = []

    def look_as_a_stranger(request):
        if "posts" in request.target:
            for image in attachments(site, job):
                seen.append(httpx.get(f"{site.url}/wp-json/wp/v2/media/{image['ID']}").status_code)
        return request.forward()

    worker = new_process()
    proxy.rule = look_as_a_stranger
    receipt = publish(worker, job)
    post = assert_one_post(site, job, receipt)
    assert (len(proxy.requests), seen, receipt.warnings) == (4, [401] * 3, ())
    states = [(image["post_status"], image["post_parent"]) for image in attachments(site, job)]
    assert states == [("inherit", post["ID"])] * 3


@pytest.mark.parametrize("route", ["v2%2Fmedia", "v2%2Fposts"])
@pytest.mark.parametrize("mishap", ["lost reply", "firewall"])
def test_a_blind_write_that_goes_wrong_leaves_one_post_with_one_of_each_image(
    site, proxy, new_process, tmp_path, route, mishap
):
    def rule(request):
        if f"pressonce%2F{route}" not in request.target:
            return request.forward()
        return drop_reply(request) if mishap == "lost reply" else Reply(403, b"<html>No.</html>")

    job = with_images(tmp_path, 2, tags=names(1))
    worker = new_process()
    proxy.rule = rule
    post = assert_one_post(site, job, publish(worker, job))
    assert [image["post_parent"] for image in attachments(site, job)] == [post["ID"]] * 2
    assert tags_of(site, post["ID"]) == set(job.article.tags)


def test_racers_and_a_second_article_upload_an_image_only_once(
    site, publisher, new_process, tmp_path
):
    job = with_images(tmp_path, 2)
    uploads = f"""add_action('add_attachment', fn($id) => add_option("{job.job_id} $id", 1));"""
    racers = [new_process(ledger=f"racer {number}") for number in range(3)]
    with site.plugin(uploads):
        receipts = side_by_side(lambda racer: publish(racer, job), racers)
        assert_one_post(site, job, *receipts)
        assert len(attachments(site, job)) == 2
        made = count(site, f"wp_options WHERE option_name LIKE '{job.job_id} %'")

        second = new_job(html=f"<p>Another opening line.</p>{job.article.html}", folder=tmp_path)
        assert_one_post(site, second, publish(new_process(), second))
    assert count(site, f"wp_options WHERE option_name LIKE '{job.job_id} %'") == made == 2
    # It must not vanish when just one of the two is taken down.
    assert [image["post_parent"] for image in attachments(site, job)] == [0, 0]


def test_titles_in_other_alphabets_are_told_apart_but_a_repeat_is_refused(
    proxy, publisher, new_process
):
    for title, repeat in (
        ("Первая статья", "ПЕРВАЯ, статья!"),
        ("ガイド", "ｶﾞｲﾄﾞ"),
        ("Café notes", "Cafe\u0301 notes"),
        ("Office notes", "O\ufb03ce notes"),
    ):
        job = new_job(title=title, slug=f"s{secrets.token_hex(4)}")
        publish(new_process(), job)
        assert len(proxy.requests) == 1
        with pytest.raises(Refused, match="title and opening line"):
            publish(publisher(title), new_job(title=repeat, html=job.article.html))


@pytest.mark.parametrize("images", [0, 5])
def test_a_revoked_password_is_tried_too_seldom_for_a_lockout(
    site, proxy, publisher, new_process, tmp_path, images
):
    new_process()
    revoked = WordPress(proxy.url, user="editor", password="a" * 24)
    with pytest.raises(LoginRefused):
        publish(publisher(destination=revoked), with_images(tmp_path, images))
    with_login = [
        request
        for request in proxy.requests
        if "authorization" in request.headers or b"a" * 24 in request.body
    ]
    assert "pressonce" in with_login[0].target
    assert len(with_login) <= 3
