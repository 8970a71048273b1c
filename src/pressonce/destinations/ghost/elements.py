"""HTML as a tree whose elements know their own markup, so that each can be sent as written."""

import re
from collections import Counter
from dataclasses import dataclass, field

from pressonce.content.addresses import ATTRIBUTE, attributes_of
from pressonce.content.markup import BLOCK_TAGS, HTML_TOKEN

COMMENT = "#comment"
BLOCK = re.compile(rf"(?!br$)(?:{BLOCK_TAGS})")
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")


@dataclass(slots=True)
class Element:
    """An element or a comment, which lies at `markup[start:end]`. Its texts are still escaped."""

    name: str
    start: int
    end: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Element | str] = field(default_factory=list)


def parse(markup: str) -> list[Element | str]:
    """Return the top-level elements and texts. An end tag that closes nothing is passed over."""
    root = Element("", 0, len(markup))
    stack = [root]
    open_names: Counter[str] = Counter()

    def close(name: str, end: int) -> None:
        while open_names[name]:
            closed = stack.pop()
            closed.end = end
            open_names[closed.name] -= 1
            if closed.name == name:
                return

    position = 0
    for token in HTML_TOKEN.finditer(markup):
        if token.start() > position:
            stack[-1].children.append(markup[position : token.start()])
        position = token.end()
        name = (token["name"] or token["raw"] or COMMENT).lower()
        if token["slash"]:
            close(name, token.end())
            continue
        if stack[-1].name == "p" and BLOCK.fullmatch(name):  # its end tag is optional
            close("p", token.start())

        element = Element(name, token.start(), token.end(), _attributes(token))
        stack[-1].children.append(element)
        if token["name"] and not _VOID.fullmatch(name):
            element.end = len(markup)
            stack.append(element)
            open_names[name] += 1
    if position < len(markup):
        stack[-1].children.append(markup[position:])
    return root.children


def _attributes(token: re.Match[str]) -> dict[str, str]:
    if token["raw"]:
        markup = token.string[token.end("raw") : token.end()].partition(">")[0]
    elif token["name"]:
        markup = token.string[token.end("name") : token.end()]
    else:
        return {}
    without_value = [found[0].lower() for found in ATTRIBUTE.finditer(markup) if not found["name"]]
    return dict.fromkeys(without_value, "") | attributes_of(markup)
