"""Bluesky, made atomic by a claim: a record named by the key, in one commit with the post.

A record key can be created only once, so of racing writers one succeeds. The claim outlives the
post.
"""

import html
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, Unpack

from pressonce._util.batches import each
from pressonce._util.concurrency import in_parallel
from pressonce._util.digest import digest
from pressonce.content.addresses import local_sources
from pressonce.content.images import Image
from pressonce.destinations.bluesky.account import Account, RecordWrite
from pressonce.destinations.bluesky.login import Login
from pressonce.destinations.bluesky.text import rich_text
from pressonce.destinations.bluesky.xrpc import Xrpc
from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.protocol import (
    Answer,
    Destination,
    Query,
    Session,
    Submission,
    left_out,
)
from pressonce.errors import Failed, InvalidInput, PressonceError
from pressonce.model.article import Article, is_dated_after
from pressonce.model.copy import Copy, Look

CLAIMS = "org.pressonce.claim"
POSTS = "app.bsky.feed.post"
_MAX_IMAGES = 4
_MAX_IMAGE_BYTES = 2_000_000
_MAX_CARD_IMAGE_BYTES = 1_000_000
_TID_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_TID = re.compile(f"[{_TID_DIGITS}]{{13}}")


class Bluesky(Destination):
    """A Bluesky account. Making one sends no request.

    `url` is the account's PDS, `user` its handle, and `password` an app password. The other
    arguments are those of `HttpOptions`. The login is kept for later runs, in a private file in
    the user's state folder.

    Raises `InvalidInput` if the login is missing, or the address or an option is not valid.
    """

    promise = "One post, atomically. A deleted post stays deleted, even with no ledger."
    kind = "atomic"
    stamps = ("metadata",)
    quiet_statuses = ()

    def __init__(
        self,
        url: str = "https://bsky.social",
        *,
        user: str = "",
        password: str = "",
        **http: Unpack[HttpOptions],
    ) -> None:
        if not (user and password):
            raise InvalidInput("Bluesky needs a handle (PRESSONCE_USER) and an app password.")
        given = parse_address(url, allow_http=http.get("allow_http", False))
        home = given.copy_with(path="/", query=None)
        user = user.removeprefix("@").lower()
        self.address = f"{site_name(home)}/{user}"
        xrpc = Xrpc(Http([password], **http), home)
        self._account = Account(xrpc, Login(xrpc, user, password.strip()))

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return _BlueskySession(self._account)

    def close(self) -> None:
        """Close the connections to the server."""
        self._account.http.close()


class _BlueskySession(Session):
    def __init__(self, account: Account) -> None:
        self._account = account
        self._blobs: dict[str, Any] = {}

    def look(self, queries: Sequence[Query]) -> list[Look]:
        def look(query: Query) -> Look:
            claim = self._account.record(CLAIMS, query.key)
            if not claim:
                return Look(())
            return Look((self._claimed(query.key, claim),))

        return in_parallel(look, queries)

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        return each(self._check, articles)

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        def upload(submission: Submission) -> None:
            # Blobs are named by their content, so a second upload doubles none.
            for image in _images(submission.article):
                reply = self._account.call(
                    "POST",
                    "com.atproto.repo.uploadBlob",
                    content=image.read(),
                    headers={"Content-Type": image.mime},
                )
                self._blobs[image.sha256] = reply["blob"]

        return each(upload, submissions)

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        return each(self._create, submissions)

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        return each(lambda post: self._account.apply(RecordWrite("delete", POSTS, post.id)), posts)

    def forget(self, keys: Sequence[str]) -> None:
        for look in self.look([Query(key) for key in keys]):
            for copy in look.copies:
                if copy.state == "removed":
                    self._account.apply(RecordWrite("delete", CLAIMS, copy.key))

    def recent(self, matching: str = "") -> list[Copy]:
        newest = islice(self._account.records(POSTS), 100)
        copies = [self._copy(rkey, post, post.get("pressonce", {})) for rkey, post in newest]
        return [copy for copy in copies if matching in copy.title]

    def keyed(self) -> Iterator[Copy]:
        return (self._claimed(key, claim) for key, claim in self._account.records(CLAIMS))

    def resolve(self, reference: str) -> Copy:
        rkey = reference.rstrip("/").rpartition("/")[2]
        post = self._account.record(POSTS, rkey) if _TID.fullmatch(rkey) else None
        if not post:
            raise Failed(f"This account has no post {reference}. Nothing was changed.")
        return self._copy(rkey, post, post.get("pressonce", {}))

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        self.forget([key])
        claim = self._account.record(CLAIMS, key)
        if not claim:
            claim = {"post": post.id}
            self._account.apply(RecordWrite("create", CLAIMS, key, claim))
        if claim["post"] != post.id:
            raise Failed(f"The job already has post {claim['post']}. Nothing was changed.")
        return self._claimed(key, claim)

    def as_public(self, post: Copy) -> str | None:
        record = self._account.record(POSTS, post.id, as_stranger=True) or {}
        return str(record.get("text", ""))

    def _check(self, article: Article) -> None:
        rich_text(article)  # raises if it is too long
        if article.status != "publish" or is_dated_after(article, time.time()):
            raise Failed(
                "Bluesky has no drafts and no scheduling: a post is public at once. "
                "Nothing was sent."
            )
        _check_images(article)

    def _create(self, submission: Submission) -> Copy:
        article = submission.article
        rkey = _new_record_key()
        facts = {
            "key": submission.key,
            "title": article.title,
            "input": submission.fingerprint,
            "source": article.source or "",
        }
        post = {
            **rich_text(article),
            **self._embed(article),
            "createdAt": f"{self._account.http.now():%Y-%m-%dT%H:%M:%S}.000Z",
            "pressonce": facts,
        }
        # The loser of a race gets a bare 500, which counts as unanswered. Its next look reads the
        # claim.
        self._account.apply(
            RecordWrite("create", CLAIMS, submission.key, {"post": rkey, **facts}),
            RecordWrite("create", POSTS, rkey, post),
        )
        warnings = _warnings(article, post["text"]) + self._account.login.warnings
        return replace(self._copy(rkey, post, facts), warnings=warnings)

    def _embed(self, article: Article) -> dict[str, Any]:
        """Return the post's link card, or else its images. It cannot have both."""
        images = [
            {"image": self._blobs[image.sha256], "alt": image.alt} for image in _images(article)
        ]
        if article.canonical_url:
            card = {
                "uri": article.canonical_url,
                "title": article.title,
                "description": article.excerpt,
            }
            if images:
                card["thumb"] = images[0]["image"]
            return {"embed": {"$type": "app.bsky.embed.external", "external": card}}
        if images:
            return {"embed": {"$type": "app.bsky.embed.images", "images": images}}
        return {}

    def _claimed(self, key: str, claim: dict[str, Any]) -> Copy:
        post = self._account.record(POSTS, claim["post"])
        return self._copy(claim["post"], post, claim | {"key": key})

    def _copy(self, rkey: str, post: dict[str, Any] | None, facts: dict[str, Any]) -> Copy:
        text = post["text"] if post else ""
        copy = Copy(
            key=facts.get("key", ""),
            id=rkey,
            rank=0,
            state="final",
            status="publish",
            title=facts.get("title", ""),
            body=html.escape(text),
            stamps=("metadata",),
            fingerprint=facts.get("input"),
            source=facts.get("source") or None,
            words=digest(text),
            version=digest(text),
        )
        if not post:
            return replace(copy, state="removed", status="deleted")
        # Another client's `createdAt` may be in any form.
        date = datetime.fromisoformat(post["createdAt"]) if "pressonce" in post else None
        url = f"https://bsky.app/profile/{self._account.did}/post/{rkey}"
        return replace(copy, url=url, date=date)


def _warnings(article: Article, text: str) -> tuple[str, ...]:
    """Return a warning for each part of the article that its post does not show."""
    carried = {"canonical_url", "excerpt"} if article.canonical_url else {"images"}
    if isinstance(article.featured_image, Image):
        carried.add("featured_image")
    warnings = left_out(article, carried)
    if not article.canonical_url and article.title not in text:
        warnings += ("The title is not shown: only a link card has one.",)
    return warnings


def _check_images(article: Article) -> None:
    """Raise `Failed` if the article's images are too many or too large for a post."""
    images = _images(article)
    if len(images) > _MAX_IMAGES:
        raise Failed(
            f"Bluesky takes {_MAX_IMAGES} images at most, and this post has {len(images)}. "
            "Nothing was sent."
        )
    place = "a link card" if article.canonical_url else "a post"
    limit = _MAX_CARD_IMAGE_BYTES if article.canonical_url else _MAX_IMAGE_BYTES
    for image in images:
        size = len(image.read())
        if size > limit:
            raise Failed(
                f"The image {image.name} has {size:,} bytes, and Bluesky takes {limit:,} in "
                f"{place}. Nothing was sent. Make it smaller."
            )


def _images(article: Article) -> list[Image]:
    """Return the images to upload. A link card has room for the featured image alone."""
    images = []
    if not article.canonical_url:
        all_sources = local_sources(article.html)
        main_sources = local_sources(article.html, with_srcset=False)
        other_sizes = all_sources - main_sources
        images = [image for src, image in article.images.items() if src not in other_sizes]
    if isinstance(article.featured_image, Image):
        images.append(article.featured_image)
    return images


def _new_record_key() -> str:
    """A TID, as posts must have: the time in microseconds, and ten random bits."""
    microseconds = time.time_ns() // 1000
    number = (microseconds << 10) | secrets.randbits(10)
    # Thirteen digits of five bits each, the highest first.
    return "".join(_TID_DIGITS[(number >> shift) & 31] for shift in range(60, -1, -5))
