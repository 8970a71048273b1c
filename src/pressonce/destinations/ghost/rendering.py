"""The HTML that Ghost will draw from our nodes, as far as `shown_digest` can tell.

A write's note says what the body will be, so that a person's edit can be told from our own even
if the reply is lost. Were this wrong, the next update with no record would be a conflict.
"""

import re
from collections import Counter
from html import escape
from urllib.parse import quote

from pressonce.destinations.ghost.rich_text import FORMAT_BITS, Node

_NOT_IN_AN_ID = re.compile(r"""[][!"#$%&'()*+,./:;<=>?@\\^_{|}~]""")


class HeadingIds:
    """The ids that Ghost gives the headings of one post, in turn."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def peek(self, heading: Node) -> str:
        """Return the id that this heading would get if it came next."""
        slug = _slug_of(heading)
        return f"{slug}-{self._uses[slug]}" if self._uses[slug] else slug

    def take(self, heading: Node) -> str:
        """Return the id of the heading that comes next."""
        heading_id = self.peek(heading)
        self._uses[_slug_of(heading)] += 1
        return heading_id


def html_of(nodes: list[Node]) -> str:
    """Return the HTML of a document's top-level nodes."""
    heading_ids = HeadingIds()
    return "".join(_block(node, heading_ids) for node in nodes)


def html_of_text(nodes: list[Node]) -> str:
    """Return the HTML of text, link and line-break nodes."""
    return "".join(map(_inline, nodes))


def _slug_of(heading: Node) -> str:
    leaves = [leaf for node in heading["children"] for leaf in node.get("children", [node])]
    text = "".join(leaf.get("text", "\n") for leaf in leaves)
    words = _NOT_IN_AN_ID.sub("", text.strip().lower())
    return quote(re.sub("^-|-{2,}|-$", "", re.sub(r"\s+", "-", words)))


def _tag(name: str, inner: str, **attributes: str | None) -> str:
    written = [f' {key}="{escape(value)}"' for key, value in attributes.items() if value]
    return f"<{name}{''.join(written)}>{inner}</{name}>"


def _block(node: Node, heading_ids: HeadingIds) -> str:
    match node["type"]:
        case "paragraph":
            return _tag("p", html_of_text(node["children"]))
        case "quote":
            return _tag("blockquote", html_of_text(node["children"]))
        case "heading":
            inner = html_of_text(node["children"])
            return f'<{node["tag"]} id="{heading_ids.take(node)}">{inner}</{node["tag"]}>'
        case "list":
            return _list(node)
        case "codeblock":
            language = node["language"] and f"language-{node['language']}"
            return _tag("pre", _tag("code", escape(node["code"]), **{"class": language}))
        case "image":
            return _image(node)
        case "embed":
            return f'<figure class="kg-card kg-embed-card">{node["html"]}</figure>'
        case "horizontalrule":
            return "<hr>"
        case "paywall":
            return "<!--members-only-->"
    return f"\n<!--kg-card-begin: html-->\n{node['html']}\n<!--kg-card-end: html-->\n"


def _inline(node: Node) -> str:
    if node["type"] == "linebreak":
        return "<br>"
    if node["type"] == "link":
        return _tag("a", html_of_text(node["children"]), href=node["url"], rel=node["rel"])
    markup = escape(node["text"], quote=False)
    for name, bit in FORMAT_BITS.items():
        if node["format"] & bit:
            markup = _tag(name, markup)
    return markup


def _list(node: Node) -> str:
    items: list[str] = []
    for item in node["children"]:
        match item["children"]:
            case [{"type": "list"} as sublist]:
                items[-1] += _list(sublist)
            case line:
                items.append(html_of_text(line))
    start = None if node["start"] == 1 else str(node["start"])
    return _tag(node["tag"], "".join(_tag("li", item) for item in items), start=start)


def _image(node: Node) -> str:
    texts = " ".join(f'{name}="{escape(node[name])}"' for name in ("src", "alt", "title"))
    inner = f'<img {texts} class="kg-image" loading="lazy">'
    classes = "kg-card kg-image-card"
    if node["href"]:
        inner = _tag("a", inner, href=node["href"])
    if node["caption"]:
        inner += _tag("figcaption", node["caption"])
        classes += " kg-card-hascaption"
    return f'<figure class="{classes}">{inner}</figure>'
