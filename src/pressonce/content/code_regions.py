"""Where a body shows code, in which comments and template tags are only examples."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

lazy from pressonce.content.parser import parse_blocks

# Where code may start: a run of backticks, or an element that keeps its content as it is.
CODE_START = r"`+|<(?:pre|code|script|style|textarea)(?=[\s>])"


class CodeRegions:
    """Answers questions about positions in one Markdown or HTML text."""

    def __init__(self, text: str, *, is_html: bool) -> None:
        self._text = text
        self._unclosed_elements: set[str] = set()
        # The start, end and token type of each block that holds no other block, in order.
        self._blocks = [] if is_html else _leaf_blocks(text)

    def block_end(self, position: int) -> int | None:
        """Return the end of the fenced or indented code that holds `position`, if any does."""
        _, end, kind = self._block_at(position)
        return end if kind in ("fence", "code_block") else None

    def opens_html_block(self, position: int) -> bool:
        """Whether `position` is the first character of a block of HTML in Markdown."""
        start, _, kind = self._block_at(position)
        return kind == "html_block" and start == position

    def span_end(self, start: int, opening: str) -> int | None:
        """Return the end of the code that `opening`, a match of CODE_START, begins, if it does."""
        if opening.startswith("<"):
            return self._element_end(start, opening[1:].lower())
        _, paragraph_end, kind = self._block_at(start)
        if kind != "inline":
            return None
        runs = self._backtick_runs[len(opening)]
        following = bisect_right(runs, start)
        if following < len(runs) and runs[following] < paragraph_end:
            return runs[following] + len(opening)
        return None

    def _element_end(self, start: int, name: str) -> int | None:
        if name in self._unclosed_elements:
            return None
        end_tag = re.compile(rf"</{name}\s*>", re.I).search(self._text, start)
        if end_tag is None:
            self._unclosed_elements.add(name)
            return None
        _, paragraph_end, kind = self._block_at(start)
        if kind == "inline" and end_tag.start() > paragraph_end:
            return None
        return end_tag.end()

    def _block_at(self, position: int) -> tuple[int, int, str]:
        index = bisect_right(self._blocks, position, key=lambda block: block[0]) - 1
        if index >= 0 and position < self._blocks[index][1]:
            return self._blocks[index]
        return position, position, ""

    @cached_property
    def _backtick_runs(self) -> dict[int, list[int]]:
        """Where each run of backticks starts, by its length."""
        runs = defaultdict(list)
        for run in re.finditer("`+", self._text):
            runs[len(run[0])].append(run.start())
        return runs


def _leaf_blocks(markdown: str) -> list[tuple[int, int, str]]:
    line_starts = [0, *(end.end() for end in re.finditer("\n", markdown)), len(markdown)]
    blocks = []
    for token in parse_blocks(markdown):
        if token.map and token.type in ("fence", "code_block", "html_block", "inline"):
            first, after_last = token.map
            blocks.append((line_starts[first], line_starts[after_last], token.type))
    return blocks
