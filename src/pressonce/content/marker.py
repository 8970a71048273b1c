"""The marker: a last paragraph that holds a label and the key, and nothing else.

WordPress searches a body's markup as well as its text, so whatever is written here is as free of
words as HTML allows. Otherwise a visitor's search for one of them would match every post.
"""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from pressonce.content.excerpts import SHIELD, SHIELD_END, shielded
from pressonce.content.key_pattern import KEY, PREFIX
from pressonce.content.markup import BLOCK_TAGS, closers, text_of
from pressonce.errors import InvalidInput

LABEL = "Ref"
_STILL_SHOWN = "The site took out the style that hides the marker, so visitors see it."
_CLASS = "pk-r"
_HIDDEN_CLASS = "pk-h"
# The letter that stands for each fact in a class.
_FACT_LETTERS = {"input": "i", "as": "a", "sent": "s", "source": "o", "revision": "v"}
# Each begins a word. As with `_KEY`, that is checked after the letters have matched.
_SPELLED_FACTS = {
    name: re.compile(rf"pk-(?<!\wpk-){letter}((?:-\w)+)") for name, letter in _FACT_LETTERS.items()
}
# The first release wrote pressonce-NAME-VALUE.
_WHOLE_FACTS = {
    name: re.compile(rf"pressonce-(?<!\wpressonce-){name}-(\w+)") for name in _FACT_LETTERS
}
# Older WordPress strips `hidden` and `display:none` from an Author's post, but keeps this.
_HIDING_STYLE = "font:0/0 a"
# That style, also as a site or an editor may have spaced it out.
_HIDING = re.compile(r'style="[^"]*font:\s*0(?:px)?\s*/\s*0')
# Any short label is recognised, so changing yours never hides your earlier posts.
# This matches one to three words, of 30 characters at most.
_LABEL = re.compile(r"(?=.{1,30}$)[^\s:<>]+(?: [^\s:<>]+){0,2}")
# A key as a whole word. Its start is checked last: with \b first, each letter would be tried.
_KEY = re.compile(rf"(?P<key>{KEY.pattern})\b(?<!\w{KEY.pattern})")
# The start tag of a <pre> or <code> element.
_CODE = re.compile(r"<(?i:pre|code)[\s>]")
# A whole <pre> or <code> element, so that keys in it are skipped, or else a key.
_KEY_OR_CODE = re.compile(rf"(?is:<(pre|code)[\s>].*?(?:</\1>|(?P<unclosed>\Z)))|{_KEY.pattern}")
# Where a paragraph starts or ends: a block-level tag or a blank line.
# The line break that a short post's marker has inside it is neither, stored or rendered.
_LAST_BREAK = r"<br\s*/?>\s*</p>"
_EDGE = re.compile(rf"(?!{_LAST_BREAK})</?(?:{BLOCK_TAGS})\b[^<>]*>(?!{SHIELD_END})|\n\s*\n", re.I)
# The comment that opens a paragraph block, at the end of a text.
_BLOCK_START = re.compile(r"<!-- wp:paragraph [^<>]*-->\Z")
# The comment that closes a paragraph block.
_BLOCK_END = re.compile(r"\s*<!-- /wp:paragraph -->")
_REACH = 600  # how far from its key a marker's own markup may lie


@dataclass(frozen=True, slots=True)
class Marker:
    """A marker that was found in a body, where it lies at `body[start:end]`."""

    key: str
    markup: str
    start: int
    end: int

    @property
    def is_hidden(self) -> bool:
        """Whether it has the style that hides it."""
        return bool(_HIDING.search(self.markup))

    def fact(self, name: str) -> str | None:
        """A value kept in a class; None where the site stripped it."""
        spelled = _SPELLED_FACTS[name].search(self.markup)
        if spelled:
            return spelled[1].replace("-", "")
        whole = _WHOLE_FACTS[name].search(self.markup)
        return whole[1] if whole else None


def check_label(label: str) -> str:
    """Return the label without its colon. Raises InvalidInput if it could not be read back."""
    label = label.strip().removesuffix(":").strip()
    if not _LABEL.fullmatch(label) or KEY.search(label):
        raise InvalidInput(
            f"The marker label {label!r} would read as a sentence. "
            "Use one to three words, 30 characters at most, without ':', '<' or '>'."
        )
    return label


def add_marker(
    body: str,
    key: str,
    label: str = LABEL,
    *,
    hidden: bool = False,
    facts: Mapping[str, str] | None = None,
) -> str:
    """The body, untouched, and then its marker in the form that suits WordPress."""
    inner = shielded(_small_print(key, label, hidden), body)
    marker = _paragraph(inner, hidden, facts or {})
    # One block comment turns off WordPress's automatic paragraphs, so a classic body gets none.
    if "<!-- wp:" in body:
        # It needs no className: the editor takes a block's own classes from its HTML.
        marker = f"<!-- wp:paragraph -->\n{marker}\n<!-- /wp:paragraph -->"
    return append(body, marker)


def plain_marker(key: str, label: str, *, hidden: bool) -> str:
    """The marker as plain HTML, for any other site."""
    return _paragraph(_small_print(key, label, hidden), hidden, {})


def append(body: str, marker: str) -> str:
    """The body, whatever closes the things that it left open, and then the marker."""
    return f"{body}{closers(body)}\n\n{marker}"


def still_shown(body: str, key: str) -> tuple[str, ...]:
    """Return a warning if this body, whose marker was to be hidden, shows one."""
    for marker in read_markers(body):
        if marker.key == key and not marker.is_hidden:
            return (_STILL_SHOWN,)
    return ()


def _small_print(key: str, label: str, hidden: bool) -> str:
    text = f"{html.escape(label)}: {key}"
    if hidden:
        # On the paragraph itself, a style would make the block invalid in the editor.
        return f'<i style="{_HIDING_STYLE}">{text}</i>'
    return f"<sub>{text}</sub>"


def _paragraph(inner: str, hidden: bool, facts: Mapping[str, str]) -> str:
    classes = [_CLASS]
    if hidden:
        classes.append(_HIDDEN_CLASS)
    for name, value in facts.items():
        # A status is a word and a digest may hold one, so each character stands alone.
        classes.append("-".join(["pk", _FACT_LETTERS[name], *value]))
    return f'<p class="{" ".join(classes)}">{inner}</p>'


def read_markers(body: str) -> list[Marker]:
    """Every marker in a body, known by its text. A key in a sentence or in code is not one."""
    if PREFIX not in body:
        return []
    return list(_markers_in(body))


@lru_cache(maxsize=256)  # each route of each look, and each reply to a write, asks again
def _markers_in(body: str) -> tuple[Marker, ...]:
    keys: list[re.Match[str]] = []
    # Code is rare, and to look for it costs more than all the rest.
    pattern = _KEY_OR_CODE if _CODE.search(body) else _KEY
    for found in pattern.finditer(body):
        if found["key"]:
            keys.append(found)
        elif found["unclosed"] is not None:
            # It was no element, but a scrap in a comment or the like, so it hides no key.
            keys += _KEY.finditer(body, found.start())
    markers = [_marker_around(body, found) for found in keys]
    return tuple(marker for marker in markers if marker)


def strip_markers(body: str, markers: list[Marker] | None = None) -> str:
    """The body without its markers. Pass `markers` if they have been read already."""
    if markers is None:
        markers = read_markers(body)
    kept = []
    position = 0
    for marker in markers:
        kept.append(body[position : marker.start])
        position = marker.end
    return "".join(kept) + body[position:]


def _marker_around(body: str, found: re.Match[str]) -> Marker | None:
    """The marker that holds this key, if the key's paragraph is only a label and the key."""
    low = max(0, found.start() - _REACH)
    high = min(len(body), found.end() + _REACH)
    edges_before = list(_EDGE.finditer(body, low, found.start()))
    opening = edges_before[-1] if edges_before else None
    closing = _EDGE.search(body, found.end(), high)
    start = opening.end() if opening else low
    end = closing.start() if closing else high

    text = " ".join(SHIELD.sub("", text_of(body[start:end])).split())
    label, colon, rest = text.partition(":")
    if not colon or rest.strip() != found["key"] or not _LABEL.fullmatch(label.strip()):
        return None

    # Take in the marker's own <p> and block comments, so that stripping it leaves nothing.
    if opening and closing and _is_paragraph(opening[0], closing[0]):
        start = opening.start()
        end = closing.end()
    markup = body[start:end]
    before = body[low:start].rstrip()
    block_start = _BLOCK_START.search(before)
    if block_start:
        before = before[: block_start.start()].rstrip()
        block_end = _BLOCK_END.match(body, end)
        if block_end:
            end = block_end.end()
    start = low + len(before)
    return Marker(found["key"], markup, start, end)


def _is_paragraph(start_tag: str, end_tag: str) -> bool:
    return start_tag.lower().startswith(("<p>", "<p ")) and end_tag.lower() == "</p>"
