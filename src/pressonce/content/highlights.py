"""Obsidian's ==highlight==, for which markdown-it-py has no plugin."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# Whole words on one line, so that comparisons such as a==b or a == b stay text.
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=[^\s=])([^\n=]{1,1000})(?<=\S)==(?![\w=])")


def highlights_plugin(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("emphasis", "highlight", _highlight)


def _highlight(state: StateInline, silent: bool) -> bool:
    found = _HIGHLIGHT.match(state.src, state.pos, state.posMax)
    # An odd backtick would open a piece of code that the closing signs are part of.
    if not found or found[1].count("`") % 2:
        return False
    if not silent:
        end_of_text = state.posMax
        state.pos, state.posMax = found.span(1)
        state.push("mark_open", "mark", 1)
        state.md.inline.tokenize(state)
        state.push("mark_close", "mark", -1)
        state.posMax = end_of_text
    state.pos = found.end()
    return True
