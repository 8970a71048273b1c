"""Markdown to HTML, exactly as WordPress's block editor saves it, so it opens with no warning."""

import json
import re
from collections.abc import Iterable
from html import escape
from typing import Any

from markdown_it.tree import SyntaxTreeNode as Node

from pressonce.content.as_typed import TEX_BLOCKS
from pressonce.content.dialects import without_comments, without_raw_tags
from pressonce.content.markup import BLOCK_TAGS, closers, text_of
from pressonce.content.parser import parser
from pressonce.content.rendering import code_html, language_class

_DEEPEST = 1000  # characters of end tags
# The start or end tag of a block-level element other than <br>.
_BLOCK_TAG = re.compile(rf"</?(?!br\b)(?:{BLOCK_TAGS})\b", re.I)
# An address that WordPress shows as a player or a card, if it stands alone and is not a link.
_EMBEDDED = re.compile(
    r"""https?://(?:[\w-]+\.)?(?:youtu\.be|dai\.ly|flic\.kr|wordpress\.tv|bsky\.app
      |(?:youtube|vimeo|dailymotion|videopress|ted|tiktok|twitter|x|reddit|tumblr|flickr|imgur
         |spotify|soundcloud|mixcloud|speakerdeck|scribd|kickstarter)\.com)/\S+
      | https?://\S+\.(?:mp3|m4a|ogg|wav|flac|mp4|m4v|webm|ogv)""",
    re.X,
)


def to_blocks(source: str) -> str:
    """Return the HTML, less comments. Raises UnreadableBody if it cannot be read whole."""
    visible = without_raw_tags(without_comments(source))
    return _blocks(Node(parser().parse(visible)).children)


def split_heading(source: str) -> tuple[str | None, str]:
    """The text of the heading that the document opens with, if it does, and the rest."""
    lines = without_comments(source).lstrip("\n").split("\n")
    tokens = parser().parse("\n".join(lines[:3]))
    if not (tokens and tokens[0].type == "heading_open" and tokens[0].map):
        return None, source
    heading = parser().renderInline(without_raw_tags(tokens[1].content))
    title = " ".join(text_of(heading).split())
    first_line_after = tokens[0].map[1]
    return title, "\n".join(lines[first_line_after:])


def _blocks(nodes: Iterable[Node]) -> str:
    blocks: list[str] = []
    raw: list[str] = []
    end_tags = ""
    for node in nodes:
        if not raw and node.type != "html_block":
            convert = _BLOCKS.get(node.type, _no_block)
            blocks.append(convert(node) or _as_html(_render(node)))
            continue
        # An element such as <details> may span Markdown, and the editor wants it in one block.
        raw.append(_render(node))
        open_elements = re.findall(r"</(.+?)>", end_tags)  # the name in each end tag
        start_tags = "".join(f"<{name}>" for name in reversed(open_elements))
        end_tags = closers(start_tags + raw[-1])
        if not end_tags or len(end_tags) > _DEEPEST:
            blocks.append(_as_html("\n".join(raw)))
            raw = []
            end_tags = ""
    if raw:
        blocks.append(_as_html("\n".join(raw)))
    return "\n\n".join(blocks)


def _no_block(node: Node) -> None:
    return None


def _block(name: str, inner: str, **attributes: Any) -> str:
    given = {key: value for key, value in attributes.items() if value is not None}
    settings = f"{json.dumps(given, separators=(',', ':'))} " if given else ""
    return f"<!-- wp:{name} {settings}-->\n{inner}\n<!-- /wp:{name} -->"


def _render(*nodes: Node) -> str:
    markdown = parser()
    tokens = [token for node in nodes for token in node.to_tokens()]
    return str(markdown.renderer.render(tokens, markdown.options, {})).strip()


def _as_html(markup: str) -> str:
    """For whatever has no block of its own."""
    if markup.replace(" ", "") == "<!--more-->":
        return _block("more", "<!--more-->")
    if "<!-- wp:" in markup or "<!-- /wp:" in markup:
        return markup
    return _block("html", markup + closers(markup))


def _rich_text(node: Node) -> str | None:
    """A node's inline content, unless it has raw HTML that the editor would rearrange."""
    text = _render(*node.children)
    is_raw = any(
        child.type == "html_inline" for inline in node.children for child in inline.children
    )
    if not is_raw:
        return text
    if _BLOCK_TAG.search(text):
        return None
    return text + closers(text)


def _paragraph(node: Node) -> str | None:
    text = _rich_text(node)
    if text is None:
        return None
    inline = node.children[0]
    if [child.type for child in inline.children] == ["image"]:
        return _figure(inline.children[0])
    if _EMBEDDED.fullmatch(inline.content):
        text = escape(inline.content)
    return _block("paragraph", f"<p>{text}</p>")


def _figure(image: Node) -> str:
    """An image that stands by itself has its title as its caption."""
    title = str(image.attrs.pop("title", ""))
    inner = _render(image)
    if title:
        inner += f'<figcaption class="wp-element-caption">{code_html(title)}</figcaption>'
    return _block("image", f'<figure class="wp-block-image">{inner}</figure>')


def _heading(node: Node) -> str | None:
    text = _rich_text(node)
    if not text:
        return None
    anchor = f' id="{node.attrs["id"]}"' if "id" in node.attrs else ""
    heading = f'<{node.tag} class="wp-block-heading"{anchor}>{text}</{node.tag}>'
    return _block("heading", heading, level=int(node.tag[1]))


def _list(node: Node) -> str | None:
    items = []
    for item in node.children:
        block = _list_item(item)
        if block is None:
            return None
        items.append(block)
    start = node.attrs.get("start")
    opening = f'<ol start="{start}">' if start is not None else f"<{node.tag}>"
    return _block(
        "list",
        f"{opening}{''.join(items)}</{node.tag}>",
        ordered=node.tag == "ol" or None,
        start=start,
    )


def _list_item(node: Node) -> str | None:
    """The editor's items hold one paragraph, and then only nested lists."""
    if not node.children or node.children[0].type != "paragraph":
        return None
    content = _rich_text(node.children[0])
    if content is None:
        return None
    for child in node.children[1:]:
        nested = _list(child) if child.type.endswith("_list") else None
        if nested is None:
            return None
        content += nested
    return _block("list-item", f"<li>{content}</li>")


def _quote(node: Node) -> str:
    alert = node.attrs.get("class")
    classes = f"wp-block-quote {alert or ''}".strip()
    quote = f'<blockquote class="{classes}">{_blocks(node.children)}</blockquote>'
    return _block("quote", quote, className=alert)


def _tex(node: Node) -> str:
    return _block("paragraph", _render(node))


def _fence(node: Node) -> str:
    name = language_class(node.info)
    classes = f"wp-block-code {name or ''}".strip()
    code = code_html(node.content.removesuffix("\n"))
    return _block("code", f'<pre class="{classes}"><code>{code}</code></pre>', className=name)


def _table(node: Node) -> str:
    def cell(each: Node) -> str:
        side = str(each.attrs.get("style", "")).removeprefix("text-align:")
        aligned = f' class="has-text-align-{side}" data-align="{side}"' if side else ""
        return f"<{each.tag}{aligned}>{_render(*each.children)}</{each.tag}>"

    def part(each: Node) -> str:
        rows = "".join(f"<tr>{''.join(map(cell, row.children))}</tr>" for row in each.children)
        return f"<{each.tag}>{rows}</{each.tag}>"

    table = f"<table>{''.join(map(part, node.children))}</table>"
    return _block("table", f'<figure class="wp-block-table">{table}</figure>', hasFixedLayout=False)


def _rule(node: Node) -> str:
    return _block("separator", '<hr class="wp-block-separator has-alpha-channel-opacity"/>')


_BLOCKS = {
    "paragraph": _paragraph,
    "heading": _heading,
    "bullet_list": _list,
    "ordered_list": _list,
    "blockquote": _quote,
    "fence": _fence,
    "code_block": _fence,
    "table": _table,
    "hr": _rule,
    **dict.fromkeys(TEX_BLOCKS, _tex),
}
