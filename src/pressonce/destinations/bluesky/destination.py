"""Bluesky, made atomic by a claim: a record named by the key, created in one commit with the post.

A record key can be created only once, so of racing writers one succeeds. The claim outlives the post.
"""

from __future__ import annotations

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
from pressonce.content.images import Image, local_sources
from pressonce.destinations.bluesky.account import Account
from pressonce.destinations.bluesky.text import rich_text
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
from pressonce.model.article import Article
from pressonce.model.copy import Copy, Look

CLAIMS, POSTS = "org.pressonce.claim", "app.bsky.feed.post"
_MOST_IMAGES, _LARGEST_IMAGE = 4, 1_000_000
_SORTABLE = "234567abcdefghijklmnopqrstuvwxyz"


class Bluesky(Destination):
    """`url` is the account's PDS, `user` its handle, and `password` an app password."""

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
        home = parse_address(url, allow_http=http.get("allow_http", False)).copy_with(
            path="/", query=None
        )
        user = user.removeprefix("@").lower()
        self.address = f"{site_name(home)}/{user}"
        self._account = Account(Http([password], **http), home, user, password.strip())

    def open(self, *, writing: bool) -> Session:
        return _BlueskySession(self._account)

    def close(self) -> None:
        self._account.http.close()


class _BlueskySession(Session):
    def __init__(self, account: Account) -> None:
        self._account = account
        self._blobs: dict[str, Any] = {}

    def look(self, queries: Sequence[Query]) -> list[Look]:
        def look(query: Query) -> Look:
            claim = self._account.record(CLAIMS, query.key)
            return Look((self._claimed(query.key, claim),) if claim else ())

        return in_parallel(look, queries)

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        return each(self._check, articles)

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        def upload(submission: Submission) -> None:
            for image in _images(
                submission.article
            ):  # blobs are named by their content, so none is doubled
                sent: dict[str, Any] = {
                    "content": image.read(),
                    "headers": {"Content-Type": image.mime},
                }
                self._blobs[image.sha256] = self._account.call(
                    "POST", "com.atproto.repo.uploadBlob", **sent
                )["blob"]

        return each(upload, submissions)

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        return each(self._create, submissions)

    def remove(self, posts: Sequence[Copy]) -> list[PressonceError | None]:
        return each(lambda post: self._account.apply(("delete", POSTS, post.id, None)), posts)

    def forget(self, keys: Sequence[str]) -> None:
        for look in self.look([Query(key) for key in keys]):
            for copy in (copy for copy in look.copies if copy.state == "removed"):
                self._account.apply(("delete", CLAIMS, copy.key, None))

    def recent(self, matching: str = "") -> list[Copy]:
        posts = (
            self._copy(rkey, post, post.get("pressonce", {}))
            for rkey, post in islice(self._account.records(POSTS), 100)
        )
        return [post for post in posts if matching in post.title]

    def keyed(self) -> Iterator[Copy]:
        return (self._claimed(key, claim) for key, claim in self._account.records(CLAIMS))

    def resolve(self, reference: str) -> Copy:
        rkey = reference.rstrip("/").rpartition("/")[2]
        if not (
            post := re.fullmatch(f"[{_SORTABLE}]{{13}}", rkey) and self._account.record(POSTS, rkey)
        ):
            raise Failed(f"This account has no post {reference}. Nothing was changed.")
        return self._copy(rkey, post, post.get("pressonce", {}))

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        self.forget([key])
        if not (claim := self._account.record(CLAIMS, key)):
            self._account.apply(("create", CLAIMS, key, claim := {"post": post.id}))
        if claim["post"] != post.id:
            raise Failed(f"The job already has post {claim['post']}. Nothing was changed.")
        return self._claimed(key, claim)

    def as_public(self, post: Copy) -> str | None:
        return str((self._account.record(POSTS, post.id, as_stranger=True) or {}).get("text", ""))

    def _check(self, article: Article) -> None:
        rich_text(article)
        is_for_later = any(
            d and d.timestamp() > time.time() for d in (article.date, article.local_date)
        )
        if article.status != "publish" or is_for_later:
            raise Failed(
                "Bluesky has no drafts and no scheduling: a post is public at once. Nothing was sent."
            )
        if len(images := _images(article)) > _MOST_IMAGES or any(
            i.path.stat().st_size > _LARGEST_IMAGE for i in images
        ):
            raise Failed(
                f"Bluesky takes {_MOST_IMAGES} images at most, of 1 MB each. Nothing was sent."
            )

    def _create(self, submission: Submission) -> Copy:
        article, rkey, now = submission.article, _new_record_key(), self._account.http.now()
        facts = {
            "key": submission.key,
            "title": article.title,
            "input": submission.fingerprint,
            "source": article.source or "",
        }
        post = (
            rich_text(article)
            | self._embed(article)
            | {"createdAt": f"{now:%Y-%m-%dT%H:%M:%S}.000Z", "pressonce": facts}
        )
        # The loser of a race gets a bare 500, which counts as unanswered. Its next look reads the claim.
        self._account.apply(
            ("create", CLAIMS, submission.key, {"post": rkey, **facts}),
            ("create", POSTS, rkey, post),
        )
        carried = {"canonical_url", "excerpt"} if article.canonical_url else {"images"}
        carried |= {"featured_image"} if isinstance(article.featured_image, Image) else set()
        warnings = left_out(article, carried)
        if not article.canonical_url and article.title not in post["text"]:
            warnings += ("The title is not shown: only a link card has one.",)
        return replace(self._copy(rkey, post, facts), warnings=warnings)

    def _embed(self, article: Article) -> dict[str, Any]:
        images = [
            {"image": self._blobs[image.sha256], "alt": image.alt} for image in _images(article)
        ]
        if not article.canonical_url:
            return {"embed": {"$type": "app.bsky.embed.images", "images": images}} if images else {}
        card = {
            "uri": article.canonical_url,
            "title": article.title,
            "description": article.excerpt,
        }
        thumb = {"thumb": images[0]["image"]} if images else {}
        return {"embed": {"$type": "app.bsky.embed.external", "external": card | thumb}}

    def _claimed(self, key: str, claim: dict[str, Any]) -> Copy:
        return self._copy(
            claim["post"], self._account.record(POSTS, claim["post"]), claim | {"key": key}
        )

    def _copy(self, rkey: str, post: dict[str, Any] | None, facts: dict[str, Any]) -> Copy:
        text = post["text"] if post else ""
        return Copy(
            key=facts.get("key", ""),
            id=rkey,
            rank=0,
            state="final" if post else "removed",
            status="publish" if post else "deleted",
            url=f"https://bsky.app/profile/{self._account.did}/post/{rkey}" if post else None,
            title=facts.get("title", ""),
            body=html.escape(text),
            date=datetime.fromisoformat(post["createdAt"])
            if post and "pressonce" in post
            else None,
            stamps=("metadata",),
            fingerprint=facts.get("input"),
            source=facts.get("source") or None,
            words=digest(text),
            version=digest(text),
        )


def _images(article: Article) -> list[Image]:
    """A link card has room for the featured image alone."""
    other_sizes = (
        local_sources(article.html).keys() - local_sources(article.html, with_srcset=False).keys()
    )
    shown = (
        []
        if article.canonical_url
        else [image for src, image in article.images.items() if src not in other_sizes]
    )
    return [image for image in (*shown, article.featured_image) if isinstance(image, Image)]


def _new_record_key() -> str:
    """A TID, as posts must have: the time in microseconds, and ten random bits."""
    number = time.time_ns() // 1000 << 10 | secrets.randbits(10)
    return "".join(_SORTABLE[number >> shift & 31] for shift in range(60, -1, -5))
