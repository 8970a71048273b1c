"""A body for a site that takes no markup."""

import re

from bs4 import BeautifulSoup

from pressonce.content.markup import BLOCK_TAGS


def plain_text(markup: str) -> str:
    """Return the words that a reader would see, with a blank line between paragraphs."""
    soup = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
    for hidden in soup.select("[hidden]"):
        hidden.extract()
    # Plain text has no links, so the address is spelled out.
    for link in soup.find_all("a", href=re.compile("^https?://")):
        if link.get_text().strip() not in ("", link["href"]):
            link.append(f" ({link['href']})")
    for element in soup.find_all(re.compile(f"^({BLOCK_TAGS})$")):
        element.insert_after("\n" if element.name in ("br", "li") else "\n\n")
    lines = (" ".join(line.split()) for line in soup.get_text().split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
