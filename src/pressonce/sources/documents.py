"""A Markdown or HTML file, with YAML or TOML front matter."""

from __future__ import annotations

import re
import tomllib
from typing import Any

import yaml

from pressonce.content.markup import text_of
from pressonce.sources.entry import Entry, Problem, by_plain_name, plain

MAX_FRONT_MATTER = 100_000
_OPENING = re.compile(r"[\s\ufeff]*+(---|\+\+\+)[^\S\n]*\n")
# Settings outside front matter would be published as text, and a draft with them.
_STRAY_SETTING = re.compile(
    r"""(?:^|[{,])[ \t"'<!-]*+(?:(?:draft|published?|private)["']?\s*[:=]\s*["']?(?:true|false|yes|no|[01])
    | status["']?\s*[:=]\s*["']?(?:draft|pending|private))["']?[ \t\r]*+(?:$|[,}]|-->)""",
    re.I | re.M | re.X,
)
_BROKEN_FENCE = re.compile(
    r"""\s*+(?:[-+–—;]{2,}+\w*+|—|\{)\s*\n\s*+["']?[\w-]+["']?\s*[:=]|\s*+(?:title|job_id)\s*[:=]""",
    re.I,
)
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|<pre\b.*?(?:</pre>|\Z)", re.S | re.M)
_CODE_IN_LINE = re.compile(r"`[^`\n]++`|<code\b.*?(?:</code>|\Z)", re.S)
# Elsewhere than in Jekyll, Liquid may be meant for dev.to, which runs it.
_SHORTCODE, _LIQUID = re.compile(r"\{\{[<%]"), re.compile(r"\{[{%]")


def read_document(text: str, *, is_html: bool, is_jekyll: bool) -> Entry:
    entry, body = _front_matter(text)
    first_line = text[: len(text) - len(body)].count("\n") + 1
    _refuse_stray_settings(body, first_line)
    _refuse_template_tags(body, first_line, _LIQUID if is_jekyll else _SHORTCODE)
    title, body = _from_html(body, entry) if is_html else _from_markdown(body, entry)
    if title and not entry.values.get("title"):
        entry.values["title"] = title
    for name in ("html", "markdown", "content", "postcontent", "bodymarkdown"):
        entry.values.pop(name, None)  # in front matter these are a site generator's own settings
    entry.values["html" if is_html else "markdown"] = body
    return entry


def _front_matter(text: str) -> tuple[Entry, str]:
    if not (opening := _OPENING.match(text)):
        return Entry({}), text
    line, is_yaml = opening[0].count("\n") + 1, opening[1] == "---"
    fence = re.compile(r"^(?:---|\.\.\.)[^\S\n]*$\n?" if is_yaml else r"^\+\+\+[^\S\n]*$\n?", re.M)
    if not (closing := fence.search(text, opening.end(), opening.end() + MAX_FRONT_MATTER)):
        raise Problem(
            f"The front matter is not closed by a line of {opening[1]}, or is over 100 KB.",
            line=line - 1,
        )
    matter = text[opening.end() : closing.start()]
    try:
        pairs = _yaml(matter) if is_yaml else list(tomllib.loads(matter).items())
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark, said = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        raise Problem(
            f"The front matter cannot be read: {said}. A value with a colon in it needs quotes.",
            line=line + (mark.line if mark else 0),
        ) from None
    if pairs is None:
        raise Problem("The front matter is not a list of `name: value` lines.", line=line)
    lines = {
        plain(re.split("[:=]", each)[0]): n
        for n, each in reversed(list(enumerate(matter.split("\n"), line)))
    }
    return Entry(by_plain_name(pairs, line), line, lines), text[closing.end() :]


def _yaml(matter: str) -> list[tuple[Any, Any]] | None:
    """Every value stays text, so `007` and `1.10` are kept, and a name given twice is not lost."""
    loader = yaml.BaseLoader(matter)
    node = loader.get_single_node()
    if node is None:
        return []
    pairs: list[tuple[Any, Any]] | None = (
        loader.construct_pairs(node, deep=True) if isinstance(node, yaml.MappingNode) else None
    )
    return pairs


def _refuse_stray_settings(body: str, first_line: int) -> None:
    start = _without(_CODE, "\n".join(body[:5000].split("\n")[:30]))
    if found := _STRAY_SETTING.search(start) or (first_line == 1 and _BROKEN_FENCE.match(start)):
        raise Problem(
            "This looks like front matter, but would be published as text. "
            "Front matter must come first, between two lines of --- (or +++ for TOML).",
            line=first_line + start[: found.end()].count("\n"),
        )


def _refuse_template_tags(body: str, first_line: int, tag: re.Pattern[str]) -> None:
    """No destination runs them, so readers would see them, and whatever a comment tag was hiding."""
    if tag.search(body) and (
        found := tag.search(prose := _without(_CODE_IN_LINE, _without(_CODE, body)))
    ):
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

    body = re.sub("\r\n?", "\n", body)
    return (None, body) if entry.values.get("title") else split_heading(body)


def _from_html(body: str, entry: Entry) -> tuple[str | None, str]:
    title = None
    if re.match(r"\s*<(!doctype|html)\b", body, re.I) and (
        start := re.search(r"<body\b[^>]*>", body, re.I)
    ):
        title = re.search(r"<title>([^<]*)", body[: start.start()], re.I)
        body = re.split("(?i)</body>", body[start.end() :])[0]
    if not entry.values.get("title") and (
        heading := re.match(r"\s*<h1\b[^>]*>(.*?)</h1>\s*", body, re.I | re.S)
    ):
        title, body = heading, body[heading.end() :]
    return (" ".join(text_of(title[1]).split()) if title else None), body
