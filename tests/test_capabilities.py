"""What the core asks of an adapter's session, and what it promises in return."""

import threading
import time
from dataclasses import replace

import pytest
from support import changed, new_job, publish

from pressonce import Failed, Publisher
from pressonce.destinations import Copy, Destination, Look, Session


class Board(Destination):
    """A destination in memory, which opens sessions of the given class."""

    address = "board"

    def __init__(self, session_class):
        self.session_class = session_class
        self.posts = {}
        self.writes = []

    def open(self, *, writing):
        return self.session_class(self)


class PlainSession(Session):
    """It builds on `Session` alone, and on none of the capabilities. It cannot update."""

    def __init__(self, board):
        self.board = board

    def look(self, queries):
        posts = self.board.posts.values()
        return [Look(tuple(post for post in posts if post.key == query.key)) for query in queries]

    def recent(self, matching=""):
        return [post for post in reversed(self.board.posts.values()) if matching in post.title]

    def stage(self, submissions):
        drafts = []
        for submission in submissions:
            rank = len(self.board.writes) + 1
            blank = Copy(key=submission.key, id=str(rank), rank=rank, state="staged")
            drafts.append(self._save("stage", blank, submission, owner=submission.token))
        return drafts

    def claim(self, drafts):
        return [self._save("claim", draft, new, owner=new.token) for draft, new in drafts]

    def promote(self, drafts):
        return [
            self._save("promote", draft, new, state="final", status=new.article.status, owner=None)
            for draft, new in drafts
        ]

    def discard(self, drafts):
        for draft in drafts:
            self.board.writes.append("discard")
            del self.board.posts[draft.id]
        return [None] * len(drafts)

    def _save(self, step, post, submission, **fields):
        self.board.writes.append(step)
        self.board.posts[post.id] = replace(
            post,
            url=f"board://{post.id}",
            title=submission.article.title,
            body=submission.article.html,
            fingerprint=submission.fingerprint,
            stamps=("marker", "metadata"),
            **fields,
        )
        return self.board.posts[post.id]


class UpdatingSession(PlainSession):
    def update(self, posts):
        return [self._save("update", post, new) for post, new in posts]


def session_without(missing):
    """A subclass of `Session` with every method of `PlainSession` but one."""
    methods = {name: method for name, method in vars(PlainSession).items() if callable(method)}
    del methods[missing]
    return type("PartialSession", (Session,), methods)


def test_an_adapter_on_plain_session_creates_adopts_finds_and_updates(job, tmp_path):
    board = Board(UpdatingSession)
    with Publisher(board, ledger=tmp_path / "ledger") as publisher:
        created = publish(publisher, job)
    with Publisher(board, ledger=tmp_path / "new ledger") as publisher:
        adopted = publish(publisher, job)
        found = publisher.find(job.job_id)
        updated = publish(publisher, changed(job, title="Corrected"), if_changed="update")
    assert (created.outcome, adopted.outcome, updated.outcome) == ("created", "adopted", "updated")
    [post] = board.posts.values()
    assert {receipt.post_id for receipt in (created, adopted, found, updated)} == {post.id}
    assert (post.status, post.title) == ("publish", "Corrected")
    assert board.writes == ["stage", "promote", "update"]


@pytest.mark.parametrize("missing", ["promote", "claim", "discard"])
def test_an_adapter_that_cannot_finish_a_draft_fails_before_it_stages(missing, job, tmp_path):
    board = Board(session_without(missing))
    with (
        Publisher(board, ledger=tmp_path / "ledger") as publisher,
        pytest.raises(Failed, match=f"cannot finish a draft: its adapter has no {missing} method"),
    ):
        publish(publisher, job)
    assert board.writes == []


@pytest.mark.parametrize("if_changed", ["update", "force"])
def test_an_adapter_that_cannot_update_says_so_and_writes_nothing(if_changed, job, tmp_path):
    board = Board(PlainSession)
    with Publisher(board, ledger=tmp_path / "ledger") as publisher:
        receipt = publish(publisher, job)
        with pytest.raises(Failed, match="its adapter has no update method") as refusal:
            publish(publisher, changed(job, title="Corrected"), if_changed=if_changed)
        assert refusal.value.post_id == receipt.post_id
        assert publish(publisher, job).outcome == "adopted"
    assert board.writes == ["stage", "promote"]


def test_a_session_is_called_only_from_the_thread_that_opened_it(tmp_path):
    """One thread can make only one call at a time, so this shows both halves of the promise."""
    called = set()
    called_from_elsewhere = set()

    class WatchedSession(UpdatingSession):
        def __init__(self, board):
            super().__init__(board)
            self.opener = threading.current_thread()

        def __getattribute__(self, name):
            attribute = super().__getattribute__(name)
            if name.startswith("_") or not callable(attribute):
                return attribute

            def watched(*arguments, **options):
                called.add(name)
                if threading.current_thread() is not self.opener:
                    called_from_elsewhere.add(name)
                time.sleep(0.005)  # as a request would, it gives any other thread its turn
                return attribute(*arguments, **options)

            return watched

    board = Board(WatchedSession)
    job = new_job()
    with Publisher(board, ledger=tmp_path / "ledger") as publisher:
        publisher.preview([job])
        publish(publisher, job)
        publish(publisher, changed(job, title="Corrected"), if_changed="update")
        publisher.publish_many([new_job(), new_job(), job])
        publisher.find(job.job_id)
    assert called >= {"connect", "look", "check", "neighbours", "stage", "promote", "update"}
    assert called_from_elsewhere == set()
