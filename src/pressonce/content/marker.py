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
_LABEL = re.compile(r"(?=.{1,30}$)[^\s:<>]+(?: [^\s:<>]+){0,2}")
_KEY = re.compile(
    rf"(?P<key>{KEY.pattern})\b(?<!\w{KEY.pattern})"
)  # with \b first, each letter would be tried
_CODE = re.compile(r"<(?i:pre|code)[\s>]")
_KEY_OR_CODE = re.compile(rf"(?is:<(pre|code)[\s>].*?(?:</\1>|(?P<unclosed>\Z)))|{_KEY.pattern}")
_EDGE = re.compile(rf"</?(?:{BLOCK_TAGS})\b[^<>]*>|\n\s*\n", re.I)
_BLOCK_START = re.compile(r"\s*(?:<!-- wp:paragraph [^<>]*-->\s*)?\Z")
_BLOCK_END = re.compile(r"\s*<!-- /wp:paragraph -->")
_REACH = 500  # how far from its key a marker's own markup may lie


@dataclass(frozen=True, slots=True)
class Marker:
    key: str
    classes: str
    start: int
    end: int

    def fact(self, name: str) -> str | None:
        """A value kept in the class; None where the site stripped it."""
        found = re.search(rf"\bpressonce-{name}-(\w+)", self.classes)
        return found[1] if found else None


def check_label(label: str) -> str:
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
    """Every marker in a body, known by its text alone. A key in a sentence or in code is not one."""
    if PREFIX not in body:
        return []
    keys: list[re.Match[str]] = []
    # Code is rare, and to look for it costs more than all the rest.
    for found in (_KEY_OR_CODE if _CODE.search(body) else _KEY).finditer(body):
        if found["key"]:
            keys.append(found)
        elif (
            found["unclosed"] is not None
        ):  # then it was no element, but a scrap in a comment or the like
            keys += _KEY.finditer(body, found.start())
    return [marker for found in keys if (marker := _marker_around(body, found))]


def strip_markers(body: str, markers: list[Marker] | None = None) -> str:
    kept, position = [], 0
    for marker in read_markers(body) if markers is None else markers:
        kept.append(body[position : marker.start])
        position = marker.end
    return "".join(kept) + body[position:]


def _marker_around(body: str, found: re.Match[str]) -> Marker | None:
    low, high = max(0, found.start() - _REACH), min(len(body), found.end() + _REACH)
    opening = next(reversed(list(_EDGE.finditer(body, low, found.start()))), None)
    closing = _EDGE.search(body, found.end(), high)
    start, end = opening.end() if opening else low, closing.start() if closing else high
    label, colon, rest = " ".join(text_of(body[start:end]).split()).partition(":")
    if not colon or rest.strip() != found["key"] or not _LABEL.fullmatch(label.strip()):
        return None
    if (
        opening
        and closing
        and opening[0][:3].lower() in ("<p>", "<p ")
        and closing[0].lower() == "</p>"
    ):
        start, end = opening.start(), closing.end()
    classes = body[start:end]
    if lead := _BLOCK_START.search(body, low, start):
        start = lead.start()
        if "<!--" in lead[0] and (tail := _BLOCK_END.match(body, end)):
            end = tail.end()
    return Marker(found["key"], classes, start, end)
