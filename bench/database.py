"""The site's own tables: filling them, and checking there that timed work was really done."""

from contextlib import contextmanager

from inputs import new_queue

from pressonce import key_for
from pressonce.content.marker import add_marker

_ROWS_PER_INSERT = 500
_INSERT = """INSERT INTO wp_posts (post_title, post_name, post_content, post_author, post_excerpt,
    to_ping, pinged, post_content_filtered, post_date, post_date_gmt, post_modified,
    post_modified_gmt) VALUES """
_VALUES = "(%s, %s, %s, 2, '', '', '', '', '2020-01-01', '2020-01-01', '2020-01-01', '2020-01-01')"


class Database:
    def __init__(self, site):
        self._sql = site.sql

    def empty(self):
        """So that no contender meets a larger site than another."""
        for name in ("wp_posts", "wp_postmeta", "wp_term_relationships"):
            self._sql(f"DELETE FROM {name}")

    def insert(self, queue, *, keyed=False):
        """Add the queue's articles as old, live posts."""
        values = []
        for row in queue:
            html = add_marker(row["html"], key_for(row["job_id"])) if keyed else row["html"]
            values += [row["title"], row["job_id"], html]
        self._sql(_INSERT + ", ".join([_VALUES] * len(queue)), *values)

    def fill(self, count, *, keyed=False):
        for start in range(0, count, _ROWS_PER_INSERT):
            self.insert(new_queue(min(_ROWS_PER_INSERT, count - start)), keyed=keyed)
        self._sql("ANALYZE TABLE wp_posts")

    @contextmanager
    def expecting(self, queue):
        """Check that the block makes one live post for each article, and no other post."""
        [newest] = self._sql("SELECT COALESCE(MAX(ID), 0) AS id FROM wp_posts")
        yield
        made = self._sql(
            "SELECT * FROM wp_posts WHERE ID > %s AND post_type = 'post'", newest["id"]
        )
        stored = sorted((post["post_title"], post["post_status"]) for post in made)
        assert stored == sorted((row["title"], "publish") for row in queue)
        by_title = {post["post_title"]: post for post in made}
        for row in queue:
            self._check_terms_and_images(by_title[row["title"]], row)

    def check_keys(self, queue):
        """Check that each job's key is in the metadata of just one post."""
        keys = [key_for(row["job_id"]) for row in queue]
        stamps = self._sql(
            "SELECT meta_value FROM wp_postmeta "
            "WHERE meta_key = 'publication_key' AND meta_value IN %s",
            keys,
        )
        assert sorted(stamp["meta_value"] for stamp in stamps) == sorted(keys)

    def posts(self, queue):
        """Return the one post of each article, in the queue's order."""
        titles = [row["title"] for row in queue]
        found = self._sql(
            "SELECT * FROM wp_posts WHERE post_type = 'post' AND post_title IN %s", titles
        )
        assert len(found) == len(queue)
        by_title = {post["post_title"]: post for post in found}
        return [by_title[title] for title in titles]

    def _check_terms_and_images(self, post, row):
        assert post["post_content"].count("/wp-content/uploads/") == row["html"].count("<img")
        wanted = [*row.get("tags", []), *row.get("categories", [])]
        if wanted:
            terms = self._sql(
                "SELECT name FROM wp_term_relationships JOIN wp_term_taxonomy "
                "USING (term_taxonomy_id) JOIN wp_terms USING (term_id) WHERE object_id = %s",
                post["ID"],
            )
            assert sorted(term["name"] for term in terms) == sorted(wanted)
