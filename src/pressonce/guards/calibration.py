"""How a site's own posts score against each other, so that a threshold is measured."""

import math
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
        distinct = [score for score, _, _ in self.pairs if score < _SAME]
        if not distinct:
            return None
        rounded_up = math.ceil((distinct[0] + _MARGIN) * 20) / 20  # to a multiple of 0.05
        return min(_SAME, max(0.5, rounded_up))


def calibrate(posts: Sequence[Copy]) -> Calibration:
    """Compare each finished post with every other."""
    posts = [post for post in posts if post.state == "final"]
    traits = [traits_of(post.title, post.body) for post in posts]
    openings = [grams(each.opening) for each in traits]
    pairs = []
    for first, second in combinations(range(len(posts)), 2):
        score = similarity(openings[first], openings[second])
        pairs.append((score, posts[first], posts[second]))
    pairs.sort(key=lambda pair: pair[0], reverse=True)
    return Calibration(
        posts=len(posts),
        same_title=_count_repeats([each.title for each in traits]),
        same_title_and_opening=_count_repeats([each.both for each in traits]),
        pairs=pairs,
    )


def _count_repeats(digests: list[str]) -> int:
    present = [digest for digest in digests if digest]
    return len(present) - len(set(present))
