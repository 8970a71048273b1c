"""Inline HTML as the text, link and line-break nodes of Ghost's editor."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pressonce.destinations.ghost.elements import Element

Node = dict[str, Any]

FORMAT_BITS = {"strong": 1, "em": 2, "s": 4, "u": 8, "code": 16, "sub": 32, "sup": 64, "mark": 128}
SPACES = " \t\n\r\f"  # without the no-break space, which shows
_SAME_AS = {"b": "strong", "i": "em", "del": "s", "strike": "s"}
_RUN_OF_SPACES = re.compile(f"[{SPACES}]+")
# Classes that only WordPress gives a meaning to.
_WORDPRESS_CLASS = re.compile(r"wp-(?:block|element)-\S+|has-alpha-channel-opacity")


class NeedsHtmlCard(Exception):
    """Ghost's own nodes cannot hold all of this markup."""


def container(kind: str, children: list[Node], **properties: Any) -> Node:
    """Return a node that holds others."""
    layout = {"direction": "ltr", "format": "", "indent": 0}
    return {"type": kind, "version": 1, "children": children, **layout, **properties}


def classes_of(element: Element) -> list[str]:
    names = element.attributes.get("class", "").split()
    return [name for name in names if not _WORDPRESS_CLASS.fullmatch(name)]


def allow_only(element: Element, *attributes: str) -> None:
    """Raise `NeedsHtmlCard` if the element has any other attribute that means something."""
    given = set(element.attributes)
    if not classes_of(element):
        given.discard("class")
    if given.difference(attributes):
        raise NeedsHtmlCard


def rich_text(content: Sequence[Element | str]) -> list[Node]:
    """Return the nodes for one paragraph's content. Raises `NeedsHtmlCard`."""
    nodes = list(_nodes(content, 0, is_in_link=False))
    _trim_lines(nodes)
    nodes = _without_empty_texts(nodes)
    _check_nesting(nodes)
    return nodes


def _nodes(content: Sequence[Element | str], bits: int, *, is_in_link: bool) -> Iterator[Node]:
    for child in content:
        if isinstance(child, str):
            text = _RUN_OF_SPACES.sub(" ", html.unescape(child))
            plain = {"detail": 0, "mode": "normal", "style": ""}
            yield {"type": "text", "version": 1, "text": text, "format": bits, **plain}
        elif child.name == "br":
            allow_only(child)
            yield {"type": "linebreak", "version": 1}
        elif child.name == "a" and child.attributes.get("href") and not is_in_link:
            allow_only(child, "href", "rel")
            inner = list(_nodes(child.children, bits, is_in_link=True))
            address = {"url": child.attributes["href"], "rel": child.attributes.get("rel")}
            yield container("link", inner, target=None, title=None, **address)
        else:
            bit = FORMAT_BITS.get(_SAME_AS.get(child.name, child.name))
            if not bit or bit & bits:
                raise NeedsHtmlCard
            allow_only(child)
            yield from _nodes(child.children, bits | bit, is_in_link=is_in_link)


def _trim_lines(nodes: list[Node]) -> None:
    """Take out the spaces at the ends of lines, which a browser hides and the editor would show."""
    leaves = [leaf for node in nodes for leaf in node.get("children", [node])]
    for order, strip in ((leaves, str.lstrip), (leaves[::-1], str.rstrip)):
        is_at_edge = True
        for leaf in order:
            if leaf["type"] == "linebreak":
                is_at_edge = True
            elif is_at_edge:
                leaf["text"] = strip(leaf["text"], " ")
                is_at_edge = not leaf["text"]


def _without_empty_texts(nodes: list[Node]) -> list[Node]:
    for node in nodes:
        if node["type"] == "link":
            node["children"] = _without_empty_texts(node["children"])
            if not node["children"]:
                raise NeedsHtmlCard
    return [node for node in nodes if node.get("text") != ""]


def _check_nesting(nodes: list[Node]) -> None:
    """Ghost may close the wrong tag unless formats that start together also end together."""
    started: list[int] = []
    for node in nodes:
        if node["type"] == "link":
            _check_nesting(node["children"])
            started.clear()
        elif node["type"] == "text":
            bits = node["format"]
            while sum(started) & ~bits:
                if started.pop() & bits:
                    raise NeedsHtmlCard
            if bits != sum(started):
                started.append(bits - sum(started))
