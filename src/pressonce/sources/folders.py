"""Which files in a folder are articles, which are skipped, and the job id that a path gives."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pressonce._util.project import project_folder
from pressonce.sources.entry import Origin, Problem
from pressonce.sources.front_matter import MAX_FRONT_MATTER, split_front_matter
from pressonce.sources.generators import site_of
from pressonce.sources.paths import BUNDLE_INDEX
from pressonce.sources.scalars import TRUTH

DOCUMENTS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
# Other formats that generators take posts in.
_NOT_READ = (".adoc", ".ipynb", ".markdoc", ".mdoc", ".mdx", ".njk", ".org", ".rst", ".textile")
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
    finder = _Finder()
    for path in paths:
        if path.is_dir():
            finder.add_folder(path)
        else:
            finder.add_file(path)
    return finder.inputs()


class _Finder:
    def __init__(self) -> None:
        self._files: dict[Path, None] = {}  # a set that keeps its order
        self._reasons: dict[Path, str] = {}
        self._site_of = cache(site_of)
        self._bundle_of = cache(self._find_bundle)

    def add_folder(self, folder: Path) -> None:
        for parent, folders, names in os.walk(folder, onerror=self._note_unreadable):
            for name in sorted(names):
                file = Path(parent, name)
                if file.suffix.lower() in DOCUMENTS and self._keeps(file):
                    self.add_file(file)
                elif file.suffix.lower() in _NOT_READ and self._keeps(file):
                    self._reasons[file] = "a format that is not read"
            folders[:] = [name for name in sorted(folders) if self._keeps(Path(parent, name))]

    def add_file(self, file: Path) -> None:
        """Being named does not make a hidden file public, since a shell's * names them all."""
        is_document = file.suffix.lower() in DOCUMENTS and file.is_file()
        if is_document and self._is_part_of_a_bundle(file):
            self._reasons[file] = "part of a bundle, with no page of its own"
        elif is_document and _says_to_skip(file):
            self._reasons[file] = "skip_file"
        else:
            self._files[file] = None

    def inputs(self) -> Inputs:
        clashing = _clashing_indexes(self._files)
        origins = []
        for file in self._files:
            if str(file) == "-":
                origins.append(Origin("standard input", None))
            else:
                job_id = _job_id(file, name_clashes=file in clashing)
                site = self._site_of(file.parent)
                origins.append(Origin(str(file), file, job_id, site, _other_job_id(file, job_id)))
        skipped = [
            Skipped(str(path), reason)
            for path, reason in self._reasons.items()
            if path not in self._files
        ]
        return Inputs(origins, skipped)

    def _note_unreadable(self, error: OSError) -> None:
        self._reasons[Path(error.filename)] = f"a folder that cannot be read: {error.strerror}"

    def _keeps(self, path: Path) -> bool:
        """Whether the name of a file or folder allows it to be read. If not, note why."""
        if _HIDDEN.fullmatch(path.name):
            return False
        for reason, name in _NOT_ARTICLES.items():
            if name.fullmatch(path.name):
                self._reasons[path] = reason
                return False
        site = self._site_of(path.parent)
        if path.name in site.generator.own_folders and path.parent.resolve() == site.root:
            self._reasons[path] = "the generator's own folder"
            return False
        return True

    def _is_part_of_a_bundle(self, file: Path) -> bool:
        bundle = self._bundle_of(file.parent)
        if not bundle:
            return False
        return not (bundle == file.parent.resolve() and BUNDLE_INDEX.fullmatch(file.stem))

    def _find_bundle(self, start: Path) -> Path | None:
        """The outermost folder with an index page, from `start` up to the site's content."""
        site = self._site_of(start)
        if site.root and not site.generator.has_bundles:
            return None
        project = project_folder(start)
        innermost = start.resolve()
        bundle = None
        for folder in (innermost, *innermost.parents):
            # Content that was copied without its settings is still known by these.
            if folder == site.root or folder.name == "content" or _has(folder, "_index"):
                return bundle
            if folder == project:
                break
            if _has(folder, "index"):
                bundle = folder
        return None


def _has(folder: Path, stem: str) -> bool:
    """Whether the folder holds a Markdown page of this name, in any language."""
    return any(DOCUMENTS.get(file.suffix) == "markdown" for file in folder.glob(f"{stem}.*"))


def _says_to_skip(file: Path) -> bool:
    """Git it Write's `skip_file`."""
    return TRUTH.get(str(_peek(file, "skipfile")).strip().lower(), False)


def _peek(file: Path, name: str) -> object:
    """A value in front matter. A file that cannot be read is left for its reader to report."""
    try:
        with file.open(encoding="utf-8-sig") as opened:
            start = opened.read(2 * MAX_FRONT_MATTER)
        # Parsing is slow, and few files have the name.
        if not re.search(r"[\W_]*".join(name), start, re.I):
            return None
        entry, _ = split_front_matter(start)
    except OSError, UnicodeDecodeError, Problem:
        return None
    return entry.values.get(name)


def _clashing_indexes(files: Iterable[Path]) -> set[Path]:
    """The index pages whose names alone would give them one job id.

    Ledgers hold a lone index.md under that name, so no other may get a longer id.
    """
    known_by_name = [
        file
        for file in files
        if BUNDLE_INDEX.fullmatch(file.stem)
        and not project_folder(file.parent)
        and (_peek(file, "jobid") or file.name) in (file.name, _job_id(file, name_clashes=True))
    ]
    counts = Counter(file.name for file in known_by_name)
    return {file for file in known_by_name if counts[file.name] > 1}


def _job_id(file: Path, *, name_clashes: bool) -> str:
    path = file.parent.resolve() / file.name
    project = project_folder(file.parent)
    if project:
        return path.relative_to(project).as_posix()
    return f"{path.parent.name}/{path.name}" if name_clashes else path.name


def _other_job_id(file: Path, job_id: str) -> str | None:
    if not BUNDLE_INDEX.fullmatch(file.stem):
        return None
    other_id = _job_id(file, name_clashes=job_id == file.name)
    return None if other_id == job_id else other_id
