"""A body as the document that Ghost's editor, Lexical, stores.

Ghost can convert HTML itself, but drops or reorders what its editor has no node for. So each
top-level block becomes a native node only if that holds all of it, and otherwise an HTML card.
"""

import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pressonce.content.markup import HTML_TOKEN, closers, with_unix_line_ends
from pressonce.destinations.ghost.elements import BLOCK, Element, parse
from pressonce.destinations.ghost.rendering import HeadingIds, html_of, html_of_text
from pressonce.destinations.ghost.rich_text import (
    SPACES,
    NeedsHtmlCard,
    Node,
    allow_only,
    classes_of,
    container,
    rich_text,
)
from pressonce.destinations.simple import Post

_CARD_START = re.compile(r"<!--\s*kg-card-begin:\s?html\s*-->")
_CARD_END = re.compile(r"<!--\s*kg-card-end:\s?html\s*-->")
_PAYWALL = re.compile(r"<!--\s*members-only\s*-->")
_DEEPEST_LIST = 10

Content = Sequence[Element | str]


def body_fields(body: str, post: Post | None) -> dict[str, str]:
    """Return the fields that give this post, or a new one, the body."""
    nodes = nodes_of(body)
    if post and post.raw.get("mobiledoc"):
        # Ghost 5 silently drops a Lexical document that is sent for a post from its old editor.
        one_card = {"cards": [["html", {"html": html_of(nodes)}]], "sections": [[10, 0]]}
        document = {"version": "0.3.1", "atoms": [], "markups": [], **one_card}
        return {"mobiledoc": json.dumps(document)}
    return {"lexical": json.dumps({"root": container("root", nodes)})}


def nodes_of(body: str) -> list[Node]:
    """Return a node for each top-level block of the body."""
    return _Converter(_without_comments(with_unix_line_ends(body))).nodes()


def _without_comments(body: str) -> str:
    """An HTML card would put them in the page's source. Those that speak to Ghost stay."""

    def kept(token: re.Match[str]) -> str:
        if _PAYWALL.fullmatch(token[0]):
            return "<!--members-only-->"  # on a page, Ghost looks for just this spelling
        is_card_edge = _CARD_START.fullmatch(token[0]) or _CARD_END.fullmatch(token[0])
        return token[0] if token["name"] or token["raw"] or is_card_edge else ""

    return HTML_TOKEN.sub(kept, body)


class _Converter:
    def __init__(self, body: str) -> None:
        self._body = body
        self._heading_ids = HeadingIds()

    def nodes(self) -> list[Node]:
        return [self._node(block) for block in self._blocks() if _without_spaces(block)]

    def _blocks(self) -> Iterator[Content]:
        """Yield each block element alone, each run of inline content, and each given card."""
        run: list[Element | str] = []
        is_in_card = False
        for item in parse(self._body):
            markup = self._markup([item])
            if _CARD_START.fullmatch(markup):
                yield run
                run = [item]
                is_in_card = True
            elif _CARD_END.fullmatch(markup):
                yield run
                run = []
                is_in_card = False
            elif is_in_card or isinstance(item, str):
                run.append(item)
            elif BLOCK.fullmatch(item.name) or _PAYWALL.fullmatch(markup):
                yield run
                yield [item]
                run = []
            else:
                run.append(item)
        yield run

    def _markup(self, content: Content) -> str:
        return "".join(
            item if isinstance(item, str) else self._body[item.start : item.end] for item in content
        )

    def _node(self, block: Content) -> Node:
        with suppress(NeedsHtmlCard):
            return self._native(block)
        if _CARD_START.fullmatch(self._markup(block[:1])):
            block = block[1:]
        markup = self._markup(block).strip(SPACES)
        return _card("html", html=markup + closers(markup))

    def _native(self, block: Content) -> Node:
        element = _only_element(block)
        if not element:
            return _paragraph(block)
        if _PAYWALL.fullmatch(self._markup(block)):
            return _card("paywall")
        match element.name:
            case "p":
                allow_only(element)
                return _paragraph(element.children)
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                return self._heading(element)
            case "ul" | "ol":
                return _list(element, indent=0)
            case "blockquote":
                return _quote(element)
            case "pre":
                return _code(element)
            case "figure":
                return _figure(element)
            case "hr":
                allow_only(element)
                return _card("horizontalrule")
            case "iframe" if element.attributes.get("src", "").startswith("https://"):
                markup = self._markup([element])
                return _card("embed", url=element.attributes["src"], html=markup, metadata={})
        return _paragraph(block)

    def _heading(self, element: Element) -> Node:
        """Ghost makes the id from the words, so links to any other id need an HTML card."""
        allow_only(element, "id")
        heading = container("heading", rich_text(element.children), tag=element.name)
        if element.attributes.get("id") not in (None, self._heading_ids.peek(heading)):
            raise NeedsHtmlCard
        self._heading_ids.take(heading)
        return heading


def _card(kind: str, **properties: object) -> Node:
    return {"type": kind, "version": 1, **properties}


def _without_spaces(content: Content) -> Content:
    return [item for item in content if not isinstance(item, str) or item.strip(SPACES)]


def _only_element(content: Content) -> Element | None:
    match _without_spaces(content):
        case [Element() as element]:
            return element
    return None


def _paragraph(content: Content) -> Node:
    with suppress(NeedsHtmlCard):
        return _image(content)
    return container("paragraph", rich_text(content))


def _quote(element: Element) -> Node:
    """Ghost's quote is a single paragraph."""
    allow_only(element)
    inner = _only_element(element.children)
    if inner and inner.name == "p":
        allow_only(inner)
        element = inner
    return container("quote", rich_text(element.children))


def _list(element: Element, *, indent: int) -> Node:
    """Ghost's items hold one line of text, and then at most a list."""
    allow_only(element, "start")
    start = element.attributes.get("start", "1")
    if indent > _DEEPEST_LIST or not re.fullmatch("[0-9]{1,9}", start):
        raise NeedsHtmlCard

    items = []
    for number, item in enumerate(_without_spaces(element.children), int(start)):
        if isinstance(item, str) or item.name != "li" or not _without_spaces(item.children):
            raise NeedsHtmlCard
        allow_only(item)
        line = item.children
        last = _without_spaces(line)[-1]
        sublists = []
        if isinstance(last, Element) and last.name in ("ul", "ol"):
            line = [child for child in line if child is not last]
            sublists = [_list(last, indent=indent + 1)]
        items.append(container("listitem", rich_text(line), value=number, indent=indent))
        if sublists:  # the editor keeps a list in an item of its own
            items.append(container("listitem", sublists, value=number + 1, indent=indent))
    kind = "number" if element.name == "ol" else "bullet"
    return container("list", items, listType=kind, start=int(start), tag=element.name)


def _code(element: Element) -> Node:
    code = _only_element(element.children)
    if not code or code.name != "code" or len(element.children) > 1:
        raise NeedsHtmlCard
    allow_only(element, "class")
    allow_only(code, "class")
    classes = " ".join(classes_of(element) + classes_of(code))
    match code.children:
        case [str() as text] if text.strip() and re.fullmatch(r"(language-\S+)?", classes):
            language = classes.removeprefix("language-")
            return _card("codeblock", code=html.unescape(text), language=language, caption="")
    raise NeedsHtmlCard


def _figure(element: Element) -> Node:
    allow_only(element)
    match _without_spaces(element.children):
        case [picture, Element(name="figcaption") as caption]:
            allow_only(caption)
            return _image([picture]) | {"caption": html_of_text(rich_text(caption.children))}
    return _image(element.children)


def _image(content: Content) -> Node:
    """Return the card for an image that stands alone, in a link or not."""
    element = _only_element(content)
    href = ""
    if element and element.name == "a":
        allow_only(element, "href")
        href = element.attributes.get("href", "")
        element = _only_element(element.children)
    if not element or element.name != "img" or not element.attributes.get("src"):
        raise NeedsHtmlCard
    allow_only(element, "src", "alt", "title")
    texts = {name: element.attributes.get(name, "") for name in ("src", "alt", "title")}
    return _card("image", href=href, caption="", cardWidth="regular", **texts)
