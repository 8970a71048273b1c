"""Ledgers of format 1, on every store.

The release at commit 1cd24cf wrote each sample, and then the export beside it. They are a stored
format, and are never regenerated.
"""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from support import side_by_side

from pressonce import Article, Held, Publisher
from pressonce.destinations.oneshot import OneShot
from pressonce.ledger import Ledger, journal, open_store
from pressonce.testing import MemoryDestination

SAMPLES = Path(__file__).with_name("samples") / "ledger-format-1"
also_behind_a_pooler = pytest.mark.parametrize(
    "ledger_location", ["sqlite", "postgresql", "pgbouncer", "git"], indirect=True
)


class OldDatabase:
    def __init__(self, location):
        self.location = location

    def formats(self):
        with closing(self.connect()) as connection:
            return {row[0] for row in connection.execute("SELECT version FROM pressonce_format")}


class OldSqlite(OldDatabase):
    name = "sqlite"

    def connect(self):
        return sqlite3.connect(self.location)

    def restore(self):
        with closing(self.connect()) as connection:
            connection.executescript((SAMPLES / "sqlite.sql").read_text("utf-8"))


class OldPostgres(OldDatabase):
    name = "postgresql"

    def connect(self):
        return psycopg.connect(self.location)

    def restore(self):
        with self.connect() as connection:
            connection.execute((SAMPLES / "postgresql.sql").read_bytes())


class OldGit:
    name = "git"

    def __init__(self, location):
        self.location = location
        self._git = ["git", "-C", location.removeprefix("git+file://")]

    def restore(self):
        stream = (SAMPLES / "git.fast-export").read_bytes()
        subprocess.run([*self._git, "fast-import", "--quiet"], input=stream, check=True)

    def formats(self):
        """The newest of any file, which is what an older worker stops at."""
        search = ["grep", "-h", '^{"pressonce"', "pressonce-ledger"]
        headers = subprocess.check_output([*self._git, *search]).splitlines()
        return {max(json.loads(header)["pressonce"] for header in headers)}


@pytest.fixture
def old(ledger_location):
    if ledger_location.startswith("git+"):
        ledger = OldGit(ledger_location)
    elif ledger_location.startswith("postgresql:"):
        ledger = OldPostgres(ledger_location)
    else:
        ledger = OldSqlite(ledger_location)
    ledger.restore()
    return ledger


def exported(location):
    with closing(open_store(location)) as store:
        return sorted(list(journal.export(store).lines())[1:])


def exported_by_format_1(old):
    export = SAMPLES / f"{old.name}-export.jsonl"
    return sorted(export.read_text().splitlines(keepends=True)[1:])


def remember(location, name="pace"):
    with closing(Ledger(location, "memory")) as ledger:
        ledger.remember("bot", {name: 1})


def test_reading_shows_all_of_an_old_ledger_and_leaves_it_as_it_is(old):
    with Publisher(MemoryDestination(), ledger=old.location) as publisher:
        publisher.preview([("new", Article(title="New", html="<p>Text.</p>"))])
        assert len(publisher.status().unfinished) == 1
        assert publisher.receipt("updated").outcome == "updated"
        assert publisher.ledger.site_facts("bot") == {}
        publisher.ledger.forget("bot")
    assert exported(old.location) == exported_by_format_1(old)
    assert old.formats() == {1}


@also_behind_a_pooler
def test_many_workers_migrate_an_old_ledger_at_once_and_lose_nothing(old):
    with closing(Ledger(old.location, "memory")) as early_reader:
        assert early_reader.site_facts("bot") == {}
        side_by_side(lambda name: remember(old.location, name), "abcdef")
        assert early_reader.site_facts("bot") == dict.fromkeys("abcdef", 1)
    assert old.formats() == {2}
    assert exported(old.location) == exported_by_format_1(old)


@also_behind_a_pooler
def test_a_write_that_fails_takes_the_migration_back_with_it(old):
    def fail(transaction):
        transaction.set_lease("x", 1)
        raise KeyError

    with closing(Ledger(old.location, "memory")) as ledger:
        with pytest.raises(KeyError):
            ledger.store.write(fail)
        assert (old.formats(), ledger.site_facts("bot")) == ({1}, {})
        ledger.remember("bot", {"pace": 1})
    assert old.formats() == {2}


def test_a_migrated_ledger_sends_no_old_one_shot_job_again(old):
    sent = []
    newsletter = OneShot("newsletter", lambda article, key: sent.append(article.title))
    jobs = {"new": "Fresh news.", "sent": "Went out once.", "held": "Nobody knows."}
    with Publisher(newsletter, ledger=old.location, grace=1) as publisher:
        _, adopted, held = publisher.publish_many(
            [(job, Article(title=job.title(), html=f"<p>{text}</p>")) for job, text in jobs.items()]
        )
    assert (sent, old.formats()) == (["New"], {2})
    assert (adopted.outcome, adopted.url) == ("adopted", "https://news.example/41")
    assert isinstance(held, Held)


@pytest.mark.parametrize("ledger_location", ["sqlite", "postgresql", "pgbouncer"], indirect=True)
def test_an_older_worker_that_is_already_running_can_write_no_more(old):
    begin_write_of_format_1 = "UPDATE pressonce_format SET version=pressonce_format.version"
    with closing(old.connect()) as worker:
        worker.execute(begin_write_of_format_1)
        worker.commit()
        remember(old.location)
        with pytest.raises((sqlite3.Error, psycopg.Error), match=r"denied.*format 2\. Upgrade"):
            worker.execute(begin_write_of_format_1)
