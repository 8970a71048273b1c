"""Keeping the marker out of the excerpts that WordPress makes from the start of a body.

WordPress drops every shortcode, with all that it encloses, before it makes an excerpt. On the
page, a caption shortcode with no attributes prints just what it encloses. So a marker inside one
is in no excerpt, nor in a feed's or an SEO plugin's description, and we need not write an excerpt
of our own, which themes would print and which would outlive a person's edit.
"""

import re

from pressonce.content.markup import text_of

# An excerpt has 55 words, unless the theme asks for more.
_LONG_EXCERPT = 100
# The comment that opens or closes a block. One that ends in a slash does both.
_BLOCK_COMMENT = re.compile(r"<!-- (?P<closes>/?)wp:(?P<name>\S+) [^<>]*?(?P<empty>/?)-->")
# Where text may begin that no excerpt takes: a shortcode, a script or a style sheet.
_NOT_EXCERPTED = re.compile(r"\[[a-z]|<(?:script|style)", re.I)

SHIELD_END = r"\s*\[/(?:wp_)?caption\]"
SHIELD = re.compile(r"\[/?(?:wp_)?caption\]")


def shielded(markup: str, body: str) -> str:
    """Return the marker's inner markup, in a shortcode if an excerpt of `body` could reach it.

    A long body gets none, as a visitor's search for "caption" would match it.
    """
    if _fills_an_excerpt(body):
        return markup
    # If the body left a shortcode of the same name open, our end tag would close that one.
    name = "wp_caption" if "[caption" in body else "caption"
    # The line break shows nowhere. It ends the key's line, so that the text there is still just
    # a label and the key, which is how workers and companions of every version know a marker.
    return f"[{name}]{markup}<br>[/{name}]"


def _fills_an_excerpt(body: str) -> bool:
    """Whether the body surely has enough words. Any that an excerpt might skip do not count."""
    certain = _NOT_EXCERPTED.split(_plain_paragraphs(body), maxsplit=1)[0]
    words = text_of(certain).split(maxsplit=_LONG_EXCERPT)
    return len(words) > _LONG_EXCERPT


def _plain_paragraphs(body: str) -> str:
    """Return what lies in no block, or in a paragraph block that no other block holds."""
    kept = []
    open_blocks: list[str] = []
    position = 0
    for comment in _BLOCK_COMMENT.finditer(body):
        if open_blocks in ([], ["paragraph"]):
            kept.append(body[position : comment.start()])
        position = comment.end()
        if comment["closes"]:
            del open_blocks[-1:]
        elif not comment["empty"]:
            open_blocks.append(comment["name"])
    if not open_blocks:
        kept.append(body[position:])
    return " ".join(kept)
