"""A digest of what a body shows, which outlives an editor's rewriting of its markup.

A body is read as a list of words, images and structural tags. Between two of them lies a gap (a
space, a line break or a new paragraph) and perhaps a change of emphasis or link. Anything that is
not known to be an editor's own doing counts, as a false alarm costs less than a lost edit.
"""

import html
import re
from collections import Counter, defaultdict
from functools import lru_cache

from pressonce._util.digest import digest
from pressonce.content.marker import strip_markers
from pressonce.content.markup import HTML_TOKEN, with_unix_line_ends

_SAME_AS = {"b": "strong", "i": "em", "del": "s", "strike": "s"}
_INLINE = re.compile("a|abbr|cite|code|em|ins|kbd|mark|q|s|small|span|strong|sub|sup|u")
# Elements that lie in a line of text, so that a space beside one shows.
_IN_THE_LINE = re.compile("img|input|wbr")
# Elements whose end tag an editor adds or drops at will.
_END_IS_IMPLIED = re.compile("dd|dt|hr|img|input|li|option|source|td|th|tr|track")
# The classes and link relations that the block editor adds by itself. An image's src tells which
# attachment it is, so wp-image-ID says nothing more.
_ADDED_BY_THE_EDITOR = re.compile(
    r"wp-(?:block|element|image)-\S+|has-(?:alpha-channel|css)-opacity|noopener|noreferrer"
)
_SAYS_NOTHING_IF_EMPTY = ("alt", "class", "rel", "style", "title")
_ATTRIBUTE = re.compile(r"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_BLOCK_COMMENT = re.compile(r"<!--\s+(?P<closes>/?)wp:")
# The comments that cut a post into a teaser or into pages.
_CUT = re.compile(r"<!--(?:more|nextpage|noteaser)\b")
# Not \s, which would take in the no-break space.
_OTHER_SPACES = "\t\n\f"
_SPACES = re.compile("  +")

_NO_GAP, _SPACE, _LINE_BREAK, _PARAGRAPH = range(4)
_GAP_SIGNS = ("", " ", "\0br\0", "\0p\0")


def shown_digest(body: str) -> str:
    """Return a digest of the body's words, links, images, embeds, structure and emphasis.

    Markers are left out. A body that shows nothing gives "".
    """
    return _digest_of(with_unix_line_ends(strip_markers(body)))


@lru_cache(maxsize=256)  # what is read back is mostly what was sent
def _digest_of(markup: str) -> str:
    reader = _Reader()
    position = 0
    for token in HTML_TOKEN.finditer(markup):
        reader.read_text(markup[position : token.start()])
        reader.read_token(token)
        position = token.end()
    reader.read_text(markup[position:])
    if not reader.shown:
        return ""
    return digest("".join(reader.shown))


class _Reader:
    """Holds back gaps, end tags and emphasis until something follows that they bear on."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self._gap = _NO_GAP
        self._is_at_an_edge = True
        self._end_tags: list[str] = []
        self._paragraph_attributes = ""
        self._open_inline: defaultdict[str, list[str]] = defaultdict(list)
        self._inline_changes: Counter[str] = Counter()
        self._open_blocks = 0
        self._is_preformatted = False

    def read_text(self, markup: str) -> None:
        if not markup:
            return
        text = html.unescape(markup)
        if self._is_preformatted:
            self._show(text)
        elif self._open_blocks:
            self._read_line(text)
        else:
            self._read_classic(text)

    def read_token(self, token: re.Match[str]) -> None:
        if token["name"]:
            self._read_tag(token)
        elif token["raw"]:
            start_tag, _, content = token[0].partition(">")
            attributes = _attributes(start_tag[1 + len(token["raw"]) :])
            self._show_edge(f"{token['raw'].lower()}{attributes}>{' '.join(content.split())}")
        else:
            self._read_comment(token[0])

    def _read_classic(self, text: str) -> None:
        """Outside blocks, WordPress makes a break of a new line and a paragraph of a blank one."""
        first, *others = text.split("\n")
        self._read_line(first)
        for number, line in enumerate(others):
            self._widen_gap(_LINE_BREAK)
            if number and not others[number - 1].strip(" \t"):
                self._widen_gap(_PARAGRAPH)
            self._read_line(line)

    def _read_line(self, text: str) -> None:
        if not text:
            return
        for space in _OTHER_SPACES:
            text = text.replace(space, " ")
        spaced = _SPACES.sub(" ", text)
        words = spaced.strip(" ")
        if spaced.startswith(" "):
            self._widen_gap(_SPACE)
        if words:
            self._show(words)
        if spaced.endswith(" "):
            self._widen_gap(_SPACE)

    def _read_comment(self, comment: str) -> None:
        block = _BLOCK_COMMENT.match(comment)
        is_drawn_from_its_settings = block and comment.endswith("/-->")
        if is_drawn_from_its_settings or _CUT.match(comment):
            self._show_edge(comment)
        elif block:
            self._widen_gap(_PARAGRAPH)
            step = -1 if block["closes"] else 1
            self._open_blocks = max(0, self._open_blocks + step)

    def _read_tag(self, token: re.Match[str]) -> None:
        name = token["name"].lower()
        name = _SAME_AS.get(name, name)
        if name == "br":
            self._read_break()
        elif name == "tbody":  # every table has one, written or not
            pass
        elif token["slash"]:
            self._read_end_tag(name)
        else:
            self._read_start_tag(name, _attributes(token.string[token.end("name") : token.end()]))

    def _read_break(self) -> None:
        if self._is_preformatted:
            self._show("\n")
        elif self._gap == _LINE_BREAK:
            self._widen_gap(_PARAGRAPH)
        else:
            self._widen_gap(_LINE_BREAK)

    def _read_start_tag(self, name: str, attributes: str) -> None:
        tag = name + attributes
        if _INLINE.fullmatch(name):
            self._open_inline[name].append(tag)
            self._inline_changes[tag] += 1
        elif _IN_THE_LINE.fullmatch(name):
            self._show(f"\0{tag}\0")
        elif name == "p":
            self._widen_gap(_PARAGRAPH)
            # They count once it has content. A marker can leave an empty paragraph behind.
            self._paragraph_attributes = attributes
        else:
            self._show_edge(tag)
            self._is_preformatted |= name == "pre"

    def _read_end_tag(self, name: str) -> None:
        if _INLINE.fullmatch(name):
            if self._open_inline[name]:
                self._inline_changes[self._open_inline[name].pop()] -= 1
        elif name == "p":
            self._widen_gap(_PARAGRAPH)
            self._paragraph_attributes = ""
        elif not _END_IS_IMPLIED.fullmatch(name):
            self._end_tags.append(f"\0/{name}\0")
            self._is_at_an_edge = True
            self._is_preformatted &= name != "pre"

    def _widen_gap(self, gap: int) -> None:
        self._gap = max(self._gap, gap)

    def _show_edge(self, tag: str) -> None:
        """Add a piece of structure. No gap shows on either side of it."""
        self.shown += [*self._end_tags, f"\0{tag}\0"]
        self._end_tags.clear()
        self._is_at_an_edge = True

    def _show(self, content: str) -> None:
        self.shown += self._end_tags
        self._end_tags.clear()
        if not self._is_at_an_edge:
            self.shown.append(_GAP_SIGNS[self._gap])
        if self._paragraph_attributes:
            self.shown.append(f"\0p{self._paragraph_attributes}\0")
            self._paragraph_attributes = ""
        # Sorted and summed, since an editor nests and splits emphasis in its own way.
        for tag, change in sorted(self._inline_changes.items()):
            if change:
                self.shown.append(f"\0{change:+}{tag}\0")
        self._inline_changes.clear()
        self.shown.append(content)
        self._gap = _NO_GAP
        self._is_at_an_edge = False


def _attributes(markup: str) -> str:
    """Return a tag's attributes in one order and spelling, without those that an editor adds."""
    kept = []
    for name, *spellings in _ATTRIBUTE.findall(markup):
        name = name.lower()
        value = html.unescape("".join(spellings))
        if name in ("class", "rel"):
            words = [word for word in value.split() if not _ADDED_BY_THE_EDITOR.fullmatch(word)]
            value = " ".join(sorted(words))
        elif name == "style":
            value = "".join(value.split()).strip(";")
        if value or name not in _SAYS_NOTHING_IF_EMPTY:
            kept.append(f" {name}={value!r}")
    return "".join(sorted(kept))
