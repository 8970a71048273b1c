import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from bs4 import BeautifulSoup
from servers import ghost as throwaway
from support import changed, new_job, picture, publish, side_by_side

from pressonce import Conflict, Failed, Ghost, LoginRefused, Publisher, Removed
from pressonce.testing.conformance import DestinationSuite, Subject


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
        return Subject(
            ghost.destination(),
            public_ids=lambda word: [row["id"] for row in ghost.sql(public, word)],
            delete=lambda post_id: ghost.admin.delete(f"posts/{post_id}/"),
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
