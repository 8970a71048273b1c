"""Saying how a site changed the text of a body as it saved it."""

import re
import unicodedata

from pressonce.content.markup import text_of

# What typography does to text without changing what it says.
_PLAIN_PUNCTUATION = str.maketrans(
    {
        "\N{LEFT SINGLE QUOTATION MARK}": "'",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{LEFT DOUBLE QUOTATION MARK}": '"',
        "\N{RIGHT DOUBLE QUOTATION MARK}": '"',
        "\N{EN DASH}": "-",
        "\N{EM DASH}": "-",
        "\N{SOFT HYPHEN}": "",
    }
)
_DASHES = re.compile("--+")
_QUOTED_LENGTH = 80


def text_change(sent: str, stored: str) -> str | None:
    """Return what became of the text, or None if only markup, spacing or typography differs."""
    before = _words(sent)
    after = _words(stored)
    if "".join(before) == "".join(after):
        return None
    before, after = _without_common_start(before, after)
    # Reversed, the common end is a common start.
    before, after = _without_common_start(before[::-1], after[::-1])
    old = _quoted(before[::-1])
    new = _quoted(after[::-1])
    if not before:
        return f"{new} was added"
    if not after:
        return f"{old} was removed"
    return f"{old} became {new}"


def _words(markup: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text_of(markup))
    return _DASHES.sub("-", text.translate(_PLAIN_PUNCTUATION)).split()


def _without_common_start(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    shared = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        shared += 1
    return first[shared:], second[shared:]


def _quoted(words: list[str]) -> str:
    text = " ".join(words)
    if len(text) > _QUOTED_LENGTH:
        text = f"{text[:_QUOTED_LENGTH]}…"
    return f'"{text}"'
