"""How a site's own posts score against each other, so that a threshold is measured."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from pressonce.content.similarity import grams, similarity, traits_of
from pressonce.model.copy import Copy

_MARGIN = 0.1
_SAME = 0.95  # a pair this alike is a repeat or a fixed intro, and says nothing about strangers


@dataclass(frozen=True)
class Calibration:
    posts: int
    same_title: int
    """How many posts have the title of another."""
    same_title_and_opening: int
    pairs: list[tuple[float, Copy, Copy]]
    """Every pair's opening-line similarity, the most alike first."""

    @property
    def suggested_threshold(self) -> float | None:
        """A little above the closest pair that is not simply the same."""
        closest = next((score for score, *_ in self.pairs if score < _SAME), None)
        return (
            None
            if closest is None
            else min(_SAME, max(0.5, math.ceil((closest + _MARGIN) * 20) / 20))
        )


def calibrate(posts: Sequence[Copy]) -> Calibration:
    posts = [post for post in posts if post.state == "final"]
    traits = [traits_of(post.title, post.body) for post in posts]
    openings = [(grams(each.opening), post) for each, post in zip(traits, posts, strict=True)]
    pairs = [(similarity(one, other), a, b) for (one, a), (other, b) in combinations(openings, 2)]
    titles, both = (
        Counter(filter(None, marks))
        for marks in ([t.title for t in traits], [t.both for t in traits])
    )
    repeats = (counts.total() - len(counts) for counts in (titles, both))
    return Calibration(
        len(posts), next(repeats), next(repeats), sorted(pairs, key=lambda pair: -pair[0])
    )
