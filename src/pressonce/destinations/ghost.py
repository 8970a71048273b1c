"""Ghost, through its Admin API. Our note lives in the post's code injection, which tag changes do not touch."""

from __future__ import annotations

import re
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Unpack
from zoneinfo import ZoneInfo

import httpx
import jwt

from pressonce._util.batches import each
from pressonce._util.concurrency import chunks
from pressonce.content.images import Image, with_urls
from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.protocol import Destination, Session, Submission
from pressonce.destinations.simple import NOTE, Changes, Note, Post, SimpleSession
from pressonce.errors import Deferred, Failed, InvalidInput, LoginRefused, PressonceError
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy

_STATUSES = {"draft": "draft", "published": "publish", "sent": "publish", "scheduled": "future"}
_OUR_COMMENT = re.compile(rf"\n?<!-- {NOTE.pattern} -->")
_TYPES = ("post", "page")
_PAGE = 100


class Ghost(Destination):
    """`password` is an Admin API key. With `newsletter`, a post is also mailed to that newsletter, once."""

    promise = "One post under crashes and races. It has no trash, so only the ledger remembers a deleted post."
    quiet_statuses = ("draft", "future")

    def __init__(
        self,
        url: str,
        *,
        password: str = "",
        user: str = "",
        newsletter: str | None = None,
        **http: Unpack[HttpOptions],
    ) -> None:
        if not re.fullmatch(r"[0-9a-f]+:(?:[0-9a-f]{2})+", password := password.strip()):
            raise InvalidInput(
                "Ghost's password is an Admin API key, ID:SECRET, from Settings > Integrations."
            )
        given = parse_address(url, allow_http=http.get("allow_http", False))
        self.home = given.copy_with(
            path=re.sub("/ghost(/.*)?$", "", given.path).rstrip("/") + "/",
            query=None,
            fragment=None,
        )
        self.address, self.newsletter = site_name(self.home), newsletter
        self._key_id, self._secret = password.split(":")
        self.http = Http([self._secret], **http)

    def open(self, *, writing: bool) -> Session:
        return _GhostSession(self)

    def without_notifications(self) -> Ghost:
        if not self.newsletter:
            return self
        args, options = self._arguments
        quiet_options: dict[str, Any] = options | {"newsletter": None}
        return Ghost(*args, **quiet_options)

    def close(self) -> None:
        self.http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """The reply, or None if there is no such thing."""
        now = int(self.http.now().timestamp())
        claims = {"iat": now - 30, "exp": now + 240, "aud": "/admin/"}
        key = jwt.PyJWK(
            {"kty": "oct", "k": urlsafe_b64encode(bytes.fromhex(self._secret)).decode()}, "HS256"
        )
        headers = {
            "Authorization": f"Ghost {jwt.encode(claims, key, 'HS256', {'kid': self._key_id})}"
        }
        send = self.http.read if method == "GET" else self.http.write
        response = send(
            method, self.home.join(f"ghost/api/admin/{path}"), headers=headers, **request
        )
        body = self.http.json(response)
        if response.is_success or (response.status_code == 404 and "errors" in body):
            return body if response.is_success else None
        problem = (body.get("errors") or [{}])[0]
        said = f"{self.home.host} said: {self.http.quote(problem.get('context') or problem.get('message'))}"
        if response.status_code == 409:  # the post has changed since we looked
            raise Deferred(said, retry_after=0.2)
        raise (
            LoginRefused(f"{said}. Check the Admin API key.")
            if response.status_code == 401
            else Failed(said)
        )


class _GhostSession(SimpleSession):
    carries = frozenset(
        {
            "excerpt",
            "slug",
            "date",
            "local_date",
            "post_type",
            "author",
            "tags",
            "featured_image",
            "images",
            "canonical_url",
        }
    )
    statuses = ("publish", "draft", "future")

    def __init__(self, ghost: Ghost) -> None:
        super().__init__()
        self._ghost, self._call = ghost, ghost.call
        self._urls: dict[str, str] = {}

    def now(self) -> datetime:
        return self._ghost.http.now()

    def search(self, keys: Collection[str]) -> Iterator[Post]:
        for some in chunks(sorted(keys), 20):
            holds_a_key = ",".join(
                f"codeinjection_foot:~'{key}',plaintext:~'{key}'" for key in some
            )
            yield from (post for kind in _TYPES for post in self._pages(kind, f"({holds_a_key})"))

    def listing(self) -> Iterator[Post]:
        return (post for kind in _TYPES for post in self._pages(kind))

    def get(self, post_id: str) -> Post | None:
        kinds = _TYPES if re.fullmatch("[0-9a-f]{24}", post_id) else ()
        return next((post for kind in kinds for post in self._pages(kind, f"id:'{post_id}'")), None)

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def check(article: Article) -> None:
            if article.post_type not in _TYPES:
                raise Failed(f"Ghost has posts and pages, and no {article.post_type!r}.")
            self._author(article)

        return [
            first or own
            for first, own in zip(super().check(articles), each(check, articles), strict=True)
        ]

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        def upload(submission: Submission) -> None:
            for image in submission.article.files:
                self._urls[image.sha256] = self._urls.get(image.sha256) or self._upload(image)

        return each(upload, submissions)

    def body_of(self, article: Article) -> str:
        return with_urls(
            article.html, {src: self._urls[image.sha256] for src, image in article.images.items()}
        )

    def save(self, post: Post | None, changes: Changes) -> Post:
        theirs = _OUR_COMMENT.sub("", post.note) if post else ""
        fields: dict[str, Any] = {
            "codeinjection_foot": f"{theirs}\n<!-- {changes.note} -->".lstrip()
        }
        params = {"formats": "html"}
        if changes.status:
            fields["status"] = "published" if changes.status in PUBLIC else "draft"
        if article := changes.article:
            fields |= self._content(article) | {"html": changes.body}
            params["source"] = "html"  # without it, the body is silently dropped
        if changes.placing and post:
            fields |= self._placing(changes.placing, post)
            is_news = post.status == "draft" and changes.status in PUBLIC
            if self._ghost.newsletter and is_news and post.post_type == "post":
                params["newsletter"] = self._ghost.newsletter
        kind = post.post_type if post else article.post_type if article else "post"
        if post:  # Ghost refuses the write if the post was saved since this time
            method, path, fields["updated_at"] = (
                "PUT",
                f"{kind}s/{post.id}/",
                post.raw["updated_at"],
            )
        else:
            method, path, fields["slug"] = (
                "POST",
                f"{kind}s/",
                getattr(Note.find(changes.note), "key", ""),
            )
        if not (reply := self._call(method, path, params=params, json={f"{kind}s": [fields]})):
            raise Failed("The post no longer exists.")
        return _post(reply[f"{kind}s"][0], kind)

    def delete(self, post: Post) -> None:
        self._call("DELETE", f"{post.post_type}s/{post.id}/")

    def as_public(self, post: Copy) -> str | None:
        return self._ghost.http.page(self._ghost.home, post.url)

    def _pages(self, kind: str, condition: str = "") -> Iterator[Post]:
        """By id and not by page number, so that no post slips between two pages."""
        conditions = [f"status:[{','.join(_STATUSES)}]", *filter(None, [condition])]
        before: list[str] = []
        while True:
            query = {
                "filter": "+".join(conditions + before),
                "order": "id desc",
                "limit": _PAGE,
                "formats": "html",
            }
            if not (reply := self._call("GET", f"{kind}s/", params=query)):
                raise Failed(
                    f"No Ghost Admin API answers at {self._ghost.home}. Check the address."
                )
            yield from (_post(post, kind) for post in reply[f"{kind}s"])
            if len(reply[f"{kind}s"]) < _PAGE:
                return
            before = [f"id:<'{reply[f'{kind}s'][-1]['id']}'"]

    def _content(self, article: Article) -> dict[str, Any]:
        cover = article.featured_image
        return {
            "title": article.title,
            "custom_excerpt": article.excerpt or None,
            "canonical_url": article.canonical_url,
            "tags": [{"name": name} for name in article.tags],
            "feature_image": self._urls[cover.sha256] if isinstance(cover, Image) else cover,
            **self._author(article),
        }

    def _placing(self, article: Article, post: Post) -> dict[str, Any]:
        # An empty slug makes Ghost derive one from the title.
        is_staged = post.raw["slug"].startswith(getattr(Note.find(post.note), "key", " "))
        fields: dict[str, Any] = {"slug": article.slug or ""} if article.slug or is_staged else {}
        date = article.date
        if article.local_date:
            date = article.local_date.replace(
                tzinfo=ZoneInfo(self._call("GET", "site/")["site"]["timezone"])
            )
        if date:
            fields["published_at"] = date.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        if article.status in PUBLIC and (date or post.date or self.now()) > self.now():
            fields["status"] = "scheduled"
        return fields

    def _author(self, article: Article) -> dict[str, Any]:
        """Ghost would silently put the owner in the place of an author that it does not know."""
        if article.author is None:
            return {}
        for user in self._call("GET", "users/", params={"limit": _PAGE})["users"]:
            if str(article.author).casefold() in (
                str(user.get(name)).casefold() for name in ("id", "slug", "name", "email")
            ):
                return {"authors": [{"id": user["id"]}]}
        raise Failed(f"The site has no author called {article.author!r}. Nothing was written.")

    def _upload(self, image: Image) -> str:
        """Images cannot be listed, but one that is named by its content can be asked for in this month's folder."""
        name = f"{image.sha256[:32]}.{image.extension}"
        url = self._ghost.home.join(f"content/images/{self.now():%Y/%m}/{name}")
        there: httpx.Response = self._ghost.http.read("HEAD", url)
        if there.status_code == 200 and there.headers.get("content-type", "").startswith("image/"):
            return str(url)
        reply = self._call(
            "POST", "images/upload/", files={"file": (name, image.read(), image.mime)}
        )
        return str(reply["images"][0]["url"])


def _post(post: dict[str, Any], kind: str) -> Post:
    others = [
        post.get(name) for name in ("slug", "custom_excerpt", "feature_image", "canonical_url")
    ]
    others += [[each["id"] for each in post.get(name, ())] for name in ("tags", "authors")]
    return Post(
        id=post["id"],
        rank=int(post["id"], 16),  # an id starts with the time
        status=_STATUSES[post["status"]],
        title=post["title"],
        body=post.get("html") or "",
        note=post.get("codeinjection_foot") or "",
        url=post["url"],
        post_type=kind,
        date=datetime.fromisoformat(post["published_at"]) if post["published_at"] else None,
        created=datetime.fromisoformat(post["created_at"]),
        modified=datetime.fromisoformat(post["updated_at"]),
        rest=str(others),
        raw=post,
    )
