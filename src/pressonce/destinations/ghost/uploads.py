"""Images and other files, which Ghost stores but cannot list."""

from functools import partial
from typing import TYPE_CHECKING

import httpx

from pressonce._util.batches import caught
from pressonce.content.files import File

if TYPE_CHECKING:
    from pressonce.destinations.ghost.destination import Ghost

# Where Ghost keeps uploads, by the first part of their type. All others go to "files".
_STORES = {"image": "images", "audio": "media", "video": "media"}


def url_of(ghost: Ghost, file: File) -> str:
    """Return the file's public URL, uploading it unless it is there."""
    store = _STORES.get(file.mime.partition("/")[0], "files")
    # A file that is named by its content can be found in this month's folder.
    name = f"{file.sha256[:32]}.{file.extension}"
    public_home = ghost.public_home()
    path = f"content/{store}/{ghost.http.now():%Y/%m}/{name}"
    public_url = public_home.join(path)
    if _is_served(ghost, ghost.home.join(path)):
        return str(public_url)
    # A separate admin address serves no files. The public one may be out of this machine's reach,
    # which only costs a second copy.
    if public_home != ghost.home and caught(partial(_is_served, ghost), public_url) is True:
        return str(public_url)

    upload = {"file": (name, file.read(), file.mime)}
    reply = ghost.call("POST", f"{store}/upload/", files=upload)
    return str(reply[store][0]["url"])


def _is_served(ghost: Ghost, url: httpx.URL) -> bool:
    response = ghost.http_for(url).read("HEAD", url)
    content_type = response.headers.get("content-type", "text/html")
    return response.status_code == 200 and not content_type.startswith("text/")
