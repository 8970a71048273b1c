"""Gathering every file that an article needs, so that no address in it goes live broken."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from pressonce.content.addresses import Reference, is_remote, references
from pressonce.content.files import File
from pressonce.content.images import Image
from pressonce.content.local_files import NotInProject, find_file, find_image, names_media
from pressonce.errors import InvalidInput

# A host's name or address, and perhaps a port.
_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?", re.I)
_WEB_ADDRESS = re.compile(rf"https?://(?P<host>{_HOST.pattern})(?:[/?#]|\Z)", re.I)
# A script's code, in which what looks like a tag is a piece of a string.
_CODE = re.compile(r"(<script\b[^<>]*>).*?(?:</script|\Z)", re.I | re.S)


def gather_files(
    fields: Mapping[str, Any], *, folder: str | Path | None, fetch_from: Collection[str] = ()
) -> dict[str, Any]:
    """Return an article's `images`, `linked_files` and `featured_image`, from its given fields.

    A field of the wrong type is left for the article to report.

    Raises:
        InvalidInput: One error that names every file that cannot be used.
        Deferred: A host in `fetch_from` did not answer.
    """
    body = fields.get("html", "")
    images = fields.get("images", {})
    linked_files = fields.get("linked_files", {})
    if not (isinstance(images, Mapping) and isinstance(linked_files, Mapping)):
        return {}
    gatherer = _Gatherer(None if folder is None else Path(folder), checked_hosts(fetch_from))
    gatherer.start_with(images, linked_files)
    if isinstance(body, str):
        gatherer.read(body)
    cover = gatherer.cover(fields.get("featured_image"))
    if gatherer.problems:
        raise InvalidInput(" ".join(gatherer.problems.values()))
    return {"images": gatherer.images, "linked_files": gatherer.linked, "featured_image": cover}


def checked_hosts(hosts: Collection[str]) -> frozenset[str]:
    """Return the hosts in lower case. Raises InvalidInput if one is not just a host."""
    is_list = isinstance(hosts, Collection) and not isinstance(hosts, str)
    if not is_list or not all(isinstance(host, str) and _HOST.fullmatch(host) for host in hosts):
        raise InvalidInput(
            'fetch_images_from must be a list of hosts, such as ["images.example.com"], '
            "with no scheme, path or wildcard."
        )
    return frozenset(host.lower() for host in hosts)


class _Gatherer:
    """Holds the files and the problems found so far, each by its address."""

    def __init__(self, folder: Path | None, hosts: frozenset[str]) -> None:
        self._folder = folder
        self._hosts = hosts
        self.images: dict[str, Any] = {}
        self.linked: dict[str, Any] = {}
        self.problems: dict[str, str] = {}

    def start_with(self, images: Mapping[str, Any], linked: Mapping[str, Any]) -> None:
        """Keep the files that the caller gave. With a folder, those on disk are found anew."""
        for given, kept in ((images, self.images), (linked, self.linked)):
            for address, file in given.items():
                if not (self._folder and isinstance(file, File) and file.path):
                    kept[address] = file

    def read(self, body: str) -> None:
        found = list(references(_CODE.sub(r"\1", body)))
        alts: dict[str, str] = {}
        for reference in found:
            if reference.role in ("image", "other size"):
                alts[reference.address] = alts.get(reference.address) or reference.alt
        for src, alt in alts.items():
            self._add(self.images, src, self._image, src, alt)
        for reference in found:
            if reference.address not in alts:
                self._add(self.linked, reference.address, self._linked_file, reference)

    def cover(self, given: Any) -> Any:
        if not isinstance(given, str | Path):
            return given
        address = str(given)
        try:
            if isinstance(given, Path) or not is_remote(address):
                return find_image(address, self._folder or Path())
            if self._may_fetch(address):
                return self.images.get(address) or Image.fetch(address)
        except InvalidInput as problem:
            self.problems[address] = str(problem)
        return given

    def _add(
        self, files: dict[str, Any], address: str, find: Callable[..., File | None], *clues: Any
    ) -> None:
        if address in self.images or address in self.linked:
            return
        try:
            file = find(*clues)
        except InvalidInput as problem:
            self.problems[address] = str(problem)
            return
        if file:
            files[address] = file

    def _image(self, src: str, alt: str) -> Image | None:
        if self._may_fetch(src):
            return Image.fetch(src, alt=alt)
        if is_remote(src):
            return None
        if self._folder:
            return find_image(src, self._folder, alt)
        _refuse_if_relative(src, "images")
        return None

    def _linked_file(self, reference: Reference) -> File | None:
        address = reference.address
        if is_remote(address) or address.startswith(("#", "?")):
            return None
        is_from_the_root = address.startswith("/")
        may_be_a_page = reference.role == "link" or is_from_the_root
        if may_be_a_page and not names_media(address):
            return None
        if not self._folder:
            _refuse_if_relative(address, "linked_files")
            return None
        try:
            return find_file(address, self._folder)
        except NotInProject:
            if is_from_the_root:  # the site may serve it
                return None
            raise

    def _may_fetch(self, address: str) -> bool:
        url = _WEB_ADDRESS.match(address)
        return url is not None and url["host"].lower() in self._hosts


def _refuse_if_relative(address: str, field: str) -> None:
    """An address from the root may be one that the site serves. No other can be."""
    if not address.startswith("/"):
        raise InvalidInput(
            f"The address {address[:200]!r} is relative, and would be broken on the site. "
            f"Pass folder= to say where the file is, give it in {field}=, or use a full URL."
        )
