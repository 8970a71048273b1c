"""From an article to a caption, whose last line is the marker, and back."""

import html
import re

from pressonce.content.marker import read_markers
from pressonce.content.plain_text import plain_text
from pressonce.destinations.protocol import Submission
from pressonce.errors import Failed
from pressonce.model.article import Article

_MAX_CHARACTERS = 2200
_MAX_HASHTAGS = 30
_MAX_MENTIONS = 20
_HASHTAG = re.compile(r"#\w")
_MENTION = re.compile(r"(?<!\w)@\w")


def text_for(article: Article) -> str:
    """Return the caption without its marker: the body as plain text, or else the title."""
    return plain_text(article.linked_html) or article.title.strip()


def caption_for(submission: Submission) -> str:
    """Return the whole caption. Raises `Failed` if it is over a limit."""
    caption = text_for(submission.article)
    if not submission.hides_marker:
        caption = f"{caption}\n\n{submission.label}: {submission.key}".lstrip()
    elif split_marker(caption)[1]:
        raise Failed(
            "The caption ends in a marker, so the post would pass for that job's. "
            "Nothing was sent. Take that line out."
        )
    check_limits(caption)
    return caption


def check_limits(caption: str) -> None:
    """Raise `Failed` if Instagram would refuse the caption."""
    # Meta does not say what a character is. Of the likely units, UTF-16's gives the highest count.
    length = len(caption.encode("utf-16-le")) // 2
    counts = [
        ("characters", length, _MAX_CHARACTERS),
        ("hashtags", len(_HASHTAG.findall(caption)), _MAX_HASHTAGS),
        ("mentions", len(_MENTION.findall(caption)), _MAX_MENTIONS),
    ]
    for name, count, limit in counts:
        if count > limit:
            raise Failed(
                f"The caption has {count:,} {name}, and Instagram takes {limit:,}, "
                "the marker included. Nothing was sent. Shorten it."
            )


def split_marker(caption: str) -> tuple[str, str]:
    """Return a caption's text and its key, which is empty unless the last line is a marker."""
    text, _, last_line = caption.strip().rpartition("\n")
    markers = read_markers(html.escape(last_line))
    if markers:
        return text.strip(), markers[0].key
    return caption.strip(), ""
