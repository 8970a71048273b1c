"""Refusing Markdown that the parser would cut short, or that would exhaust the stack or memory."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from pressonce.content.markup import UnreadableBody

MAX_DEPTH = 82  # a list takes two levels, and a quote or an emphasis one
MAX_TOKENS = 300_000
MAX_LINK_TEXT = 10_000_000  # characters in the addresses and titles of all links

_TOO_DEEP = "Lists, quotes, brackets or emphasis are nested too deeply. Use at most 40 levels."
_TOO_MANY = "The Markdown has too many elements for one post. Split it."
_TOO_LONG = "The links come to over 10 MB once their references are filled in. Use fewer."


def limits_plugin(markdown: MarkdownIt) -> None:
    """Add the limits. Use it last, so that its checks come before every other rule."""
    # At this depth the parser drops the rest of the text in silence, so it must never get there.
    markdown.options["maxNesting"] = MAX_DEPTH + 10
    block_rules = markdown.block.ruler
    block_rules.before(block_rules.get_all_rules()[0], "limits", _check_block)
    inline_rules = markdown.inline.ruler
    inline_rules.before(inline_rules.get_all_rules()[0], "limits", _check_paragraph)
    markdown.core.ruler.at("inline", _parse_inline)
    markdown.core.ruler.push("limits", _check_expansion)


def _check_block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    if state.level > MAX_DEPTH:
        raise UnreadableBody(_TOO_DEEP, line + 1)
    if len(state.tokens) > MAX_TOKENS:
        raise UnreadableBody(_TOO_MANY, line + 1)
    return False


def _check_paragraph(state: StateInline, silent: bool) -> bool:
    # Each bracket that is still open is a level, and makes the search for links slower.
    if state.level > MAX_DEPTH:
        raise UnreadableBody(_TOO_DEEP, state.env["line"])
    if len(state.tokens) > MAX_TOKENS:
        raise UnreadableBody(_TOO_MANY, state.env["line"])
    return False


def _parse_inline(state: StateCore) -> None:
    """Do what the parser's own rule does, but stop as soon as there are too many tokens."""
    count = len(state.tokens)
    for token in state.tokens:
        if token.type != "inline":
            continue
        state.env["line"] = _line_of(token)
        token.children = state.md.inline.parse(token.content, state.md, state.env, [])
        count += len(token.children)
        if count > MAX_TOKENS:
            raise UnreadableBody(_TOO_MANY, _line_of(token))


def _check_expansion(state: StateCore) -> None:
    # Until it is rendered, every use of a reference shares one copy of its address.
    link_text = 0
    for token in state.tokens:
        for child, depth in _descendants(token):
            if depth > MAX_DEPTH:
                raise UnreadableBody(_TOO_DEEP, _line_of(token))
            link_text += sum(len(str(value)) for value in child.attrs.values())
        if link_text > MAX_LINK_TEXT:
            raise UnreadableBody(_TOO_LONG, _line_of(token))


def _descendants(parent: Token, depth: int = 0) -> list[tuple[Token, int]]:
    """Return the tokens inside `parent`, those of an image's description too, with their depth."""
    found = []
    for child in parent.children or ():
        depth += child.nesting
        found.append((child, depth))
        found += _descendants(child, depth + 1)
    return found


def _line_of(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1
