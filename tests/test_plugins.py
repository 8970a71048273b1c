"""SEO fields and languages, on a site that imitates the plugins which hold them."""

import json
import secrets
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import changed, crash, edit_post, new_job, publish

from pressonce.errors import Conflict, Deferred, Failed

IMITATIONS = (Path(__file__).parent / "samples/seo-and-languages.php").read_text()
NAMES = {
    "yoast": ("_yoast_wpseo_title", "_yoast_wpseo_metadesc", "_yoast_wpseo_canonical"),
    "rank_math": ("rank_math_title", "rank_math_description", "rank_math_canonical_url"),
}
SEO = {
    "seo_title": "50% off <b> & %%sitename%%",
    "seo_description": "In C:\\temp",
    "canonical_url": "https://origin.example/é?a=1&b=2",
}
STORED = [
    "50% off &lt;b&gt; &amp; &#037;&#037;sitename&#037;%",
    "In C:&#092;temp",
    "https://origin.example/%c3%a9?a=1&b=2",
]
both_ways = pytest.mark.parametrize("way", ["rest", "companion"], indirect=True)
both_plugins = pytest.mark.parametrize("plugin", NAMES)


@pytest.fixture
def imitate(site):
    with ExitStack() as plugins:
        yield lambda name: plugins.enter_context(site.plugin(f"{IMITATIONS}\nimitate_{name}();"))


def seen_at_publish(site, post_id):
    name = f"seen_at_publish_{post_id}"
    [row] = site.sql("SELECT option_value FROM wp_options WHERE option_name = %s", name)
    return json.loads(row["option_value"])


def update(publisher, job):
    return publish(publisher, job, if_changed="update")


def stored_seo(site, post_id, plugin):
    return ["".join(site.meta(post_id, name)) for name in NAMES[plugin]]


def languages_of_tags(site, post_id):
    rows = site.sql(
        "SELECT meta_value FROM wp_term_relationships JOIN wp_term_taxonomy USING "
        "(term_taxonomy_id) JOIN wp_termmeta USING (term_id) WHERE object_id = %s",
        post_id,
    )
    return [row["meta_value"] for row in rows]


@both_ways
@both_plugins
@pytest.mark.parametrize("post_type", ["post", "page"])
def test_seo_fields_are_there_for_the_hooks_and_follow_updates(
    site, publisher, imitate, way, plugin, post_type
):
    imitate(plugin)
    ours = publisher()
    job = new_job(post_type=post_type, **SEO)
    receipt = publish(ours, job)
    seen = seen_at_publish(site, receipt.post_id)
    assert [seen.get(name) for name in NAMES[plugin]] == STORED
    assert not receipt.warnings

    job = changed(job, seo_title="New", canonical_url=None)
    assert not update(ours, job).warnings
    assert stored_seo(site, receipt.post_id, plugin) == ["New", STORED[1], ""]

    update(ours, changed(job, seo_description=None, canonical_url="https://origin.example/"))
    assert stored_seo(site, receipt.post_id, plugin) == ["New", "", "https://origin.example/"]


@pytest.mark.parametrize(
    ("plugin", "way"),
    [("yoast", "rest"), ("rank_math", "rest"), ("rank_math", "companion")],
    indirect=["way"],
)
def test_a_retry_finishes_the_seo_fields_of_a_killed_worker(
    site, proxy, publisher, imitate, tmp_path, plugin, way
):
    imitate(plugin)
    job = new_job(**SEO)
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "ledger", grace=2)
    receipt = publish(publisher(), job)
    assert len(site.posts(job.job_id)) == 1
    seen = seen_at_publish(site, receipt.post_id)
    assert [seen.get(name) for name in NAMES[plugin]] == STORED


@both_ways
@both_plugins
def test_an_update_leaves_a_persons_seo_title(site, publisher, imitate, way, plugin):
    imitate(plugin)
    ours = publisher()
    job = new_job(seo_description="Ours")
    receipt = publish(ours, job)
    site.sql(
        "INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES (%s, %s, 'Theirs')",
        receipt.post_id,
        NAMES[plugin][0],
    )
    job = changed(job, seo_description="Ours again")
    update(ours, job)
    assert stored_seo(site, receipt.post_id, plugin) == ["Theirs", "Ours again", ""]
    if plugin == "yoast":  # Rank Math's fields cannot be read
        with pytest.raises(Conflict, match="_yoast_wpseo_title"):
            update(ours, changed(job, seo_title="Ours"))


def test_a_rank_math_field_is_in_doubt_once_a_person_has_saved_the_post(site, publisher, imitate):
    imitate("rank_math")
    ours = publisher()
    first = new_job(seo_title="Ours")
    post_id = publish(ours, first).post_id
    site.php(f"update_post_meta({post_id}, 'rank_math_title', 'Theirs');")
    edit_post(site, post_id, post_excerpt="Theirs")

    # Our own save in between does not end the doubt.
    for job in (first, changed(first, title="Another title")):
        update(ours, job)
        for seo_title in ("Ours again", None):
            with pytest.raises(Conflict, match="rank_math_title"):
                update(ours, changed(job, seo_title=seo_title))
    assert site.meta(post_id, "rank_math_title") == ["Theirs"]

    publish(ours, changed(job, seo_title="Forced"), if_changed="force")
    ours.set_status(job.job_id, "private")
    update(ours, changed(job, seo_title="Ours again"))
    assert site.meta(post_id, "rank_math_title") == ["Ours again"]


def test_an_update_with_a_rank_math_field_outlives_a_lost_reply(site, proxy, publisher, imitate):
    imitate("rank_math")
    ours = publisher()
    job = new_job(seo_title="Old")
    post_id = publish(ours, job).post_id

    def lose_the_saves_reply(request):
        reply = request.forward()
        return None if request.is_write and b"New title" in request.body else reply

    proxy.rule = lose_the_saves_reply
    assert update(ours, changed(job, title="New title", seo_title="New")).post_id == post_id
    assert site.meta(post_id, "rank_math_title") == ["New"]


def fail_rank_math(status):
    return f"""add_filter('rest_pre_dispatch', fn($result, $server, $request) =>
        str_contains($request->get_route(), 'updateMeta')
            ? new WP_Error('no', 'Not now.', ['status' => {status}]) : $result, 20, 3);"""


def test_the_post_waits_while_rank_math_is_unavailable(site, publisher, imitate):
    imitate("rank_math")
    job = new_job(**SEO)
    with site.plugin(fail_rank_math(503)), pytest.raises(Deferred):
        publish(publisher(timeout=2), job)
    assert not site.publish_hooks(job.job_id)


def test_fields_that_rank_math_refuses_are_reported(site, publisher, imitate):
    imitate("rank_math")
    with site.plugin(fail_rank_math(403)):
        [warning] = publish(publisher(), new_job(seo_title="Title")).warnings
    assert "Rank Math did not take rank_math_title" in warning


def test_a_field_that_cannot_reach_yoast_is_reported(site, publisher, imitate):
    imitate("yoast")
    with site.plugin("add_filter('xmlrpc_enabled', '__return_false');"):
        receipt = publish(publisher(), new_job(**SEO))
    assert stored_seo(site, receipt.post_id, "yoast") == [*STORED[:2], ""]
    assert any("_yoast_wpseo_canonical" in warning for warning in receipt.warnings)


def test_fields_with_no_plugin_are_reported_until_one_is_installed(site, publisher, imitate):
    receipt = publish(publisher(), new_job(seo_title="Title", language="fr"))
    assert [warning.partition(":")[0] for warning in receipt.warnings] == [
        "The seo_title was left out",
        "The language was left out",
    ]
    imitate("yoast")
    receipt = publish(publisher(), new_job(seo_title="Title"))
    assert site.meta(receipt.post_id, "_yoast_wpseo_title") == ["Title"]


@both_ways
def test_each_post_of_a_batch_and_its_tags_get_their_own_language(site, publisher, imitate, way):
    imitate("polylang")
    tag = secrets.token_hex(5)
    jobs = [new_job(language=each, tags=[tag]) for each in ("fr", None, "fr-FR", "en")]
    for receipt, code in zip(publisher().publish_many(jobs), ("fr", "en", "fr", "en"), strict=True):
        assert seen_at_publish(site, receipt.post_id)["language"] == [code]
        assert languages_of_tags(site, receipt.post_id) == [code]
        assert not receipt.warnings
    assert len(site.sql("SELECT * FROM wp_terms WHERE name = %s", tag)) == 2


def test_a_tag_whose_slug_another_language_has_is_made_once(site, publisher, imitate):
    imitate("polylang")
    tag = secrets.token_hex(5)
    for code in ("fr", "en", "en"):
        receipt = publish(publisher(), new_job(language=code, tags=[tag]))
        assert languages_of_tags(site, receipt.post_id) == [code]
    rows = site.sql("SELECT slug FROM wp_terms WHERE name = %s ORDER BY term_id", tag)
    assert [row["slug"] for row in rows] == [tag, f"{tag}-en"]


def test_a_retry_keeps_the_language(site, proxy, publisher, imitate, tmp_path):
    imitate("polylang")
    job = new_job(language="fr", tags=[secrets.token_hex(5)])
    crash(site.destination(url=proxy.url), proxy, job, "stage", ledger=tmp_path / "ledger", grace=2)
    receipt = publish(publisher(), job)
    assert len(site.posts(job.job_id)) == 1
    assert seen_at_publish(site, receipt.post_id)["language"] == ["fr"]
    assert languages_of_tags(site, receipt.post_id) == ["fr"]


def test_an_unknown_language_is_refused_before_any_write(site, publisher, imitate):
    imitate("polylang")
    tag = secrets.token_hex(5)
    job = new_job(language="de", tags=[tag])
    with pytest.raises(Failed, match=r"no language 'de'.*en \(en_US\), fr \(fr_FR\)"):
        publish(publisher(), job)
    assert site.creates(job.job_id) == 0
    assert not site.sql("SELECT * FROM wp_terms WHERE name = %s", tag)


@both_ways
def test_an_update_adds_no_tag_of_another_language(site, publisher, imitate, way):
    imitate("polylang")
    ours = publisher()
    job = new_job(language="fr")
    receipt = publish(ours, job)
    [warning] = update(ours, changed(job, language="en")).warnings
    assert "language is 'fr', not 'en'" in warning

    with pytest.raises(Failed, match="tags would get twins"):
        update(ours, changed(job, language="en", tags=[secrets.token_hex(5)]))
    update(ours, changed(job, tags=[secrets.token_hex(5)]))
    assert languages_of_tags(site, receipt.post_id) == ["fr"]


def test_a_post_in_another_language_is_found_by_its_metadata_alone(site, publisher, imitate):
    imitate("polylang")
    job = new_job(language="fr")
    post_id = publish(publisher(), job).post_id
    site.sql(
        "UPDATE wp_posts SET post_title = 'Autre', post_name = 'autre', post_content = '' "
        "WHERE ID = %s",
        post_id,
    )
    site.sql("DELETE FROM wp_postmeta WHERE post_id = %s AND meta_key = '_wp_old_slug'", post_id)
    assert publish(publisher("another ledger"), job).post_id == post_id
    assert site.creates(job.job_id) == 1


def test_xmlrpc_alone_finds_an_old_post_in_another_language(site, publisher, imitate, monkeypatch):
    imitate("polylang")
    job = new_job(language="fr")
    post_id = publish(publisher(), job).post_id
    publish(publisher(), new_job(language="fr"))
    monkeypatch.setattr("pressonce.destinations.wordpress.lookup.newest._NEWEST", 1)
    lost = publisher("lost", destination=site.destination(xmlrpc=True))
    assert [lost.find(job.job_id).post_id, publish(lost, job).post_id] == [post_id, post_id]
    assert site.creates(job.job_id) == 1
