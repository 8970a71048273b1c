"""Parents and children in one batch."""

import pytest
from support import assert_one_post, new_job

from pressonce import Article, Conflict, Deferred, Failed, InvalidInput, Publisher
from pressonce.engine.families import Families
from pressonce.model.article import Job
from pressonce.testing import MemoryDestination


def page(title, parent=None, **fields):
    return Article(title=title, html=f"<p>{title}</p>", post_type="page", parent=parent, **fields)


@pytest.fixture
def memory():
    return MemoryDestination()


@pytest.fixture
def worker(memory):
    with Publisher(memory, ledger=":memory:") as publisher:
        yield publisher


@pytest.mark.parametrize("names", [("b", "a"), ("the-team", "about-us"), ("x/the-team/", "a")])
def test_parents_go_first_and_results_keep_the_callers_order(memory, worker, names):
    jobs = {
        "c": page("Ada", names[0]),
        "b": page("Team", names[1], slug="the-team"),
        "a": page("About us"),
    }
    assert [planned.job_id for planned in worker.preview(jobs)] == ["c", "b", "a"]
    assert [receipt.job_id for receipt in worker.publish_many(jobs)] == ["c", "b", "a"]
    assert [post.title for post in memory.live] == ["About us", "Team", "Ada"]


@pytest.mark.parametrize("call", ["publish_many", "preview"])
@pytest.mark.parametrize("parents", [{"a": "a"}, {"z": None, "a": "b", "b": "c", "c": "a"}])
def test_a_circle_is_refused_before_any_write(memory, worker, call, parents):
    jobs = {job_id: page(f"Page {job_id}", parent) for job_id, parent in parents.items()}
    with pytest.raises(InvalidInput, match=r"each other's parents: .*'a'"):
        getattr(worker, call)(jobs)
    assert memory.live == []


def test_a_page_may_share_its_parents_slug(worker):
    assert worker.publish(page("Docs", "docs", slug="docs"), job_id="inner").is_live


@pytest.mark.parametrize("call", ["publish_many", "preview"])
def test_no_descendant_of_a_parent_that_failed_is_published(memory, worker, call):
    jobs = {
        "c": page("Ada", "b"),
        "b": page("Team", "a"),
        "a": page("About", local_date="2020-01-01T00:00"),  # this destination has no clock
    }
    results = getattr(worker, call)(jobs)
    assert [(type(each), each.job_id) for each in results] == [(Failed, name) for name in "cba"]
    assert "Its parent, the job 'a', ended as failed" in str(results[1])
    assert memory.live == []


def test_the_child_of_a_deferred_parent_is_deferred_too():
    jobs = [Job("b", page("Team", "a")), Job("a", page("About"))]
    child, _ = Families(jobs).run(
        lambda generation: [Deferred("Busy.", job_id="a", retry_after=7) for _ in generation],
        lambda job, error: error,
    )
    assert (type(child), child.retry_after) == (Deferred, 7)
    assert "Its parent" in str(child)


def test_a_parent_in_conflict_still_has_a_post_for_its_child(worker):
    worker.publish(page("About"), job_id="a")
    child, parent = worker.publish_many({"b": page("Team", "a"), "a": page("About, anew")})
    assert (child.outcome, type(parent)) == ("created", Conflict)


def test_wordpress_previews_and_links_a_family_that_comes_in_one_batch(site, publisher):
    parent = new_job(post_type="page")
    child = new_job(post_type="page", parent=parent.job_id)
    worker = publisher()
    assert [each.outcome for each in worker.preview([child, parent])] == ["would-create"] * 2
    worker.publish_many([child, parent])
    assert assert_one_post(site, child)["post_parent"] == assert_one_post(site, parent)["ID"]
