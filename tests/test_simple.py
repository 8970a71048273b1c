"""Changing a post through `SimpleSession`, as an adapter with only its four methods gets it."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from support import changed, new_job, publish

from pressonce import Conflict, Failed, Publisher, key_for
from pressonce.content.key_pattern import KEY
from pressonce.destinations import Destination, Post, SimpleSession
from pressonce.destinations.note import Note


class Drawer(Destination):
    address = "drawer"

    def __init__(self):
        self.post = None
        self.saves = []

    def open(self, *, writing):
        return DrawerSession(self)


class DrawerSession(SimpleSession):
    """It holds one post, and knows nothing of `Changes.date` or `Changes.edit`."""

    carries = frozenset({"slug", "date"})
    statuses = ("publish", "draft", "future")

    def __init__(self, drawer):
        super().__init__()
        self.drawer = drawer

    def search(self, keys):
        return self.listing()

    def listing(self):
        return [self.drawer.post] if self.drawer.post else []

    def save(self, post, changes):
        self.drawer.saves.append(changes)
        post = post or Post(id="1", rank=1, status="draft", title="", body="")
        post = replace(post, note=changes.note, status=changes.status or post.status)
        if changes.article:
            post = replace(post, title=changes.article.title, body=changes.body)
        if changes.placing:
            post = replace(post, date=changes.placing.date, rest=changes.placing.slug or "")
        self.drawer.post = post
        return post

    def delete(self, post):
        self.drawer.post = None


@pytest.fixture
def drawer():
    return Drawer()


@pytest.fixture
def publisher(drawer):
    with Publisher(drawer, ledger=":memory:") as publisher:
        yield publisher


def fixed(job):
    return changed(job, html=f"{job.article.html}<p>Fixed.</p>")


def test_an_approval_sends_no_body_and_a_typo_fix_no_status(drawer, publisher):
    job = new_job(status="draft")
    publish(publisher, job)
    publisher.set_status(job.job_id, "publish")
    publish(publisher, fixed(job), if_changed="update")
    approval, fix = drawer.saves[-2:]
    assert (approval.body, approval.article, approval.placing, fix.status) == (None,) * 4
    assert (drawer.post.status, "Fixed." in drawer.post.body) == ("publish", True)


def test_a_typo_fix_keeps_a_persons_takedown_and_date(drawer, publisher, job):
    publish(publisher, job)
    date = datetime(2020, 1, 2, tzinfo=UTC)
    drawer.post = replace(drawer.post, status="draft", date=date)
    assert publish(publisher, fixed(job), if_changed="update").outcome == "updated"
    assert (drawer.post.status, drawer.post.date) == ("draft", date)


@pytest.mark.parametrize("field", ["title", "body", "rest"])
def test_what_a_new_body_would_overwrite_is_a_conflict(drawer, publisher, job, field):
    publish(publisher, job)
    drawer.post = theirs = replace(drawer.post, **{field: "Theirs"})
    with pytest.raises(Conflict, match="a person changed"):
        publish(publisher, fixed(job), if_changed="update")
    assert drawer.post == theirs


def test_the_slug_that_a_promote_sets_is_not_taken_for_a_persons(publisher):
    job = new_job(slug="ours")
    publish(publisher, job)
    assert publish(publisher, fixed(job), if_changed="update").outcome == "updated"


def test_an_adapter_that_would_drop_the_date_is_not_asked_to_schedule(drawer, publisher):
    job = new_job(status="draft")
    publish(publisher, job)
    with pytest.raises(Failed, match="only take a post's date from an article"):
        publisher.set_status(job.job_id, "future", date=datetime.now(UTC) + timedelta(days=1))
    assert drawer.post.status == "draft"


def test_short_notes_are_read_and_their_readers_find_all_they_knew_in_a_long_one():
    short = f"pressonce:{key_for('job')}:final:abc:publish:def:17:"
    note = Note.find(f"<!-- {short} -->")
    assert (note.fingerprint, note.revision, note.memo) == ("abc", "", "")
    long = str(note.with_revision(7).with_memo('{"past":["-->???"]}'))
    assert re.search(rf"pressonce:{KEY.pattern}(?::\w*){{4}}:\d+:\w*", long)[0] == short
    again = Note.find(f"<!-- {long} -->")
    assert (again.revision, again.memo) == ("7", '{"past":["-->???"]}')


def test_the_receipt_names_the_words_that_the_site_dropped(drawer, publisher, job, monkeypatch):
    save = DrawerSession.save

    def drop_words(session, post, changes):
        body = changes.body and re.sub("More|Fixed", "", changes.body)
        return save(session, post, replace(changes, body=body))

    monkeypatch.setattr(DrawerSession, "save", drop_words)
    [warning] = publish(publisher, job).warnings
    assert warning.endswith('saved it: "More" was removed.')
    [warning] = publish(publisher, fixed(job), if_changed="update").warnings
    assert "Fixed" in warning
