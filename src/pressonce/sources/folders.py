"""Which files in a folder are articles, which are skipped, and the job id that a path gives."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pressonce._util.project import project_folder
from pressonce.sources.entry import Origin

DOCUMENTS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
# What tools keep for themselves. Nobody expects it to be published, so it is not reported.
_HIDDEN = re.compile(r"\..*|node_modules", re.I)
_NOT_ARTICLES = {
    # But for Jekyll's two folders.
    "its name starts with _": re.compile(r"_(?!posts$|drafts$).*", re.I),
    "a repository's own file": re.compile(r"(readme|changelog|license|contributing)\.\w+", re.I),
}


class Skipped(NamedTuple):
    """A file or folder that is not published, and why in a few words."""

    name: str
    reason: str


class Inputs(NamedTuple):
    """What to read, and what was left out of the folders."""

    origins: list[Origin]
    skipped: list[Skipped]


def find_inputs(paths: Sequence[Path]) -> Inputs:
    """Return these files, and those in these folders, each once. `-` is standard input."""
    found: list[Path | Skipped] = []
    for path in paths:
        found += _walk(path) if path.is_dir() else [path]
    found = list(dict.fromkeys(found))
    files = [each for each in found if isinstance(each, Path)]
    skipped = [each for each in found if isinstance(each, Skipped) and Path(each.name) not in files]
    name_counts = Counter(file.name for file in files)
    return Inputs([_origin(file, name_counts) for file in files], skipped)


def _origin(file: Path, name_counts: Counter[str]) -> Origin:
    if str(file) == "-":
        return Origin("standard input", None)
    path = file.parent.resolve() / file.name
    project = project_folder(file.parent)
    if project:
        job_id = path.relative_to(project).as_posix()
    elif path.stem == "index" and name_counts[path.name] > 1:
        # Ledgers hold a lone index.md under that name, so only those that clash get a longer one.
        job_id = f"{path.parent.name}/{path.name}"
    else:
        job_id = path.name
    return Origin(str(file), file, job_id)


def _walk(folder: Path) -> Iterator[Path | Skipped]:
    for parent, folders, names in os.walk(folder):
        documents = [name for name in names if Path(name).suffix.lower() in DOCUMENTS]
        kept_folders = []
        for name in sorted(documents) + sorted(folders):
            if _HIDDEN.fullmatch(name):
                continue
            path = Path(parent, name)
            reason = _reason_to_skip(path)
            if reason:
                yield Skipped(str(path), reason)
            elif path.is_dir():
                kept_folders.append(name)
            else:
                yield path
        folders[:] = kept_folders


def _reason_to_skip(path: Path) -> str | None:
    for reason, name in _NOT_ARTICLES.items():
        if name.fullmatch(path.name):
            return reason
    return None
