"""What the marker does to a site, as its visitors see it."""

import re

import httpx
import pytest
from bs4 import BeautifulSoup
from support import assert_one_post, changed, new_job, publish

from pressonce import key_for
from pressonce.content.marker import read_markers

CLASSIC = "Just a line.\n\nAnd a second."
BLOCKS = "<!-- wp:paragraph -->\n<p>Just a line.</p>\n<!-- /wp:paragraph -->"
STRIPS_STYLES = r"""add_filter('content_save_pre',
    fn($html) => preg_replace('/ style=[^>]*/', '', $html));"""


def as_visitor(site, route, **params):
    reply = httpx.get(site.url, params={"rest_route": f"/wp/v2/{route}", **params}, timeout=60)
    return reply.raise_for_status().json()


def test_a_short_posts_marker_has_its_facts_as_a_visitor_gets_it(site, publisher):
    receipt = publish(publisher(), new_job(html=CLASSIC, source_id="feed-short"))
    rendered = as_visitor(site, f"posts/{receipt.post_id}")["content"]["rendered"]
    [marker] = read_markers(rendered)
    assert marker.fact("input") == receipt.fingerprint


@pytest.mark.parametrize("marker", ["visible", "hidden"])
def test_a_search_for_an_ordinary_word_does_not_match_the_marker(site, publisher, marker):
    job = new_job(html=BLOCKS, source_id=f"feed-{marker}")
    receipt = publish(publisher(marker=marker), job)
    words = "press once publish input sent source small name hidden display none size"

    def matches(word):
        return bool(as_visitor(site, "posts", search=word, include=receipt.post_id, _fields="id"))

    assert [word for word in [*words.split(), receipt.key] if matches(word)] == [receipt.key]
    [post] = site.posts(job.job_id)
    [classes] = re.findall('class="(.*?)"', post["post_content"])
    assert set(re.findall(r"\w\w+", classes)) == {"pk"}


@pytest.mark.parametrize("body", [CLASSIC, BLOCKS], ids=["classic", "blocks"])
@pytest.mark.parametrize("marker", ["visible", "hidden"])
def test_the_key_of_a_short_post_is_in_no_excerpt_or_description(site, publisher, body, marker):
    job = new_job(html=body)
    author = publisher(user="author", marker=marker)
    publish(author, job, allow_repeat=True)
    edited = changed(job, html=body.replace("Just", "Only"))
    receipt = publish(author, edited, if_changed="update", allow_repeat=True)
    assert (receipt.outcome, receipt.warnings) == ("updated", ())

    post = as_visitor(site, f"posts/{receipt.post_id}")
    feed = httpx.get(site.url, params={"feed": "rss2"}, follow_redirects=True, timeout=60).text
    descriptions = " ".join(re.findall("<description>(.*?)</description>", feed, re.S))
    # SEO plugins take the excerpt, or else make one of their own in this way.
    seo = site.php(
        f"return wp_strip_all_tags(strip_shortcodes(get_post({receipt.post_id})->post_content));"
    )
    for text in (post["excerpt"]["rendered"], descriptions, seo):
        assert "Only a line." in text
        assert receipt.key not in text
    paragraph = BeautifulSoup(post["content"]["rendered"], "html5lib").select_one("p.pk-r")
    assert paragraph.get_text().strip() == f"Ref: {receipt.key}"
    assert bool(paragraph.select('[style="font:0/0 a"]')) == (marker == "hidden")
    assert site.posts(job.job_id)[0]["post_excerpt"] == ""


def test_a_hidden_marker_alone_leads_a_retry_to_the_post(site, connect, publisher, job):
    def author(ledger):
        return publisher(ledger, destination=connect(site.url, "author"), marker="hidden")

    first = publish(author("first"), job)
    site.sql("DELETE FROM wp_postmeta WHERE post_id = %s", first.post_id)
    again = publish(author("lost"), job)
    assert (again.outcome, "marker" in again.stamps) == ("adopted", True)
    assert len(site.publish_hooks(job.job_id)) == 1
    assert 'style="font:0/0 a"' in site.posts(job.job_id)[0]["post_content"]


def test_the_receipt_says_when_the_site_will_not_hide_the_marker(site, publisher, job):
    with site.plugin(STRIPS_STYLES):
        receipt = publish(publisher(marker="hidden"), job)
    assert_one_post(site, job, receipt)
    assert receipt.warnings == (
        "The site took out the style that hides the marker, so visitors see it.",
    )


def test_a_post_with_the_marker_of_the_first_release_is_adopted_unwritten(
    site, proxy, publisher, job
):
    classes = f"pressonce-ref pressonce-input-{job.article.fingerprint} pressonce-as-publish"
    marker = f'<p class="{classes}"><small>Ref: {key_for(job.job_id)}</small></p>'
    site.php(
        f"wp_insert_post(['post_title' => '{job.article.title}', 'post_status' => 'publish', "
        f"'post_content' => '{job.article.html}\n\n{marker}', "
        f"'meta_input' => ['publication_key' => '{key_for(job.job_id)}']]);"
    )
    assert publish(publisher(), job, if_changed="update").outcome == "adopted"
    assert not proxy.writes


@pytest.mark.parametrize(
    ("rewrite", "change"),
    [
        ("wp_unslash($html)", r'"C:\temp\new \d+" became "C:tempnew d+"'),
        ("str_replace('Path', 'Sponsored Path', $html)", '"Sponsored" was added'),
        ("wp_slash(wpautop(wptexturize(wp_unslash($html))))", None),
    ],
)
def test_a_plugin_that_changes_the_text_gets_a_warning(site, publisher, rewrite, change):
    job = new_job(html='<p>Path -- "it\'s" here...</p> <pre><code>C:\\temp\\new \\d+</code></pre>')
    with site.plugin(f"add_filter('content_save_pre', fn($html) => {rewrite});"):
        receipt = publish(publisher(), job, allow_repeat=True)
    assert not site.posts(job.job_id)[0]["post_content"].startswith(job.article.html)
    expected = (f"The site changed the body's text as it saved it: {change}.",) if change else ()
    assert receipt.warnings == expected
