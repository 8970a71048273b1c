"""Joining wrapped lines. A browser shows a line end as a space, but WordPress makes it a <br>."""

import re

from pressonce.content.markup import HTML_TOKEN

# Elements whose lines flow. Bare text is left alone: the classic editor saves breaks that way.
_FLOWING = re.compile("p|li|dd|dt|td|th|h[1-6]|div|blockquote|figcaption|caption|summary|section")
_PREFORMATTED = "pre"
_BLANK = re.compile(r"[ \t\r\n]+")
# The start tag of a shortcode that encloses code, whose lines count.
_CODE_SHORTCODE = re.compile(r"\[(?:code|sourcecode)[ \]]")


def with_lines_joined(markup: str) -> str:
    """Return an HTML file's body with each line end inside a paragraph turned into a space."""
    if "<!-- wp:" in markup:
        # WordPress adds no breaks to a body that has blocks.
        return markup
    pieces = []
    flowing = 0
    preformatted = 0
    position = 0
    for token in HTML_TOKEN.finditer(markup):
        text = markup[position : token.start()]
        if flowing and not preformatted and not _CODE_SHORTCODE.search(text):
            text = _BLANK.sub(_space_for_line_end, text)
        pieces += [text, token[0]]
        position = token.end()

        name = (token["name"] or "").lower()
        step = -1 if token["slash"] else 1
        if name == _PREFORMATTED:
            preformatted = max(0, preformatted + step)
        elif _FLOWING.fullmatch(name):
            flowing = max(0, flowing + step)
    rest = markup[position:]
    if flowing and not preformatted:
        rest = _BLANK.sub(_space_for_line_end, rest)
    return "".join(pieces) + rest


def _space_for_line_end(blank: re.Match[str]) -> str:
    return " " if "\n" in blank[0] else blank[0]
