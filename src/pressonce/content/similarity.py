"""Whether two articles are the same one."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from pressonce._util.digest import digest
from pressonce.content.markup import BLOCK_TAGS, letters, text_of

_READ = 20_000  # an opening lies within this much markup
_SHORTEST, _LONGEST = 12, 200
_NOT_PROSE = re.compile(
    r"<(script|style|figure|h[1-6])\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|\[/?[a-z_][^\[\]]*\]",
    re.I | re.S,
)
_LINE_END = re.compile(rf"</?(?:{BLOCK_TAGS})\b[^<>]*>|\n\s*\n", re.I)
_SENTENCE = re.compile(r".+?(?:[.!?](?=\s)|[。！？]|\Z)", re.S)


class Traits(NamedTuple):
    """What the repeat guard knows an article by."""

    title: str = ""
    """A digest; empty for no title."""
    both: str = ""
    """A digest of the title and the opening line."""
    opening: str = ""


@lru_cache(maxsize=512)
def traits_of(title: str, body: str) -> Traits:
    title, opening = letters(title), opening_line(body)
    # Posts that are only pictures all open alike, so their markup stands in.
    return Traits(title and digest(title), digest(f"{title}\n{opening or body.strip()}"), opening)


def opening_line(body: str) -> str:
    """The letters of the first sentence of prose, with the next ones too if it is as short as "Hi all."

    Whole texts are no guide: on one account, a repeat shared 44% of its words and unrelated posts 36%.
    Their opening lines shared 100% and 17%.
    """
    opening = ""
    for line in _LINE_END.split(_NOT_PROSE.sub("\n\n", body[:_READ])):
        for sentence in _SENTENCE.finditer(text_of(line)):
            opening += letters(sentence[0])
            if len(opening) >= _SHORTEST:
                return opening[:_LONGEST]
    return opening


def grams(text: str) -> frozenset[str]:
    """Runs of three letters, which need no spaces between words."""
    return frozenset(text[n : n + 3] for n in range(max(1, len(text) - 2))) if text else frozenset()


def similarity(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 to 1: the share of their runs that both have."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0
