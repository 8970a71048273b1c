"""An image to upload, from a path, from bytes or from a URL."""

from dataclasses import replace
from typing import Self
from urllib.parse import unquote, urlsplit

from pressonce.content.files import File
lazy from pressonce.content.fetching import download


class Image(File):
    """An image to upload. Make one with `Image.open`, `Image.from_bytes` or `Image.fetch`."""

    __slots__ = ()

    NOUN = "image"
    _TYPES = ("image/",)
    _WRONG_TYPE = "is not an image that can be uploaded. Use JPEG, PNG, GIF, WebP or AVIF."

    @classmethod
    def fetch(cls, url: str, *, alt: str = "", caption: str = "") -> Self:
        """Download the image now, and return it. Use it only for URLs that you trust.

        No login or cookie is sent, and no redirect to another host is followed.

        Raises:
            InvalidInput: The URL is wrong or refused, or holds no image within the size limit.
            Deferred: The host is down, busy or too slow.
        """
        data = download(url)
        name = unquote(urlsplit(url).path)
        return replace(cls.from_bytes(data, name=name, alt=alt, caption=caption), url=url)
