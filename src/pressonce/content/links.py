"""Links to other posts: how a source spells them, and putting the posts' URLs in.

Each spelling becomes an ordinary address in the body. One that names its file in a tool's own way,
and not by a path, ends in `?by-name`. The address depends on nothing but the text, so the input
stays the same whatever becomes of the post that it leads to.
"""

import html
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote

lazy from markdown_it import MarkdownIt
lazy from markdown_it.rules_inline import StateInline
lazy from mdit_py_plugins.anchors.index import slugify

from pressonce.content.addresses import TAG, attributes_of, is_remote, references, with_urls

_BY_NAME = "by-name"
_MARKDOWN_NAME = re.compile(r"\.(?:md|markdown|mdx)\Z", re.I)
_IMAGE_NAME = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp)\Z", re.I)
# [[Note#Heading|text]], or ![[file|size]]. With a word before it, or an address after it, it is
# an index in a formula or the text of an ordinary link.
_WIKI_LINK = re.compile(
    r"(?:(?P<embed>!)|(?<![A-Za-z0-9\])]))\[\[(?P<target>[^\s\[\]|][^\[\]|\n]{0,500}?)"
    r"(?:\\?\|(?P<text>[^\[\]\n]{0,500}))?\]\](?!\(|\[[^\[])"
)
# The width, and perhaps the height, that ends an embed.
_SIZE = re.compile(r"(?:\A|\|)(?P<width>\d+)(?:x(?P<height>\d+))?\Z")
# Code, fenced or between backticks, and what Liquid is told to leave alone.
_LITERAL = (
    r"^[ >]{0,8}(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ >]{0,8}(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,2})(?!`)[^\n]{1,500}?(?P=ticks)"
    r"|<(?P<element>pre|code)[\s>](?s:.*?)(?:</(?P=element)>|\Z)"
    r"|\{%-? *raw *-?%\}(?s:.*?)(?:\{%-? *endraw|\Z)"
)
# What comes before an address: in a link, in a link's definition, or in a tag.
_LEAD = r"""(?P<lead>\]\( *|^ {0,3}\[[^\]\n]{1,200}\]: *|href=["']?)"""
_GENERATOR_LINK = re.compile(
    rf"{_LITERAL}|{_LEAD}(?:"
    # Hugo: {{< ref "name" >}}
    r"""\{\{[<%] *(?:rel)?ref ++(?:path=)?["`]?(?P<hugo>[^"`\n{}<>]{1,500}?)["`]? *+[>%]\}\}"""
    # Jekyll: {% post_url name %} or {% link path %}, perhaps after the site's own address.
    r"|(?:\{\{ *site\.(?:base)?url *\}\}/?){0,2}"
    r"\{%-? *(?:post_url|link) +(?P<jekyll>[^\s%{}]{1,500}) *-?%\})",
    re.M,
)
_MARKDOWN_LINK = re.compile(
    rf"{_LITERAL}|{_WIKI_LINK.pattern}"
    r"|\[(?P<label>[^\[\]\n]{0,500})\]\(<?(?P<address>[^\s()<>]{1,2000})>?\)",
    re.M,
)
_TAG_OR_LINK_END = re.compile(rf"{TAG.pattern}|(?P<end></a\s*>)", TAG.flags)


class Address(NamedTuple):
    """A local address, taken apart."""

    path: str
    is_by_name: bool
    anchor: str
    """With its #, if there is one."""

    @classmethod
    def of(cls, href: str) -> Address:
        rest, mark, anchor = href.partition("#")
        path, _, query = rest.partition("?")
        return cls(unquote(path), query == _BY_NAME, mark + anchor)

    @property
    def names_a_source(self) -> bool:
        """Whether it names what a post is made from, which no site serves."""
        return self.is_by_name or bool(_MARKDOWN_NAME.search(self.path))

    @property
    def may_be_on_the_site(self) -> bool:
        """Whether it could be one of the site's own pages, such as /contact/."""
        return self.path.startswith("/") and not self.names_a_source

    @property
    def in_words(self) -> str:
        """How a warning about it starts."""
        return f"The link {(self.path + unquote(self.anchor))[:200]!r}"


def local_links(body: str) -> list[str]:
    """Return each `href` that leads neither to another site nor to a place in this body."""
    hrefs = dict.fromkeys(found.address for found in references(body) if found.role == "link")
    return [href for href in hrefs if not is_remote(href) and Address.of(href).path]


def source_links(body: str) -> list[str]:
    """Return each `href` that names a source, and so would be dead on any site."""
    folded = body.casefold()
    if not any(sign in folded for sign in (".md", ".markdown", f"?{_BY_NAME}")):
        return []
    return [href for href in local_links(body) if Address.of(href).names_a_source]


def with_plain_links(source: str) -> str:
    """Return a document with an address in place of each of Hugo's and Jekyll's link tags."""

    def rewrite(found: re.Match[str]) -> str:
        if not found["lead"]:
            return found[0]
        name, mark, anchor = (found["hugo"] or found["jekyll"]).partition("#")
        return found["lead"] + _by_name(name) + mark + quote(anchor)

    return _GENERATOR_LINK.sub(rewrite, source) if "{" in source else source


def wiki_links_plugin(markdown: MarkdownIt) -> None:
    """Read `[[Note]]` as a link and `![[image.png]]` as an image. An embedded note is a link."""
    markdown.inline.ruler.before("link", "wiki_link", _read_wiki_link)


def _read_wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel:
        return False
    href, text = _wiki_address_and_text(found)
    if not silent and found["embed"] and _IMAGE_NAME.search(Address.of(href).path):
        _push_image(state, href, found["text"] or "")
    elif not silent:
        state.push("link_open", "a", 1).attrs = {"href": href}
        state.push("text", "", 0).content = text
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _push_image(state: StateInline, src: str, label: str) -> None:
    image = state.push("image", "img", 0)
    image.attrs = {"src": src, "alt": ""}
    # The size is left to the theme: the editor calls an image block with its own width invalid.
    image.content = _SIZE.sub("", label).strip()
    image.children = [image.copy(type="text", tag="", attrs={})]


def _wiki_address_and_text(link: re.Match[str]) -> tuple[str, str]:
    name, *headings = (part.strip() for part in link["target"].split("#"))
    # A block's id, as in #^1a2b, is no anchor on the site.
    headings = [heading for heading in headings if heading and not heading.startswith("^")]
    anchor = f"#{quote(slugify(headings[-1]))}" if headings else ""
    text = (link["text"] or "").strip() or " > ".join(filter(None, [name, *headings]))
    return _by_name(name) + anchor or "#", text or link["target"]


def _by_name(name: str) -> str:
    return f"{quote(name)}?{_BY_NAME}" if name else ""


def with_link_urls(body: str, urls: Mapping[str, str | None]) -> str:
    """Give each of these links its URL. One with None loses its tags, and keeps its text."""
    if not urls:
        return body
    is_in_dead_link = False

    def rewrite(tag: re.Match[str]) -> str:
        nonlocal is_in_dead_link
        if tag["end"] and is_in_dead_link:
            is_in_dead_link = False
            return ""
        if (tag["name"] or "").lower() != "a":
            return tag[0]
        href = attributes_of(tag[0]).get("href", "")
        url = urls.get(href, href)
        is_in_dead_link = url is None
        if url is None:
            return ""
        # with_urls carries over an anchor such as #page=2 by itself.
        return with_urls(tag[0], {href: re.sub(r"#\w+=.*", "", url)}) if url != href else tag[0]

    return _TAG_OR_LINK_END.sub(rewrite, body)


def markdown_with_link_urls(source: str, urls: Mapping[str, str | None]) -> str:
    """Do as `with_link_urls` does, to the inline and wiki links of Markdown."""
    by_address = {Address.of(href): url for href, url in urls.items()}

    def rewrite(found: re.Match[str]) -> str:
        if found["target"]:
            href, text = _wiki_address_and_text(found)
        else:
            href, text = html.unescape(found["address"] or ""), found["label"]
        if Address.of(href) not in by_address:
            return found[0]
        url = by_address[Address.of(href)]
        return f"[{text}]({url})" if url else text

    return _MARKDOWN_LINK.sub(rewrite, source) if urls else source


class FilesByName:
    """Files, to be found by the end of their path, in any case, as Obsidian finds them."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_ending: defaultdict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in paths:
            parts = _folded(path)
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(path)

    def nearest(self, name: str, folder: Path) -> list[Path]:
        """Return the files so named that are nearest to `folder`. More than one is a tie."""
        found = self._by_ending.get(_folded(PurePosixPath(name.lstrip("/"))), [])

        def distance(path: Path) -> tuple[int, int]:
            return -len(Path(os.path.commonpath([path, folder])).parts), len(path.parts)

        least = min(map(distance, found), default=None)
        return [path for path in found if distance(path) == least]


def _folded(path: Path | PurePosixPath) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in path.parts)


def files_in(project: Path) -> Iterator[Path]:
    """Yield the project's files, but for those in hidden folders and in node_modules."""
    for folder, folders, names in os.walk(project):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield from (Path(folder, name) for name in sorted(names))


def embedded_files(address: str, project: Path, folder: Path) -> list[Path]:
    """Return the file in the project that an embed names, if there is just one."""
    wanted = Address.of(address)
    if not wanted.is_by_name or (folder / wanted.path).is_file():
        return []
    found = _files_of(project).nearest(wanted.path, folder.resolve())
    if not (found and found[0].is_file()):  # the project may have changed since it was listed
        _files_of.cache_clear()
        found = _files_of(project).nearest(wanted.path, folder.resolve())
    return found if len(found) == 1 else []


@lru_cache(maxsize=1)
def _files_of(project: Path) -> FilesByName:
    return FilesByName(files_in(project))
