"""The merge and the rules of order, on the pure functions. A value is its own digest here."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pressonce import Article, Conflict
from pressonce.destinations.requests import Submission
from pressonce.engine import order
from pressonce.engine.baseline import as_written, memo_of
from pressonce.engine.merge import merge
from pressonce.engine.updates import NothingToWrite, Plan, first_write, plan_status, plan_update
from pressonce.ledger import Record
from pressonce.ledger.records import Baseline, FieldBase, Pending
from pressonce.model.change import StatusChange, Wanted
from pressonce.model.copy import Copy

texts = st.sampled_from(["", "a", "b", "c"])
tag_sets = st.frozensets(st.sampled_from("abcd"))


def merge_title(last, new, on_site):
    """`last` is None where our last write is not known."""
    base = {"title": FieldBase(last, last)}
    return merge(base, {"title": Wanted(new, new)}, {"title": on_site})


def merge_tags(last, new, on_site):
    base = {"tags": FieldBase("".join(sorted(last)), tuple(sorted(last)))}
    return merge(base, {"tags": Wanted("".join(sorted(new)), new)}, {"tags": on_site})


def action_of(merged):
    if merged.changed_by_a_person:
        return "conflict"
    if merged.in_doubt:
        return "doubt"
    return "write" if merged.fields else "nothing"


@pytest.mark.parametrize(
    ("last", "new", "on_site", "action"),
    [
        ("old", "old", "old", "nothing"),
        ("old", "old", "theirs", "nothing"),
        ("old", "old", "", "nothing"),
        ("old", "new", "old", "write"),
        ("old", "", "old", "write"),
        ("", "new", "", "write"),
        ("old", "new", "new", "nothing"),
        ("old", "", "", "nothing"),
        ("old", "new", "theirs", "conflict"),
        ("old", "new", "", "conflict"),
        ("old", "", "theirs", "conflict"),
        ("", "new", "theirs", "conflict"),
        (None, "new", "new", "nothing"),
        (None, "new", "", "write"),
        (None, "", "theirs", "nothing"),
        (None, "new", "theirs", "doubt"),
    ],
)
def test_the_merge_table(last, new, on_site, action):
    assert action_of(merge_title(last, new, on_site)) == action


def test_a_field_that_the_input_no_longer_names_is_cleared_and_a_persons_own_is_not():
    merged = merge({"ours": FieldBase("a", "a")}, {}, {"ours": "a", "theirs": "b"})
    assert (merged.fields, action_of(merged)) == ({"ours"}, "write")


def test_new_markup_that_shows_the_same_is_written():
    base = {"body": FieldBase("old markup", "shown")}
    merged = merge(base, {"body": Wanted("new markup", "shown")}, {"body": "shown"})
    assert action_of(merged) == "write"


@given(texts, texts, texts)
def test_a_merge_never_writes_over_a_person_and_a_second_one_writes_nothing(last, new, on_site):
    merged = merge_title(last, new, on_site)
    if action_of(merged) == "write":
        assert on_site == last != new
    again = merge(merged.after, {"title": Wanted(new, new)}, {"title": "theirs, later"})
    assert action_of(again) == "nothing"


@given(tag_sets, tag_sets, tag_sets)
def test_a_tag_follows_the_input_only_if_the_input_gained_or_lost_it(last, new, on_site):
    merged = merge_tags(last, new, on_site)
    result = merged.sets.get("tags", on_site)
    assert action_of(merged) == "nothing"
    assert ("tags" in merged.sets) == (result != on_site)
    for tag in "abcd":
        decides = new if tag in last ^ new else on_site
        assert (tag in result) == (tag in decides)


@pytest.mark.parametrize(
    ("revision", "on_post", "begun", "is_late"),
    [
        (None, 5, None, False),
        (0, None, None, False),
        (0, 0, None, True),
        (4, 5, None, True),
        (5, 5, None, True),
        (6, 5, None, False),
        (6, 5, 7, True),
        (7, 5, 7, False),
        (5, 5, 5, False),
    ],
)
def test_a_revision_is_late_unless_it_is_the_highest_or_finishes_what_it_began(
    revision, on_post, begun, is_late
):
    pending = Pending(change="x", after=Baseline(revision=begun)) if begun else None
    assert order.is_late(revision, Baseline(revision=on_post), pending) == is_late


@pytest.mark.parametrize(
    ("status", "has_date", "base", "was_taken_down"),
    [
        ("draft", False, Baseline(), False),
        ("draft", True, Baseline(), True),
        ("draft", True, Baseline(was_dated=True), False),
        ("private", True, Baseline(was_public=True), True),
        ("future", True, Baseline(was_public=True), False),
    ],
)
def test_a_post_was_taken_down_if_it_was_public_or_has_a_date_that_we_did_not_give(
    status, has_date, base, was_taken_down
):
    post = Copy(key="k", id="1", rank=1, state="final", status=status, was_dated=has_date)
    assert order.was_taken_down(post, base) == was_taken_down


class PlannedPost:
    """A post to which each plan is applied. It has a title, a status and a memo, and no ledger."""

    def __init__(self, revision):
        submission, wanted = self._input("first", revision)
        self.post = Copy(key="k", id="1", rank=1, state="final", status="publish")
        self._write(first_write(submission, wanted), values={"title": "first"})

    def update(self, title, revision, force=False):
        submission, wanted = self._input(title, revision)
        verdict = plan_update(self.post, Record(key="k"), submission, wanted, force=force)
        return self._apply(verdict, values={"title": title})

    def set_status(self, status, revision):
        change = StatusChange(job_id="job", key="k", status=status, revision=revision)
        return self._apply(plan_status(self.post, Record(key="k"), change))

    def _input(self, title, revision):
        article = Article(title=title, html="<p>Words.</p>", revision=revision)
        return Submission("k", article, article.fingerprint, ""), {"title": Wanted(title, title)}

    def _apply(self, verdict, **changes):
        if isinstance(verdict, Plan):
            status = verdict.edit.status or self.post.status
            self._write(verdict.pending, status=status, **changes)
        return verdict

    def _write(self, pending, **changes):
        reply = replace(self.post, last_save=str(pending.after.serial), **changes)
        self.post = replace(reply, memo=memo_of(as_written(pending, self.post, reply)))


@given(st.lists(st.integers(1, 6), min_size=1, max_size=12), st.booleans())
def test_in_whatever_order_revisions_arrive_only_a_new_highest_is_written(revisions, force):
    planned = PlannedPost(revision=0)
    highest = 0
    for revision in revisions:
        verdict = planned.update(f"version {revision}", revision, force)
        assert isinstance(verdict, Plan if revision > highest else NothingToWrite)
        highest = max(highest, revision)
        assert planned.post.values == {"title": f"version {highest}"}


@given(st.lists(st.sampled_from(["first", "a", "b", "c"]), max_size=10), st.booleans())
def test_without_revisions_no_input_is_written_twice(titles, force):
    planned = PlannedPost(revision=None)
    written = ["first"]
    for title in titles:
        verdict = planned.update(title, None, force)
        if title not in written:
            assert isinstance(verdict, Plan)
            written.append(title)
        else:
            assert isinstance(verdict, NothingToWrite if title == written[-1] else Conflict)


@pytest.mark.parametrize("taken_down", ["draft", "private", "pending"])
def test_only_a_higher_revision_makes_public_a_post_that_was_taken_down(taken_down):
    planned = PlannedPost(revision=1)
    planned.set_status(taken_down, 2)
    assert planned.update("a typo fix", None, force=True).edit.status is None
    assert isinstance(planned.set_status("publish", None), Conflict)
    assert isinstance(planned.set_status("publish", 2), NothingToWrite)
    assert planned.post.status == taken_down
    assert planned.set_status("publish", 3).edit.names == ["status"]
