"""Changes to a post that exists, beside people, late deliveries and crashes.

Each is judged by the site's database and by what its hooks saw.
"""

import itertools
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from operator import methodcaller
from typing import NamedTuple

import pytest
from support import (
    GRACE,
    Worker,
    changed,
    edit_post,
    new_job,
    publish,
    side_by_side,
    tags_of,
    times_made_public,
)

from pressonce import Conflict, Failed, PressonceError, Publisher, Receipt, Removed
from pressonce.testing import Proxy, Request

stock_and_companion = pytest.mark.parametrize("way", ["rest", "companion"], indirect=True)
NEXT_WEEK = datetime.now(UTC).replace(microsecond=0) + timedelta(days=7)
THEIRS = "<p>An editor wrote this.</p>"


@pytest.fixture
def worker(publisher, connect, proxy):
    return lambda ledger="ledger": publisher(ledger, destination=connect(proxy.url))


def corrected(job, **fields):
    return changed(job, html=f"{job.article.html}<p>A correction.</p>", **fields)


def update(publisher, job, if_changed="update"):
    return publish(publisher, job, if_changed=if_changed)


def row_of(site, job):
    [post] = site.posts(job.job_id)
    return post


def add_to_the_body(site, job, **fields):
    post = row_of(site, job)
    edit_post(site, post["ID"], post_content=THEIRS + post["post_content"], **fields)


# A person acts while we write.


def test_what_a_person_does_during_a_batch_update_is_not_undone(site, proxy, worker):
    jobs = [new_job() for _ in range(5)]
    edited, unpublished, trashed, *left_alone = jobs
    publisher = worker()
    publisher.publish_many(jobs)
    to_edit, to_unpublish, to_trash = (row_of(site, job)["ID"] for job in jobs[:3])
    person = threading.Lock()
    actions = [
        f"""$body = '{THEIRS}' . get_post({to_edit})->post_content;
        wp_update_post(wp_slash(['ID' => {to_edit}, 'post_content' => $body]));
        wp_update_post(['ID' => {to_unpublish}, 'post_status' => 'draft']);
        wp_trash_post({to_trash});"""
    ]

    def act_before_any_write_arrives(request):
        with person:
            if request.is_write and actions:
                site.php(actions.pop())
        return request.forward()

    proxy.rule = act_before_any_write_arrives
    corrections = [corrected(job) for job in jobs]
    for _ in ("first delivery", "redelivery"):
        results = publisher.publish_many(corrections, if_changed="update")
        assert THEIRS in row_of(site, edited)["post_content"]
        assert row_of(site, unpublished)["post_status"] == "draft"
        assert row_of(site, trashed)["post_status"] == "trash"
        assert [times_made_public(site, job) for job in jobs] == [1] * 5
        assert all("A correction." in row_of(site, job)["post_content"] for job in left_alone)
        assert isinstance(results[0], Conflict), results
        assert results[1].status == "draft", results
        assert isinstance(results[2], Removed | Conflict), results


def test_an_edit_made_while_our_reply_was_lost_is_not_taken_for_our_own(site, proxy, worker, job):
    def edit_once_it_is_live(request):
        reply = request.forward()
        if not site.publish_hooks(job.job_id):
            return reply
        proxy.rule = Request.forward
        add_to_the_body(site, job, post_title="Their title")
        return None

    proxy.rule = edit_once_it_is_live
    publisher = worker()
    assert publish(publisher, job).is_live
    with pytest.raises(Conflict, match="body"):
        update(publisher, corrected(job))
    with pytest.raises(Conflict, match="title"):
        update(publisher, changed(job, title=f"{job.article.title}, again"))
    assert update(publisher, changed(job, excerpt="Ours.")).outcome == "updated"
    post = row_of(site, job)
    assert (post["post_title"], post["post_excerpt"]) == ("Their title", "Ours.")
    assert THEIRS in post["post_content"]


# Late deliveries. The ledger "new" has never seen the job, and "behind" only its first version.


def test_a_lower_revision_never_replaces_a_higher_one(site, proxy, worker):
    first = new_job(revision=1)
    publish(worker(), first)
    publish(worker("behind"), first)
    update(worker(), corrected(first, revision=3))
    before = row_of(site, first)
    never_seen = changed(first, excerpt="Delayed.", revision=2)
    proxy.requests.clear()
    for ledger in ("ledger", "behind", "new"):
        publisher = worker(ledger)
        for late, if_changed in ((first, "update"), (never_seen, "force")):
            receipt = update(publisher, late, if_changed)
            assert receipt.outcome == "adopted", ledger
            assert "not written" in " ".join(receipt.warnings), ledger
    assert (row_of(site, first), proxy.writes) == (before, [])

    assert update(worker(), changed(first, revision=4)).outcome == "updated"
    assert "A correction." not in row_of(site, first)["post_content"]


def test_without_revisions_an_input_that_was_replaced_is_a_conflict(site, proxy, worker, job):
    publish(worker(), job)
    publish(worker("behind"), job)
    update(worker(), corrected(job))
    before = row_of(site, job)
    proxy.requests.clear()
    for ledger in ("ledger", "behind", "new"):
        publisher = worker(ledger)
        for if_changed in ("update", "force"):
            with pytest.raises(Conflict, match="revision"):
                update(publisher, job, if_changed)
    assert (row_of(site, job), proxy.writes) == (before, [])


@stock_and_companion
@pytest.mark.parametrize("revisions", [(1, 2), (None, None)], ids=["revisions", "none"])
def test_a_late_delivery_never_makes_a_retracted_post_public(site, worker, revisions):
    first, second = revisions
    jobs = [new_job(revision=first) for _ in range(3)]
    publisher = worker()
    publisher.publish_many(jobs)
    update(publisher, changed(jobs[0], status="draft", revision=second))
    publisher.set_status(jobs[1].job_id, "draft", revision=second)
    publisher.set_status(jobs[2].job_id, "trash", revision=second)
    for each in (publisher, worker("new")):
        results = each.publish_many(jobs, if_changed="force")
        for job in jobs:
            with suppress(Conflict):
                results.append(each.set_status(job.job_id, "publish", revision=first))
        assert [row_of(site, job)["post_status"] for job in jobs] == ["draft", "draft", "trash"]
        assert [times_made_public(site, job) for job in jobs] == [1, 1, 1]
        assert not any(isinstance(result, Receipt) and result.is_live for result in results)


# Statuses.


def test_a_post_goes_through_every_status_and_keeps_what_its_editor_wrote(site, proxy, worker):
    job = new_job(status="draft", tags=["ours"])
    publisher = worker()
    publish(publisher, job)
    add_to_the_body(site, job, post_title="Their title", tags_input=["ours", "theirs"])
    edited = row_of(site, job)
    a_day_later = NEXT_WEEK + timedelta(days=1)
    steps = [
        # The status, its date, and how often the post has gone live by then.
        ("pending", None, 0),
        ("future", NEXT_WEEK, 0),
        ("future", a_day_later, 0),
        ("publish", None, 1),
        ("draft", None, 1),
        ("private", None, 1),
        ("trash", None, 1),
        ("publish", None, 2),
    ]
    for revision, (status, date, times_live) in enumerate(steps, start=1):
        set_status = partial(publisher.set_status, job.job_id, status, date=date, revision=revision)
        receipt = set_status()
        assert (receipt.outcome, receipt.status) == ("updated", status)
        assert publisher.receipt(job.job_id).is_live == (status == "publish")
        proxy.requests.clear()
        assert (set_status().outcome, proxy.writes) == ("adopted", [])

        post = row_of(site, job)
        assert (post["post_status"], times_made_public(site, job)) == (status, times_live)
        assert post["post_content"] == edited["post_content"]
        assert post["post_title"] == "Their title"
        assert tags_of(site, post["ID"]) == {"ours", "theirs"}
        if date:
            assert post["post_date_gmt"].replace(tzinfo=UTC) == date
    assert "trashed" not in post["post_name"]


@stock_and_companion
def test_without_revisions_a_status_that_may_be_late_is_a_conflict(site, worker):
    job = new_job(status="draft")
    set_status = partial(worker().set_status, job.job_id)
    publish(worker(), job)
    set_status("future", date=NEXT_WEEK)
    set_status("future", date=NEXT_WEEK + timedelta(days=1))
    with pytest.raises(Conflict, match="had this change before"):
        set_status("future", date=NEXT_WEEK)
    assert row_of(site, job)["post_date_gmt"].replace(tzinfo=UTC) > NEXT_WEEK

    post_id = set_status("publish").post_id
    edit_post(site, post_id, post_status="draft")
    with pytest.raises(Conflict, match="revision"):
        set_status("publish")
    with pytest.raises(Conflict, match="taken down"):
        set_status("future", date=NEXT_WEEK + timedelta(days=2))
    assert (row_of(site, job)["post_status"], times_made_public(site, job)) == ("draft", 1)
    assert set_status("publish", revision=1).is_live
    assert times_made_public(site, job) == 2


@stock_and_companion
def test_a_draft_that_a_person_saved_is_made_public_only_by_set_status(site, worker):
    job = new_job(status="draft")
    publisher = worker()
    edit_post(site, publish(publisher, job).post_id, post_excerpt="Do not publish yet.")
    with pytest.raises(Conflict, match="set-status"):
        update(publisher, changed(job, status="publish"))
    assert times_made_public(site, job) == 0

    publisher.set_status(job.job_id, "publish")
    update(publisher, corrected(job))  # this input still says "draft"
    post = row_of(site, job)
    assert (post["post_status"], post["post_excerpt"]) == ("publish", "Do not publish yet.")
    assert "A correction." in post["post_content"]
    assert times_made_public(site, job) == 1


def test_set_status_makes_no_post(site, proxy, publisher, job):
    with pytest.raises(Failed, match="no post"):
        publisher().set_status(job.job_id, "publish")
    assert (site.creates(job.job_id), proxy.writes) == (0, [])


@stock_and_companion
def test_a_receipt_is_not_live_once_the_post_was_seen_removed(site, worker):
    jobs = [new_job() for _ in range(6)]
    publisher = worker()
    ids = [receipt.post_id for receipt in publisher.publish_many(jobs)]
    site.php(f"""array_map('wp_trash_post', [{",".join(ids[:3])}]);
        foreach ([{",".join(ids[3:])}] as $id) wp_delete_post($id, true);""")
    calls = [
        partial(publish, publisher),
        lambda job: update(publisher, corrected(job)),
        lambda job: publisher.set_status(job.job_id, "publish"),
    ]
    for job, call in zip(jobs, calls * 2, strict=True):
        assert publisher.receipt(job.job_id).is_live
        with pytest.raises((Removed, Conflict)):
            call(job)
        assert not publisher.receipt(job.job_id).is_live
        assert (site.creates(job.job_id), times_made_public(site, job)) == (1, 1)


# Crashes and lost replies.


class Change(NamedTuple):
    starts_as: str
    ends_as: str
    is_update: bool

    def call(self, job):
        """Return a function of a publisher, which can be sent to another process."""
        if not self.is_update:
            return methodcaller("set_status", job.job_id, self.ends_as)
        new = corrected(job, status=self.ends_as, tags=["new"], custom_fields={"seo": "new"})
        return methodcaller("publish", new.article, job_id=job.job_id, if_changed="update")


CHANGES = [
    Change("publish", "publish", is_update=True),
    Change("draft", "publish", is_update=True),
    Change("draft", "publish", is_update=False),
    Change("publish", "trash", is_update=False),
]


class Mishap:
    """A proxy rule that spoils one request of a worker's."""

    def __init__(self, kind, nth):
        self.kind = kind
        self.has_happened = False
        self.nth = nth
        self._count = itertools.count()
        self._has_started = threading.Event()

    def befall(self, start_worker):
        self._worker = start_worker()
        self._has_started.set()
        return self._worker.results()

    def __call__(self, request):
        if next(self._count) != self.nth:
            return request.forward()
        self.has_happened = True
        if self.kind != "killed before":
            request.forward()
        if self.kind != "reply lost":
            self._has_started.wait()
            self._worker.kill()
        return None


def mishaps_for(requests, *, writes_only):
    for nth, request in enumerate(requests):
        if request.is_write:  # a read that is never sent leaves nothing behind
            yield Mishap("killed before", nth)
        if request.is_write or not writes_only:
            yield Mishap("killed after", nth)
            yield Mishap("reply lost", nth)


def test_a_change_survives_a_kill_and_a_lost_reply_at_every_request(site, way, connect, tmp_path):
    def run(change, mishap):
        """Make a new post and change it. Return the requests of the first try at that."""
        job = new_job(status=change.starts_as, tags=["old"], custom_fields={"seo": "old"})
        options = {"ledger": tmp_path / job.job_id, "grace": GRACE}
        call = change.call(job)
        with Proxy(site.port) as proxy, Publisher(connect(proxy.url), **options) as publisher:
            # With the usual grace period, which a busy machine cannot overrun.
            with Publisher(connect(proxy.url), ledger=options["ledger"]) as first:
                publish(first, job)
            proxy.requests.clear()
            proxy.rule = mishap
            receipt = mishap.befall(partial(Worker, connect(proxy.url), call, **options))
            requests = list(proxy.requests)
            proxy.rule = Request.forward
            case = f"{change}, {mishap.kind} at request {mishap.nth}"
            try:
                if mishap.kind != "reply lost":
                    receipt = call(publisher)
                assert_changed(site, job, change, receipt)
            except (PressonceError, AssertionError) as error:
                error.add_note(case)
                raise
        return requests

    # Or the run that counts the requests would have more than the others, to make this tag.
    site.php("wp_insert_term('new', 'post_tag');")
    cases = [
        (change, mishap)
        for change in CHANGES
        for mishap in mishaps_for(run(change, Mishap("none", -1)), writes_only=way == "xmlrpc")
    ]
    side_by_side(lambda case: run(*case), cases, threads=12)
    assert len(cases) >= 3 * len(CHANGES)
    missed = [(change, each.kind, each.nth) for change, each in cases if not each.has_happened]
    assert missed == []


def assert_changed(site, job, change, receipt):
    post = row_of(site, job)
    assert (post["post_status"], times_made_public(site, job)) == (change.ends_as, 1)
    assert (receipt.post_id, receipt.status) == (str(post["ID"]), change.ends_as)
    assert ("A correction." in post["post_content"]) == change.is_update
    value = "new" if change.is_update else "old"
    assert (site.meta(post["ID"], "seo"), tags_of(site, post["ID"])) == ([value], {value})
    if change.starts_as == "draft":
        first_hook = site.publish_hooks(job.job_id)[0]
        assert (first_hook["meta"]["seo"], value in first_hook["terms"]) == ([value], True)
