"""The addresses of files in a body: listing them, and putting their uploads' URLs in."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

# The start of an address that is no local file: a scheme, //host, or WordPress's own folder.
_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//|/wp-content/", re.I)
# A start tag that may name a file. Comments match too, so that tags in them are skipped.
TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)"""
    r"""|<(?P<name>img|source|a|audio|video|track|embed|iframe|object|script)\s"""
    r"""(?:"[^"<]*"|'[^'<]*'|"[^"]{0,999}"|[^<>"'])*+>""",
    re.I | re.S,
)
# name=value, or a bare word, which is consumed whole to keep the scan linear.
ATTRIBUTE = re.compile(
    r"""(?P<name>[\w:-]++)\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s"'>]+)|[\w:-]++"""
)
# One entry of a srcset: an address, then its width or density.
_CANDIDATE = re.compile(r"(?P<src>[^\s,](?:\S*[^\s,])?)(?P<size>[^,]*)")
# The end of an address that names a page of a PDF or a moment in a film.
_PLACE_IN_FILE = re.compile(r"#\w+=.*", re.S)
_EMBEDDING = ("src", "poster", "data")


class Reference(NamedTuple):
    """One mention of an address in a body."""

    address: str
    role: Literal["image", "other size", "embed", "link"]
    alt: str = ""


def is_remote(src: str) -> bool:
    return not src or bool(_REMOTE.match(src))


def references(body: str) -> Iterator[Reference]:
    """Yield each address that the body shows, plays or links to, local or not."""
    for tag in TAG.finditer(body):
        if not tag["name"]:
            continue
        element = tag["name"].lower()
        attributes = attributes_of(tag[0])
        alt = attributes.get("alt", "")
        if element == "a":
            yield Reference(attributes.get("href", ""), "link")
        elif element == "img":
            yield Reference(attributes.get("src", ""), "image", alt)
        else:
            for name in _EMBEDDING:
                if name in attributes:
                    yield Reference(attributes[name], "embed")
        if element in ("img", "source"):
            for candidate in _CANDIDATE.finditer(attributes.get("srcset", "")):
                yield Reference(candidate["src"], "other size", alt)


def local_sources(body: str, *, with_srcset: bool = True) -> set[str]:
    """The address of each image, in `src` or `srcset`, that is not remote."""
    roles = ("image", "other size") if with_srcset else ("image",)
    addresses = {found.address for found in references(body) if found.role in roles}
    return {address for address in addresses if not is_remote(address)}


def attributes_of(tag: str) -> dict[str, str]:
    attributes = {}
    for attribute in ATTRIBUTE.finditer(tag):
        if attribute["name"]:
            attributes[attribute["name"].lower()] = _value(attribute)
    return attributes


def with_urls(body: str, urls: Mapping[str, str]) -> str:
    """Replace each of these addresses, wherever it is shown or linked. No other byte changes."""
    if not urls:
        return body

    def url_for(address: str) -> str:
        if address not in urls:
            return address
        place = _PLACE_IN_FILE.search(address)
        return urls[address] + (place[0] if place else "")

    def rewrite_tag(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        return ATTRIBUTE.sub(rewrite_attribute, found[0])

    def rewrite_attribute(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        if name not in (*_EMBEDDING, "href", "srcset"):
            return found[0]
        old = _value(found)
        new = _CANDIDATE.sub(rewrite_candidate, old) if name == "srcset" else url_for(old)
        if new == old:
            return found[0]
        return f'{found["name"]}="{html.escape(new)}"'

    def rewrite_candidate(found: re.Match[str]) -> str:
        return url_for(found["src"]) + found["size"]

    return TAG.sub(rewrite_tag, body)


def _value(attribute: re.Match[str]) -> str:
    value = attribute["value"]
    return html.unescape(value[1:-1] if value[0] in "\"'" else value).strip()
