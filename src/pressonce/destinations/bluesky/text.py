"""From an article's HTML to a post's text and links."""

import re
from typing import Any

import regex
from bs4 import BeautifulSoup

from pressonce.content.markup import BLOCK_TAGS
from pressonce.errors import Failed
from pressonce.model.article import Article

MAX_GRAPHEMES = 300
MAX_BYTES = 3000
# Control characters, which no article can hold, stand around each link until its place in the
# text is known.
_LINK = re.compile(
    r"\x01(?P<uri>.*?)\x02(?P<shown>.*?)\x03|(?P<bare>https?://[^\s\x01]*[^\s\x01.,;:!?)\"'])", re.S
)


def rich_text(article: Article) -> dict[str, Any]:
    """Return a post's `text` and `facets`, from the body, or the title if the body has no text.

    Raises `Failed` if the text is too long for a post.
    """
    source = _flatten(article.html) or article.title
    text = ""
    facets = []
    position = 0
    for link in _LINK.finditer(source):
        text += source[position : link.start()]
        position = link.end()
        # Bluesky places links by their UTF-8 bytes.
        start = len(text.encode())
        text += link["bare"] or link["shown"]
        index = {"byteStart": start, "byteEnd": len(text.encode())}
        feature = {"$type": "app.bsky.richtext.facet#link", "uri": link["bare"] or link["uri"]}
        facets.append({"index": index, "features": [feature]})
        if start > MAX_BYTES:  # it is refused below, so the other links need no work
            break
    text += source[position:]

    if len(text.encode()) > MAX_BYTES or len(regex.findall(r"\X", text)) > MAX_GRAPHEMES:
        raise Failed(
            f"The text is over Bluesky's limit of {MAX_GRAPHEMES} characters. "
            "Nothing was sent. Shorten it."
        )
    if facets:
        return {"text": text, "facets": facets}
    return {"text": text}


def _flatten(html: str) -> str:
    soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for link in soup.find_all("a", href=re.compile("^https?://")):
        shown = " ".join(link.get_text().split())
        if shown:
            link.replace_with(f"\x01{link['href']}\x02{shown}\x03")
    for element in soup.find_all(re.compile(f"^({BLOCK_TAGS})$")):
        element.insert_after("\n" if element.name in ("br", "li") else "\n\n")
    lines = (" ".join(line.split()) for line in soup.get_text().split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
