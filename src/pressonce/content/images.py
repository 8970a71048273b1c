"""Local images: which ones a body names, whether they may be uploaded, and putting their URLs in."""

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
_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//|/wp-content/", re.I)
_SITE_ROOTS = ("static", "public", ".")  # where Hugo, Astro and Jekyll keep what is served from /
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?P<name>img|source|a)\s(?:"[^"<]*"|'[^'<]*'|"[^"]{0,999}"|[^<>"'])*+>""",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(
    r"""(?P<name>[\w:-]++)\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s"'>]+)|[\w:-]++"""
)
_CANDIDATE = re.compile(r"(?P<src>[^\s,](?:\S*[^\s,])?)(?P<size>[^,]*)")  # one entry of a srcset


@dataclass(frozen=True, slots=True)
class Image:
    path: Path
    sha256: str
    mime: str
    extension: str
    alt: str = ""

    @classmethod
    def open(cls, path: str | Path, *, alt: str = "") -> Image:
        """Any image file, wherever it is. Use it only for paths that you chose yourself."""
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
        if not (kind := filetype.image_match(file.read(8192))):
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
    """The file that `src` names. Text may be generated, so it must be an image, and inside the project."""
    project = project_folder(folder) or folder.resolve()
    names = dict.fromkeys([src, unquote(re.split("[?#]", src)[0]).replace("\\", "/")])
    places = [folder / name for name in names]
    places += [
        project / root / name.lstrip("/")
        for name in names
        for root in _SITE_ROOTS
        if name.startswith("/")
    ]
    try:
        inside = [path for place in places if (path := place.resolve()).is_relative_to(project)]
        found = next((path for path in inside if path.is_file()), None)
    except (OSError, RuntimeError, ValueError):
        raise InvalidInput(f"The image {src[:200]!r} is not a usable path.") from None
    if not inside:
        raise InvalidInput(
            f"The image {src!r} is outside the project folder, {project}, so it will not be uploaded."
        )
    if not found:
        raise InvalidInput(
            f"The image {src!r} does not exist in the project folder, {project}. Add it there, or give a full URL."
        )
    return Image.open(found, alt=alt)


def local_sources(body: str, *, with_srcset: bool = True) -> dict[str, str]:
    """The address and alt text of each image, in `src` or `srcset`, that is not remote."""
    sources: dict[str, str] = {}
    for tag in _TAG.finditer(body):
        if (name := (tag["name"] or "").lower()) in ("img", "source"):
            attributes = {
                a["name"].lower(): _value(a) for a in _ATTRIBUTE.finditer(tag[0]) if a["name"]
            }
            named = [
                attributes.get("src", "") if name == "img" else ""
            ]  # a <source>'s src is a film or a sound
            named += [
                each["src"]
                for each in _CANDIDATE.finditer(attributes.get("srcset", ""))
                if with_srcset
            ]
            for src in named:
                if not is_remote(src):
                    sources[src] = sources.get(src) or attributes.get("alt", "")
    return sources


def with_urls(body: str, urls: Mapping[str, str]) -> str:
    """The body with each local image's address, and each link to one, replaced. No other byte changes."""

    def attribute(found: re.Match[str]) -> str:
        if (name := (found["name"] or "").lower()) not in ("src", "href", "srcset"):
            return found[0]
        old = _value(found)
        new = _CANDIDATE.sub(candidate, old) if name == "srcset" else urls.get(old, old)
        return found[0] if new == old else f'{found["name"]}="{html.escape(new)}"'

    def candidate(found: re.Match[str]) -> str:
        return urls.get(found["src"], found["src"]) + found["size"]

    return (
        _TAG.sub(lambda tag: _ATTRIBUTE.sub(attribute, tag[0]) if tag["name"] else tag[0], body)
        if urls
        else body
    )


def _value(attribute: re.Match[str]) -> str:
    value = attribute["value"]
    return html.unescape(value[1:-1] if value[0] in "\"'" else value).strip()
