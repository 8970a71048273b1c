"""One suite for every store."""

import time
from pathlib import Path

import pytest
from support import Worker, assert_one_post, publish, run_command, side_by_side

from pressonce import Deferred, InvalidInput, LedgerError, Publisher, Receipt
from pressonce.ledger import Intent, Lease, Ledger, Write, journal
from pressonce.ledger.records import Fact
from pressonce.ledger.rename import rename
from pressonce.model.copy import Copy
from pressonce.testing import MemoryDestination
from pressonce.testing.process import free_port

HISTORY = Path(__file__).with_name("samples") / "history-format-1.jsonl"
SITE = "example.com"


@pytest.fixture
def opened(ledger_location):
    made = []

    def opened(destination=SITE):
        made.append(Ledger(ledger_location, destination))
        return made[-1]

    yield opened
    for ledger in made:
        ledger.close()


def take(lease, key="k"):
    return lease.change([key], lambda change: lease.take(change, change[key]))


def keep(ledger, key="k", post_id="7", url="u"):
    receipt = Receipt(
        job_id="jöb\n1", key=key, outcome="created", post_id=post_id, url=url, status="publish"
    )
    ledger.change(
        [key], lambda change: change.keep(receipt, Copy(key=key, id=post_id, rank=7, state="final"))
    )
    return receipt


def test_an_empty_ledger_reads_as_empty(opened):
    assert (opened().records(["k"]), opened().events()) == ({}, [])


def test_a_receipt_is_seen_by_others_and_only_for_its_destination(opened):
    receipt = keep(opened())
    assert opened().records(["k"])["k"].receipt == receipt
    assert [record.key for record in opened().having(state=["done"])] == ["k"]
    assert opened("other.example").records(["k"]) == {}


def test_of_many_workers_that_meet_an_empty_ledger_one_gets_the_lease(opened):
    leases = [Lease(opened(), 60) for _ in range(6)]
    assert sum(side_by_side(take, leases)) == 1
    for lease in leases:
        lease.end()


def test_a_lease_is_renewed_while_it_lives_and_freed_when_it_ends(opened):
    first, second = Lease(opened(), 3), Lease(opened(), 3)
    assert take(first)
    time.sleep(3.5)
    assert not take(second)
    first.end()
    assert take(second)
    second.end()


def test_a_lease_that_ran_out_fences_its_former_holder(opened):
    ledger, intent = opened(), Intent(sent=Write(kind="promote", ids=("7",)))
    frozen, next_in_line = Lease(ledger, 60), Lease(ledger, 60)
    assert take(frozen)
    assert frozen.note({"k": intent}) == {"k"}
    ledger.store.write(
        lambda transaction: transaction.set_lease(frozen.holder, transaction.now - 1)
    )
    assert take(next_in_line)
    assert frozen.note({"k": Intent(sent=Write(kind="stage"))}) == set()
    assert ledger.records(["k"])["k"].intent.sent.kind == "promote"
    frozen.end()
    next_in_line.end()


def test_a_change_that_fails_leaves_nothing(opened):
    def edit(change):
        change.transaction.set_lease("x", change.now + 60)
        raise KeyError

    keep(ledger := opened())
    with pytest.raises(KeyError):
        ledger.change(["k"], edit)
    assert ledger.store.read(lambda transaction: transaction.leases()) == {}


def test_the_log_only_grows_and_a_repeat_adds_nothing(opened):
    for post_id in "778":
        keep(opened(), post_id=post_id)
    assert [event.detail for event in opened().events(key=["k"])] == [
        "post 7, publish, u",
        "post 8, publish, u",
    ]


def stored_facts(ledger):
    return ledger.store.read(lambda transaction: transaction.facts(SITE, "bot"))


def test_facts_are_merged_and_forgotten_for_one_login_on_one_destination(opened):
    ledger = opened()
    ledger.remember("bot", {"types": ["pöst"], "companion": None, "pace": 1})
    ledger.remember("other", {"pace": 3})
    opened().remember("bot", {"pace": 0.5})
    assert ledger.site_facts("bot") == {"types": ["pöst"], "companion": None, "pace": 0.5}
    assert opened("other.example").site_facts("bot") == {}
    assert len(journal.export(ledger.store)) == 0
    ledger.forget("bot", ["types", "unknown"])
    assert opened().site_facts("bot") == {"companion": None, "pace": 0.5}
    opened().forget("bot")
    assert (ledger.site_facts("bot"), ledger.site_facts("other")) == ({}, {"pace": 3})


def test_each_fact_lasts_a_day_from_when_it_was_new(opened):
    def add_old_facts(transaction):
        hours_old = {"fresh": 23, "stale": 25, "seen again": 25}
        facts = {name: Fact(1, transaction.now - 3600 * age) for name, age in hours_old.items()}
        transaction.set_facts(SITE, "bot", facts)

    ledger = opened()
    ledger.store.write(add_old_facts)
    before = stored_facts(ledger)
    assert ledger.site_facts("bot") == {"fresh": 1}
    ledger.remember("bot", {"fresh": 1, "seen again": 1})
    assert ledger.site_facts("bot") == {"fresh": 1, "seen again": 1}
    after = stored_facts(opened())
    assert (after["fresh"], "stale" in after) == (before["fresh"], False)


def test_facts_cause_no_write_unless_something_is_new(tmp_path):
    file = tmp_path / "ledger"
    ledger = Ledger(file, SITE)
    ledger.remember("bot", {})
    ledger.forget("bot")
    assert (ledger.site_facts("bot"), file.exists()) == ({}, False)
    ledger.remember("bot", {"terms": {10: ("a",), 9: ("b",)}})
    before = file.read_bytes()
    ledger.remember("bot", {"terms": {9: ("b",), 10: ("a",)}})
    assert file.read_bytes() == before


def test_a_newer_format_is_refused(opened, monkeypatch):
    with monkeypatch.context() as future:
        for module in ("sql_format", "journal"):
            future.setattr(f"pressonce.ledger.{module}.FORMAT", 99)
        keep(opened())
    with pytest.raises(LedgerError, match="format 99"):
        keep(opened(), "other")


def test_racing_workers_send_one_create_between_them_and_all_return_the_post(
    site, ledger_location, job
):
    workers = [Worker(site.destination(), [job], ledger=ledger_location) for _ in range(6)]
    assert_one_post(site, job, *(worker.results()[0] for worker in workers))
    assert site.creates(job.job_id) == 1


def test_a_history_of_format_1_goes_in_and_comes_out_whole(ledger_location, tmp_path):
    """The sample is a stored format, and is never regenerated."""
    env = {"PRESSONCE_LEDGER": ledger_location}
    first, again = (
        run_command("ledger", "import", HISTORY, "--json", env=env).lines[0] for _ in range(2)
    )
    assert (first["jobs"], again) == (3, {"jobs": 0, "events": 0})
    header, *exported = run_command("ledger", "export", env=env).stdout.splitlines()
    assert header == '{"pressonce": 2, "lines": 13}'
    assert sorted(exported) == sorted(HISTORY.read_text().splitlines()[1:])
    with Publisher(MemoryDestination(), ledger=ledger_location) as publisher:
        assert (publisher.receipt("done").url, len(publisher.status().unfinished)) == (
            "memory://1",
            1,
        )


def test_an_import_that_is_cut_short_or_disagrees_changes_nothing(tmp_path):
    env, text = {"PRESSONCE_LEDGER": str(tmp_path / "ledger")}, HISTORY.read_text()
    assert (
        "cut short"
        in run_command("ledger", "import", "-", env=env, stdin=text.rsplit("\n", 2)[0]).stderr
    )
    assert not (tmp_path / "ledger").exists()
    run_command("ledger", "import", HISTORY, env=env)
    before = (tmp_path / "ledger").read_bytes()
    other = run_command(
        "ledger", "import", "-", env=env, stdin=text.replace('"post_id": "1"', '"post_id": "9"')
    )
    assert ("disagree" in other.stderr, (tmp_path / "ledger").read_bytes()) == (True, before)


@pytest.mark.parametrize("ledger_location", ["git"], indirect=True)
def test_nothing_is_published_when_the_push_fails(site, proxy, ledger_location, job, tmp_path):
    (hook := tmp_path / "ledger.git/hooks/pre-receive").write_text(
        "#!/bin/sh\necho read-only key >&2; exit 1"
    )
    hook.chmod(0o755)
    [result] = Worker(site.destination(url=proxy.url), [job], ledger=ledger_location).results()
    assert (type(result), "read-only key" in str(result), proxy.writes) == (LedgerError, True, [])


@pytest.mark.parametrize(
    ("location", "files"),
    [(":memory:", []), ("sqlite:///:memory:", []), ("~no-such-user", ["~no-such-user"])],
)
def test_a_location_means_what_it_does_to_sqlite_and_to_a_shell(
    location, files, job, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with Publisher(MemoryDestination(), ledger=location, timeout=10) as publisher:
        assert publish(publisher, job) == publisher.receipt(job.job_id)
    assert [file.name for file in tmp_path.iterdir()] == files


@pytest.mark.parametrize("scheme", ["git+https", "postgresql"])
def test_a_ledger_that_is_down_defers_and_keeps_its_password(scheme):
    with pytest.raises(Deferred) as error:
        Ledger(f"{scheme}://bot:hunter2@127.0.0.1:{free_port()}/ledger", SITE).records(["k"])
    assert "hunter2" not in str(error.value)


def move(ledger, old=SITE, new="new.example"):
    return rename(ledger.store, old, new, new_url=f"https://www.{new}/")


def everything(ledger):
    return sorted(journal.export(ledger.store).lines())


def test_a_rename_moves_records_and_events_and_rewrites_only_the_sites_links(opened):
    old, watcher, other = opened(), opened("new.example"), opened("other.example")
    links = {
        "http://www.example.com/a/?b#c": "https://www.new.example/a/?b#c",
        "https://example.com?p=7": "https://www.new.example?p=7",
        "https://example.com.au/a/": "https://example.com.au/a/",
        None: None,
    }
    for number, link in enumerate(links):
        keep(old, str(number), url=link)
    untouched = keep(other, url="https://example.com/a/")
    old.remember("bot", {"pace": 1})
    assert watcher.events() == []
    assert len(move(old).records) == 4

    # A git ledger is read both from where a worker left off, and from its start.
    for new in (watcher, opened("new.example")):
        records = new.records("0123")
        assert [records[key].receipt.url for key in "0123"] == list(links.values())
        assert [event.name for event in new.events(key=["0"])] == ["created", "renamed"]
        assert new.site_facts("bot") == {}
    for emptied in (old, opened()):
        assert (emptied.having(), emptied.events(), emptied.site_facts("bot")) == ([], [], {})
    assert other.records(["k"])["k"].receipt == untouched


def test_a_rename_merges_as_an_import_does_and_can_be_taken_back(opened):
    old, new = opened(), opened("new.example")
    keep(old, "known to old", url="older")
    keep(old, "known to both", url="older")
    keep(new, "known to both", url="newer")
    new.change(["known to old"], lambda change: change.put(change["known to old"]))
    move(old)
    move(old, "new.example", SITE)
    assert {record.key: record.receipt.url for record in opened().having()} == {
        "known to old": "older",
        "known to both": "newer",
    }
    assert (len(opened().events(name=["created"])), new.having()) == (3, [])


def test_a_rename_that_is_refused_changes_nothing(opened):
    ledger = opened()
    keep(ledger, post_id="7")
    keep(opened("taken.example"), post_id="8")
    ledger.store.write(lambda transaction: transaction.set_lease("x", transaction.now + 60))
    with pytest.raises(Deferred, match="Stop the workers"):
        move(ledger)
    assert list(ledger.records(["k"])) == ["k"]

    ledger.store.write(lambda transaction: transaction.set_lease("x", transaction.now - 1))
    before = everything(ledger)
    for old, new, reason in [
        (SITE, "taken.example", "post 8 here, and post 7 under example.com"),
        ("typo.example", "new.example", "has jobs for example.com, taken.example"),
        (SITE, SITE, "nothing to rename"),
    ]:
        with pytest.raises(InvalidInput, match=reason):
            move(ledger, old, new)
    assert everything(opened()) == before


def test_a_rename_creates_no_ledger(tmp_path):
    with pytest.raises(InvalidInput, match="does not exist"):
        move(Ledger(tmp_path / "ledger", SITE))
    assert list(tmp_path.iterdir()) == []


def test_a_ledger_that_cannot_be_reached_is_not_read_as_empty(tmp_path):
    # Like a folder that the user may not enter, which would not stop root.
    (tmp_path / "circle").symlink_to("circle")
    with pytest.raises(LedgerError, match="circle"):
        Ledger(tmp_path / "circle" / "ledger", SITE).having(state=["unfinished"])
