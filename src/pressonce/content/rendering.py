"""Markdown tokens to HTML, with text escaped so that WordPress shows it as it was meant."""

import re
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token
lazy from rich.emoji import Emoji, NoEmoji

from pressonce.content.as_typed import TEX_BLOCKS, tex_html

_EMOJI_NAME = re.compile(r"(?<![\w/]):([a-z0-9_+-]+):(?![\w/])")
# Highlighters read a class name only as far as its first sign.
_LANGUAGE_NAMES = {"c++": "cpp", "c#": "csharp", "f#": "fsharp", "q#": "qsharp"}
_LANGUAGE = re.compile(r"\{? *\.?([A-Za-z0-9][A-Za-z0-9_+#-]*)")


def rendering_plugin(markdown: MarkdownIt) -> None:
    """Replace the rules that render text, code and TeX."""
    markdown.add_render_rule("text", _text)
    markdown.add_render_rule("code_inline", _code_span)
    markdown.add_render_rule("fence", _code_block)
    markdown.add_render_rule("code_block", _code_block)
    for name in TEX_BLOCKS:
        markdown.add_render_rule(name, _tex_block)


def code_html(text: str) -> str:
    """WordPress would run a shortcode, or embed a lone URL, even inside code."""
    escaped = escape(text, quote=False).replace("[", "&#91;")
    # The two slashes of a URL that starts a line.
    return re.sub(r"(?m)^([^\S\n]*https?:)//", r"\1&#47;&#47;", escaped)


def language_class(info: str) -> str | None:
    """Return the class for the language that is named after a fence, if one is."""
    found = _LANGUAGE.match(info.strip())
    if not found:
        return None
    return f"language-{_LANGUAGE_NAMES.get(found[1].lower(), found[1])}"


def _text(renderer: object, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    token = tokens[index]
    if token.markup == "tex":
        return tex_html(token.content)
    if token.markup == "shortcode":
        return escape(token.content, quote=False)
    return escapeHtml(_EMOJI_NAME.sub(_emoji, token.content))


def _emoji(name: re.Match[str]) -> str:
    with suppress(NoEmoji):
        return str(Emoji(name[1]))
    return name[0]


def _code_span(renderer: object, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return f"<code>{code_html(tokens[index].content)}</code>"


def _code_block(renderer: object, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    language = language_class(tokens[index].info)
    attribute = f' class="{language}"' if language else ""
    return f"<pre><code{attribute}>{code_html(tokens[index].content)}</code></pre>\n"


def _tex_block(renderer: object, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return f"<p>{tex_html(tokens[index].content)}</p>\n"
