"""Which of an article's images the post shows. Instagram fetches it, and takes no upload."""

import re
from typing import NamedTuple

from pressonce.content.addresses import references
from pressonce.errors import Failed
from pressonce.model.article import Article

_MAX_ALT_TEXT = 1000


class Picture(NamedTuple):
    url: str
    alt_text: str
    others: int
    """How many more images the article has."""


def picture_for(article: Article) -> Picture:
    """Return the featured image, or else the body's first. Raises `Failed` if it is no URL."""
    in_body = {each.address: each.alt for each in references(article.html) if each.role == "image"}
    url = article.featured_image or next(iter(in_body), "")
    if not (isinstance(url, str) and re.match("https?://", url, re.I)):
        raise Failed(
            "Instagram needs an image, and takes no upload. Nothing was sent. "
            "Give featured_image the public URL of a JPEG, on a host not in fetch_images_from."
        )
    alt_text = in_body.pop(url, "")
    if len(alt_text) > _MAX_ALT_TEXT:
        raise Failed(
            f"The alt text has {len(alt_text):,} characters, and Instagram takes "
            f"{_MAX_ALT_TEXT:,}. Nothing was sent. Shorten it."
        )
    return Picture(url, alt_text, others=len(in_body))
