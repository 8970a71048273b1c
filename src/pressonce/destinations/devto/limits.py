"""What Forem does not take in an article, checked before anything is written.

Two of its rules are left to the site, which refuses the create whole: seven mentions at most, as
only the names of real accounts count, and which hosts a canonical URL may name.
"""

from datetime import datetime, timedelta

from pressonce.content.files import identities
from pressonce.content.images import Image
from pressonce.destinations.simple_values import tag_names
from pressonce.errors import Failed
from pressonce.model.article import Article

_LONGEST_TITLE = 128
_MOST_TAGS = 4
_LONGEST_TAG = 30
# Of the site's 800, the rest is for the marker and our note, which grows at the promote.
_LARGEST_BODY_KB = 798
# With no leap days, it stays short of the site's five years whatever the clocks say.
_FURTHEST_AHEAD = timedelta(days=5 * 365)


def check_article(article: Article, body: str, now: datetime) -> None:
    """Raise `Failed` if the site would refuse the article, or do something else with it."""
    # A file that was fetched from its own address in the body can stay where it is.
    cover = article.featured_image
    has_local_cover = isinstance(cover, Image) and not cover.url
    if has_local_cover or identities(article.images) or identities(article.linked_files):
        raise refusal("takes no uploads: give each image and file as a URL")
    if len(article.title) > _LONGEST_TITLE:
        raise refusal(f"takes a title of {_LONGEST_TITLE} characters at most")
    if len(body.encode()) > _LARGEST_BODY_KB * 1024:
        raise refusal(f"takes a body of {_LARGEST_BODY_KB} KB at most, besides our stamps")

    tags = tag_names(article)
    if len(tags) > _MOST_TAGS or not all(tag.isalnum() for tag in tags):
        raise refusal("takes four tags at most, of letters and digits")
    if any(len(tag) > _LONGEST_TAG for tag in tags):
        raise refusal(f"takes a tag of {_LONGEST_TAG} characters at most")

    if article.date:
        check_date(article.date, now)
    if article.local_date:
        # Only a time over a day ago is past in every zone, and so safe to leave out.
        age = now.replace(tzinfo=None) - article.local_date
        if age.days < 1:
            raise refusal("has no time zone: give the date with an offset")


def check_date(date: datetime, now: datetime) -> None:
    """Raise `Failed` for a date that the site would drop, leaving the post marked as published."""
    if date - now > _FURTHEST_AHEAD:
        raise refusal("drops a date over five years ahead, and may then publish at once")


def refusal(problem: str) -> Failed:
    """Return the error for something that dev.to does or lacks."""
    return Failed(f"dev.to {problem}. Nothing was written.")
