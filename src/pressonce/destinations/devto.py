"""dev.to, and other Forem sites. Written from Forem's source; not tried on the real service."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import count
from typing import Any, Unpack

from pressonce._util.batches import each
from pressonce._util.ttl_cache import TtlCache
from pressonce.content.dialects import without_comments
from pressonce.content.files import identities
from pressonce.content.images import Image
from pressonce.content.links import markdown_with_link_urls
from pressonce.content.marker import strip_markers
from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.note import NOTE
from pressonce.destinations.protocol import Destination, Session, Submission
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.destinations.simple_values import tag_names, tags_left_out
from pressonce.errors import Deferred, Failed, InvalidInput, LoginRefused, PressonceError
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy

_OUR_COMMENT = re.compile(rf"<!-- {NOTE.pattern} -->\s*")
_PAGE_SIZE = 1000
# Seconds between requests. The site allows 3 reads and 1 write a second.
_READ_GAP = 0.35
_WRITE_GAP = 1.05


class _Throttle:
    """Spaces requests out, across all the threads that share it."""

    def __init__(self, gap: float) -> None:
        self._gap = gap
        self._free_at = 0.0
        self._lock = threading.Lock()

    def wait_for_turn(self) -> None:
        with self._lock:
            turn = max(time.monotonic(), self._free_at)
            self._free_at = turn + self._gap
        time.sleep(max(0.0, turn - time.monotonic()))


class DevTo(Destination):
    """An account on dev.to, or on the Forem site at `url`. Making one sends no request.

    `user` is the account's user name, and `password` its API key. The other arguments are those
    of `HttpOptions`. It has not been tried on the real service.

    Raises `InvalidInput` if the login is missing, or the address or an option is not valid.
    """

    promise = (
        "One post under crashes and races; a losing draft stays, blanked. "
        "Not tried on the real service."
    )
    stamps = ("marker",)
    stamp_advice = (
        "dev.to has no metadata. A comment at the top of the Markdown serves as a second stamp."
    )
    first_wave = 4
    can_delete = False
    runs_liquid = True

    def __init__(
        self,
        url: str = "https://dev.to",
        *,
        user: str = "",
        password: str = "",
        **http: Unpack[HttpOptions],
    ) -> None:
        password = password.strip()
        if not (user and re.fullmatch("[!-~]+", password)):
            raise InvalidInput(
                "dev.to needs the account's user name (PRESSONCE_USER), "
                "and its API key as the password."
            )
        given = parse_address(url, allow_http=http.get("allow_http", False))
        self.home = given.copy_with(path="/", query=None)
        self._user = user.removeprefix("@").lower()
        self._api_key = password
        self.address = f"{site_name(self.home)}/{self._user}"
        self.http = Http([password], **http)
        self._cache = TtlCache()
        self._reads = _Throttle(_READ_GAP)
        self._writes = _Throttle(_WRITE_GAP)

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return _DevToSession(self)

    def close(self) -> None:
        """Close the connections to the site."""
        self.http.close()

    def check_account(self) -> None:
        """Raise `LoginRefused` unless the API key is the named user's.

        The ledger knows the account by its name, so a key of another account must not pass.
        """
        owner = self._cache("user", lambda: self.call("GET", "users/me")["username"])
        if owner.lower() != self._user:
            raise LoginRefused(
                f"The API key belongs to {self.http.quote(owner)}, not to {self._user}."
            )

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Call the API, at a pace that it allows, and return the reply's JSON.

        Raises `LoginRefused` for a bad key, `Deferred` for a title that was just used, `Failed`
        for any other refusal, and whatever `Http` raises.
        """
        url = self.home.join(f"api/{path}")
        headers = {"api-key": self._api_key, "Accept": "application/vnd.forem.api-v1+json"}
        if method == "GET":
            self._reads.wait_for_turn()
            response = self.http.read(method, url, headers=headers, **request)
        else:
            self._writes.wait_for_turn()
            response = self.http.write(method, url, headers=headers, **request)
        body = self.http.json(response)
        if response.is_success:
            return body

        reason = self.http.quote(body.get("error"))
        message = f"{self.home.host} said: {reason} ({response.status_code})."
        if "last five minutes" in reason:
            # The title is most likely that of a rival's draft, which the next look will show.
            raise Deferred(message, retry_after=2)
        if response.status_code == 401:
            raise LoginRefused(f"{message} Check the API key.")
        raise Failed(message)


class _DevToSession(SimpleSession):
    carries = frozenset(
        {"excerpt", "date", "local_date", "tags", "featured_image", "images", "canonical_url"}
    )
    statuses = ("publish", "draft", "future")
    has_metadata = False
    can_reschedule = True

    def __init__(self, site: DevTo) -> None:
        super().__init__()
        self._site = site

    def now(self) -> datetime:
        return self._site.http.now()

    def search(self, keys: Collection[str]) -> list[Post]:
        return self.listing()

    def listing(self) -> list[Post]:
        """The only list that is uncached, and that has drafts and scheduled posts."""
        self._site.check_account()
        posts: dict[int, Post] = {}
        for page in count(1):
            params = {"per_page": _PAGE_SIZE, "page": page}
            articles = self._site.call("GET", "articles/me/all", params=params)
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
            fields["published_at"] = changes.date.isoformat()

        if post:
            saved = self._site.call("PUT", f"articles/{post.id}", json={"article": fields})
        else:
            saved = self._site.call("POST", "articles", json={"article": fields})
        return self._as_post(saved, is_published)

    def delete(self, post: Post) -> None:
        """The API cannot delete, so the draft loses its stamps and its title instead."""
        blank = {
            "title": _discarded_title(post.id),
            "body_markdown": "This can be deleted.",
            "published": False,
            "canonical_url": None,
        }
        self._site.call("PUT", f"articles/{post.id}", json={"article": blank})

    def get(self, post_id: str) -> Post | None:
        post = super().get(post_id)
        if post and post.title == _discarded_title(post_id):
            return None
        return post

    def as_public(self, post: Copy) -> str | None:
        return self._site.http.page(self._site.home, post.url)

    def _check_limits(self, article: Article) -> None:
        # A file that was fetched from its own address in the body can stay where it is.
        cover = article.featured_image
        has_local_cover = isinstance(cover, Image) and not cover.url
        if has_local_cover or identities(article.images) or identities(article.linked_files):
            raise _refusal("takes no uploads: give each image and file as a URL")
        if len(article.title) > 128:
            raise _refusal("takes a title of 128 characters at most")
        tags = tag_names(article)
        if len(tags) > 4 or not all(tag.isalnum() for tag in tags):
            raise _refusal("takes four tags at most, of letters and digits")
        if article.local_date:
            # Only a time over a day ago is past in every zone, and so safe to leave out.
            age = self.now().replace(tzinfo=None) - article.local_date
            if age.days < 1:
                raise _refusal("has no time zone: give the date with an offset")

    def _as_post(self, article: dict[str, Any], is_published: bool) -> Post:
        date = None
        if article.get("published_at"):
            date = datetime.fromisoformat(article["published_at"])
        # The list and a single article name the tags differently.
        tags = article.get("tags") or article["tag_list"] or []
        return Post(
            id=str(article["id"]),
            rank=article["id"],
            status=self._status(is_published, date),
            title=article["title"],
            body=_OUR_COMMENT.sub("", article["body_markdown"]),
            note=article["body_markdown"],
            url=article["url"],
            date=date and date.replace(microsecond=0),
            rest=str([tags, article["description"], article["cover_image"]]),
        )

    def _status(self, is_published: bool, date: datetime | None) -> str:
        if not is_published:
            return "draft"
        # The site's clock is known only to within a second, hence the margin.
        if date and (date - self.now()).total_seconds() > 2:
            return "future"
        return "publish"


def _refusal(problem: str) -> Failed:
    return Failed(f"dev.to {problem}. Nothing was written.")


def _discarded_title(post_id: str) -> str:
    return f"Discarded draft {post_id}"
