"""TeX and WordPress shortcodes, which another program reads later and Markdown must leave alone."""

import re
from collections.abc import Iterable
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

# The dollar plugin's own inline rule would take a price and a later `$variable` for one formula.
_TEX = re.compile(
    r"""\$\$(?:\\.|[^$`\\]){1,5000}+\$\$
      | (?<![0-9A-Za-z])\$(?!\s)
        (?!\d[\d.,]*+[kKmMB]?[)*_,.;]*+\s+[a-zA-Z*_(\[]{2})    # a price, and then a word
        (?:\\.|(?!\]\(|\*\*|</)[^$`\\]){1,1000}+(?<!\s)\$(?!\d)
      # Exporters also escape plain brackets, so these need a sign of TeX, or a lone symbol.
      | \\\((?:\\[^()]|[^\\`]){1,1000}+\\\)
      | \\\[(?:\\[^\[\]]|[^\\`]){1,5000}+\\\]""",
    re.X | re.S,
)
_SIGN_OF_TEX = re.compile(r"\\[a-zA-Z{]|[=^<>+]|(?<!\\)[_{]|\A\\\[\n|\A\\\([^a-z]*[a-z]?[^a-z]*\Z")
_SHORTCODE = re.compile(
    r"""\[embed\b[^\[\]]*+\][^\s\[\]<>]++\[/embed\]
      | \[(?P<name>latex|katex|math)\][^`]{1,2000}?\[/(?P=name)\]
      | \[[a-zA-Z][\w-]*+(?:\s++[\w-]++)*?\s++[\w-]++=(?:"[^"\]]*+"|[^\[\]"<>`])++\]
      | \[[a-zA-Z][\w-]*+\s++(?:"[^"\]\s]*+"|https?://[^\s\[\]<>]++)\s*+/?\]""",
    re.X,
)
# What WordPress would turn into curly quotes, dashes, an ellipsis, a times sign or a shortcode.
_PRETTIFIED = re.compile(r"""['"`]|(?<=[- ])-(?=[- ])|-(?=-)|\.(?=\.)|(?<=\d)x(?=\d)|\[(?=\w\w)""")

TEX_BLOCKS = ("math_block", "amsmath")


def as_typed_plugin(markdown: MarkdownIt) -> None:
    """Give TeX and shortcodes as text tokens whose `markup` is "tex" or "shortcode"."""
    markdown.use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False)
    markdown.use(amsmath_plugin)
    markdown.inline.ruler.at("math_inline", _tex)
    # A link wins over a shortcode.
    markdown.inline.ruler.after("image", "shortcode", _shortcode)
    markdown.core.ruler.after("text_join", "as_typed", lambda state: _into_text(state.tokens))
    markdown.core.ruler.after("block", "tex_blocks", _restore_dollars)


def tex_html(tex: str) -> str:
    """Return HTML that shows every character of `tex`, even after WordPress's typography."""
    return _PRETTIFIED.sub(lambda found: f"&#{ord(found[0]):03};", escape(tex, quote=False))


def _tex(state: StateInline, silent: bool) -> bool:
    found = _TEX.match(state.src, state.pos, state.posMax)
    if not found or (found[0].startswith("\\") and not _SIGN_OF_TEX.search(found[0])):
        return False
    if not silent:
        _push(state, "tex", found[0])
    state.pos = found.end()
    return True


def _shortcode(state: StateInline, silent: bool) -> bool:
    # In silent mode the parser is counting the brackets of a link's text.
    found = None if silent else _SHORTCODE.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    _push(state, "shortcode", found[0])
    state.pos = found.end()
    return True


def _push(state: StateInline, markup: str, content: str) -> None:
    token = state.push("as_typed", "", 0)
    token.markup = markup
    token.content = content


def _into_text(tokens: Iterable[Token]) -> None:
    """Anchors and alt text are made of text tokens. Any sooner, neighbours would merge with it."""
    for token in tokens:
        if token.type == "as_typed":
            token.type = "text"
        _into_text(token.children or ())


def _restore_dollars(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "math_block":
            token.content = f"$${token.content}$$"
