"""Local images: finding them in a body, checking them, and putting their URLs in."""

from __future__ import annotations

import hashlib
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from pressonce._util.project import project_folder
from pressonce.errors import Failed, InvalidInput

MAX_IMAGE = 100 * 2**20
# The start of an address that is no local file: a scheme, //host, or WordPress's own folder.
_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//|/wp-content/", re.I)
_SITE_ROOTS = ("static", "public", ".")  # where Hugo, Astro and Jekyll keep what is served from /
# An <img>, <source> or <a> start tag. Comments match too, so that tags in them are skipped.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)"""
    r"""|<(?P<name>img|source|a)\s(?:"[^"<]*"|'[^'<]*'|"[^"]{0,999}"|[^<>"'])*+>""",
    re.I | re.S,
)
# name=value, or a bare word, which is consumed whole to keep the scan linear.
_ATTRIBUTE = re.compile(
    r"""(?P<name>[\w:-]++)\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s"'>]+)|[\w:-]++"""
)
# One entry of a srcset: an address, then its width or density.
_CANDIDATE = re.compile(r"(?P<src>[^\s,](?:\S*[^\s,])?)(?P<size>[^,]*)")


@dataclass(frozen=True, slots=True)
class Image:
    """An image file to upload, known by the digest of its content. Make one with `Image.open`."""

    path: Path
    sha256: str
    mime: str
    extension: str
    alt: str = ""

    @classmethod
    def open(cls, path: str | Path, *, alt: str = "") -> Image:
        """Return the image at `path`, wherever that is. Use it only for paths that you chose.

        Raises InvalidInput if the file is missing, unreadable, too large or not an image.
        """
        path = Path(path)
        try:
            if not path.is_file():
                raise InvalidInput(f"The image {path} does not exist.")
            stat = path.stat()
            if stat.st_size > MAX_IMAGE:
                raise InvalidInput(f"The image {path} is over the limit of {MAX_IMAGE >> 20} MB.")
            return replace(_examine(path.absolute(), stat.st_size, stat.st_mtime_ns), alt=alt)
        except OSError as error:
            raise InvalidInput(f"The image {path} cannot be read: {error.strerror}.") from None

    def read(self) -> bytes:
        """Return the file's bytes. Raises Failed if it has gone or changed since it was opened."""
        try:
            data = self.path.read_bytes()
        except OSError as error:
            raise Failed(
                f"The image {self.path} can no longer be read: {error.strerror}."
            ) from None
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise Failed(f"The image {self.path} changed while it was being published. Run again.")
        return data


@lru_cache(maxsize=4096)  # many articles share a logo
def _examine(path: Path, size: int, modified: int) -> Image:
    import filetype

    with path.open("rb") as file:
        kind = filetype.image_match(file.read(8192))
        if not kind:
            raise InvalidInput(
                f"{path} is not an image that can be uploaded. Use JPEG, PNG, GIF, WebP or AVIF."
            )
        file.seek(0)
        return Image(
            path, hashlib.file_digest(file, "sha256").hexdigest(), kind.mime, kind.extension
        )


def is_remote(src: str) -> bool:
    return not src or bool(_REMOTE.match(src))


def find_image(src: str, folder: Path, alt: str = "") -> Image:
    """Return the file that `src` names. Text may be generated, so it must be in the project."""
    project = project_folder(folder) or folder.resolve()
    without_query = re.split("[?#]", src)[0]
    decoded = unquote(without_query).replace("\\", "/")
    names = dict.fromkeys([src, decoded])
    places = [folder / name for name in names]
    for name in names:
        if name.startswith("/"):
            places += [project / root / name.lstrip("/") for root in _SITE_ROOTS]
    try:
        resolved = [place.resolve() for place in places]
        inside = [path for path in resolved if path.is_relative_to(project)]
        found = next(filter(Path.is_file, inside), None)
    except (OSError, RuntimeError, ValueError):
        raise InvalidInput(f"The image {src[:200]!r} is not a usable path.") from None
    if not inside:
        raise InvalidInput(
            f"The image {src!r} is outside the project folder, {project}, "
            "so it will not be uploaded."
        )
    if not found:
        raise InvalidInput(
            f"The image {src!r} does not exist in the project folder, {project}. "
            "Add it there, or give a full URL."
        )
    return Image.open(found, alt=alt)


def local_sources(body: str, *, with_srcset: bool = True) -> dict[str, str]:
    """The address and alt text of each image, in `src` or `srcset`, that is not remote."""
    sources: dict[str, str] = {}
    for tag in _TAG.finditer(body):
        element = (tag["name"] or "").lower()
        if element not in ("img", "source"):
            continue
        attributes = {}
        for attribute in _ATTRIBUTE.finditer(tag[0]):
            if attribute["name"]:
                attributes[attribute["name"].lower()] = _value(attribute)
        addresses = []
        if element == "img":  # a <source>'s src is a film or a sound
            addresses.append(attributes.get("src", ""))
        if with_srcset:
            for candidate in _CANDIDATE.finditer(attributes.get("srcset", "")):
                addresses.append(candidate["src"])
        for src in addresses:
            if not is_remote(src):
                sources[src] = sources.get(src) or attributes.get("alt", "")
    return sources


def with_urls(body: str, urls: Mapping[str, str]) -> str:
    """Replace each local image's address, and each link to one. No other byte changes."""
    if not urls:
        return body

    def rewrite_tag(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        return _ATTRIBUTE.sub(rewrite_attribute, found[0])

    def rewrite_attribute(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        if name not in ("src", "href", "srcset"):
            return found[0]
        old = _value(found)
        new = _CANDIDATE.sub(rewrite_candidate, old) if name == "srcset" else urls.get(old, old)
        if new == old:
            return found[0]
        return f'{found["name"]}="{html.escape(new)}"'

    def rewrite_candidate(found: re.Match[str]) -> str:
        return urls.get(found["src"], found["src"]) + found["size"]

    return _TAG.sub(rewrite_tag, body)


def _value(attribute: re.Match[str]) -> str:
    value = attribute["value"]
    return html.unescape(value[1:-1] if value[0] in "\"'" else value).strip()
