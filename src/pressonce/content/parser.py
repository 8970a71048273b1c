"""The Markdown parser."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": 100})
    return markdown.enable(["table", "strikethrough"]).use(footnote_plugin)


def parse_blocks(source: str) -> list[Token]:
    """Return the blocks in the order of the source, with their inline content unparsed."""
    tokens: list[Token] = []
    parser().block.parse(source, parser(), {}, tokens)
    return tokens
