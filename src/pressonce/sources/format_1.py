"""The fingerprint that format 1 gave a file. Do not change what this module computes.

Ledgers and posts hold those fingerprints, and a file that has not changed must still match its
post, however files are read today. So this module reads the file again, in the old way, and shares
no rule with its neighbours. It checks nothing: a file that was refused has no post to match.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo
lazy import tomllib

lazy import yaml
lazy from markdown_it import MarkdownIt
lazy from mdit_py_plugins.footnote import footnote_plugin

from pressonce._util.digest import digest
from pressonce.content.images import Image
from pressonce.content.marker import strip_markers

_ALIASES = {
    "title": "title posttitle",
    "html": "html postcontent content",
    "markdown": "markdown bodymarkdown",
    "excerpt": "excerpt postexcerpt description summary",
    "slug": "slug postname",
    "date_gmt": "postdategmt dategmt",
    "date": "scheduledat scheduledfor scheduleddate scheduledate publishdate publishat "
    "publishon publishedat publishedon publisheddate datepublished publicationdate pubdate "
    "pubdatetime date postdate",
    "post_type": "posttype",
    "author": "author postauthor",
    "categories": "categories category postcategory",
    "tags": "tags tag posttags posttag tagsinput",
    "featured_image": "featuredimage coverimage cover",
    "custom_fields": "customfields meta",
    "canonical_url": "canonicalurl",
}
_NOTHING = ("", "~", "null", "NULL", "0000-00-00 00:00:00")
_DEFAULTS = {"status": "publish", "post_type": "post"}
# The status that each flag gives when true and when false.
_FLAGS = {
    **dict.fromkeys(("draft", "isdraft", "hidden", "unlisted", "unpublished"), ("draft", None)),
    **dict.fromkeys(("published", "ispublished", "publish", "public"), ("publish", "draft")),
    "private": ("private", None),
}
_STATUS_SYNONYMS = {
    "published": "publish",
    "public": "publish",
    "scheduled": "future",
    "pendingreview": "pending",
}
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:[T ]+(\d\d?)(:\d\d\S*?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?",
    re.I,
)
_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//|/wp-content/|\Z", re.I)
# An <img>, <source> or <a> start tag, or a comment.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)"""
    r"""|<(?P<name>img|source|a)\s(?:"[^"<]*"|'[^'<]*'|"[^"]{0,999}"|[^<>"'])*+>""",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(r"""([\w:-]++)\s*=\s*("[^"]*"|'[^']*'|[^\s"'>]+)|[\w:-]++""")
_SRCSET_ENTRY = re.compile(r"([^\s,](?:\S*[^\s,])?)[^,]*")
# Front matter that is a list or a number raises TypeError.
_UNREADABLE = (
    ValueError,
    TypeError,
    LookupError,
    OSError,
    OverflowError,
    RuntimeError,
)


@dataclass(frozen=True)
class Format1:
    """Reads one file, or standard input if there is no path, with the run's options."""

    path: Path | None
    status: str | None
    zone: ZoneInfo | None

    def fingerprint(self, kind: str, source: Any) -> str | None:
        """Return an article's fingerprint, or None if it could not be read in this way.

        `source` is the text of a "markdown" or "html" file, a line of a "jsonl" file, or the
        pairs of column name and cell in a row of a "csv" file.
        """
        try:
            fields = self._fields(_values(kind, source), is_row=kind in ("csv", "jsonl"))
        except _UNREADABLE:
            return None
        given = {
            name: each for name, each in fields.items() if each and each != _DEFAULTS.get(name)
        }
        if fields.get("markdown") == "":
            given["markdown"] = ""
        return digest(json.dumps(given, sort_keys=True))

    def own_job_id(self, kind: str, source: Any) -> str | None:
        """Return the job id that an article gives itself. It takes what `fingerprint` takes."""
        try:
            job_id = _values(kind, source).get("jobid")
            return None if job_id is None else _text(job_id) or None
        except _UNREADABLE:
            return None

    @property
    def _folder(self) -> Path:
        return self.path.parent if self.path else Path()

    def _fields(self, values: dict[str, Any], *, is_row: bool) -> dict[str, Any]:
        folders = set(self._folder.absolute().parts)
        is_jekyll = bool(folders & {"_posts", "_drafts"})
        fields = _read(values, is_jekyll=is_jekyll)

        status = _status(values)
        if self.path and not is_row:
            if "_drafts" in folders and status in (None, "publish", "future"):
                status = "draft"
            date_in_name = re.match(r"\d{4}-\d\d?-\d\d?", self.path.name)
            if is_jekyll and date_in_name:
                fields.setdefault("date", date_in_name[0])
        fields["status"] = self.status or status

        zone = ZoneInfo(_text(values["timezone"])) if values.get("timezone") else self.zone
        date = fields.pop("date", None)
        if "date_gmt" in fields:
            date = fields.pop("date_gmt")
            zone = ZoneInfo("UTC")
        if date:
            fields |= _dated(date, zone)

        fields |= self._body_and_images(fields.pop("html", ""), fields.get("markdown"))
        cover = fields.get("featured_image")
        if cover and not _REMOTE.match(cover):
            fields["featured_image"] = self._sha256(cover)
        return fields

    def _body_and_images(self, body: str, markdown: str | None) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if markdown is None:
            fields["html"] = strip_markers(body).replace("\r\n", "\n").strip()
        else:
            markdown = re.sub("\r\n?", "\n", markdown).lstrip("\n").rstrip()
            fields["markdown"] = markdown
            # Rendering is slow, and only tells which images there are.
            may_have_images = re.search(r"!\[|<img|<source", markdown, re.I)
            body = _markdown().render(markdown) if may_have_images else ""
        fields["images"] = {
            src: self._sha256(src) for src in _image_sources(body) if not _REMOTE.match(src)
        }
        return fields

    def _sha256(self, src: str) -> str:
        folder = self._folder.resolve()
        project = folder
        for above in (folder, *folder.parents):
            if (above / "pressonce.toml").is_file() or (above / ".git").exists():
                project = above
                break
        names = [src, unquote(re.split("[?#]", src)[0]).replace("\\", "/")]
        places = [folder / name for name in names]
        for name in names:
            if name.startswith("/"):
                places += [project / root / name.lstrip("/") for root in ("static", "public", ".")]
        for place in map(Path.resolve, places):
            if place.is_relative_to(project) and place.is_file():
                return Image.open(place).sha256
        raise FileNotFoundError(src)


def _yaml_table(matter: str) -> Any:
    """Raises `ValueError`, as tomllib does: naming YAML's own error elsewhere would load it."""
    try:
        return yaml.load(matter, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _values(kind: str, source: Any) -> dict[str, Any]:
    if kind == "csv":
        return _by_plain_name(source)
    if kind == "jsonl":
        return _by_plain_name(json.loads(source, parse_float=str).items())
    return _document(source, is_html=kind == "html")


def _document(text: str, *, is_html: bool) -> dict[str, Any]:
    body = re.sub("\r(?!\n)", "\n", text)
    values: dict[str, Any] = {}
    opening = re.match(r"[\s\ufeff]*+(---|\+\+\+)[^\S\n]*\n", body)
    if opening:
        is_yaml = opening[1] == "---"
        fence = r"(?:---|\.\.\.)" if is_yaml else r"\+\+\+"
        matter, body = re.split(rf"(?m)^{fence}[^\S\n]*$\n?", body[opening.end() :], maxsplit=1)
        table = _yaml_table(matter) if is_yaml else tomllib.loads(matter)
        values = _by_plain_name(dict(table or {}).items())

    if is_html:
        title, body = _from_html(body, has_title=bool(values.get("title")))
    else:
        title, body = _from_markdown(body, has_title=bool(values.get("title")))
    if title and not values.get("title"):
        values["title"] = " ".join(_text_of(title).split())
    for name in ("html", "markdown", "content", "postcontent", "bodymarkdown"):
        values.pop(name, None)
    values["html" if is_html else "markdown"] = body
    return values


def _from_markdown(body: str, *, has_title: bool) -> tuple[str, str]:
    """Return the markup of the title that the body gives, and the rest of the body."""
    if has_title:
        return "", body
    lines = re.sub("\r\n?", "\n", body).lstrip("\n").split("\n")
    tokens = _markdown().parse("\n".join(lines[:3]))
    if not (tokens and tokens[0].type == "heading_open" and tokens[0].map):
        return "", body
    return _markdown().renderInline(tokens[1].content), "\n".join(lines[tokens[0].map[1] :])


def _from_html(body: str, *, has_title: bool) -> tuple[str, str]:
    title = None
    is_whole_page = re.match(r"\s*<(!doctype|html)\b", body, re.I)
    body_tag = is_whole_page and re.search(r"<body\b[^>]*>", body, re.I)
    if body_tag:
        title = re.search(r"<title>([^<]*)", body[: body_tag.start()], re.I)
        body = re.split("(?i)</body>", body[body_tag.end() :])[0]
    heading = re.match(r"\s*<h1\b[^>]*>(.*?)</h1>\s*", body, re.I | re.S)
    if heading and not has_title:
        return heading[1], body[heading.end() :]
    return title[1] if title else "", body


def _read(values: dict[str, Any], *, is_jekyll: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, aliases in _ALIASES.items():
        blanks = ("",) if name == "title" else _NOTHING
        for alias in aliases.split():
            value = values.get(alias)
            if value is None or (isinstance(value, str) and value.strip() in blanks):
                continue
            by_spaces = is_jekyll and (name == "tags" or "category" not in values)
            fields[name] = _value(name, alias, value, by_spaces=by_spaces)
            break
    for name, value in values.items():
        if name.startswith("meta:") and value:
            fields.setdefault("custom_fields", {})[name.removeprefix("meta:")] = str(value)
    if values.get("type") == "page":
        fields.setdefault("post_type", "page")
    return fields


def _value(name: str, alias: str, value: Any, *, by_spaces: bool) -> Any:
    if alias in ("posttitle", "postexcerpt"):
        return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), _text(value))
    if name in ("html", "markdown") and isinstance(value, str):
        return value
    if name in ("tags", "categories"):
        if not isinstance(value, list):
            text = _text(value)
            value = text.split() if by_spaces and "," not in text else re.split("[,|]", text)
        return list(dict.fromkeys(filter(None, map(_text, value))))
    if name == "custom_fields" and isinstance(value, dict):
        return {key.strip(): _text(each) for key, each in value.items()}
    if name == "custom_fields":
        raise ValueError("custom fields were a table")
    if name == "featured_image" and isinstance(value, dict):
        return _text(value.get("image", ""))
    if name == "author" and isinstance(value, list) and len(value) == 1:
        return _text(value[0])
    return _text(value)


def _status(values: dict[str, Any]) -> str | None:
    said = {}
    for name, value in values.items():
        text = "" if value is None else str(value).strip().casefold()
        if text and name in _FLAGS:
            if_true, if_false = _FLAGS[name]
            said[name] = if_true if text in ("true", "yes", "y", "on", "1") else if_false
        elif text and name in ("status", "poststatus", "visibility"):
            said[name] = _STATUS_SYNONYMS.get(_plain(text), _plain(text))
    if said.get("visibility") == "publish":
        del said["visibility"]
    return said.get("status") or said.get("poststatus") or next(filter(None, said.values()), None)


def _dated(text: str, zone: ZoneInfo | None) -> dict[str, str]:
    date = _parse_date(" ".join(text.split())).replace(microsecond=0)
    if not (date.tzinfo or zone):
        return {"local_date": date.isoformat()}
    in_utc = date.replace(tzinfo=date.tzinfo or zone).astimezone(UTC)
    return {"date": f"{in_utc:%Y-%m-%dT%H:%M:%SZ}"}


def _parse_date(text: str) -> datetime:
    found = _YEAR_FIRST.fullmatch(text)
    if found:
        year, month, day, hour, rest, offset = found.groups("")
        offset = "Z" if offset.isalpha() else offset
        return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{offset}")
    for day in ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y"):
        for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p"):
            with suppress(ValueError):
                return datetime.strptime(text.replace(",", ""), day + time)
    raise ValueError("not a date")


def _image_sources(body: str) -> Iterator[str]:
    for tag in _TAG.finditer(body):
        element = (tag["name"] or "").lower()
        if element not in ("img", "source"):
            continue
        attributes = {}
        for name, value in _ATTRIBUTE.findall(tag[0]):
            unquoted = value[1:-1] if value.startswith(("'", '"')) else value
            attributes[name.lower()] = html.unescape(unquoted).strip()
        if element == "img":
            yield attributes.get("src", "")
        yield from _SRCSET_ENTRY.findall(attributes.get("srcset", ""))


def _by_plain_name(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    return {_plain(str(name)): value for name, value in pairs}


def _plain(name: str) -> str:
    custom = re.fullmatch(r"\s*(?:meta|custom_fields)[.:]\s*(.*?)\s*", name, re.I)
    return f"meta:{custom[1]}" if custom else re.sub(r"[\W_]+", "", name).casefold()


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("not text")
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def _text_of(markup: str) -> str:
    return html.unescape(re.sub(r"(?s)<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>", "", markup))


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    return parser.enable(["table", "strikethrough"]).use(footnote_plugin)
