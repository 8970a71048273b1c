"""Taxonomies, parent, settings, typed custom fields and `extra`, in the site's database."""

import secrets

import pytest
from support import at, changed, crash, edit_post, new_job, publish, times_made_public

from pressonce import Conflict, Failed
from pressonce.destinations.wordpress.write.meta_values import is_same
from pressonce.testing import Reply

THEME = """
add_action('init', function () {
    register_taxonomy('genre', ['post', 'page'],
        ['show_in_rest' => true, 'rest_base' => 'genres', 'hierarchical' => true]);
    register_post_meta('', 'rank', ['show_in_rest' => true, 'single' => true, 'type' => 'integer']);
});
add_filter('theme_templates', fn() => ['wide.php' => 'Wide', 'narrow.php' => 'Narrow']);
// As ACF does: one field, of which a write may name just some members.
add_action('rest_api_init', fn() => register_rest_field(['post', 'page'], 'acf', [
    'schema' => ['type' => 'object'],
    'get_callback' => fn($post) => [
        'price' => get_post_meta($post['id'], '_price', true),
        'colour' => get_post_meta($post['id'], '_colour', true),
    ],
    'update_callback' => function ($members, $post) {
        foreach ($members as $name => $value) update_post_meta($post->ID, "_$name", $value);
    },
]));
"""
NO_XMLRPC = "add_filter('xmlrpc_enabled', '__return_false');"
SPECS = {"sizes": [1, 2.5], "note": 'é "q" \\', "new": True}
over_rest = pytest.mark.parametrize("way", ["rest", "companion"], indirect=True)


@pytest.fixture
def theme(site):
    with site.plugin(THEME):
        yield


@pytest.fixture
def send(publisher, connect, proxy):
    """Publishes with a new destination each time, as the command does."""

    def send(job):
        return publish(publisher(destination=connect(proxy.url)), job, if_changed="update")

    return send


def word():
    return f"w{secrets.token_hex(4)}"


def full_job(genre):
    return new_job(
        terms={"genre": [genre]},
        sticky=True,
        comment_status="closed",
        template="wide.php",
        custom_fields={"rank": 3, "specs": SPECS, "count": 0, "on": True},
        extra={"acf": {"price": 12}},
    )


def stored(site, post_id):
    return site.php(f"""
        $post = get_post({post_id});
        $meta = fn($name) => get_post_meta($post->ID, $name, true);
        return [
            'genres' => wp_list_pluck(wp_get_object_terms($post->ID, 'genre'), 'name'),
            'sticky' => is_sticky($post->ID),
            'comments' => $post->comment_status,
            'template' => get_page_template_slug($post),
            'rank' => $meta('rank'), 'specs' => $meta('specs'),
            'price' => $meta('_price'), 'colour' => $meta('_colour'),
        ];""")


def assert_hook_saw_it_all(site, job, genre):
    [hook] = site.publish_hooks(job.job_id)
    post = hook["post"]
    assert (post["sticky"], post["comment_status"], post["template"]) == (
        True,
        "closed",
        "wide.php",
    )
    assert genre in post["terms"]
    meta = hook["meta"]
    assert [meta[name] for name in ("rank", "count", "on", "_price")] == [
        ["3"],
        ["0"],
        ["1"],
        ["12"],
    ]
    assert meta["specs"][0].startswith("a:3:")


@over_rest
def test_every_field_is_in_place_before_the_hooks(site, theme, send):
    genre = word()
    job = full_job(genre)
    receipt = send(job)
    assert receipt.warnings == ()
    assert_hook_saw_it_all(site, job, genre)
    assert stored(site, receipt.post_id)["specs"] == SPECS
    assert send(job).outcome == "adopted"


@pytest.mark.parametrize(
    ("way", "step"), [("rest", "promote"), ("companion", "stage")], indirect=["way"]
)
def test_a_retry_after_a_kill_gives_the_post_every_field(
    site, theme, send, connect, proxy, tmp_path, step
):
    genre = word()
    job = full_job(genre)
    crash(connect(proxy.url), proxy, job, step, after=step == "stage", ledger=tmp_path / "killed")
    assert send(job).is_live
    assert_hook_saw_it_all(site, job, genre)


@over_rest
def test_each_field_is_set_changed_and_removed_and_a_persons_change_is_kept(site, theme, send):
    genre, other = word(), word()
    plain = new_job()
    post_id = send(plain).post_id
    fields = {
        name: value for name, value in full_job(genre).article if name not in ("title", "html")
    }
    full = changed(plain, **fields)
    assert send(full).warnings == ()
    site.php(f"update_post_meta({post_id}, '_colour', 'red');")
    expected = {
        "genres": [genre],
        "sticky": True,
        "comments": "closed",
        "template": "wide.php",
        "rank": "3",
        "specs": SPECS,
        "price": "12",
        "colour": "red",
    }
    assert stored(site, post_id) == expected

    second = changed(
        full,
        terms={"genre": [other]},
        comment_status="open",
        template="narrow.php",
        custom_fields={"rank": 4, "specs": [1]},
        extra={"acf": {"price": 13}},
    )
    assert send(second).warnings == ()
    expected |= {"genres": [other], "comments": "open", "template": "narrow.php"}
    assert stored(site, post_id) == expected | {"rank": "4", "specs": [1], "price": "13"}

    site.php(f"update_post_meta({post_id}, '_price', 99);")
    with pytest.raises(Conflict, match=r"a person changed its field 'acf\.price'"):
        send(changed(second, extra={"acf": {"price": 14}}))
    site.php(f"update_post_meta({post_id}, '_price', 13);")

    assert send(changed(plain, excerpt="Now plain.")).warnings == ()
    expected |= {
        "genres": [],
        "sticky": False,
        "template": "",
        "rank": "",
        "specs": "",
        "price": "",
    }
    assert stored(site, post_id) == expected


@over_rest
def test_a_draft_that_an_update_publishes_has_its_new_fields_before_the_hooks(site, theme, send):
    genre = word()
    job = full_job(genre)
    send(
        new_job(title=job.article.title, html=job.article.html, status="draft")._replace(
            job_id=job.job_id
        )
    )
    send(job)
    assert_hook_saw_it_all(site, job, genre)


def test_what_a_person_set_stays_when_the_input_never_named_it(site, theme, publisher, job):
    post_id = publish(publisher(), job).post_id
    edit_post(site, post_id, comment_status="closed", page_template="wide.php")
    site.php(f"stick_post({post_id}); wp_set_object_terms({post_id}, 'Theirs', 'genre');")
    before = stored(site, post_id)
    assert (
        publish(publisher(), changed(job, excerpt="New."), if_changed="update").outcome == "updated"
    )
    assert stored(site, post_id) == before


def test_a_parent_is_found_by_job_id_slug_or_id_and_a_circle_is_refused(site, send, way):
    top = new_job(post_type="page", slug=word())
    top_id = int(send(top).post_id)
    child = new_job(post_type="page", parent=top.job_id, menu_order=7)
    receipt = send(child)
    seen = site.publish_hooks(child.job_id)[0]["post"]
    assert seen["parent"] == top_id
    if way == "xmlrpc":
        assert receipt.warnings == ("The site did not keep the menu order.",)
    else:
        assert (seen["menu_order"], receipt.warnings) == (7, ())

    with pytest.raises(Failed, match="circle"):
        send(changed(top, parent=int(receipt.post_id)))
    send(changed(child, parent=None, menu_order=None))
    assert [(post["post_parent"], post["menu_order"]) for post in site.posts(child.job_id)] == [
        (0, 0)
    ]
    send(changed(child, parent=top.article.slug))
    assert site.posts(child.job_id)[0]["post_parent"] == top_id


def test_terms_are_matched_by_slug_and_by_id(site, theme, send):
    slug = f"{word()}-tricks"
    tag_id = site.php(f"""
        wp_insert_term('Tips {slug}', 'category', ['slug' => '{slug}']);
        wp_insert_term('Tag {slug}', 'post_tag', ['slug' => '{slug}']);
        wp_insert_term('Genre {slug}', 'genre', ['slug' => '{slug}']);
        return wp_insert_term('Id {slug}', 'post_tag')['term_id'];""")
    job = new_job(categories=[1, slug], tags=[slug, tag_id], terms={"genre": [slug]})
    assert send(job).warnings == ()
    names = {f"{kind} {slug}" for kind in ("Tips", "Tag", "Genre", "Id")}
    assert set(site.publish_hooks(job.job_id)[0]["post"]["terms"]) == {"Uncategorized", *names}


def test_what_the_site_does_not_have_is_refused_before_any_write(site, theme, publisher):
    page = new_job(post_type="page", slug=word())
    publish(publisher(), page)
    genre = word()
    for fields, message in [
        ({"terms": {"genre": [genre], "mood": ["Calm"]}}, "no taxonomy 'mood'.*It has: genre"),
        ({"terms": {"genre": [genre, 999999]}}, "no term with the id 999999"),
        ({"template": "huge.php"}, r"no template 'huge\.php'.*wide\.php, narrow\.php"),
        ({"parent": "nowhere"}, f"'nowhere' to be the parent.*{page.article.slug}"),
        ({"parent": 999999}, "999999 to be the parent"),
        ({"extra": {"genres": [1]}}, "give 'genres' as terms"),
    ]:
        job = new_job(**{"post_type": "page", "terms": {"genre": [genre]}} | fields)
        with pytest.raises(Failed, match=message):
            publish(publisher(), job)
        assert site.creates(job.job_id) == 0
    assert not site.sql("SELECT * FROM wp_terms WHERE name = %s", genre)


def test_a_field_that_the_site_drops_is_reported(site, publisher):
    job = new_job(parent="anything", menu_order=2, extra={"unknown": 1})
    assert set(publish(publisher(), job).warnings) == {
        "The parent was left out: a post has none on this site.",
        "The site did not keep the menu order.",
        "The site did not keep the field 'unknown'.",
    }


@pytest.mark.parametrize("trouble", ["killed", "busy"])
def test_without_xmlrpc_a_retry_makes_the_post_sticky(site, publisher, proxy, tmp_path, trouble):
    job = new_job(sticky=True)
    with site.plugin(NO_XMLRPC):
        if trouble == "killed":
            destination = site.destination(url=proxy.url)
            crash(destination, proxy, job, "promote", ledger=tmp_path / "killed")
        else:
            proxy.rule = at("claim", lambda request: Reply(504, b"Timeout"))
            assert "not sticky yet" in publish(publisher(), job).warnings[-1]
        [post] = site.posts(job.job_id)
        assert not site.php(f"return is_sticky({post['ID']});")
        receipt = publish(publisher(), job)
    assert site.php(f"return is_sticky({post['ID']});")
    assert not any("sticky" in warning for warning in receipt.warnings)
    assert times_made_public(site, job) == 1


def test_a_custom_field_is_compared_by_value():
    stored = 'a:2:{s:1:"b";a:2:{i:0;d:2.5;i:1;b:1;}s:1:"a";s:4:"é";";}'
    assert is_same(stored, {"a": 'é";', "b": [2.5, True]})
    assert not is_same(stored, {"a": 'é";', "b": [True, 2.5]})
    assert is_same("5", 5.0)
    assert not is_same("", 0)
    assert is_same("a:1:{broken", "a:1:{broken")


def test_a_post_whose_input_was_read_without_sticky_is_adopted_with_no_write(site, publisher, job):
    post_id = publish(publisher(), job).post_id
    read_anew = changed(job, sticky=True, former_fingerprint=job.article.fingerprint)
    assert publish(publisher("another"), read_anew).outcome == "adopted"
    assert not site.php(f"return is_sticky({post_id});")
    assert len(site.publish_hooks(job.job_id)) == 1
