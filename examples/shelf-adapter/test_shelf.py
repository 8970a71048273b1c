import pytest
from pressonce_shelf import Shelf

from pressonce.testing.conformance import DestinationSuite, Subject


class TestShelf(DestinationSuite):
    @pytest.fixture
    def subject(self, tmp_path):
        shelf = Shelf(tmp_path / "shelf.db")
        public = "SELECT * FROM posts WHERE status = 'publish' AND instr(body, ?)"
        by_id = "SELECT * FROM posts WHERE id = ?"
        return Subject(
            shelf,
            public_ids=lambda word: [post.id for post in shelf.sql(public, word)],
            delete=lambda post_id: shelf.sql("DELETE FROM posts WHERE id = ?", post_id),
            grace=3,
            stored_body=lambda post_id: shelf.sql(by_id, post_id)[0].body,
        )
