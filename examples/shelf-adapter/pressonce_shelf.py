"""An adapter for a very small CMS: one table in a SQLite file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from pressonce import Failed
from pressonce.destinations import Destination, Post, SimpleSession

TABLE = (
    "CREATE TABLE IF NOT EXISTS posts "
    "(id INTEGER PRIMARY KEY AUTOINCREMENT, status, title, body, note)"
)


class Shelf(Destination):
    promise = "One post under crashes and races."
    needs_login = False

    def __init__(self, url):
        self.address = str(Path(url).resolve())

    def open(self, *, writing):
        return ShelfSession(self)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.address, timeout=30)) as database, database:
            database.execute(TABLE)
            rows = database.execute(statement, values).fetchall()
        return [as_post(*row) for row in rows]


def as_post(number, status, title, body, note):
    return Post(id=str(number), rank=number, status=status, title=title, body=body, note=note)


class ShelfSession(SimpleSession):
    def __init__(self, shelf):
        super().__init__()
        self.sql = shelf.sql

    def search(self, keys):
        for key in keys:
            yield from self.sql("SELECT * FROM posts WHERE instr(note || body, ?)", key)

    def listing(self):
        return self.sql("SELECT * FROM posts ORDER BY id DESC")

    def save(self, post, changes):
        title = changes.article.title if changes.article else None
        values = (changes.status, title, changes.body, changes.note)
        if not post:
            return self.sql("INSERT INTO posts VALUES (NULL, ?, ?, ?, ?) RETURNING *", *values)[0]
        # None means that the column stays as it is.
        columns = (
            "status = ifnull(?, status), title = ifnull(?, title), body = ifnull(?, body), note = ?"
        )
        saved = self.sql(f"UPDATE posts SET {columns} WHERE id = ? RETURNING *", *values, post.id)
        if not saved:
            raise Failed("The post no longer exists.")
        return saved[0]

    def delete(self, post):
        self.sql("DELETE FROM posts WHERE id = ?", post.id)

    def as_public(self, post):
        live = self.sql("SELECT * FROM posts WHERE id = ? AND status = 'publish'", post.id)
        return live[0].body if live else ""
