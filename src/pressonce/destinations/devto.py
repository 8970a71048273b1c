"""dev.to, and other Forem sites. Written from Forem's source, and not tried on the real service."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import count
from typing import Any, Unpack

from pressonce._util.ttl_cache import TtlCache
from pressonce.content.marker import add_marker, strip_markers
from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.note import NOTE
from pressonce.destinations.protocol import Destination, Session, Submission
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.errors import Deferred, Failed, InvalidInput, LoginRefused, PressonceError
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy

_OUR_COMMENT = re.compile(rf"<!-- {NOTE.pattern} -->\s*")
_PAGE = 1000
_READ_GAP, _WRITE_GAP = 0.35, 1.05  # it allows 3 reads and 1 write a second


class DevTo(Destination):
    """`user` is the account's user name, and `password` its API key."""

    promise = "One post under crashes and races; a losing draft stays, blanked. Not tried on the real service."
    stamps = ("marker",)
    stamp_advice = (
        "dev.to has no metadata. A comment at the top of the Markdown serves as a second stamp."
    )
    first_wave = 4
    can_delete = False

    def __init__(
        self,
        url: str = "https://dev.to",
        *,
        user: str = "",
        password: str = "",
        **http: Unpack[HttpOptions],
    ) -> None:
        if not (user and re.fullmatch("[!-~]+", password := password.strip())):
            raise InvalidInput(
                "dev.to needs the account's user name (PRESSONCE_USER), and its API key as the password."
            )
        self.home = parse_address(url, allow_http=http.get("allow_http", False)).copy_with(
            path="/", query=None
        )
        self._user, self._key = user.removeprefix("@").lower(), password
        self.address, self.http = f"{site_name(self.home)}/{self._user}", Http([password], **http)
        self._once, self._turn, self._free_at = (
            TtlCache(),
            threading.Lock(),
            {True: 0.0, False: 0.0},
        )

    def open(self, *, writing: bool) -> Session:
        return _DevToSession(self)

    def close(self) -> None:
        self.http.close()

    def check_account(self) -> None:
        """The ledger knows the account by its name, so a key of another account must not pass."""
        if (
            name := self._once("user", lambda: self.call("GET", "users/me")["username"])
        ).lower() != self._user:
            raise LoginRefused(
                f"The API key belongs to {self.http.quote(name)}, not to {self._user}."
            )

    def call(self, method: str, path: str, **request: Any) -> Any:
        is_read = method == "GET"
        with self._turn:
            start = max(time.monotonic(), self._free_at[is_read])
            self._free_at[is_read] = start + (_READ_GAP if is_read else _WRITE_GAP)
        time.sleep(max(0.0, start - time.monotonic()))
        headers = {"api-key": self._key, "Accept": "application/vnd.forem.api-v1+json"}
        response = (self.http.read if is_read else self.http.write)(
            method, self.home.join(f"api/{path}"), headers=headers, **request
        )
        body = self.http.json(response)
        if response.is_success:
            return body
        said = (
            f"{self.home.host} said: {self.http.quote(body.get('error'))} ({response.status_code})."
        )
        if (
            "last five minutes" in said
        ):  # most likely a rival's draft, which the next look will show
            raise Deferred(said, retry_after=2)
        raise (
            LoginRefused(f"{said} Check the API key.")
            if response.status_code == 401
            else Failed(said)
        )


class _DevToSession(SimpleSession):
    carries = frozenset(
        {"excerpt", "date", "local_date", "tags", "featured_image", "canonical_url"}
    )
    statuses = ("publish", "draft", "future")
    has_metadata = False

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
            articles = self._site.call(
                "GET", "articles/me/all", params={"per_page": _PAGE, "page": page}
            )
            posts |= {
                article["id"]: self._as_post(article, article["published"]) for article in articles
            }
            if len(articles) < _PAGE:
                break
        return [posts[n] for n in sorted(posts, reverse=True)]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        return [
            first or self._refusal(each)
            for first, each in zip(super().check(articles), articles, strict=True)
        ]

    def body_of(self, article: Article) -> str:
        return article.html if article.markdown is None else strip_markers(article.markdown)

    def marked(self, submission: Submission) -> str:
        if submission.article.markdown is None:
            return super().marked(submission)
        body = self.body_of(submission.article)
        fences = re.findall(r"(?m)^(```+|~~~+)", body)
        return (
            body
            + (f"\n{fences[-1]}" if len(fences) % 2 else "")
            + add_marker("", submission.key, submission.label)
        )

    def left_out(self, article: Article) -> tuple[str, ...]:
        is_past = article.local_date or (article.date and article.date < self.now())
        return super().left_out(article) + (
            ("The date was left out: dev.to takes no past one.",) if is_past else ()
        )

    def save(self, post: Post | None, changes: Changes) -> Post:
        body = changes.body or (post.body if post else "")
        # Front matter would override `published`. It only counts at the very top, which our note takes.
        fields: dict[str, Any] = {"body_markdown": f"<!-- {changes.note} -->\n\n{body}"}
        fields["published"] = (changes.status or (post.status if post else "draft")) in PUBLIC
        if article := changes.article:
            fields |= {
                "title": article.title,
                "description": article.excerpt,
                "tags": list(article.tags),
            }
            fields |= {"main_image": article.featured_image, "canonical_url": article.canonical_url}
        if changes.placing and changes.placing.date and changes.placing.date > self.now():
            fields["published_at"] = changes.placing.date.isoformat()
        method, path = ("PUT", f"articles/{post.id}") if post else ("POST", "articles")
        return self._as_post(
            self._site.call(method, path, json={"article": fields}), fields["published"]
        )

    def delete(self, post: Post) -> None:
        """The API cannot delete, so the draft loses its stamps and its title instead."""
        blank = {
            "title": f"Discarded draft {post.id}",
            "body_markdown": "This can be deleted.",
            "published": False,
        }
        self._site.call(
            "PUT", f"articles/{post.id}", json={"article": blank | {"canonical_url": None}}
        )

    def get(self, post_id: str) -> Post | None:
        post = super().get(post_id)
        return None if post and post.title == f"Discarded draft {post_id}" else post

    def as_public(self, post: Copy) -> str | None:
        return self._site.http.page(self._site.home, post.url)

    def _refusal(self, article: Article) -> Failed | None:
        problems = {
            "takes no uploads: give each image as a URL": article.files,
            "takes a title of 128 characters at most": len(article.title) > 128,
            "takes four tags at most, of letters and digits": len(article.tags) > 4
            or not all(map(str.isalnum, article.tags)),
            "has no time zone: give the date with an offset": article.local_date
            and (self.now().replace(tzinfo=None) - article.local_date).days < 1,
        }
        return next(
            (
                Failed(f"dev.to {problem}. Nothing was written.")
                for problem, has in problems.items()
                if has
            ),
            None,
        )

    def _as_post(self, article: dict[str, Any], is_published: bool) -> Post:
        date = (
            datetime.fromisoformat(article["published_at"]) if article.get("published_at") else None
        )
        tags = (
            article.get("tags") or article["tag_list"] or []
        )  # the list and a single article name them differently
        # The site's clock is known to within a second.
        is_scheduled = date and (date - self.now()).total_seconds() > 2
        return Post(
            id=str(article["id"]),
            rank=article["id"],
            status=("future" if is_scheduled else "publish") if is_published else "draft",
            title=article["title"],
            body=_OUR_COMMENT.sub("", article["body_markdown"]),
            note=article["body_markdown"],
            url=article["url"],
            date=date and date.replace(microsecond=0),
            rest=str([tags, article["description"], article["cover_image"]]),
        )
