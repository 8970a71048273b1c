"""A body for a site that takes no markup."""

import re

from bs4 import BeautifulSoup

from pressonce.content.markup import BLOCK_TAGS


def plain_text(markup: str) -> str:
    """Return the words that a reader would see, with a blank line between paragraphs."""
    soup = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
    for hidden in soup.select("[hidden]"):
        hidden.extract()
    _write_out_list_markers(soup)
    # Plain text has no links, so the address is spelled out.
    for link in soup.find_all("a", href=re.compile("^https?://")):
        if link.get_text().strip() not in ("", link["href"]):
            link.append(f" ({link['href']})")
    for element in soup.find_all(re.compile(f"^({BLOCK_TAGS})$")):
        element.insert_after("\n" if element.name in ("br", "li") else "\n\n")
    lines = (" ".join(line.split()) for line in soup.get_text().split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _write_out_list_markers(soup: BeautifulSoup) -> None:
    """Add the numbers and bullets that a browser would draw."""
    for listing in soup.find_all(["ol", "ul"]):
        start = str(listing.get("start"))
        first_number = int(start) if re.fullmatch("[0-9]{1,9}", start) else 1
        for number, item in enumerate(listing.find_all("li", recursive=False), first_number):
            words = item.find(string=re.compile(r"\S"))
            if words:
                words.insert_before(f"{number}. " if listing.name == "ol" else "• ")
