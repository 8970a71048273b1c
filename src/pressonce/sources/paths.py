"""What a file's name or a generator's own address says about a post: date, slug and title."""

import re
from datetime import date
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from pressonce._util.project import project_folder
from pressonce.sources.dates import read_date
from pressonce.sources.entry import Entry, Origin

# A page's address in Jekyll, Eleventy, Hexo and Obsidian; in Hugo; and in Zola.
_ADDRESS_NAMES = ("permalink", "url", "path")
# Not a path on the site: a full URL, a pattern such as /:title/, a template or a boolean.
_NOT_A_PATH = re.compile(r"[:{?#]|^//|^(true|false|null|~)$", re.I)
_PAGE_ENDING = re.compile(r"(^|/)index\.html?$|\.html?$")
_DATED_NAME = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[-_ ]+|$)")
_DATED_FOLDERS = re.compile(r"(?:^|/)(\d{4})/(\d\d?)/(\d\d?)/")
# index, or a translation of it such as index.fr or index.pt-br.
BUNDLE_INDEX = re.compile(r"index(\.[a-z]{2,3}(-\w+)?)?", re.I)


def read_paths(
    entry: Entry, origin: Origin, zone: ZoneInfo | None, given: dict[str, Any]
) -> dict[str, Any]:
    """Return the date, slug and title that the document's paths give, where `given` has none."""
    name = _page_name(origin)
    dated = _DATED_NAME.match(name)
    undated_name = name[dated.end() :] if dated else name
    address = _own_address(entry)

    fields: dict[str, Any] = {}
    # Only the path within the project counts, so that where it is checked out changes nothing.
    found = dated or _DATED_FOLDERS.search(address) or _DATED_FOLDERS.search(origin.job_id or "")
    # Jekyll holds a post back until the date in its name, so there a wrong one is an error.
    if found and "date" not in given and (origin.is_jekyll or _is_a_day(found)):
        fields["date"] = read_date("-".join(found.groups()), zone)

    slug = address.rpartition("/")[2]
    if not slug and (dated or origin.site.generator.names_pages_by_file):
        slug = undated_name
    slug = re.sub(r"[\s.]+", "-", slug).strip("-").lower()
    if slug and "slug" not in given:
        fields["slug"] = slug
    elif "/" in given.get("slug", ""):
        # In Astro and Docusaurus a slug is a whole path.
        fields["slug"] = given["slug"].strip("/").rpartition("/")[2] or None

    # Markup with no title is as likely a piece of a layout, and an empty note is no article.
    has_prose = entry.kind == "markdown" and entry.values["markdown"].strip()
    if has_prose and not given.get("title"):
        fields["title"] = _as_title(undated_name or name)
    return fields


def _page_name(origin: Origin) -> str:
    if not origin.path:
        return ""
    if not BUNDLE_INDEX.fullmatch(origin.path.stem):
        return origin.path.stem
    folder = origin.folder.resolve()
    # The name of a checkout is no part of the site.
    return "" if folder in (origin.site.root, project_folder(folder)) else folder.name


def _own_address(entry: Entry) -> str:
    for name in _ADDRESS_NAMES:
        value = entry.nested(name)
        if isinstance(value, str) and value.strip() and not _NOT_A_PATH.search(value):
            entry.also_read.add(name)
            return _PAGE_ENDING.sub("", unquote(value.strip())).strip("/")
    return ""


def _is_a_day(found: re.Match[str]) -> bool:
    try:
        date(*map(int, found.groups()))
    except ValueError:
        return False
    return True


def _as_title(name: str) -> str:
    """A name with spaces was typed as a title. One with none has hyphens in their place."""
    if " " in name or _DATED_NAME.fullmatch(name):
        return name
    words = re.sub("[-_]+", " ", name).strip()
    return words[:1].upper() + words[1:]
