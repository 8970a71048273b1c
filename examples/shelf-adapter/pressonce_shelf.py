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
        return [
            Post(id=str(n), rank=n, status=s, title=t, body=b, note=note)
            for n, s, t, b, note in rows
        ]


class ShelfSession(SimpleSession):
    def __init__(self, shelf):
        super().__init__()
        self.sql = shelf.sql

    def search(self, keys):
        return [
            post
            for key in keys
            for post in self.sql("SELECT * FROM posts WHERE instr(note || body, ?)", key)
        ]

    def listing(self):
        return self.sql("SELECT * FROM posts ORDER BY id DESC")

    def save(self, post, changes):
        values = (
            changes.status,
            changes.article and changes.article.title,
            changes.body,
            changes.note,
        )
        if not post:
            return self.sql("INSERT INTO posts VALUES (NULL, ?, ?, ?, ?) RETURNING *", *values)[0]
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
        return "".join(
            p.body
            for p in self.sql("SELECT * FROM posts WHERE id = ? AND status = 'publish'", post.id)
        )
