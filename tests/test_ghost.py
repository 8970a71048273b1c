import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from bs4 import BeautifulSoup
from servers import ghost as throwaway
from support import changed, new_job, picture, publish, side_by_side

from pressonce import Conflict, Failed, Ghost, LoginRefused, Publisher, Refused, Removed
from pressonce.canary.faults import Faulty, lose_reply
from pressonce.testing import Proxy, Reply
from pressonce.testing.conformance import DestinationSuite, Subject

EVERYTHING = (Path(__file__).parent / "samples/everything.md").read_text()
PICTURE = "https://127.0.0.1:9/a.png"
# Markup that Ghost's own nodes hold whole, and the node for each.
NATIVE = {
    '<p>A <b>bold <i>and</i></b> <a href="/about/" rel="me"><code>x &lt; y</code></a></p>': (
        "paragraph"
    ),
    "<p>\n  Two\n  lines <br>\n  R&D&nbsp;&foo; <s>a</s><sup>b</sup> </p>": "paragraph",
    '<h2 class="wp-block-heading" id="whats-new">What\'s <em>new</em>?</h2>': "heading",
    "<h3>Caf\u00e9 - 2</h3>": "heading",
    "<h2>What's new</h2>": "heading",
    '<ol start="3">\n<li>c<ul><li>d</li></ul></li>\n<li>e</li></ol>': "list",
    "<blockquote><p>Said.</p></blockquote>": "quote",
    '<pre class="language-c"><code>a &lt; b\n\n  {c}</code></pre>': "codeblock",
    f'<p><a href="https://127.0.0.1:9/"><img src="{PICTURE}" alt="a > b"></a></p>': "image",
    f'<figure><img src="{PICTURE}"><figcaption>A <b>cat</b></figcaption></figure>': "image",
    "<hr>": "horizontalrule",
    '<iframe src="https://127.0.0.1:9/film"></iframe>': "embed",
    "<!-- members-only -->": "paywall",
    "Loose <u>text</u>": "paragraph",
}
KEPT_AS_WRITTEN = [
    "<ol><li><p>One</p><pre><code>x &lt; {y}</code></pre><p>Then</p></li><li>Two</li></ol>",
    "<ul><li><p>First</p><p>Second</p></li></ul>",
    "<ol reversed><li>Last</li></ol>",
    '<video controls src="https://127.0.0.1:9/a.mp4"></video>',
    "<details><summary>More</summary><p>Inside</p></details>",
    '<p>Noted<sup><a href="#fn1" id="ref1">1</a></sup></p>',
    '<ol><li id="fn1">The note</li></ol>',
    '<h2 id="own">Linked to</h2>',
    "<p hidden>Not for readers</p>",
    f'<p>An <img src="{PICTURE}"> in a line</p>',
    "<p><em><b>One<code>two</code></b>three</em></p>",
    "<blockquote><p>Said</p><ul><li>listed</li></ul></blockquote>",
    "<script>if (a < b) { c() }</script>",
    "<table><tr><td>Cell</td></tr></table>",
]


@pytest.fixture(scope="module")
def ghost(need):
    need(throwaway.CACHE)
    with throwaway.ThrowawayGhost() as server:
        yield server


@pytest.fixture
def worker(ghost, tmp_path):
    return lambda ledger="ledger", **options: Publisher(
        ghost.destination(**options), ledger=tmp_path / ledger
    )


def stored(ghost, job):
    return ghost.sql("SELECT * FROM posts WHERE title = ? ORDER BY id", job.article.title)


def edit(ghost, post_id, **fields):
    [post] = ghost.admin.get(f"posts/{post_id}/").json()["posts"]
    body = {"posts": [{"updated_at": post["updated_at"], **fields}]}
    ghost.admin.put(f"posts/{post_id}/?source=html", json=body).raise_for_status()


class TestGhost(DestinationSuite):
    @pytest.fixture
    def subject(self, ghost):
        public = "SELECT id FROM posts WHERE status = 'published' AND instr(html, ?)"
        by_id = "SELECT html FROM posts WHERE id = ?"
        return Subject(
            ghost.destination(),
            public_ids=lambda word: [row["id"] for row in ghost.sql(public, word)],
            delete=lambda post_id: ghost.admin.delete(f"posts/{post_id}/"),
            stored_body=lambda post_id: ghost.sql(by_id, post_id)[0]["html"],
        )


def test_a_whole_article_arrives_and_what_does_not_is_reported(ghost, worker, tmp_path):
    picture(tmp_path / "a.png")
    fields = {
        "tags": ["R&D"],
        "categories": ["News"],
        "excerpt": "Short.",
        "featured_image": "a.png",
        "author": "Owner",
    }
    jobs = [
        new_job(html='<p>Hi</p><img src="a.png" alt="A">', folder=tmp_path, **fields)
        for _ in range(2)
    ]
    receipts = [publish(worker(job.job_id), job) for job in jobs]
    first, second = (stored(ghost, job)[0] for job in jobs)
    assert (first["custom_excerpt"], first["slug"]) == (
        "Short.",
        jobs[0].article.title.lower().replace(" ", "-"),
    )
    assert first["feature_image"] == second["feature_image"]
    assert first["feature_image"] in first["html"]
    assert httpx.get(first["feature_image"].replace("__GHOST_URL__", ghost.url)).is_success
    assert len(ghost.sql("SELECT * FROM tags WHERE name = 'R&D'")) == 1
    assert receipts[0].warnings == ("The categories had no place at this destination.",)


def test_a_post_is_adopted_after_an_editor_replaced_its_tags_and_text(ghost, worker, job):
    post_id = publish(worker(), job).post_id
    edit(ghost, post_id, tags=[{"name": "Theirs"}], html="<p>Rewritten.</p>")
    adopted = publish(worker("lost"), job)
    assert (adopted.post_id, adopted.stamps) == (post_id, ("metadata",))
    with pytest.raises(Conflict, match="a person changed"):
        publish(worker(), changed(job, html="<p>New.</p>"), if_changed="update")


def test_scheduling_and_updating(ghost, worker):
    job = new_job(date=(datetime.now(UTC) + timedelta(days=2)).replace(microsecond=0))
    first = publish(worker(), job)
    second = publish(
        worker(), changed(job, html=job.article.html + "<p>Added.</p>"), if_changed="update"
    )
    [post] = stored(ghost, job)
    assert (post["status"], "Added." in post["html"], first.date) == (
        "scheduled",
        True,
        job.article.date,
    )
    assert (second.outcome, second.post_id, second.status) == ("updated", first.post_id, "future")


def test_a_newsletter_goes_once_and_only_when_asked_for(ghost, worker):
    ghost.admin.post(
        "members/", json={"members": [{"email": "reader@example.com"}]}
    ).raise_for_status()
    mailed, quiet = new_job(), new_job()
    side_by_side(
        lambda n: publish(worker(str(n), newsletter="default-newsletter"), mailed), range(4)
    )
    publish(worker(), quiet)
    emails = [row["post_id"] for row in ghost.sql("SELECT post_id FROM emails")]
    assert [emails.count(stored(ghost, job)[0]["id"]) for job in (mailed, quiet)] == [1, 0]


def test_reap_unpublishes_a_duplicate(ghost, worker, job):
    oldest = publish(worker(), job).post_id
    twin = {
        name: stored(ghost, job)[0][name]
        for name in ("title", "html", "status", "codeinjection_foot")
    }
    ghost.admin.post("posts/?source=html", json={"posts": [twin]}).raise_for_status()
    assert [each.is_removed for each in worker().reap(apply=True)] == [True]
    assert [post["status"] for post in stored(ghost, job)] == ["published", "draft"]
    assert (worker().reap(), publish(worker("lost"), job).post_id) == ([], oldest)
    ghost.admin.delete(f"posts/{stored(ghost, job)[1]['id']}/")
    ghost.admin.delete(f"posts/{oldest}/")
    with pytest.raises(Removed):
        publish(worker(), job)


def test_what_ghost_cannot_do_is_refused_before_any_write(ghost, worker, tmp_path):
    for fields in ({"status": "private"}, {"post_type": "book"}, {"author": "Nobody"}):
        with pytest.raises(Failed):
            publish(worker(), job := new_job(**fields))
        assert stored(ghost, job) == []
    with pytest.raises(LoginRefused):
        Publisher(Ghost(f"{ghost.url}/ghost/#/posts", password=ghost.key[:-4] + "0000")).find("x")


@pytest.mark.parametrize("marker", ["visible", "hidden"])
def test_the_key_is_in_no_excerpt_or_description_and_still_finds_the_post(ghost, tmp_path, marker):
    job = new_job()
    with Publisher(ghost.destination(), ledger=tmp_path / "first", marker=marker) as publisher:
        receipt = publish(publisher, job)
    assert receipt.warnings == ()
    [post] = ghost.admin.get(f"posts/{receipt.post_id}/").json()["posts"]
    page = BeautifulSoup(httpx.get(receipt.url, timeout=60).text, "html5lib")
    feed = httpx.get(f"{ghost.url}/rss/", timeout=60).text
    # Ghost makes og:description from the excerpt. This server's privacy setting leaves the tag out.
    for text in (post["excerpt"], feed):
        assert "More words." in text
        assert receipt.key not in text
    assert page.select_one("p.pk-r").get_text() == f"Ref: {receipt.key}"
    assert bool(page.select('p.pk-h [style="font:0/0 a"]')) == (marker == "hidden")

    ghost.sql("UPDATE posts SET codeinjection_foot = NULL WHERE id = ?", receipt.post_id)
    with Publisher(ghost.destination(), ledger=tmp_path / "lost") as publisher:
        assert publish(publisher, job).outcome == "adopted"
    assert len(stored(ghost, job)) == 1


def tags_of(ghost, post_id):
    [post] = ghost.admin.get(f"posts/{post_id}/").json()["posts"]
    return [tag["name"] for tag in post["tags"]]


@pytest.mark.parametrize("ledger", ["ledger", "lost"])
def test_a_typo_fix_keeps_a_persons_tag_and_excerpt(ghost, worker, ledger):
    job = new_job(tags=["Kept", "Dropped"], excerpt="Ours.")
    post_id = publish(worker(), job).post_id
    tags = [{"name": name} for name in ("Theirs", "Kept", "Dropped")]
    edit(ghost, post_id, tags=tags, custom_excerpt="Theirs.")
    fixed = changed(job, html=f"{job.article.html}<p>Fixed.</p>", tags=["Kept", "Added"])
    assert publish(worker(ledger), fixed, if_changed="update").outcome == "updated"
    [post] = stored(ghost, job)
    assert ("Fixed." in post["html"], post["custom_excerpt"]) == (True, "Theirs.")
    assert tags_of(ghost, post_id) == ["Theirs", "Kept", "Added"]
    with pytest.raises(Conflict, match="a person changed its excerpt"):
        publish(worker(ledger), changed(fixed, excerpt="New."), if_changed="update")


def test_with_no_ledger_a_rewritten_body_is_told_from_a_persons_edit(ghost, worker):
    text = "<p>These words stay in every version, so that it is plainly the same article.</p>"
    job = new_job(html=f"<h2>Ghost gives this an id</h2>{text}")
    post_id = publish(worker(), job).post_id
    edit(ghost, post_id, title="Theirs")
    for word in ("Second", "Third"):
        fixed = changed(job, html=f"{text}<p>{word}.</p>")
        assert publish(worker(word), fixed, if_changed="update").outcome == "updated"
    [post] = ghost.sql("SELECT * FROM posts WHERE id = ?", post_id)
    assert (post["title"], "Third." in post["html"]) == ("Theirs", True)

    linked = post["html"].replace("Third.", '<a href="https://example.com/">Third.</a>')
    edit(ghost, post_id, html=linked)
    with pytest.raises(Conflict, match="body"):
        publish(worker("lost"), changed(job, html=f"{text}<p>4.</p>"), if_changed="update")
    [post] = ghost.sql("SELECT * FROM posts WHERE id = ?", post_id)
    assert "https://example.com/" in post["html"]


def test_each_field_changes_alone_and_leaves_a_persons_body(ghost, worker, tmp_path):
    job = new_job(excerpt="Ours.")
    post_id = publish(worker(), job).post_id
    edit(ghost, post_id, html="<p>Rewritten.</p>")
    cover = picture(tmp_path / "cover.png")
    date = datetime(2020, 1, 2, tzinfo=UTC)
    for fields in (
        {"excerpt": ""},
        {"slug": job.job_id},
        {"featured_image": cover.name, "folder": tmp_path},
        {"date": date},
        {"title": f"{job.article.title}!"},
    ):
        job = changed(job, **fields)
        assert publish(worker(), job, if_changed="update").outcome == "updated"
    [post] = stored(ghost, job)
    assert (post["html"], post["custom_excerpt"]) == ("<p>Rewritten.</p>", None)
    assert (post["slug"], post["status"]) == (job.job_id, "published")
    assert post["feature_image"].endswith(".png")
    assert post["published_at"].startswith("2020-01-02")


def test_a_save_between_our_look_and_our_write_is_not_overwritten(ghost, worker, job, monkeypatch):
    post_id = publish(worker(), job).post_id
    publisher = worker()
    call = publisher.destination.call
    saves = ["<p>Just in time.</p>"]

    def save_first(method, path, **request):
        if method == "PUT" and saves:
            time.sleep(1.1)  # updated_at counts whole seconds
            edit(ghost, post_id, html=saves.pop())
        return call(method, path, **request)

    monkeypatch.setattr(publisher.destination, "call", save_first)
    with pytest.raises(Conflict, match="a person changed its body"):
        publish(publisher, changed(job, html="<p>Ours.</p>"), if_changed="update")
    assert stored(ghost, job)[0]["html"] == "<p>Just in time.</p>"


def test_a_posts_status_changes_without_its_body_and_it_is_mailed_once(ghost, worker):
    member = {"email": "another.reader@example.com"}
    ghost.admin.post("members/", json={"members": [member]}).raise_for_status()
    job = new_job(status="draft")
    publisher = worker(newsletter="default-newsletter")
    post_id = publish(publisher, job).post_id
    edit(ghost, post_id, html="<p>The editor's.</p>")
    body = stored(ghost, job)[0]["lexical"]
    later = datetime.now(UTC) + timedelta(days=2)
    steps = [
        ("future", later, "scheduled"),
        ("future", later + timedelta(days=1), "scheduled"),
        ("publish", None, "published"),
        ("draft", None, "draft"),
        ("publish", None, "published"),
    ]
    for revision, (status, date, in_ghost) in enumerate(steps):
        receipt = publisher.set_status(job.job_id, status, date=date, revision=revision)
        [post] = stored(ghost, job)
        assert (receipt.status, post["status"], post["lexical"]) == (status, in_ghost, body)
        assert not date or post["published_at"].startswith(f"{date:%Y-%m-%d %H:%M:%S}")
    with pytest.raises(Failed, match="no status 'trash'"):
        publisher.set_status(job.job_id, "trash")
    publish(publisher, changed(job, excerpt="Fixed."), if_changed="update")
    assert stored(ghost, job)[0]["status"] == "published"
    assert len(ghost.sql("SELECT * FROM emails WHERE post_id = ?", post_id)) == 1


def test_seo_fields_and_featured_arrive_change_and_clear(ghost, worker):
    def shown():
        [post] = ghost.admin.get(f"posts/{receipt.post_id}/").json()["posts"]
        names = ("meta_title", "meta_description", "featured", "custom_template")
        return tuple(post[name] for name in names)

    job = new_job(seo_title="One & all", seo_description="First.", sticky=True, template="custom-a")
    receipt = publish(worker(), job)
    assert (shown(), receipt.warnings) == (("One & all", "First.", True, "custom-a"), ())

    edit(ghost, receipt.post_id, meta_description="An editor's.")
    job = changed(job, seo_title="Two", sticky=None, template=None)
    publish(worker(), job, if_changed="update")
    assert shown() == ("Two", "An editor's.", False, None)
    with pytest.raises(Conflict, match="SEO description"):
        publish(worker(), changed(job, seo_description="Second."), if_changed="update")


def test_a_linked_file_is_uploaded_once_and_other_new_fields_are_reported(ghost, worker, tmp_path):
    (tmp_path / "menu.pdf").write_bytes(b"%PDF-1.4\n%%EOF\n")
    fields = {"tags": [7], "menu_order": 0, "language": "fr", "template": "wide.php"}
    jobs = [
        new_job(html='<p><a href="menu.pdf">Menu</a></p>', folder=tmp_path, **fields) for _ in "ab"
    ]
    receipts = [publish(worker(job.job_id), job) for job in jobs]
    bodies = [BeautifulSoup(stored(ghost, job)[0]["html"], "html.parser") for job in jobs]
    [link] = {body.a["href"] for body in bodies}
    assert httpx.get(link.replace("__GHOST_URL__", ghost.url)).content.startswith(b"%PDF")
    for name in ("tag id 7", "menu order", "language", "template"):
        assert name in " ".join(receipts[0].warnings)
    assert not ghost.sql("SELECT * FROM tags WHERE name = '7'")


def cards_of(post):
    return json.loads(post["lexical"])["root"]["children"][:-1]  # the last is the marker


def test_blocks_are_native_where_ghost_holds_them_whole_and_html_cards_elsewhere(ghost, worker):
    given_card = "<!--kg-card-begin: html-->1 &lt; 2 <p>Theirs</p><!--kg-card-end: html-->"
    commented = "<div>Shown<!-- a private remark --></div>"
    job = new_job(html="\n".join([*NATIVE, *KEPT_AS_WRITTEN, given_card, commented, "<p>Open"]))
    assert not [each for each in publish(worker(), job).warnings if "/about/" not in each]
    [post] = stored(ghost, job)
    assert [card["type"] for card in cards_of(post)[: len(NATIVE)]] == list(NATIVE.values())
    kept = [*KEPT_AS_WRITTEN, "1 &lt; 2 <p>Theirs</p>", "<div>Shown</div>"]
    assert [card["html"] for card in cards_of(post)[len(NATIVE) : -1]] == kept
    for drawn in (
        *kept,
        "<p>A <strong>bold <em>and</em></strong> ",
        '<a href="__GHOST_URL__/about/" rel="me"><code>x &lt; y</code></a>',
        "<p>Two lines<br>R&amp;D&nbsp;&amp;foo; <s>a</s><sup>b</sup></p>",
        '<h2 id="whats-new">',
        '<ol start="3"><li>c<ul><li>d</li></ul></li><li>e</li></ol>',
        '<pre><code class="language-c">a &lt; b\n\n  {c}</code></pre>',
        "<figcaption>A <strong>cat</strong></figcaption>",
        "<!--members-only-->",
        "<p>Open</p>",
    ):
        assert drawn in post["html"]


def test_markdown_arrives_with_its_order_and_its_footnotes(ghost, worker):
    job = new_job(html="", markdown=EVERYTHING)
    assert publish(worker(), job).warnings == ()
    sent = BeautifulSoup(job.article.html, "html5lib")
    page = BeautifulSoup(stored(ghost, job)[0]["html"], "html5lib")
    page.select_one(".pk-r").decompose()
    assert page.get_text(" ").split() == sent.get_text(" ").split()
    anchors = [link["href"][1:] for link in page.select('a[href^="#"]')]
    assert len(anchors) == 2
    assert all(page.find(id=anchor) for anchor in anchors)


def test_a_draft_whose_words_were_changed_does_not_go_public(ghost, worker, job):
    def drop_a_word(request):
        request.body = request.body.replace(b"More words", b"More      ")
        return request.forward()

    with Proxy(ghost.port, drop_a_word) as proxy, pytest.raises(Failed, match='" became "'):
        publish(worker(url=proxy.url), job)
    assert "published" not in [post["status"] for post in stored(ghost, job)]
    assert publish(worker(), job).outcome == "created"
    assert ["More words." in post["html"] for post in stored(ghost, job)] == [True]


def test_a_body_that_ghost_drew_is_still_ours_after_a_lost_reply_or_ledger(ghost, worker, tmp_path):
    job = new_job()
    post_id = publish(worker(), job).post_id
    rich = "\n".join([job.article.html, *NATIVE, *KEPT_AS_WRITTEN, f'<a href="{ghost.url}">H</a>'])
    faulty = Faulty(ghost.destination(), {"after_update": lose_reply})
    publish(
        Publisher(faulty, ledger=tmp_path / "ledger"), changed(job, html=rich), if_changed="update"
    )
    assert not faulty.pending
    for ledger in ("ledger", "lost"):
        fixed = changed(job, html=f"{rich}<p>Fixed by {ledger}.</p>")
        assert publish(worker(ledger), fixed, if_changed="update").outcome == "updated"
        assert f"Fixed by {ledger}." in stored(ghost, job)[0]["html"]

    # The note vouches only for what we wrote.
    lexical = stored(ghost, job)[0]["lexical"].replace('"regular"', '"wide"')
    edit(ghost, post_id, lexical=lexical)
    with pytest.raises(Conflict, match="body"):
        publish(worker("other"), changed(job, html=f"{rich}<p>Again.</p>"), if_changed="update")


def test_a_date_with_no_offset_is_in_the_sites_zone_on_older_versions_too(ghost, worker):
    def with_no_zone(request):
        reply = request.forward()
        if "/site/" not in request.target:
            return reply
        site = httpx.Response(200, headers=reply.headers, content=reply.body).json()["site"]
        del site["timezone"]
        return Reply(200, json.dumps({"site": site}).encode())

    def set_zone(name):
        settings = {"settings": [{"key": "timezone", "value": name}]}
        ghost.admin.put("settings/", json=settings).raise_for_status()

    job = new_job(local_date=datetime(2020, 1, 2, 9))
    set_zone("Asia/Tokyo")
    try:
        with Proxy(ghost.port, with_no_zone) as proxy:
            publish(worker(url=proxy.url), job)
    finally:
        set_zone("Etc/UTC")
    assert stored(ghost, job)[0]["published_at"].startswith("2020-01-02 00:00")


def test_the_repeat_guard_sees_a_page_behind_a_hundred_newer_posts(ghost, worker):
    page = new_job(post_type="page")
    page_id = publish(worker(), page).post_id
    fillers = """
        WITH RECURSIVE numbers(n) AS (SELECT 100 UNION SELECT n + 1 FROM numbers WHERE n < 199)
        INSERT INTO posts (id, uuid, title, slug, email_recipient_filter, created_at, updated_at)
        SELECT ? || n, n, 'Filler', 'filler-' || n, 'all', datetime(), datetime() FROM numbers
    """
    ghost.sql(fillers, page_id[:8] + "f" * 13)
    try:
        with pytest.raises(Refused, match="repeat guard"):
            worker("lost").publish(page.article, job_id="another")
    finally:
        ghost.sql("DELETE FROM posts WHERE slug LIKE 'filler-%'")


def test_a_text_that_is_too_long_is_refused_before_any_write(ghost, worker, tmp_path):
    cover = {"featured_image": picture(tmp_path / "a.png").name, "folder": tmp_path}
    longest = {"title": 255, "excerpt": 300, "seo_title": 300, "seo_description": 500, "slug": 191}
    with Proxy(ghost.port) as proxy:
        for name, most in longest.items():
            with pytest.raises(Failed, match=f"has {most + 1} characters, and Ghost takes {most}"):
                publish(worker(url=proxy.url), new_job(**cover, **{name: "a" * (most + 1)}))
        assert not [request for request in proxy.requests if request.is_write]
    job = new_job(**{name: "\u00e9" * most for name, most in longest.items()})
    assert publish(worker(), job).is_live


def test_a_post_from_the_old_editor_gets_its_body_in_that_editors_format(ghost, worker, job):
    post_id = publish(worker(), job).post_id
    old = {"version": "0.3.1", "atoms": [], "cards": [], "markups": [], "sections": []}
    to_old_editor = "UPDATE posts SET lexical = NULL, mobiledoc = ? WHERE id = ?"
    ghost.sql(to_old_editor, json.dumps(old), post_id)
    with Proxy(ghost.port) as proxy:
        fixed = changed(job, html=f"{job.article.html}<p>Fixed.</p>")
        assert publish(worker(url=proxy.url), fixed, if_changed="update").warnings == ()
    [write] = [json.loads(request.body) for request in proxy.requests if request.is_write]
    assert write["posts"][0].keys() & {"lexical", "mobiledoc"} == {"mobiledoc"}
    assert "<p>More words.</p><p>Fixed.</p>" in stored(ghost, job)[0]["html"]
