"""Folders and queues in which some of the input is wrong, unwanted or oddly named."""

import csv
import errno
import os
from datetime import datetime
from pathlib import Path

import pytest
from support import assert_one_post, new_job, run_command

from pressonce import Deferred, InvalidInput, OneShot, Publisher, Sent
from pressonce.sources import leftovers, read_batch, read_jobs
from pressonce.testing import MemoryDestination


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text="# Title\n\nText."):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        return name

    return write


def dated_queue(dates):
    rows = [f"d-{number};T;<p>x</p>;{date}" for number, date in enumerate(dates)]
    return "\n".join(["job_id;title;html;date", *rows])


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["04.03.2026 09:30", "25.11.2026 18:15"], datetime(2026, 3, 4, 9, 30)),
        (["4/3/2026 6:15:00 PM", "11/25/2026"], datetime(2026, 4, 3, 18, 15)),
        (["4/3/26 9:30", "", "2026-01-02", "25/11/26"], datetime(2026, 3, 4, 9, 30)),
        (["04-03-2026", "25-11-2026"], datetime(2026, 3, 4)),
        (["03/03/2026", "04/04/2026"], datetime(2026, 3, 3)),
        (["25/11/2026"], datetime(2026, 11, 25)),
    ],
)
def test_a_column_of_dates_is_read_in_the_one_order_that_fits(write, dates, first):
    assert read_jobs([write("q.csv", dated_queue(dates))])[0].article.local_date == first


@pytest.mark.parametrize(
    ("dates", "refused_lines", "cause"),
    [
        (["04/03/2026", "05/05/2026"], [2], "ambiguous"),
        (["46085.39"], [2], "Format the column as dates"),
        (["26-11-25"], [2], "ambiguous"),
        (["04/03/2026", "25/11/2026", "11/25/2026"], [2, 3, 4], "line 4 is not day first"),
        (["04/03/2026", "25/11/2026", "31/02/2026"], [4], "cannot be read"),
    ],
)
def test_a_date_is_never_guessed(write, dates, refused_lines, cause):
    refusals = read_batch([write("q.csv", dated_queue(dates))]).refusals
    assert [refusal.problems[0].line for refusal in refusals] == refused_lines
    assert cause in str(refusals[0])


def test_any_column_can_hold_the_job_ids(write):
    write("export.csv", "post_id,post_name,post_title,post_content\n12,hours,Hours,<p>Nine.</p>")
    with pytest.raises(InvalidInput, match=r"export.csv:1: .*--id-column.*post_id, post_name"):
        read_jobs(["export.csv"])
    batch = read_batch(["export.csv"], id_column="Post ID")
    assert ([job.job_id for job in batch.jobs], batch.note) == (["12"], "")
    [job] = read_jobs(["export.csv"], id_column="post_name")
    assert (job.job_id, job.article.slug) == ("hours", "hours")
    write("q.jsonl", '{"id": 7, "job_id": "other", "title": "T", "html": "x"}')
    assert read_jobs(["q.jsonl"], id_column="id")[0].job_id == "7"
    with pytest.raises(InvalidInput, match="is for CSV"):
        read_jobs([write("a.md")], id_column="slug")


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("old", ["b.md"]),
        ("old/", ["b.md"]),
        ("./posts/old/*", ["b.md"]),
        ("old/*.md", ["b.md"]),
        ("**/a.md", ["a.md"]),
        ("[ab].md", ["a.md", "b.md"]),
        ("test_*", []),  # as a folder above the input is called
    ],
)
def test_exclude_leaves_out_what_it_matches(write, tmp_path, pattern, left_out):
    for name in ("a.md", "old/b.md", "older/c.md"):
        write(f"posts/{name}")
    for folder in ("posts", tmp_path / "posts"):
        batch = read_batch([folder], exclude=[pattern])
        assert [Path(each.name).name for each in batch.skipped] == left_out
        assert len(batch.jobs) == 3 - len(left_out)
        assert ("matched nothing" in batch.note) == (not left_out)


def test_errors_of_one_cause_come_together_each_at_its_line(write):
    write("posts/a.md", "# A\n\nSee one.png here:\n\n![](one.png)")
    write("posts/b.md", f"---\ntitle: B\nslug: {'b' * 300}\n---\nText.")
    write("posts/c.md", "# C\n\n![](two.png)")
    with pytest.raises(InvalidInput) as error:
        read_jobs(["posts"])
    _, first, second, third = str(error.value).splitlines()
    assert first.startswith("posts/a.md:5: The image 'one.png' does not exist")
    assert second.startswith("posts/c.md:3:   Likewise: 'two.png'")
    assert third.startswith("posts/b.md:3: slug")


def test_a_cause_is_one_whatever_it_quotes(write):
    write("posts/a.md", "# A\n\n{{< figure a >}}")
    write("posts/b.md", "# B\n\n![](one.png) ![](two.png)")
    write("posts/c.md", "# C\n\n{% include c.html %}")
    write("posts/d.md", "# D\n\n![](three.png)")
    write("posts/e.md", "# E\n\nText.\n\nIn \x1b colour.")
    with pytest.raises(InvalidInput) as error:
        read_jobs(["posts"])
    lines = str(error.value).splitlines()[1:]
    assert [(line[6:12], "Likewise" in line) for line in lines] == [
        ("a.md:3", False),
        ("c.md:3", True),
        ("b.md:3", False),
        ("d.md:3", True),
        ("e.md:5", False),
    ]


def test_links_lead_to_the_jobs_of_files_that_are_excluded_or_refused(write):
    write("posts/a.md", "# A\n\n[B](b.md) [C](c.md)")
    write("posts/b.md", "---\njob_id: bee\ntitle: B\n---\nText.")
    write("posts/c.md", "---\njob_id: sea\ntitle: C\n---\n{% include c.html %}")
    [job] = read_batch(["posts"], exclude=["b.md"]).jobs
    assert job.article.links == {"b.md": "bee", "c.md": "sea"}


def test_stray_markup_and_links_to_missing_anchors_are_quoted(write):
    body = "## Café hours\n\n[A](#café-hours) [B](#gone) [C](#) D[^1]\n\n{:toc}\n\n[^1]: E"
    [job] = read_jobs([write("a.md", f"# T\n\n{body}")])
    assert leftovers(job.article) == [
        "{:toc} is published as text.",
        "The link '#gone' matches no heading or id in the post.",
    ]


def test_neither_of_two_files_with_one_job_id_goes_on(write):
    for name in "ab":
        write(f"posts/{name}.md", "---\njob_id: same\ntitle: T\n---\nText.")
    write("posts/c.md")
    assert [job.job_id for job in read_batch(["posts"]).jobs] == ["c.md"]


def test_a_draft_that_status_would_make_public_does_not_go_on(write):
    write("posts/a.md", "---\ntitle: T\ndraft: true\n---\nText.")
    write("posts/b.md")
    assert [job.job_id for job in read_batch(["posts"], status="publish").jobs] == ["b.md"]


@pytest.mark.parametrize(("author", "expected"), [("editor", "editor"), ("", None)])
def test_author_replaces_even_one_that_cannot_be_read(write, author, expected):
    write("a.md", "---\ntitle: T\nauthor: [Pat, Sam]\n---\nText.")
    assert read_jobs(["a.md"], author=author)[0].article.author == expected


def test_a_folder_gets_past_a_bad_file_and_an_unknown_author(site, env, write):
    job = new_job()
    settings = f"job_id: {job.job_id}\ntitle: {job.article.title}\nauthor: Pat Example\nmood: calm"
    write("posts/good.md", f"---\n{settings}\n---\n[Text](#gone).")
    write("posts/bad.md", "# Bad\n\n![](gone.png)")
    write("posts/ideas.md")
    arguments = ["publish", "posts", "--author", "", "--exclude", "idea*"]

    stopped = run_command(*arguments, env=env)
    assert (stopped.returncode, stopped.stdout) == (2, "")
    assert "--keep-going" in stopped.stderr

    run = run_command(*arguments, "--keep-going", "--json", "--receipts", "r.csv", env=env)
    outcomes = [(job.job_id, "created"), ("bad.md", "failed")]
    assert [(line["job_id"], line["outcome"]) for line in run.lines] == outcomes
    assert run.returncode == 1
    assert "'#gone'" in run.lines[0]["warnings"][0]
    assert "posts/bad.md:3: " in run.lines[1]["error"]
    assert_one_post(site, job)
    with open("r.csv", encoding="utf-8-sig") as receipts:
        assert [(row["job_id"], row["outcome"]) for row in csv.DictReader(receipts)] == outcomes
    note = "Fields passed over: mood. Skipped: posts/ideas.md (--exclude)."
    assert run.stderr.splitlines()[-1] == note


@pytest.mark.parametrize(
    ("first", "then", "old_id"),
    [("one", ".", "index.md"), (".", "one", "one/index.md")],
)
def test_a_bundle_gets_no_second_post_when_its_id_changes(write, tmp_path, first, then, old_id):
    write("one/index.md", "# Spring\n\nSow early.")
    write("two/index.md", "# Boats\n\nTar the hull.")
    site = MemoryDestination()
    with Publisher(site, ledger=tmp_path / "ledger") as publisher:
        publisher.publish_many(read_jobs([first], publisher=publisher))
        write("one/index.md", "# Autumn\n\nRake leaves.")
        with pytest.raises(InvalidInput, match=f"job_id: {old_id}"):
            read_jobs([then], publisher=publisher)

        write("one/index.md", f"---\njob_id: {old_id}\n---\n# Autumn\n\nRake leaves.")
        job_ids = [job.job_id for job in read_jobs([".", then], publisher=publisher)]
    assert job_ids == [old_id, "two/index.md"]


def test_a_run_stops_if_a_bundles_other_id_cannot_be_looked_up(write, tmp_path):
    write("one/index.md", "# Spring\n\nSow early.")
    write("two/index.md", "# Boats\n\nTar the hull.")
    site = MemoryDestination()
    with Publisher(site, ledger=tmp_path / "ledger") as publisher:
        publisher.publish_many(read_jobs(["one"], publisher=publisher))
        site.fail("look", "down")
        with pytest.raises(Deferred, match="another id"):
            read_jobs(["."], publisher=publisher)


@pytest.mark.parametrize("is_reply_read", [True, False])
def test_a_bundle_is_sent_once_where_there_is_no_lookup(write, tmp_path, is_reply_read):
    sent = []

    def send(article, key):
        sent.append(article.title)
        if not is_reply_read:
            raise TimeoutError
        return Sent(url="https://example.com/1")

    write("one/index.md", "# Spring\n\nSow early.")
    write("two/index.md", "# Boats\n\nTar the hull.")
    with Publisher(OneShot("list", send), ledger=tmp_path / "ledger") as publisher:
        publisher.publish_many(read_jobs(["one"], publisher=publisher))
        with pytest.raises(InvalidInput, match=r"job_id: index\.md"):
            read_jobs(["."], publisher=publisher)
    assert sent == ["Spring"]


def deny(monkeypatch, owner, function, name):
    """Refuse the file or folder `name`, as its mode would for anyone but root."""
    allowed = getattr(owner, function)

    def guarded(path, *arguments, **options):
        if Path(path).name == name:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return allowed(path, *arguments, **options)

    monkeypatch.setattr(owner, function, guarded)


def test_a_folder_that_cannot_be_read_is_named(write, monkeypatch):
    write("posts/a.md")
    write("posts/locked/b.md")
    deny(monkeypatch, os, "scandir", "locked")
    assert "posts/locked (a folder that cannot be read" in read_batch(["posts"]).note


@pytest.mark.parametrize("settings", ["_config.yml", "hugo.toml"])
def test_settings_that_cannot_be_read_keep_their_posts_from_going_public(
    write, monkeypatch, settings
):
    write(settings, "")
    deny(monkeypatch, Path, "open", settings)
    with pytest.raises(InvalidInput, match=f"{settings} may make it a draft"):
        read_jobs([write("a.md")])
