"""What site generators and note apps add to Markdown and HTML: comments and template tags.

Both count only outside code. A new dialect is a new row in one of the tables.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from pressonce.content.code_regions import CODE_START, CodeRegions
from pressonce.content.markup import UnreadableBody, with_unix_line_ends


def _liquid(name: str) -> str:
    return rf"\{{%[-+~]?\s*{name}\s*[-+~]?%\}}"


class _Comment(NamedTuple):
    opening: str
    closing: str
    is_markdown_only: bool = False
    nests: bool = False


_COMMENTS = {
    "Obsidian": _Comment("%%", "%%", is_markdown_only=True),
    "kramdown": _Comment(r"\{::comment\s*\}", r"\{:/(?:comment)?\}"),
    "kramdown_short": _Comment(r"\{::comment\s", r"/\}"),
    "Liquid": _Comment(_liquid(r"comment\b[^%{}]*+"), _liquid("endcomment"), nests=True),
    "Liquid_doc": _Comment(_liquid("doc"), _liquid("enddoc")),
    "Liquid_inline": _Comment(r"\{%-?\s*#", r"%\}"),
    "Hugo": _Comment(r"\{\{-?\s*/\*", r"\*/\s*-?\}\}"),
    "Hugo_shortcode": _Comment(
        r"\{\{[<%]\s*comment\s*[>%]\}\}", r"\{\{[<%]\s*/\s*comment\s*[>%]\}\}", nests=True
    ),
    "Handlebars": _Comment(r"\{\{~?!--", r"--~?\}\}"),
    "Mustache": _Comment(r"\{\{!", r"\}\}"),
    # Also Tera, Nunjucks and Twig. Not {#name}, which is a heading's id, nor TeX's {#1}.
    "Jinja": _Comment(r"\{#(?!\d|(?:[^\n{}]*[^\n{}#])?\})", r"#\}"),
    "MDX": _Comment(r"\{/\*", r"\*/\s*\}"),
    "EJS": _Comment("<%#", "%>"),
    "CriticMarkup": _Comment(r"\{>>", r"<<\}", is_markdown_only=True),
    # A browser does not show it, but anyone can read it in the page's source and in feeds.
    "HTML": _Comment("<!--", "(?<=<!--)-?>|--!?>"),
    # A link definition that nothing uses, such as `[//]: # (note)`.
    "link": _Comment(
        r"""^\[[^\[\]\n^]*\]:[ ]*(?:\#|<>)[ ]+(?=[("'])""",
        r"""[)"'][ ]*$|(?=\n\n)|\Z""",
        is_markdown_only=True,
    ),
}
# Comments that mean something to WordPress, and the empty one that parts two lists.
_KEPT_COMMENT = re.compile(
    r"""<!--\s*+(?:more|nextpage|noteaser|)\s*-->
      | <!--\s+wp:more\s[^<>]*-->\s*<!--more[^<>]*-->
      | <!--\s+/?wp:[a-z][\w/-]*\s+(?:\{[^<>]*\}\s+)?/?-->""",
    re.X,
)
_RAW_OPENING = _liquid("(?:raw|verbatim)")
_RAW_CLOSING = re.compile(_liquid("end(?:raw|verbatim)"))

TagKind = Literal["liquid", "shortcode", "expression", "script", "variable"]
_TAGS: dict[TagKind, str] = {
    # {% youtube abc %}, in Liquid, Jinja, Tera and Nunjucks.
    "liquid": r"\{%[-+~]?\s*+[a-zA-Z_](?:(?!\{%)[\s\S]){0,2000}?%\}",
    # Hugo's {{< figure >}} and {{% note %}}.
    "shortcode": r"\{\{[<%](?:[^{}\n]{0,200}\}\})?",
    # {{ chart(name="a") }}, {{ page.title }}, {{ .Title }} and {{ "/a" | relative_url }}.
    "expression": r"""\{\{-?\s*+(?:[a-zA-Z_][\w-]*+(?:\(|\[|\.[a-zA-Z_]|\s*\|)|\.[A-Z]"""
    r"""|["'][^{}\n|]*\|)(?:(?!\{\{)[\s\S]){0,2000}?\}\}""",
    # <% tp.date.now() %> in Obsidian's Templater, and <%= page.title %> in EJS and ERB.
    "script": r"<%[=*_+-]*+\s*+[a-zA-Z_@](?:(?!<%)[\s\S]){0,2000}?%>",
    # {{ name }}, which prose also uses as a placeholder.
    "variable": r"\{\{-?\s*+[a-zA-Z_][\w-]*+\s*+-?\}\}",
}
# TeX is full of braces.
_TEX = re.compile(r"\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)")

_OPENINGS = "|".join(f"(?P<{name}>{comment.opening})" for name, comment in _COMMENTS.items())
_OPENINGS += f"|(?P<raw>{_RAW_OPENING})"
_ANY_OPENING = re.compile(_OPENINGS, re.M)
_NEXT = re.compile(rf"(?P<escape>\\[\\`%<])|(?P<code>(?i:{CODE_START}))|{_OPENINGS}", re.M)
_ANY_TAG = re.compile("|".join(f"(?P<{kind}>{tag})" for kind, tag in _TAGS.items()))
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")
_MOST_PASSES = 5


class TemplateTag(NamedTuple):
    """A tag that a site generator would have run. Lines count from 1."""

    text: str
    line: int
    kind: TagKind


class _Region(NamedTuple):
    kind: Literal["comment", "code", "raw_tag", "raw_text"]
    start: int
    end: int
    parts_paragraphs: bool = False


def without_comments(text: str, *, is_html: bool = False) -> str:
    """Return the text less its comments. Raises UnreadableBody if one is never closed."""
    # A fence inside a comment makes what follows look like code, until that comment is gone.
    for _ in range(_MOST_PASSES):
        shorter = _without("comment", text, is_html)
        if shorter == text:
            return text
        text = shorter
    raise UnreadableBody("Comments and code overlap, so it is not clear what is hidden.", 1)


def without_raw_tags(text: str, *, is_html: bool = False) -> str:
    """Return the text with {% raw %} and {% endraw %} taken off. Take out comments first."""
    return _without("raw_tag", text, is_html)


def template_tags(text: str, *, is_html: bool = False) -> list[TemplateTag]:
    """Return the template tags outside code, comments, TeX and {% raw %}.

    Raises UnreadableBody if a comment is never closed.
    """
    if not any(opening in text for opening in ("{{", "{%", "<%")):
        return []
    text = with_unix_line_ends(text)
    # Comments go first, because a fence inside one would make what follows look like code.
    comments = [region for region in _regions(text, is_html) if region.kind == "comment"]
    text = _blanked(text, comments)
    prose = _blanked(text, _regions(text, is_html))
    prose = _TEX.sub(lambda tex: _blank(tex[0]), prose)

    tags = []
    line = 1
    position = 0
    for tag in _ANY_TAG.finditer(prose):
        line += prose.count("\n", position, tag.start())
        position = tag.start()
        kind = next(kind for kind in _TAGS if tag[kind])
        tags.append(TemplateTag(" ".join(tag[0].split()), line, kind))
    return tags


def _blanked(text: str, regions: Iterable[_Region]) -> str:
    pieces = []
    position = 0
    for region in regions:
        pieces += [text[position : region.start], _blank(text[region.start : region.end])]
        position = region.end
    return "".join(pieces) + text[position:]


def _blank(text: str) -> str:
    """Return a stand-in that keeps the line numbers."""
    return "\n" * text.count("\n") or " "


def _without(kind: str, text: str, is_html: bool) -> str:
    if not _ANY_OPENING.search(text):
        return text
    text = with_unix_line_ends(text)
    pieces = []
    position = 0
    for region in _regions(text, is_html):
        if region.kind != kind:
            continue
        before = text[position : region.start]
        position = region.end
        unindented = before.rstrip(" \t")
        start = region.start - (len(before) - len(unindented))
        starts_line = start == 0 or text[start - 1] == "\n"
        rest_of_line = _REST_OF_LINE.match(text, region.end)
        if rest_of_line:
            # Two spaces at the end of a line would be a line break.
            before = unindented
        if rest_of_line and starts_line and not region.parts_paragraphs:
            # An empty line in its place would end a table or a block of HTML.
            position = rest_of_line.end()
        pieces.append(before)
    return "".join(pieces) + text[position:]


def _regions(text: str, is_html: bool) -> Iterator[_Region]:
    """Yield all that is not prose, in order. Whatever opens first holds what opens inside it."""
    code = CodeRegions(text, is_html=is_html)
    position = 0
    while found := _NEXT.search(text, position):
        start, position = found.span()
        name = str(found.lastgroup)
        code_end = code.block_end(start)
        if not code_end and name == "code":
            code_end = code.span_end(start, found[0])

        if code_end:
            yield from _code(text, start, code_end)
            position = code_end
        elif name == "escape" and is_html:
            position = start + 1
        elif name == "raw":
            closing = _RAW_CLOSING.search(text, position)
            yield _Region("raw_tag", start, position)
            if not closing:
                raise UnreadableBody(f"{found[0]} is never closed.", _line_of(found))
            yield _Region("raw_text", position, closing.start())
            yield _Region("raw_tag", *closing.span())
            position = closing.end()
        elif kept := _KEPT_COMMENT.match(text, start):
            position = kept.end()
        elif name in _COMMENTS and not (is_html and _COMMENTS[name].is_markdown_only):
            position = _comment_end(found, _COMMENTS[name])
            yield _Region("comment", start, position, code.opens_html_block(start))


def _code(text: str, start: int, end: int) -> Iterator[_Region]:
    """Jekyll runs tags even in code, so authors put a pair of raw tags inside it."""
    while opening := re.compile(_RAW_OPENING).search(text, start, end):
        closing = _RAW_CLOSING.search(text, opening.end(), end)
        if not closing:
            break
        yield _Region("code", start, opening.start())
        yield _Region("raw_tag", *opening.span())
        yield _Region("code", opening.end(), closing.start())
        yield _Region("raw_tag", *closing.span())
        start = closing.end()
    yield _Region("code", start, end)


def _comment_end(opening: re.Match[str], comment: _Comment) -> int:
    pattern = f"(?P<closing>{comment.closing})"
    if comment.nests:
        pattern += f"|{comment.opening}"
    depth = 1
    for found in re.compile(pattern, re.M).finditer(opening.string, opening.end()):
        depth += 1 if found["closing"] is None else -1
        if depth == 0:
            return found.end()
    raise UnreadableBody(
        f"The comment that starts with {opening[0].strip()} is never closed. "
        "Close it or, if it is text, mark it as code.",
        _line_of(opening),
    )


def _line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
