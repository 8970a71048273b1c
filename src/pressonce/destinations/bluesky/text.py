"""From an article's HTML to a post's text and links."""

from __future__ import annotations

import re
from typing import Any

import regex
from bs4 import BeautifulSoup

from pressonce.content.markup import BLOCK_TAGS
from pressonce.errors import Failed
from pressonce.model.article import Article

MOST_GRAPHEMES, MOST_BYTES = 300, 3000
# Control characters, which no article can hold, stand around each link until its place in the text is known.
_LINK = re.compile(
    r"\x01(?P<uri>.*?)\x02(?P<shown>.*?)\x03|(?P<bare>https?://[^\s\x01]*[^\s\x01.,;:!?)\"'])", re.S
)


def rich_text(article: Article) -> dict[str, Any]:
    """The body's text, or the title where the body has none. Links are placed by their UTF-8 bytes."""
    marked, text, facets, position = _flatten(article.html) or article.title, "", [], 0
    for link in _LINK.finditer(marked):
        text += marked[position : link.start()]
        start, position = len(text.encode()), link.end()
        text += link["bare"] or link["shown"]
        feature = {"$type": "app.bsky.richtext.facet#link", "uri": link["bare"] or link["uri"]}
        facets.append(
            {"index": {"byteStart": start, "byteEnd": len(text.encode())}, "features": [feature]}
        )
        if start > MOST_BYTES:
            break
    text += marked[position:]
    if len(text.encode()) > MOST_BYTES or len(regex.findall(r"\X", text)) > MOST_GRAPHEMES:
        raise Failed(
            f"The text is over Bluesky's limit of {MOST_GRAPHEMES} characters. Nothing was sent. Shorten it."
        )
    return {"text": text, "facets": facets} if facets else {"text": text}


def _flatten(html: str) -> str:
    soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for link in soup.find_all("a", href=re.compile("^https?://")):
        if shown := " ".join(link.get_text().split()):
            link.replace_with(f"\x01{link['href']}\x02{shown}\x03")
    for element in soup.find_all(re.compile(f"^({BLOCK_TAGS})$")):
        element.insert_after("\n" if element.name in ("br", "li") else "\n\n")
    lines = (" ".join(line.split()) for line in soup.get_text().split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
