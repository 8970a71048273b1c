"""One suite for every store."""

import time

import pytest
from support import side_by_side

from pressonce import LedgerError, Receipt
from pressonce.copies import Copy
from pressonce.ledger import Intent, Lease, Ledger, Write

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


def take(ledger, lease, key="k"):
    def edit(change):
        if is_taken := lease.take(change, change[key]):
            lease.renew(change.transaction)
        return is_taken

    return ledger.change([key], edit)


def keep(ledger, key="k", post_id="7"):
    receipt = Receipt(job_id="jöb\n1", key=key, outcome="created", post_id=post_id, url="u", status="publish")
    ledger.change([key], lambda change: change.keep(receipt, Copy(key=key, id=post_id, rank=7, state="final")))
    return receipt


def test_an_empty_ledger_reads_as_empty(opened):
    assert (opened().records(["k"]), opened().events()) == ({}, [])


def test_a_receipt_is_seen_by_others_and_only_for_its_destination(opened):
    receipt = keep(opened())
    assert opened().records(["k"])["k"].receipt == receipt
    assert [record.key for record in opened().having(state=["done"])] == ["k"]
    assert opened("other.example").records(["k"]) == {}


def test_of_many_workers_that_meet_an_empty_ledger_one_gets_the_lease(opened):
    ledgers = [opened() for _ in range(6)]
    leases = [Lease(ledger, 60) for ledger in ledgers]
    assert sum(side_by_side(lambda pair: take(*pair), zip(ledgers, leases, strict=True))) == 1
    for lease in leases:
        lease.end()


def test_a_lease_is_renewed_while_it_lives_and_freed_when_it_ends(opened):
    first, second = Lease(opened(), 3), Lease(opened(), 3)
    assert take(opened(), first)
    time.sleep(3.5)
    assert not take(opened(), second)
    first.end()
    assert take(opened(), second)
    second.end()


def test_a_lease_that_ran_out_fences_its_former_holder(opened):
    ledger, intent = opened(), Intent(sent=Write(kind="promote", ids=("7",)))
    frozen, next_in_line = Lease(ledger, 60), Lease(ledger, 60)
    assert take(ledger, frozen)
    assert frozen.note({"k": intent}) == {"k"}
    ledger.store.write(lambda transaction: transaction.set_lease(frozen.holder, transaction.now - 1))
    assert take(ledger, next_in_line)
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
    assert [event.detail for event in opened().events(key=["k"])] == ["post 7, publish, u", "post 8, publish, u"]


def test_a_newer_format_is_refused(opened, set_ledger_format):
    keep(opened())
    set_ledger_format(99)
    with pytest.raises(LedgerError, match="format 99"):
        keep(opened(), "other")
