"""Which job each link between files leads to."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from pressonce._util.project import project_folder
from pressonce.content.links import Address, FilesByName, files_in, local_links
from pressonce.model.article import Job
from pressonce.sources.folders import DOCUMENTS

# What an address may leave off the name of a document.
_ENDINGS = ("", ".md", ".markdown", ".html", "/index.md", "/_index.md", "/index.html")
# The date that starts the name of a post's file.
_DATE = re.compile(r"\A\d{4}-\d\d?-\d\d?[-_]")


def with_links(
    jobs: Sequence[Job], files: Mapping[str, Path], job_id_of: Callable[[Path], str | None]
) -> list[Job]:
    """Return the jobs, with `links` filled in for those that were read from `files`.

    `files` is by job id. `job_id_of` gives the id of a document that is not among them.
    """
    targets = _Targets(jobs, files, job_id_of)
    linked = []
    for job in jobs:
        article = job.article
        links = {}
        if job.job_id in files:
            for href in local_links(article.html):
                if href not in article.linked_files and href not in article.images:
                    links[href] = targets.job_at(Address.of(href), files[job.job_id])
        if links:
            article = article.model_copy(update={"links": links})
        linked.append(Job(job.job_id, article))
    return linked


class _Targets:
    """The documents that a batch can link to: its own, and the others in their projects."""

    def __init__(
        self,
        jobs: Sequence[Job],
        files: Mapping[str, Path],
        job_id_of: Callable[[Path], str | None],
    ) -> None:
        self._in_batch = {_located(path): job_id for job_id, path in files.items()}
        self._batch_by_name = FilesByName(self._in_batch)
        self._folders = {path.parent for path in self._in_batch}
        self._job_id_of = cache(job_id_of)
        self._root_of = cache(self._find_root)
        self._documents_in = cache(self._list_documents)
        self._by_slug: defaultdict[str, list[Path]] = defaultdict(list)
        for job_id, article in jobs:
            if job_id in files:
                path = _located(files[job_id])
                for slug in {article.slug or "", _slug_in_name(path)}:
                    self._by_slug[slug.casefold()].append(path)

    def job_at(self, address: Address, origin: Path) -> str | None:
        """Return the job that an address in the file `origin` leads to, if there is just one."""
        folder = _located(origin).parent
        path = self._by_path(address, folder)
        if not path and address.names_a_source:
            path = self._by_name(address, folder)
        elif not path:
            path = self._by_site_address(address)
        if not path:
            return None
        return self._in_batch.get(path) or self._job_id_of(path)

    def _by_path(self, address: Address, folder: Path) -> Path | None:
        root = self._root_of(folder)
        start = root if address.path.startswith("/") else folder
        for ending in _ENDINGS:
            path = Path(os.path.normpath(f"{start}/{address.path.rstrip('/')}{ending}"))
            if path in self._in_batch:
                return path
            is_document = path.suffix.lower() in DOCUMENTS and os.path.isfile(path)
            if is_document and path.resolve().is_relative_to(root):
                return path
        return None

    def _by_name(self, address: Address, folder: Path) -> Path | None:
        """Find it by the end of its path, as wiki links and the generators' own links do."""
        if address.path.startswith(("./", "../")):
            return None
        in_project = self._documents_in(self._root_of(folder))
        name = address.path.removeprefix("@/").rstrip("/")  # Zola's sign for its content folder
        for ending in _ENDINGS:
            found = in_project.nearest(name + ending, folder)
            found = found or self._batch_by_name.nearest(name + ending, folder)
            if found:
                return found[0] if len(found) == 1 else None
        return None

    def _by_site_address(self, address: Address) -> Path | None:
        """Find the file that a generator would serve at an address such as /2031/03/slug/."""
        parts = PurePosixPath(address.path.casefold().removesuffix(".html")).parts
        parts = tuple(part for part in parts if part not in ("/", "..", "index"))
        if not parts:
            return None
        # Each folder must be one of the file's, so that /tags/tea/ does not lead to tea.md.
        folders = {part for part in parts[:-1] if not part.isdecimal()}
        found = [
            path
            for path in self._by_slug.get(parts[-1], [])
            if folders <= {part.casefold().lstrip("_") for part in path.parent.parts}
        ]
        return found[0] if len(found) == 1 else None

    def _find_root(self, folder: Path) -> Path:
        """Return the project or, with none, the highest folder above that the batch reads."""
        project = project_folder(folder)
        if project:
            return project
        for above in reversed(folder.parents):
            if above in self._folders or (above / ".obsidian").is_dir():
                return above
        return folder

    def _list_documents(self, root: Path) -> FilesByName:
        return FilesByName(path for path in files_in(root) if path.suffix.lower() in DOCUMENTS)


def _located(path: Path) -> Path:
    return path.parent.resolve() / path.name


def _slug_in_name(path: Path) -> str:
    name = path.parent.name if path.stem in ("index", "_index") else path.stem
    return _DATE.sub("", name)
