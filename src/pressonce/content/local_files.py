"""Which file an address names. Text may be generated, so only the project's own can be named."""

import re
from pathlib import Path
from urllib.parse import unquote

from pressonce._util.project import project_folder, served_folders, site_folders
from pressonce.content.files import File
from pressonce.content.images import Image
from pressonce.content.links import embedded_files
from pressonce.errors import InvalidInput

_MEDIA_NAME = re.compile(
    r"\.(?:pdf|jpe?g|png|gif|webp|avif|mp3|m4a|wav|ogg|oga|opus|flac|aac"
    r"|mp4|m4v|mov|webm|mkv|avi|mpe?g)\Z",
    re.I,
)


class NotInProject(InvalidInput):
    """The project has no file at an address."""


def names_media(address: str) -> bool:
    """Whether an address ends as the name of a PDF, an image, a sound or a film does."""
    return bool(_MEDIA_NAME.search(_as_path(address)))


def find_image(src: str, folder: Path, alt: str = "") -> Image:
    """Return the image that `src` names. Raises InvalidInput if there is none to upload."""
    return Image.open(_locate(src, folder, Image.NOUN), alt=alt)


def find_file(address: str, folder: Path) -> File:
    """Return the file that is linked or played. Raises InvalidInput if there is none to upload."""
    path = _locate(address, folder, File.NOUN)
    parts = path.relative_to(_project(folder)).parts
    if any(part.startswith(".") for part in parts):
        raise InvalidInput(f"The file {address!r} is hidden, so it will not be uploaded.")
    # A few first bytes decide a type, and source code or a key could begin with them by chance.
    if not _MEDIA_NAME.search(path.name):
        raise InvalidInput(
            f"The file {address!r} is not named as a PDF, an image, audio or video, "
            "so it will not be uploaded. Give a full URL."
        )
    return File.open(path)


def _project(folder: Path) -> Path:
    return project_folder(folder) or next(reversed(site_folders(folder)), folder.resolve())


def _as_path(address: str) -> str:
    without_query = re.split("[?#]", address)[0]
    return unquote(without_query).replace("\\", "/")


def _locate(address: str, folder: Path, noun: str) -> Path:
    """Return the real path of a file in the project, with symbolic links followed."""
    project = _project(folder)
    names = dict.fromkeys([address, _as_path(address)])
    places = [folder / name for name in names]
    for name in names:
        if name.startswith("/"):
            places += [root / name.lstrip("/") for root in served_folders(folder, project)]
    places += embedded_files(address, project, folder)
    try:
        resolved = [place.resolve() for place in places]
        inside = [path for path in resolved if path.is_relative_to(project)]
        found = next(filter(Path.is_file, inside), None)
    except OSError, RuntimeError, ValueError:
        raise NotInProject(f"The {noun} {address[:200]!r} is not a usable path.") from None
    if not inside:
        raise NotInProject(
            f"The {noun} {address!r} is outside the project folder, {project}, "
            "so it will not be uploaded."
        )
    if not found:
        raise NotInProject(
            f"The {noun} {address!r} does not exist in the project folder, {project}. "
            "Add it there, or give a full URL."
        )
    return found
