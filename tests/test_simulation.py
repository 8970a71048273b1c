"""A share of the simulator's seeds, and proof that it notices when a rule is taken out."""

import math
from dataclasses import replace

import pytest
from simulation.seeds import simulate
from simulation.site import Broken

from pressonce._util import clock
from pressonce.destinations import Look, routes
from pressonce.engine import evidence, phases
from pressonce.engine.attempt import Attempt
from pressonce.engine.batches import LARGEST_WAVE, Pace
from pressonce.engine.staleness import DraftWatch
from pressonce.errors import Deferred, Failed
from pressonce.upkeep import reap


def test_every_promise_holds_through_seeded_faults():
    simulate(range(400))


def test_a_restore_goes_through_after_the_takedown_of_another_ledger_overtook_it():
    simulate([70021])


def test_a_seed_replays_the_same_story():
    def story():
        lines = []
        simulate([3], trace=lambda moment, *words: lines.append(moment))
        return lines

    assert story() == story() != []


def unsized_batches(monkeypatch):
    monkeypatch.setattr(Pace, "batch_size", lambda self, do: LARGEST_WAVE)


def resending_during_a_batch(monkeypatch):
    monkeypatch.setattr(Pace, "label", lambda self, writes: None)


def ages_across_two_clocks(monkeypatch):
    def with_ages(self, look, span):
        copies = [replace(c, age=clock.now() - c.date.timestamp()) for c in look.copies]
        return replace(look, copies=tuple(copies))

    monkeypatch.setattr(DraftWatch, "with_ages", with_ages)


def reaping_on_an_old_look(monkeypatch):
    discard = reap.discard
    monkeypatch.setattr(reap, "discard", lambda *given: discard(*given[:3], math.inf))


def taking_for_absent(kind):
    def mutate(monkeypatch):
        combine = routes.combine

        def forgetful(answers):
            return combine(Look() if isinstance(each, kind) else each for each in answers)

        monkeypatch.setattr(routes, "combine", forgetful)

    return mutate


def trusting_an_id(monkeypatch):
    monkeypatch.setattr(evidence, "_is_recorded_post", lambda post, record: True)


def blaming_the_lookups(monkeypatch):
    verified = Attempt.verified
    monkeypatch.setattr(Attempt, "verified", lambda self, exists, now: verified(self, True, now))


def writing_on_any_look(monkeypatch):
    monkeypatch.setattr(phases, "send_by", lambda *given: math.inf)


# Each has a seed that is known to show the harm. If the engine has changed since, others are tried.
MUTATIONS = {
    "batch size": (unsized_batches, "had gone live", 850),
    "running batch": (resending_during_a_batch, "had gone live", 190),
    "one clock": (ages_across_two_clocks, "had gone live|another writer's text", 18),
    "reap's gate": (reaping_on_an_old_look, "discard landed on .* gone live", 9416),
    "failed route": (taking_for_absent(Deferred), "second of its job|called absent", 64),
    "skipped route": (taking_for_absent(Failed), "second of its job|called absent", 494),
    "id": (trusting_an_id, "receipt is not true", 42),
    "discarded draft": (blaming_the_lookups, "failed for good", 682),
    "gate": (writing_on_any_look, "had gone live|another writer's text", 160),
}


@pytest.mark.parametrize("rule", MUTATIONS)
def test_the_simulator_fails_when_a_rule_is_taken_out(monkeypatch, rule):
    mutate, harm, likely_seed = MUTATIONS[rule]
    mutate(monkeypatch)
    with pytest.raises(Broken, match=harm):
        simulate([likely_seed, *range(20_000)])
