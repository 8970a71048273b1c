"""A Markdown or HTML file, with YAML or TOML front matter."""

from __future__ import annotations

import re
import tomllib
from typing import Any

import yaml

from pressonce.content.markup import text_of, with_unix_line_ends
from pressonce.sources.entry import Entry, Origin, Problem, Unquoted, by_plain_name, plain

MAX_FRONT_MATTER = 100_000
# The line of --- or +++ that opens front matter.
_OPENING = re.compile(r"[\s\ufeff]*+(---|\+\+\+)[^\S\n]*\n")
_YAML_CLOSING = re.compile(r"^(?:---|\.\.\.)[^\S\n]*$\n?", re.M)  # a line of --- or ...
_TOML_CLOSING = re.compile(r"^\+\+\+[^\S\n]*$\n?", re.M)  # a line of +++
# Settings outside front matter would be published as text, and a draft with them.
# This matches one that can hide a post, such as `draft: true`, in YAML, TOML, JSON or a comment.
_STRAY_SETTING = re.compile(
    r"""(?:^|[{,])[ \t"'<!-]*+
    (?:(?:draft|published?|private)["']?\s*[:=]\s*["']?(?:true|false|yes|no|[01])
    | status["']?\s*[:=]\s*["']?(?:draft|pending|private))["']?[ \t\r]*+(?:$|[,}]|-->)""",
    re.I | re.M | re.X,
)
# A mistyped fence with a setting after it, or a title or job_id with no fence at all.
_BROKEN_FENCE = re.compile(
    r"""\s*+(?:[-+–—;]{2,}+\w*+|—|\{)\s*\n\s*+["']?[\w-]+["']?\s*[:=]"""
    r"""|\s*+(?:title|job_id)\s*[:=]""",
    re.I,
)
# A fenced block of code, or a <pre> element.
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|<pre\b.*?(?:</pre>|\Z)", re.S | re.M)
# Text in backticks, or a <code> element.
_CODE_IN_LINE = re.compile(r"`[^`\n]++`|<code\b.*?(?:</code>|\Z)", re.S)
# Elsewhere than in Jekyll, Liquid may be meant for dev.to, which runs it.
_SHORTCODE = re.compile(r"\{\{[<%]")  # Hugo's {{< or {{%
_LIQUID = re.compile(r"\{[{%]")  # {{ or {%


def read_document(text: str, origin: Origin, *, is_html: bool, runs_liquid: bool = False) -> Entry:
    entry, body = _front_matter(text)
    entry.kind = "html" if is_html else "markdown"
    entry.source = text
    first_line = text[: len(text) - len(body)].count("\n") + 1
    _refuse_stray_settings(body, first_line)
    _refuse_template_tags(body, first_line, _LIQUID if origin.is_jekyll else _SHORTCODE)
    title, body = _from_html(body, entry) if is_html else _from_markdown(body, entry)
    if title and not entry.values.get("title"):
        entry.values["title"] = title
    for name in ("html", "markdown", "content", "postcontent", "bodymarkdown"):
        entry.values.pop(name, None)  # in front matter these are a site generator's own settings
    entry.values[entry.kind] = body
    return entry


def _front_matter(text: str) -> tuple[Entry, str]:
    """Split a document into its front matter and its body."""
    opening = _OPENING.match(text)
    if not opening:
        return Entry({}), text
    line = opening[0].count("\n") + 1
    is_yaml = opening[1] == "---"
    fence = _YAML_CLOSING if is_yaml else _TOML_CLOSING
    closing = fence.search(text, opening.end(), opening.end() + MAX_FRONT_MATTER)
    if not closing:
        raise Problem(
            f"The front matter is not closed by a line of {opening[1]}, or is over 100 KB.",
            line=line - 1,
        )
    matter = text[opening.end() : closing.start()]
    try:
        pairs = _yaml(matter) if is_yaml else list(tomllib.loads(matter).items())
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or error
        raise Problem(
            f"The front matter cannot be read: {reason}. A value with a colon in it needs quotes.",
            line=line + (mark.line if mark else 0),
        ) from None
    if pairs is None:
        raise Problem("The front matter is not a list of `name: value` lines.", line=line)
    lines: dict[str, int] = {}
    for number, setting in enumerate(matter.split("\n"), line):
        name = re.split("[:=]", setting)[0]
        lines.setdefault(plain(name), number)
    entry = Entry(by_plain_name(pairs, line), line, lines, is_toml=not is_yaml)
    entry.typed_names = {plain(name): str(name) for name, _ in pairs}
    return entry, text[closing.end() :]


class _TextLoader(yaml.BaseLoader):
    def construct_scalar(self, node: Any) -> str:
        text = str(super().construct_scalar(node))
        return text if node.style else Unquoted(text)


def _yaml(matter: str) -> list[tuple[Any, Any]] | None:
    """Every value stays text, so `007` and `1.10` are kept, and a name given twice is not lost."""
    loader = _TextLoader(matter)
    node = loader.get_single_node()
    if node is None:
        return []
    if not isinstance(node, yaml.MappingNode):
        return None
    pairs: list[tuple[Any, Any]] = loader.construct_pairs(node, deep=True)
    return pairs


def _refuse_stray_settings(body: str, first_line: int) -> None:
    start = _without(_CODE, "\n".join(body[:5000].split("\n")[:30]))
    found = _STRAY_SETTING.search(start)
    if not found and first_line == 1:
        found = _BROKEN_FENCE.match(start)
    if found:
        raise Problem(
            "This looks like front matter, but would be published as text. "
            "Front matter must come first, between two lines of --- (or +++ for TOML).",
            line=first_line + start[: found.end()].count("\n"),
        )


def _refuse_template_tags(body: str, first_line: int, tag: re.Pattern[str]) -> None:
    """No destination runs them, so readers would see them, and what a comment tag was hiding."""
    if not tag.search(body):
        return
    prose = _without(_CODE_IN_LINE, _without(_CODE, body))
    found = tag.search(prose)
    if found:
        raise Problem(
            f"The template tag that starts with {found[0]} would be published as text. "
            "Put what it stands for in its place, or mark it as code.",
            line=first_line + prose.count("\n", 0, found.start()),
        )


def _without(code: re.Pattern[str], text: str) -> str:
    """Line numbers stay the same."""
    return code.sub(lambda found: "\n" * found[0].count("\n"), text)


def _from_markdown(body: str, entry: Entry) -> tuple[str | None, str]:
    from pressonce.content.blocks import split_heading

    body = with_unix_line_ends(body)
    if entry.values.get("title"):
        return None, body
    return split_heading(body)


def _from_html(body: str, entry: Entry) -> tuple[str | None, str]:
    """Return the title that the markup gives, if any, and the body of the article."""
    title = None
    is_whole_page = re.match(r"\s*<(!doctype|html)\b", body, re.I)
    body_tag = is_whole_page and re.search(r"<body\b[^>]*>", body, re.I)
    if body_tag:
        head = body[: body_tag.start()]
        title = re.search(r"<title>([^<]*)", head, re.I)
        body = re.split("(?i)</body>", body[body_tag.end() :])[0]
    if not entry.values.get("title"):
        # An <h1> that comes before all else.
        heading = re.match(r"\s*<h1\b[^>]*>(.*?)</h1>\s*", body, re.I | re.S)
        if heading:
            title = heading
            body = body[heading.end() :]
    if not title:
        return None, body
    return " ".join(text_of(title[1]).split()), body
