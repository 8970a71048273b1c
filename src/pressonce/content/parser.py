"""The Markdown parser: CommonMark, what GitHub adds to it, and limits."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from pressonce.content.as_typed import as_typed_plugin
from pressonce.content.github import github_plugin
from pressonce.content.highlights import highlights_plugin
from pressonce.content.links import wiki_links_plugin
from pressonce.content.parser_limits import limits_plugin
from pressonce.content.rendering import rendering_plugin


@cache
def parser() -> MarkdownIt:
    """Return the parser. Its `parse` raises UnreadableBody for a text that is over a limit."""
    markdown = MarkdownIt("commonmark")
    markdown.use(footnote_plugin)
    markdown.use(as_typed_plugin)
    markdown.use(github_plugin)
    markdown.use(highlights_plugin)
    markdown.use(wiki_links_plugin)
    markdown.use(rendering_plugin)
    markdown.use(limits_plugin)
    return markdown


def parse_blocks(source: str) -> list[Token]:
    """Return the blocks in the order of the source, with their inline content unparsed."""
    tokens: list[Token] = []
    parser().block.parse(source, parser(), {}, tokens)
    return tokens
