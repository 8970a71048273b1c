"""A Markdown or HTML file, with YAML or TOML front matter."""

import re

from pressonce.content.links import with_plain_links
from pressonce.content.markup import UnreadableBody, text_of, with_unix_line_ends
from pressonce.content.wrapping import with_lines_joined
from pressonce.sources.entry import Entry, Origin, Problem
from pressonce.sources.front_matter import split_front_matter
from pressonce.sources.templates import refuse_template_tags
lazy from pressonce.content.blocks import split_heading
lazy from pressonce.content.dialects import without_comments, without_raw_tags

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


def read_document(text: str, origin: Origin, *, is_html: bool, runs_liquid: bool = False) -> Entry:
    """Return a document's fields and its body, less comments. Raises Problem."""
    entry, body = split_front_matter(text)
    entry.kind = "html" if is_html else "markdown"
    entry.source = text
    _move_published_date(entry)
    _pass_over_file_dates(entry)
    first_line = text[: len(text) - len(body)].count("\n") + 1
    _refuse_stray_settings(body, first_line)
    try:
        body = with_plain_links(body)
        refuse_template_tags(body, first_line, entry, origin, runs_liquid=runs_liquid)
        body = without_comments(body, is_html=is_html)
        title, body = _from_html(body, entry) if is_html else _from_markdown(body, entry)
    except UnreadableBody as error:
        raise Problem(error.reason, line=first_line + error.line - 1) from None
    if title and not entry.values.get("title"):
        entry.values["title"] = title
    for name in ("html", "markdown", "content", "postcontent", "bodymarkdown"):
        entry.values.pop(name, None)  # in front matter these are a site generator's own settings
    entry.values[entry.kind] = body
    return entry


def _move_published_date(entry: Entry) -> None:
    """In some themes `published` is the date, and says nothing of the status."""
    value = entry.values.get("published")
    # Only a date has a year. Whether it is a valid one is for the reader of dates to say.
    if isinstance(value, list | dict) or not re.search(r"\d{4}", str(value)):
        return
    entry.values.setdefault("publishedat", entry.values.pop("published"))
    entry.lines.setdefault("publishedat", entry.line_of("published"))


def _pass_over_file_dates(entry: Entry) -> None:
    """Eleventy can date a page by its file's history, which differs with each checkout."""
    if re.fullmatch("(git )?(Created|Last Modified)", str(entry.values.get("date")), re.I):
        entry.values["dateofthefile"] = entry.values.pop("date")
        entry.typed_names["dateofthefile"] = entry.typed_names["date"]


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


def _without(code: re.Pattern[str], text: str) -> str:
    """Line numbers stay the same."""
    return code.sub(lambda found: "\n" * found[0].count("\n"), text)


def _from_markdown(body: str, entry: Entry) -> tuple[str | None, str]:
    body = with_unix_line_ends(body)
    if entry.values.get("title"):
        return None, body
    return split_heading(body)


def _from_html(body: str, entry: Entry) -> tuple[str | None, str]:
    """Return the title that the markup gives, if any, and the body of the article."""
    body = with_lines_joined(without_raw_tags(body, is_html=True))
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
