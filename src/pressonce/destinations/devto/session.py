"""Listing and saving articles."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import count
from typing import Any

from pressonce._util.batches import each
from pressonce.content.dialects import without_comments
from pressonce.content.images import Image
from pressonce.content.links import markdown_with_link_urls
from pressonce.content.marker import strip_markers
from pressonce.destinations.devto.api import ForemApi, TitleJustUsed
from pressonce.destinations.devto.limits import check_article, check_date, refusal
from pressonce.destinations.note import NOTE, Note
from pressonce.destinations.protocol import Submission
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.destinations.simple_values import tag_names, tags_left_out
from pressonce.errors import Deferred, PressonceError
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy

_OUR_COMMENT = re.compile(rf"<!-- {NOTE.pattern} -->\s*")
_PAGE_SIZE = 1000


class DevToSession(SimpleSession):
    carries = frozenset(
        {"excerpt", "date", "local_date", "tags", "featured_image", "images", "canonical_url"}
    )
    statuses = ("publish", "draft", "future")
    has_metadata = False
    can_reschedule = True

    def __init__(self, api: ForemApi) -> None:
        super().__init__()
        self._api = api
        self._last_look: list[Post] = []
        self._stored_titles: dict[str, str] = {}
        """What the site made of each title that it was sent."""

    def now(self) -> datetime:
        return self._api.http.now()

    def search(self, keys: Collection[str]) -> list[Post]:
        self._last_look = self.listing()
        return self._last_look

    def listing(self) -> list[Post]:
        """The only list that is uncached, and that has drafts and scheduled posts."""
        self._api.check_account()
        posts: dict[int, Post] = {}
        for page in count(1):
            articles = self._api.read("articles/me/all", per_page=_PAGE_SIZE, page=page)
            for article in articles:
                posts[article["id"]] = self._as_post(article, article["published"])
            if len(articles) < _PAGE_SIZE:
                break
        return [posts[post_id] for post_id in sorted(posts, reverse=True)]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        refusals = zip(super().check(articles), each(self._check_limits, articles), strict=True)
        return [general or specific for general, specific in refusals]

    def body_of(self, article: Article) -> str:
        if article.markdown is None:
            return article.linked_html
        shown = without_comments(strip_markers(article.markdown))
        return markdown_with_link_urls(shown, article.settled_links)

    def marked(self, submission: Submission) -> str:
        if submission.article.markdown is None:
            return super().marked(submission)
        body = self.body_of(submission.article)
        fences = re.findall(r"(?m)^(```+|~~~+)", body)
        if len(fences) % 2:
            # A code block that was left open would swallow the marker.
            body += f"\n{fences[-1]}"
        return f"{body}\n\n{self.marker_of(submission)}"

    def marker_of(self, submission: Submission) -> str:
        marker = super().marker_of(submission)
        if submission.hides_marker:
            # The page allows no styles. It drops comments, which the stored Markdown keeps.
            return f"<!-- {marker} -->"
        return marker

    def left_out(self, article: Article) -> tuple[str, ...]:
        warnings = super().left_out(article) + tags_left_out(article)
        # `check` has refused every local date that is not in the past.
        if article.local_date or (article.date and article.date < self.now()):
            warnings += ("The date was left out: dev.to takes no past one.",)
        stored = self._stored_titles.get(article.title, article.title)
        if stored.split() != article.title.split():
            warnings += (f"dev.to takes some symbols out of a title. It is now {stored!r}.",)
        return warnings

    def save(self, post: Post | None, changes: Changes) -> Post:
        body = changes.body or (post.body if post else "")
        status = changes.status or (post.status if post else "draft")
        is_published = status in PUBLIC
        fields: dict[str, Any] = {
            # Front matter would override `published`, but only at the very top, so our note goes
            # there.
            "body_markdown": f"<!-- {changes.note} -->\n\n{body}",
        }
        if changes.status:
            fields["published"] = is_published
        if post:  # an update that names no tags clears them
            fields["tags"] = _tags_of(post.raw)
        article = changes.article
        if article:
            cover = article.featured_image
            fields |= {
                "title": article.title,
                "description": article.excerpt,
                "tags": tag_names(article),
                "main_image": cover.url if isinstance(cover, Image) else cover,
                "canonical_url": article.canonical_url,
            }
        date = changes.placing.date if changes.placing else None
        is_new_date = not post or date != post.date
        if date and date > self.now() and is_new_date:
            fields["published_at"] = date.isoformat()
        if changes.date:
            check_date(changes.date, self.now())
            fields["published_at"] = changes.date.isoformat()

        saved = self._api.update(post.id, fields) if post else self._create(fields, changes)
        if article:
            self._stored_titles[article.title] = saved["title"]
        return self._as_post(saved, is_published)

    def delete(self, post: Post) -> None:
        """The API cannot delete, so the draft loses its stamps and its title instead."""
        blank = {
            "title": _discarded_title(post.id),
            "body_markdown": "This can be deleted.",
            "published": False,
            "canonical_url": None,
        }
        self._api.update(post.id, blank)

    def get(self, post_id: str) -> Post | None:
        post = super().get(post_id)
        if post and post.title == _discarded_title(post_id):
            return None
        return post

    def as_public(self, post: Copy) -> str | None:
        return self._api.http.page(self._api.home, post.url)

    def _check_limits(self, article: Article) -> None:
        check_article(article, self.body_of(article), self.now())

    def _create(self, fields: dict[str, Any], changes: Changes) -> Any:
        if changes.article:
            self._check_canonical_url(changes.article)
        try:
            return self._api.create(fields)
        except TitleJustUsed:
            if self._has_new_rival(changes.note):
                raise Deferred("Another writer has just staged the job.", retry_after=0.2) from None
            raise

    def _check_canonical_url(self, article: Article) -> None:
        """The site itself objects only at the promote, and the draft could never be deleted."""
        if not article.canonical_url or article.status not in PUBLIC:
            return
        for post in self._last_look:
            if post.status in PUBLIC and post.raw["canonical_url"] == article.canonical_url:
                raise refusal(f"takes a canonical URL once, and {post.url} has this one")

    def _has_new_rival(self, our_note: str) -> bool:
        """Whether a copy of our own job has appeared since the look that found none."""
        note = Note.find(our_note)
        assert note
        known = {post.id for post in self._last_look}
        return any(note.key in post.note for post in self.listing() if post.id not in known)

    def _as_post(self, article: dict[str, Any], is_published: bool) -> Post:
        date = None
        if article.get("published_at"):
            date = datetime.fromisoformat(article["published_at"])
        return Post(
            id=str(article["id"]),
            rank=article["id"],
            status=self._status(is_published, date),
            title=article["title"],
            body=_OUR_COMMENT.sub("", article["body_markdown"]),
            note=article["body_markdown"],
            url=article["url"],
            date=date and date.replace(microsecond=0),
            rest=str([_tags_of(article), article["description"], article["cover_image"]]),
            raw=article,
        )

    def _status(self, is_published: bool, date: datetime | None) -> str:
        if not is_published:
            return "draft"
        # The site's clock is known only to within a second, hence the margin.
        if date and (date - self.now()).total_seconds() > 2:
            return "future"
        return "publish"


def _tags_of(article: dict[str, Any]) -> list[str]:
    # The list and a single article name the tags differently.
    return article.get("tags") or article["tag_list"] or []


def _discarded_title(post_id: str) -> str:
    return f"Discarded draft {post_id}"
