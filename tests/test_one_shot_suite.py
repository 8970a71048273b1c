"""A one-shot destination with no check keeps its promise, by the ledger alone."""

import secrets
from functools import partial

import pytest

from pressonce import OneShot, Sent
from pressonce.testing.one_shot_conformance import OneShotSuite, Subject


def send(folder, article, key):
    post = folder / secrets.token_hex(4)
    post.write_text(article.html)
    return Sent(post.name)


class TestOneShotWithNoCheck(OneShotSuite):
    @pytest.fixture
    def subject(self, tmp_path):
        folder = tmp_path / "posts"
        folder.mkdir()
        return Subject(
            OneShot("folder", partial(send, folder)),
            public_ids=lambda word: [
                post.name for post in folder.iterdir() if word in post.read_text()
            ],
            delete=lambda post_id: (folder / post_id).unlink(),
            stored_body=lambda post_id: (folder / post_id).read_text(),
            grace=1.5,
        )
