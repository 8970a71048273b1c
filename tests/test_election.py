import gc
import inspect
import sys
import types

import pytest
from model import Broken, explore

from pressonce.engine import election
from pressonce.engine.election import Do, RecordedPost, Writer, next_step
from pressonce.model.copy import Copy, Look

LONE_STALLER = {"writers": 1, "faults": 2, "claims": 3, "stalls": True}


def test_no_interleaving_of_three_writers_publishes_twice_or_harms_a_live_post():
    gc.disable()  # it would walk the growing set of states again and again
    try:
        assert explore(election) > 500_000
    finally:
        gc.enable()


def test_a_promote_that_stalls_past_the_grace_period_costs_a_lone_writer_no_post():
    assert explore(election, **LONE_STALLER) > 100


@pytest.mark.parametrize(
    ("rule", "without", "bounds"),
    [
        ("if rivals or not may_lead:", "if not may_lead:", {}),
        ("draft.owner in me.tokens or draft.age > grace", "True", {}),
        ("if me.ready == (leader.id, leader.owner):", "if True:", {}),
        ("me.ready == (leader.id, leader.owner)", "me.ready", {"claims": 3}),
        ("if me.waiting or", "if", {}),
        ("_ending(look, staged, me, grace) or _contest(look,", "_contest(Look(staged),", {}),
        ("me.promote_sent_for", "None", LONE_STALLER),
    ],
    ids=["only copy", "ownership", "claim", "last claim stands", "wait", "adopt", "pledge"],
)
def test_the_search_fails_when_a_rule_is_removed(monkeypatch, rule, without, bounds):
    source = inspect.getsource(election)
    assert rule in source
    mutant = types.ModuleType("mutant")
    monkeypatch.setitem(sys.modules, "mutant", mutant)
    exec(source.replace(rule, without), vars(mutant))
    with pytest.raises(Broken, match="live"):
        explore(mutant, **bounds)


def copy(n, state="staged", **fields):
    return Copy(key="k", id=str(n), rank=n, state=state, **fields)


MINE = Writer(tokens=frozenset({"me"}), ready=("2", "me"))


@pytest.mark.parametrize(
    ("copies", "me", "expected"),
    [
        ([], MINE, (Do.STAGE, None, [])),
        ([copy(3, "final"), copy(1, "final"), copy(2)], MINE, (Do.ADOPT, "1", ["2"])),
        ([copy(1, "removed"), copy(2, owner="me")], MINE, (Do.REMOVED, "1", ["2"])),
        ([copy(1), copy(2, owner="me")], MINE, (Do.DISCARD, "1", ["2"])),
        ([copy(2, owner="me")], MINE, (Do.PROMOTE, "2", [])),
        ([copy(1, age=31)], MINE, (Do.CLAIM, "1", [])),
        ([copy(1, age=29)], MINE, (Do.WAIT, "1", [])),
        ([copy(2, owner="me"), copy(3, age=31), copy(4)], MINE, (Do.DISCARD, "2", ["3"])),
        ([copy(2, owner="me"), copy(3)], MINE, (Do.WAIT, "2", [])),
        ([copy(1, age=31, edited=True), copy(2, owner="me")], MINE, (Do.HOLD, "1", ["2"])),
        ([copy(1, "removed", never_live=True), copy(2, owner="me")], MINE, (Do.WAIT, "2", [])),
        ([copy(1, "final"), copy(2, edited=True)], MINE, (Do.ADOPT, "1", [])),
        ([copy(1, "removed", never_live=True)], MINE, (Do.REMOVED, "1", [])),
        (
            [copy(1, "removed", never_live=True, age=31), copy(2, owner="me")],
            MINE,
            (Do.PROMOTE, "2", []),
        ),
        ([copy(1, "removed", words="a"), copy(3, "final", words="b")], MINE, (Do.REMOVED, "1", [])),
        ([copy(1, "removed", words="a"), copy(3, "final", words="a")], MINE, (Do.ADOPT, "3", [])),
        (
            [copy(3, "final", words="b")],
            Writer(recorded_post=RecordedPost("1", "a")),
            (Do.REMOVED, None, []),
        ),
        ([], Writer(promote_sent_for="2"), (Do.HOLD, None, [])),
        (
            [copy(1, owner="me"), copy(2, owner="me")],
            Writer(tokens=MINE.tokens, promote_sent_for="2"),
            (Do.DISCARD, "2", ["1"]),
        ),
    ],
)
def test_each_look_has_its_step(copies, me, expected):
    step = next_step(Look(tuple(copies)), me, grace=30)
    assert (step.do, step.copy and step.copy.id, [each.id for each in step.discard]) == expected


def test_a_hidden_match_stops_both_a_create_and_a_promote():
    assert next_step(Look(hidden=1), MINE, grace=30).do is Do.WAIT
    assert next_step(Look((copy(2, owner="me"),), hidden=1), MINE, grace=30).do is Do.DISCARD
