"""Links between posts."""

import re

import httpx
import pytest
from support import assert_one_post, new_job, picture

from pressonce import Article, Deferred, Failed, InvalidInput, Publisher
from pressonce.content.links import markdown_with_link_urls, with_plain_links
from pressonce.model.article import Job
from pressonce.sources import read_jobs
from pressonce.testing import MemoryDestination


@pytest.fixture
def memory():
    return MemoryDestination()


@pytest.fixture
def worker(memory):
    with Publisher(memory, ledger=":memory:") as publisher:
        yield publisher


@pytest.fixture
def write(tmp_path):
    """Writes a document, whose title is its name, into a project."""
    (tmp_path / "pressonce.toml").touch()

    def write(name, body, front=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\ntitle: On {name}\n{front}\n---\n{body}\n")
        return path

    return write


def linking(name, *targets, **fields):
    body = " ".join(f"[to {target}]({target}.md)" for target in targets)
    links = {f"{target}.md": target for target in targets}
    return Article(title=f"On {name}", markdown=f"{name}: {body}", links=links, **fields)


def hrefs(body):
    return re.findall(r'href="([^"]*)"', body)


def body_of(memory, receipt):
    return memory.posts[receipt.post_id].body


def by_job(results):
    return {result.job_id: result for result in results}


@pytest.mark.parametrize(
    ("link", "anchor"),
    [
        ("[x](./notes/2031-03-09-tea.md)", ""),
        ("[x](notes/2031-03-09-tea.md#milk)", "#milk"),
        ("[x][r]\n\n[r]: /notes/2031-03-09-tea.md", ""),
        ('<a href="notes/2031-03-09-tea.md">x</a>', ""),
        ("[[2031-03-09-TEA]]", ""),
        ("[[notes/2031-03-09-tea#With Milk|x]]", "#with-milk"),
        ("[[2031-03-09-tea#^1a2b]]", ""),
        ("![[2031-03-09-tea]]", ""),
        ('[x]({{< relref "2031-03-09-tea.md#milk" >}})', "#milk"),
        ("[x]({{ site.baseurl }}{% post_url 2031-03-09-tea %})", ""),
        ("[x]({% link notes/2031-03-09-tea.md %}#milk)", "#milk"),
        ("[x](@/notes/2031-03-09-tea.md)", ""),
        ("[x](/2031/03/09/tea.html)", ""),
    ],
)
def test_each_spelling_leads_to_the_post(memory, worker, write, tmp_path, link, anchor):
    write("a.md", f"See {link}")
    write("notes/2031-03-09-tea.md", "Boil water.", "date: 2020-01-01T00:00Z")
    first, tea = worker.publish_many(read_jobs([tmp_path]))
    assert hrefs(body_of(memory, first)) == [tea.url + anchor]
    assert "Boil water" not in body_of(memory, first)
    assert first.warnings == ()


@pytest.mark.parametrize("text", ["`[[a]]`", "x[[1]]", "[[1, 2], [3, 4]]", "[[ -f a ]]"])
def test_brackets_that_are_no_wiki_link_stay_text(text):
    assert "href" not in Article(title="T", markdown=text).html


def test_a_link_tag_in_code_is_left_alone():
    source = '`[x]({{< ref "a" >}})`\n\n```\n[x]({% post_url a %})\n```\n'
    assert with_plain_links(source) == source


def test_an_embedded_image_is_found_anywhere_in_the_project(write, tmp_path):
    path = write("notes/a.md", "![[Bed One.png|The bed|300]]")
    (tmp_path / "files").mkdir()
    picture(tmp_path / "files" / "bed one.png")
    [job] = read_jobs([path])
    [image] = job.article.images.values()
    assert (image.name, image.alt) == ("bed one.png", "The bed")
    with pytest.raises(InvalidInput, match=r"gone\.png"):
        read_jobs([write("b.md", "![[gone.png]]")])


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_post_of_an_earlier_run_is_found(memory, worker, write, has_ledger):
    [tea] = worker.publish_many(read_jobs([write("tea.md", "Boil.", "job_id: own-id")]))
    with Publisher(memory, ledger=":memory:") as fresh:
        publisher = worker if has_ledger else fresh
        [first] = publisher.publish_many(read_jobs([write("a.md", "[[tea]]")]))
    assert hrefs(body_of(memory, first)) == [tea.url]


def test_a_link_with_no_public_post_keeps_only_its_text(memory, worker, write, tmp_path):
    write("a.md", "[one](gone.md) [[Nowhere|two]] [*three*](draft.md) [[twin]] [five](later.md)")
    write("draft.md", "Secret. [[a]]", "status: draft")
    write("later.md", "Soon. [[a]]", "date: 2099-01-01T00:00Z")
    write("x/twin.md", "Left.")
    write("y/twin.md", "Right.")
    first = by_job(worker.publish_many(read_jobs([tmp_path])))["a.md"]
    assert "<p>one two <em>three</em> twin five</p>" in body_of(memory, first)
    quoted = [re.search("'(.*?)'", warning)[1] for warning in first.warnings]
    assert sorted(quoted) == ["Nowhere", "draft.md", "gone.md", "later.md", "twin"]


def test_an_address_that_the_site_may_have_is_kept_and_named(memory, worker, write, tmp_path):
    write("a.md", "[tag](/tags/tea/)")
    write("tea.md", "Boil.")
    first, _ = worker.publish_many(read_jobs([tmp_path]))
    assert hrefs(body_of(memory, first)) == ["/tags/tea/"]
    assert "'/tags/tea/'" in first.warnings[0]


def test_a_link_to_a_job_that_failed_is_a_warning(memory, worker):
    memory.fail("stage", "refuse")
    first, second = worker.publish_many({"a": linking("a", "b"), "b": linking("b")})
    assert isinstance(second, Failed)
    assert hrefs(body_of(memory, first)) == []
    assert "'b.md'" in first.warnings[0]


def test_a_link_that_is_only_delayed_delays_the_post(memory, worker):
    memory.fail("look", "down")
    with pytest.raises(Deferred, match="links to the job 'b'"):
        worker.publish(linking("a", "b"), job_id="a")
    assert memory.posts == {}


def test_a_long_circle_is_linked_throughout_in_a_few_levels(memory, worker, monkeypatch):
    sessions = []
    open_session = memory.open
    monkeypatch.setattr(memory, "open", lambda **how: sessions.append(how) or open_session(**how))
    jobs = {str(n): linking(n, str((n + 1) % 30)) for n in range(30)}
    results = worker.publish_many(jobs, allow_repeat=True)
    for receipt, target in zip(results, [*results[1:], results[0]], strict=True):
        assert hrefs(body_of(memory, receipt))[0] in (target.url, f"memory://job/{target.job_id}")
        assert receipt.warnings == ()
    assert len(sessions) == 5
    sessions.clear()
    assert {receipt.outcome for receipt in worker.publish_many(jobs)} == {"adopted"}
    assert len(sessions) == 1


def test_a_url_in_advance_that_did_not_hold_is_a_warning(memory, monkeypatch):
    monkeypatch.setattr(memory, "leads_to", lambda url, receipt: False)
    events = []
    with Publisher(memory, ledger=":memory:", on_event=events.append) as worker:
        first, second = worker.publish_many({"a": linking("a", "b"), "b": linking("b", "a")})
    assert [event.result for event in events if event.result] == [second, first]
    assert "'b.md' was written as memory://job/b" in first.warnings[0]
    assert second.warnings == ()


def test_what_a_link_leads_to_is_no_part_of_the_input(worker, write, tmp_path):
    write("a.md", "[[b]]")
    worker.publish_many(read_jobs([tmp_path]))
    write("b.md", "New.")
    for if_changed in ("conflict", "update"):
        first, _ = worker.publish_many(read_jobs([tmp_path]), if_changed=if_changed)
        assert first.outcome == "adopted"


def test_links_travel_in_an_articles_json():
    article = linking("a", "b")
    assert Article.from_json(article.model_dump_json()) == article


def test_markdown_that_is_sent_as_it_is_gets_the_urls_too():
    source = "[a](./a.md#x) [[B|b]] [c](c.md) `[c](c.md)`"
    urls = {"./a.md#x": "https://example.com/a#x", "B?by-name": "https://example.com/b"}
    assert markdown_with_link_urls(source, urls | {"c.md": None}) == (
        "[a](https://example.com/a#x) [b](https://example.com/b) c `[c](c.md)`"
    )


@pytest.mark.parametrize(
    ("post_type", "title"), [("post", "Tea"), ("post", "Grüner Tee"), ("page", "Tea")]
)
def test_a_circle_on_wordpress_works_and_can_be_updated(site, connect, publisher, post_type, title):
    names = [new_job().job_id for _ in range(2)]

    def jobs(words):
        for name, other in zip(names, reversed(names), strict=True):
            body = f"{name} {words} [other](other.md#top)"
            fields = {"markdown": body, "links": {"other.md#top": other}, "post_type": post_type}
            yield Job(name, Article(title=f"{title} {name}", **fields))

    def assert_linked(receipts, outcome):
        assert [(each.outcome, each.warnings) for each in receipts] == [(outcome, ())] * 2
        for receipt, other in zip(receipts, reversed(receipts), strict=True):
            [row] = site.sql(f"SELECT post_content FROM wp_posts WHERE ID = {receipt.post_id}")
            body = row["post_content"]
            [href] = hrefs(body)
            assert href.endswith("#top")
            assert other.key not in body
            assert other.key in httpx.get(href, follow_redirects=True).text

    worker = publisher(destination=connect(site.url))
    receipts = worker.publish_many(jobs("first"), allow_repeat=True)
    assert_linked(receipts, "created")
    for job, receipt in zip(jobs("first"), receipts, strict=True):
        assert_one_post(site, job, receipt)
    stranger = publisher("another", destination=connect(site.url))
    assert_linked(stranger.publish_many(jobs("first")), "adopted")
    receipts = worker.publish_many(jobs("second"), if_changed="update", allow_repeat=True)
    assert_linked(receipts, "updated")
    assert [len(site.posts(name)) for name in names] == [1, 1]
