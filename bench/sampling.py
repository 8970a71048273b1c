"""How much is measured, and how often.

`TRIAL=1` shrinks every size and takes one round, to try a change to the benchmark itself.
"""

import os
import statistics
from typing import NamedTuple

IS_TRIAL = bool(os.environ.get("TRIAL"))


class Cost(NamedTuple):
    """What one piece of work took."""

    seconds: float
    requests: int
    round_trips: int
    writes: int
    server_cpu: float
    """The seconds that PHP and MariaDB spent on it."""


def size(full):
    return max(2, full // 50) if IS_TRIAL else full


def in_turns(*measures, rounds=3):
    """Return the median of each measure, which returns a `Cost` for each caller.

    They take turns, so that a slow minute falls on all alike.
    """
    samples = [[] for _ in measures]
    for _ in range(1 if IS_TRIAL else rounds):
        for taken, measure in zip(samples, measures, strict=True):
            taken.append(measure())
    return [_median_by_caller(taken) for taken in samples]


def _median_by_caller(samples):
    medians = {}
    for caller in samples[0]:
        fields = zip(*(sample[caller] for sample in samples), strict=True)
        medians[caller] = Cost(*map(statistics.median, fields))
    return medians
