"""PostgreSQL's time limits and failures, reached directly and through PgBouncer.

Migration through PgBouncer is in test_ledger_formats.py.
"""

from contextlib import ExitStack, closing

import psycopg
import pytest
import sqlalchemy as sa
from servers import pgbouncer
from support import Worker, assert_one_post, new_job, run_command, side_by_side

from pressonce import Deferred, InvalidInput, LedgerError
from pressonce.ledger import open_store, sql_engine
from pressonce.testing.process import free_port

direct_and_pooled = pytest.mark.parametrize(
    "ledger_location", ["postgresql", "pgbouncer"], indirect=True
)


@pytest.fixture
def behind_pooler(need, database):
    """Starts a PgBouncer with these settings, and returns an empty database's URL through it."""
    need(pgbouncer.CACHE)
    with ExitStack() as stack:

        def behind_pooler(database_port=database.port, **settings):
            pooler = stack.enter_context(pgbouncer.ThrowawayPgBouncer(database_port, **settings))
            return pooler.url(database.new_database())

        yield behind_pooler


def add_one(transaction):
    """Loses a count unless writers take turns. A lease's time serves as the counter."""
    count = transaction.leases().get("counter", 0) + 1
    transaction.set_lease("counter", count)
    return count


def write(location, work=add_one, times=1):
    with closing(open_store(location)) as store:
        return [store.write(work) for _ in range(times)]


def assert_writers_take_turns(location):
    # The driver would prepare a statement at its sixth use.
    counts = side_by_side(lambda _: write(location, times=12), range(6))
    assert sorted(count for seen in counts for count in seen) == list(range(1, 73))


def set_default(location, setting):
    """Change a setting for every later connection to the database."""
    with psycopg.connect(location, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET {setting}")


@pytest.mark.parametrize(("mode", "size"), [("transaction", 1), ("transaction", 3), ("session", 3)])
def test_six_writers_take_turns_on_fewer_server_connections(behind_pooler, mode, size):
    assert_writers_take_turns(behind_pooler(pool_mode=mode, default_pool_size=size))


def test_writers_take_turns_whatever_isolation_the_database_prefers(database):
    location = database.new_database()
    set_default(location, "default_transaction_isolation = 'repeatable read'")
    assert_writers_take_turns(location)


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_racing_workers_on_two_server_connections_create_each_post_once(site, behind_pooler, mode):
    location = behind_pooler(pool_mode=mode)
    jobs = [new_job() for _ in range(3)]
    workers = [Worker(site.destination(), jobs, ledger=location) for _ in range(4)]
    results = [worker.results() for worker in workers]
    for job, *receipts in zip(jobs, *results, strict=True):
        assert_one_post(site, job, *receipts)
        assert site.creates(job.job_id) == 1


def test_the_next_user_of_a_pooled_connection_inherits_nothing(behind_pooler):
    location = behind_pooler(default_pool_size=1)
    with closing(open_store(location)) as store, psycopg.connect(location) as stranger:
        for _ in range(8):
            store.write(add_one)
        left_behind = stranger.execute(
            "SELECT current_setting('lock_timeout'),"
            " current_setting('idle_in_transaction_session_timeout'),"
            " (SELECT count(*) FROM pg_prepared_statements),"
            " (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')"
        )
        assert left_behind.fetchone() == ("0", "0", 0, 0)


@direct_and_pooled
def test_a_frozen_writer_loses_its_turn_and_its_write(ledger_location, monkeypatch):
    monkeypatch.setattr(sql_engine, "_IDLE_LIMIT", "1s")

    def freeze(transaction):
        transaction.set_lease("counter", 100)
        assert write(ledger_location) == [1]

    with pytest.raises(Deferred):
        write(ledger_location, freeze)
    assert write(ledger_location) == [2]


@direct_and_pooled
def test_a_writer_that_waits_too_long_for_its_turn_is_deferred(ledger_location, monkeypatch):
    monkeypatch.setattr(sql_engine, "_LOCK_LIMIT", "200ms")

    def keep_the_turn(transaction):
        with pytest.raises(Deferred, match="lock timeout"):
            write(ledger_location)
        return add_one(transaction)

    assert write(ledger_location, keep_the_turn) == [1]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"password": "wrong-password"}, "authentication failed"),
        ({"username": "nobody"}, "authentication failed"),
        ({"query": {"options": "-csearch_path=other"}}, "unsupported startup parameter"),
        ({"query": {"pgbouncer": "true"}}, "invalid connection option"),
        ({"query": {"sslmode": "always"}}, "invalid sslmode"),
        ({"query": {"sslmode": "require"}}, "does not support SSL"),
    ],
)
def test_a_mistake_in_the_address_is_not_a_reason_to_try_again(database, pooler, mistake, cause):
    url = sa.make_url(pooler.url(database.new_database())).set(**mistake)
    with pytest.raises(LedgerError, match=cause) as error:
        write(url.render_as_string(hide_password=False))
    assert url.password not in str(error.value)


def test_a_wrong_database_is_named_even_while_the_pooler_waits_to_ask_again(database, pooler):
    location = pooler.url(database.new_database()) + "_timeouts"  # which is no sign of an outage
    for _ in range(2):
        with pytest.raises(LedgerError, match="does not exist"):
            write(location)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("default_transaction_read_only = on", "read-only"), ("search_path = absent", "no schema")],
)
def test_a_database_that_cannot_hold_a_ledger_is_not_a_reason_to_try_again(
    database, setting, cause
):
    location = database.new_database()
    set_default(location, setting)
    with pytest.raises(LedgerError, match=cause):
        write(location)


def test_statement_mode_fails_the_command_before_any_write(behind_pooler, env, proxy):
    env["PRESSONCE_LEDGER"] = behind_pooler(pool_mode="statement")
    done = run_command("publish", "-", "--job-id", "pooled", env=env, stdin="# Title\n\nText.")
    assert (done.returncode, proxy.writes) == (1, [])
    assert "statement pooling" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "location", ["postgresql://bot:hunter@2@127.0.0.1/db", "postgresql://bot:hunter@/db?port=x"]
)
def test_an_address_that_cannot_be_read_is_refused_and_keeps_its_password(location):
    with pytest.raises(InvalidInput) as error:
        open_store(location)
    assert "hunter" not in str(error.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_client_conn": 1}, "no more connections"),
        ({"default_pool_size": 1, "query_wait_timeout": 0.3}, "query_wait_timeout"),
    ],
)
def test_a_pooler_that_is_full_defers(behind_pooler, settings, cause):
    location = behind_pooler(**settings)
    with psycopg.connect(location) as stranger:
        stranger.execute("SELECT 1")
        with pytest.raises(Deferred, match=cause):
            write(location)


def test_a_pooler_whose_database_is_down_defers(behind_pooler):
    location = behind_pooler(database_port=free_port(), client_login_timeout=1)
    for _ in range(2):  # the second time, it remembers the failure
        with pytest.raises(Deferred):
            write(location)


def test_a_connection_that_is_lost_behind_the_pooler_defers_and_is_replaced(database, pooler):
    direct_url = database.new_database()

    def lose_the_connection(transaction):
        with psycopg.connect(direct_url) as administrator:
            administrator.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'"
            )
        add_one(transaction)

    with closing(open_store(pooler.url(direct_url))) as store:
        with pytest.raises(Deferred):
            store.write(lose_the_connection)
        assert store.write(add_one) == 1
