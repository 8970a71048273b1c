"""The visible marker: a last paragraph that holds a label and the key, and nothing else."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass

from pressonce.content.key_pattern import KEY, PREFIX
from pressonce.content.markup import BLOCK_TAGS, closers, text_of
from pressonce.errors import InvalidInput

LABEL = "Ref"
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
_EDGE = re.compile(rf"</?(?:{BLOCK_TAGS})\b[^<>]*>|\n\s*\n", re.I)
# The blank space, and any opening block comment, just before a marker.
_BLOCK_START = re.compile(r"\s*(?:<!-- wp:paragraph [^<>]*-->\s*)?\Z")
# The comment that closes a paragraph block.
_BLOCK_END = re.compile(r"\s*<!-- /wp:paragraph -->")
_REACH = 500  # how far from its key a marker's own markup may lie


@dataclass(frozen=True, slots=True)
class Marker:
    """A marker that was found in a body, where it lies at `body[start:end]`."""

    key: str
    classes: str
    start: int
    end: int

    def fact(self, name: str) -> str | None:
        """A value kept in the class; None where the site stripped it."""
        # A class of the form pressonce-NAME-VALUE.
        found = re.search(rf"\bpressonce-{name}-(\w+)", self.classes)
        return found[1] if found else None


def check_label(label: str) -> str:
    """Return the label without its colon. Raises InvalidInput if it could not be read back."""
    label = label.strip().removesuffix(":").strip()
    if not _LABEL.fullmatch(label) or KEY.search(label):
        raise InvalidInput(
            f"The marker label {label!r} would read as a sentence. "
            "Use one to three words, 30 characters at most, without ':', '<' or '>'."
        )
    return label


def add_marker(body: str, key: str, label: str = LABEL, as_block: bool = True, **facts: str) -> str:
    """The body, untouched, and then its marker."""
    classes = " ".join(
        ["pressonce-ref", *(f"pressonce-{name}-{fact}" for name, fact in facts.items())]
    )
    marker = f'<p class="{classes}"><small>{html.escape(label)}: {key}</small></p>'
    # One block comment turns off WordPress's automatic paragraphs, so a classic body gets none.
    if as_block and "<!-- wp:" in body:
        marker = (
            f'<!-- wp:paragraph {{"className":"{classes}"}} -->\n{marker}\n<!-- /wp:paragraph -->'
        )
    return f"{body}{closers(body)}\n\n{marker}"


def read_markers(body: str) -> list[Marker]:
    """Every marker in a body, known by its text. A key in a sentence or in code is not one."""
    if PREFIX not in body:
        return []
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
    return [marker for marker in markers if marker]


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

    text = " ".join(text_of(body[start:end]).split())
    label, colon, rest = text.partition(":")
    if not colon or rest.strip() != found["key"] or not _LABEL.fullmatch(label.strip()):
        return None

    # Take in the marker's own <p> and block comments, so that stripping it leaves nothing.
    if opening and closing and _is_paragraph(opening[0], closing[0]):
        start = opening.start()
        end = closing.end()
    classes = body[start:end]
    lead = _BLOCK_START.search(body, low, start)
    if lead:
        start = lead.start()
        tail = _BLOCK_END.match(body, end)
        if tail and "<!--" in lead[0]:
            end = tail.end()
    return Marker(found["key"], classes, start, end)


def _is_paragraph(start_tag: str, end_tag: str) -> bool:
    return start_tag.lower().startswith(("<p>", "<p ")) and end_tag.lower() == "</p>"
