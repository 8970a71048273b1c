"""Files that were published under format 1, which read less of them."""

import pytest
from support import assert_one_post, new_job, publish, run_command

from pressonce import Article, Conflict, InvalidInput, Publisher
from pressonce.sources import read_jobs
from pressonce.testing import MemoryDestination

FILES = {
    "ignored.md": "---\ntitle: Quiet\nsticky: true\ncomment_status: closed\nlang: fr\n---\nText.\n",
    "typed.md": '+++\ntitle = "T"\ndate = 2020-01-02T03:04:05+01:00\ntags = [7, "a"]\n'
    "[meta]\nprice = 5\nfree = true\n+++\nText.\n",
    "heading.md": "---\r\ndraft: yes\r\ndate: March 9, 2020\r\n---\r\n# A `b` &amp; c\r\n\r\nText.",
    "_posts/2020-3-9-a.md": "---\ntitle: J\ntags: a 7\ntimezone: Europe/Berlin\n---\nText.",
    "images.md": "---\ntitle: I\ncover: a.gif\n---\n![A](a.gif) `![B](b.gif)` [C](c.pdf)",
    "page.html": '<html><title>P</title><body><h1>H</h1><img srcset="/a.gif 2x"></body></html>',
    "ids.jsonl": '{"job_id":1,"title":"N","html":"x","categories":[1],"meta:a":true,"meta:b":0}',
    "queue.csv": "job_id;post_title;content;tags;parent;status\n"
    '1;"A &amp; B";x;7|a;p;Pending Review',
}
# As the release that wrote format 1 computed them. They can never change.
FINGERPRINTS = {
    "ignored.md": "o7gcuj4ypqbpqada",
    "typed.md": "25gaaywlmdwk2k65",
    "heading.md": "d7aejgpcylstpqn5",
    "_posts/2020-3-9-a.md": "4obvzpnk4iv3cc4v",
    "images.md": "hbh4ohx6cynpz45e",
    "page.html": "62bf7d5pbe2qelsu",
    "ids.jsonl": "pmzbezit5im5e7mh",
    "queue.csv": "zj2kjszfayeuo3ea",
}


def job_in(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    [job] = read_jobs([path])
    return job


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_known_by_the_fingerprint_that_format_1_gave_it(tmp_path, name):
    (tmp_path / "a.gif").write_bytes(b"GIF89a")
    (tmp_path / "c.pdf").write_bytes(b"%PDF-1.4")
    assert job_in(tmp_path / name, FILES[name]).article.former_fingerprint == FINGERPRINTS[name]


def test_so_is_an_article_whose_linked_file_it_left_alone(tmp_path):
    (tmp_path / "a.gif").write_bytes(b"GIF89a")
    (tmp_path / "c.pdf").write_bytes(b"%PDF-1.4")
    markdown = "![A](a.gif) `![B](b.gif)` [C](c.pdf)"
    article = Article(title="I", markdown=markdown, featured_image="a.gif", folder=tmp_path)
    assert article.former_fingerprint == FINGERPRINTS["images.md"] != article.fingerprint


@pytest.mark.parametrize("if_changed", ["conflict", "update"])
def test_an_unchanged_file_is_adopted_with_no_write(site, publisher, tmp_path, if_changed):
    as_read_then = new_job(html="<p>Text.</p>")
    receipt = publish(publisher("lost"), as_read_then)
    # Format 1 kept no memo.
    site.sql(
        "DELETE FROM wp_postmeta WHERE meta_key = 'pressonce_state' AND post_id = %s",
        receipt.post_id,
    )
    before = assert_one_post(site, as_read_then)
    text = (
        f"---\njob_id: {as_read_then.job_id}\ntitle: {as_read_then.article.title}\n"
        "comment_status: closed\nmenu_order: 3\n---\n<p>Text.</p>"
    )
    job = job_in(tmp_path / "post.html", text)
    worker = publisher()
    for _ in range(2):
        assert publish(worker, job, if_changed=if_changed).outcome == "adopted"
    assert assert_one_post(site, as_read_then) == before
    assert site.meta(receipt.post_id, "pressonce_state") == []
    with pytest.raises(Conflict):
        publish(worker, job_in(tmp_path / "post.html", text.replace("closed", "open")))


def test_a_field_added_to_a_file_that_this_release_published_is_a_change(tmp_path):
    with Publisher(MemoryDestination(), ledger=":memory:") as publisher:
        publish(publisher, job_in(tmp_path / "a.md", "---\ntitle: A\n---\nText."))
        job = job_in(tmp_path / "a.md", "---\ntitle: A\nsticky: true\n---\nText.")
        assert publish(publisher, job, if_changed="update").outcome == "updated"


@pytest.mark.parametrize(
    ("setting", "body", "cause"),
    [
        ("", '<p><a href="gone.pdf">Text.</a></p>', "gone.pdf"),
        ("", "<p>{% include a.html %}</p>", "template tag"),
        ("sticky: 3\n", "<p>Text.</p>", "sticky"),
    ],
)
def test_an_unchanged_file_that_is_now_refused_is_adopted_and_stops_nothing(
    site, publisher, env, tmp_path, setting, body, cause
):
    fresh = new_job()
    # A copy is not checked, just as this body was not.
    as_read_then = fresh._replace(article=fresh.article.model_copy(update={"html": body}))
    receipt = publish(publisher("lost"), as_read_then)
    site.sql(
        "DELETE FROM wp_postmeta WHERE meta_key = 'pressonce_state' AND post_id = %s",
        receipt.post_id,
    )
    before = assert_one_post(site, as_read_then)
    old = tmp_path / "old.html"
    text = f"---\njob_id: {as_read_then.job_id}\ntitle: {as_read_then.article.title}\n"
    text += f"{setting}---\n{body}"
    old.write_text(text)
    other = new_job()
    new = tmp_path / "new.md"
    new.write_text(f"---\njob_id: {other.job_id}\ntitle: {other.article.title}\n---\nNew.")

    run = run_command("publish", old, new, "--update", "--json", env=env)
    assert (run.returncode, [line["outcome"] for line in run.lines]) == (0, ["created", "adopted"])
    assert run.lines[1]["post_id"] == receipt.post_id
    assert cause in run.lines[1]["warnings"][0]
    assert assert_one_post(site, as_read_then) == before
    worker = publisher()
    assert [job.job_id for job in read_jobs([old, new], publisher=worker)] == [other.job_id]

    for changed in (text + "More.", text.replace(as_read_then.job_id, "has-no-post")):
        old.write_text(changed)
        with pytest.raises(InvalidInput, match=cause):
            read_jobs([old, new], publisher=worker)


def test_a_bad_field_added_to_a_file_that_this_release_published_is_refused(tmp_path):
    path = tmp_path / "a.md"
    with Publisher(MemoryDestination(), ledger=":memory:") as publisher:
        publish(publisher, job_in(path, "---\ntitle: A\nslug: a\n---\nText."))
        path.write_text("---\ntitle: A\nslug: a\nsticky: 3\n---\nText.")
        with pytest.raises(InvalidInput, match="sticky"):
            read_jobs([path], publisher=publisher)
