"""What may make a file a draft although the file does not say so: its name, its folders, and their settings."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from pressonce._util.project import project_folder
from pressonce.sources.entry import Problem

_HIDES = r"""\b(?:(?:draft|headless)\W+true|render\W+(?:never|link|false))\b"""
_CASCADE = re.compile(rf"\A(?>.*?\bcascade\b).*?{_HIDES}", re.I | re.S)
# Hugo hands a cascade down to all below it, and the other files of a bundle are parts of its index.
_HUGO = dict.fromkeys(
    ("_index.md", "hugo.toml", "hugo.yaml", "config.toml", "config.yaml"), _CASCADE
)
_HUGO["index.md"] = re.compile(rf"\A\s*+(---|\+\+\+).*\n(?:(?!\1).*\n)*?{_HIDES}", re.I)
_READ = 200_000  # characters of a file of settings


class _Rule(NamedTuple):
    cause: str
    folder: Path
    pattern: str = "*"


class Surroundings:
    """For one batch, so that each folder is read once."""

    def __init__(self) -> None:
        self._rules_over = cache(self._read_upwards)
        self._rules_in = cache(_rules_in)

    def may_hide(self, path: Path) -> str | None:
        """The cause, if there is one."""
        if ".draft" in map(str.lower, path.suffixes):
            return "its name"
        rules = self._rules_over(path.parent)
        file = path.parent.resolve() / path.name if rules else path
        return next(
            (
                r.cause
                for r in rules
                if fnmatchcase(file.relative_to(r.folder).as_posix(), r.pattern)
            ),
            None,
        )

    def _read_upwards(self, start: Path) -> list[_Rule]:
        folder, project = start.resolve(), project_folder(start)
        return [
            rule
            for each in (folder, *folder.parents)
            if not project or each.is_relative_to(project)
            for rule in self._rules_in(each)
        ]


def _rules_in(folder: Path) -> list[_Rule]:
    is_for_drafts = folder.name.lower() in ("draft", "drafts", "unpublished")
    rules = [_Rule(f"the folder {folder.name}", folder)] if is_for_drafts else []
    rules += [
        _Rule(str(folder / name), folder)
        for name, sign in _HUGO.items()
        if sign.search(_text(folder / name))
    ]
    jekyll = folder / "_config.yml"
    return rules + [
        _Rule(str(jekyll), folder, pattern) for pattern in _unpublished_by_default(jekyll)
    ]


def _unpublished_by_default(config: Path) -> list[str]:
    if "published" not in (text := _text(config)):
        return []
    try:
        defaults = yaml.safe_load(text).get("defaults") or ()
        scopes = [
            each.get("scope") or {} for each in defaults if each["values"].get("published") is False
        ]
        paths = [
            str(scope.get("path") or "").strip("/")
            for scope in scopes
            if scope.get("type") != "drafts"
        ]
    except (yaml.YAMLError, ValueError, AttributeError, LookupError, TypeError):
        raise Problem(
            f"{config} may make it a draft, and cannot be read. Mend it, or give a status."
        ) from None
    return [pattern for path in paths for pattern in (path, f"{path}/*".lstrip("/"))]


def _text(path: Path) -> str:
    if not (os.access(path, os.R_OK) and path.is_file()):
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_READ)
