"""Whether two articles are the same one."""

import re
from functools import lru_cache
from typing import NamedTuple

from pressonce._util.digest import digest
from pressonce.content.markup import BLOCK_TAGS, letters, text_of

_READ = 20_000  # an opening lies within this much markup
_SHORTEST = 12  # letters of an opening
_LONGEST = 200
# A script, style, figure or heading with its content; a comment; or a [shortcode].
_NOT_PROSE = re.compile(
    r"<(script|style|figure|h[1-6])\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|\[/?[a-z_][^\[\]]*\]",
    re.I | re.S,
)
# A block-level tag or a blank line.
_LINE_END = re.compile(rf"</?(?:{BLOCK_TAGS})\b[^<>]*>|\n\s*\n", re.I)
# Text up to a Latin or CJK full stop, or to the end.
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
    title_letters = letters(title)
    opening = opening_line(body)
    # Posts that are only pictures all open alike, so their markup stands in.
    both = f"{title_letters}\n{opening or body.strip()}"
    return Traits(title=title_letters and digest(title_letters), both=digest(both), opening=opening)


def opening_line(body: str) -> str:
    """The letters of the first sentence of prose, and of the next if it is as short as "Hi all."

    Whole texts are no guide: on one account, a repeat shared 44% of its words and unrelated posts
    36%. Their opening lines shared 100% and 17%.
    """
    opening = ""
    prose = _NOT_PROSE.sub("\n\n", body[:_READ])
    for line in _LINE_END.split(prose):
        for sentence in _SENTENCE.finditer(text_of(line)):
            opening += letters(sentence[0])
            if len(opening) >= _SHORTEST:
                return opening[:_LONGEST]
    return opening


def grams(text: str) -> frozenset[str]:
    """Runs of three letters, which need no spaces between words."""
    if not text:
        return frozenset()
    starts = range(max(1, len(text) - 2))
    return frozenset(text[start : start + 3] for start in starts)


def similarity(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 to 1: the share of their runs that both have."""
    if not one or not other:
        return 0.0
    return 2 * len(one & other) / (len(one) + len(other))
