"""A one-shot destination with a check: found adopts, and nothing else allows a second send."""

import pytest
from support import publish

from pressonce import (
    Article,
    Conflict,
    Deferred,
    Failed,
    Held,
    Job,
    OneShot,
    Presence,
    Publisher,
    Removed,
    Sent,
    Sought,
)
from pressonce.canary import run_canary, run_live_canary

LINK = "https://example.com/news/"
JOB = Job("issue-12", Article(title="Issue 12", html="<p>News.</p>", canonical_url=LINK))
SECRET = "https://hooks.example.com/t0ken"


class Board:
    """It can be asked by title alone, and lists a post only once it is `visible`."""

    def __init__(self):
        self.posts = []
        self.visible = True
        self.loses_reply = False
        self.answer = None
        self.asked = []

    def send(self, article, key):
        self.posts.append(article.title)
        if self.loses_reply:
            raise ConnectionError(SECRET)
        return Sent("1", "https://board.example.com/1")

    def check(self, sought):
        self.asked.append(sought)
        if self.answer:
            return self.answer()
        if not (sought.title or sought.recorded):
            return Presence.UNKNOWN
        if self.visible and self.posts and sought.title in (None, *self.posts):
            return Sent("1", "https://board.example.com/1")
        return Presence.ABSENT


def unknown():
    return Presence.UNKNOWN


def forgets_to_answer():
    pass


def crashes():
    raise OSError(SECRET)


@pytest.fixture
def board():
    return Board()


@pytest.fixture
def worker(board, tmp_path):
    def make(ledger="ledger"):
        destination = OneShot("board", board.send, check=board.check)
        return Publisher(destination, ledger=tmp_path / ledger, timeout=1)

    return make


def leave_unread(board, worker):
    board.loses_reply = True
    board.visible = False
    with pytest.raises(Held):
        publish(worker(), JOB)


def test_a_post_that_the_check_finds_is_adopted_with_no_ledger(board, worker):
    outcomes = [publish(worker(ledger), JOB).outcome for ledger in ("ledger", "ledger", "lost")]
    assert (outcomes, board.posts) == (["created", "adopted", "adopted"], ["Issue 12"])


@pytest.mark.parametrize("answer", [unknown, forgets_to_answer, crashes])
def test_nothing_is_sent_while_the_check_cannot_tell(board, worker, answer):
    board.answer = answer
    with pytest.raises(Deferred, match="The check") as deferred:
        publish(worker(), JOB)
    assert (board.posts, SECRET in str(deferred.value)) == ([], False)
    board.answer = None
    assert publish(worker(), JOB).outcome == "created"


def test_a_lost_reply_is_made_good_in_the_same_call(board, worker):
    board.loses_reply = True
    assert publish(worker(), JOB).url == "https://board.example.com/1"
    assert (len(board.posts), worker().held()) == (1, [])


@pytest.mark.parametrize("answer", [None, unknown, crashes], ids=["absent", "unknown", "crash"])
def test_an_unread_send_stays_held_until_its_post_is_found(board, worker, answer):
    leave_unread(board, worker)
    board.answer = answer
    with pytest.raises(Held):
        publish(worker(), JOB)
    with pytest.raises(Held):
        worker().find(JOB.job_id)
    assert [result.outcome for result in worker().recover()] == ["held"]

    board.answer = None
    board.visible = True
    assert publish(worker(), JOB).outcome == "adopted"
    assert (len(board.posts), worker().held()) == (1, [])


def test_find_and_recover_ask_for_what_was_sent(board, worker):
    leave_unread(board, worker)
    board.visible = True
    found = worker().find(JOB.job_id)
    assert board.asked[-1] == Sought(found.key, "Issue 12", LINK)
    assert [result.post_id for result in worker().recover()] == [found.post_id] == ["1"]
    assert (worker().receipt(JOB.job_id).url, worker().held()) == (found.url, [])
    assert worker().recover() == []


def test_an_unread_send_is_sought_as_it_was_sent_though_the_input_has_changed(board, worker):
    leave_unread(board, worker)
    board.visible = True
    retitled = Job(JOB.job_id, Article(title="Issue twelve", html="<p>News.</p>"))
    [result] = worker().publish_many([retitled])
    assert (result.outcome, result.post_id, board.posts) == ("conflict", "1", ["Issue 12"])


def test_find_says_what_the_check_can_tell(board, worker):
    with pytest.raises(Failed, match="could not tell"):
        worker().find(JOB.job_id)
    receipt = publish(worker(), JOB)
    assert worker().find(JOB.job_id).url == receipt.url
    board.posts.clear()
    with pytest.raises(Removed):
        worker().find(JOB.job_id)
    assert (publish(worker(), JOB).outcome, board.posts) == ("adopted", [])


def test_a_person_may_allow_a_second_send_only_if_the_first_is_not_found(board, worker):
    leave_unread(board, worker)
    board.visible = True
    with pytest.raises(Conflict, match="a retry would make a second"):
        worker().settle(JOB.job_id, retry=True)
    board.posts.clear()
    worker().settle(JOB.job_id, retry=True)
    board.loses_reply = False
    assert publish(worker(), JOB).outcome == "created"


def test_no_canary_is_sent(board, worker):
    with pytest.raises(Failed, match="no canary runs there"):
        run_canary(worker())
    with pytest.raises(Failed, match="no canary runs there"):
        run_live_canary(worker(), "canary")
    assert board.posts == []
