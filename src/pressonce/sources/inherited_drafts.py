"""What may make a file a draft without its saying so: its name, its folders, their settings."""

import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

lazy import yaml

from pressonce._util.project import project_folder
from pressonce.sources.entry import Problem
from pressonce.sources.scalars import NOTHING, TRUTH
lazy from pressonce.sources.yaml_text import read_pairs

# A Hugo setting that hides a page: draft or headless set to true, or render turned off.
_HIDES = r"""\b(?:(?:draft|headless)\W+true|render\W+(?:never|link|false))\b"""
# Such a setting anywhere after the word "cascade".
_CASCADE = re.compile(rf"\A(?>.*?\bcascade\b).*?{_HIDES}", re.I | re.S)
# Hugo hands a cascade down to all below it.
_HUGO_FILES = dict.fromkeys(
    ("_index.md", "hugo.toml", "hugo.yaml", "config.toml", "config.yaml"), _CASCADE
)
# The files of a bundle are parts of its index. This matches such a setting in its front matter.
_HUGO_FILES["index.md"] = re.compile(rf"\A\s*+(---|\+\+\+).*\n(?:(?!\1).*\n)*?{_HIDES}", re.I)
_READ = 200_000  # characters of a file of settings


class _Rule(NamedTuple):
    cause: str
    folder: Path
    pattern: str = "*"


class InheritedDrafts:
    """For one batch, so that each folder is read once."""

    def __init__(self) -> None:
        self._rules_over = cache(self._read_upwards)
        self._rules_in = cache(_rules_in)

    def may_hide(self, path: Path) -> str | None:
        """The cause, if there is one."""
        if ".draft" in map(str.lower, path.suffixes):
            return "its name"
        rules = self._rules_over(path.parent)
        if not rules:
            return None
        file = path.parent.resolve() / path.name
        for rule in rules:
            if fnmatchcase(file.relative_to(rule.folder).as_posix(), rule.pattern):
                return rule.cause
        return None

    def _read_upwards(self, start: Path) -> list[_Rule]:
        project = project_folder(start)
        innermost = start.resolve()
        rules = []
        for folder in (innermost, *innermost.parents):
            if not project or folder.is_relative_to(project):
                rules += self._rules_in(folder)
        return rules


def _rules_in(folder: Path) -> list[_Rule]:
    rules = []
    if folder.name.lower() in ("draft", "drafts", "unpublished"):
        rules.append(_Rule(f"the folder {folder.name}", folder))
    for name, hiding_setting in _HUGO_FILES.items():
        if hiding_setting.search(_text(folder / name)):
            rules.append(_Rule(str(folder / name), folder))
    jekyll_config = folder / "_config.yml"
    for pattern in _unpublished_by_default(jekyll_config):
        rules.append(_Rule(str(jekyll_config), folder, pattern))
    return rules


def _unpublished_by_default(config: Path) -> list[str]:
    """Patterns for the paths to which Jekyll's `defaults` give `published: false`."""
    text = _text(config)
    if "published" not in text:
        return []
    patterns = []
    try:
        for default in dict(read_pairs(text) or ()).get("defaults") or ():
            if TRUTH.get(str(default["values"].get("published")).lower(), True):
                continue
            scope = default.get("scope") or {}
            if scope.get("type") != "drafts":
                path = scope.get("path", "")
                path = "" if path in NOTHING else path.strip("/")
                patterns += [path, f"{path}/*".lstrip("/")]
    except yaml.YAMLError, ValueError, AttributeError, LookupError, TypeError:
        raise _unreadable(config) from None
    return patterns


def _text(path: Path) -> str:
    if not path.is_file():
        return ""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_READ)
    except OSError:
        raise _unreadable(path) from None


def _unreadable(path: Path) -> Problem:
    return Problem(f"{path} may make it a draft, and cannot be read. Mend it, or give a status.")
