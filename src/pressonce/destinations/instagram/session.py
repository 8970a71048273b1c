"""Publishing in two steps: a container that nobody sees, and one request that makes it a post.

Meta does not say what a second publish of a container does, so none is ever sent. The container's
id is in the ledger before the first, and its status tells a later call whether the post was made.
"""

import html
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pressonce._util.batches import caught, each
from pressonce._util.deadline import pause, time_left
from pressonce._util.digest import digest
from pressonce.content.similarity import opening_line
from pressonce.destinations.instagram.api import LIMIT_PAUSE, GraphApi, NoSuchObject
from pressonce.destinations.instagram.caption import caption_for, check_limits, text_for
from pressonce.destinations.instagram.feed import Feed, as_copy
from pressonce.destinations.instagram.picture import picture_for
from pressonce.destinations.protocol import Query, Submission, left_out
from pressonce.destinations.sending import NoLookup, SendingSession, sent_post
from pressonce.errors import Deferred, Failed, LoginRefused, PressonceError, Refused, Unanswered
from pressonce.model.article import Article, is_dated_after
from pressonce.model.copy import Copy, Look, post_facts
from pressonce.model.receipt import Receipt

_PAUSES = (0.25, 0.5, 1, 2, 4, 8)
_NEWEST = 100
_NO_LINK = "Instagram published the post, but has not shown for sure where it is."


class Trace(NamedTuple):
    """What the ledger keeps of a send."""

    container_id: str
    text_digest: str
    """Tells its post if that has no marker, and no other may have the same text. Else empty."""
    newest_rank: int
    """That of the feed's newest post before the send."""


class InstagramSession(SendingSession):
    has_titles = False

    def __init__(self, api: GraphApi, *, writing: bool) -> None:
        super().__init__(writing=writing)
        self._api = api
        self._feed = Feed(api)
        self._containers: dict[str, str] = {}
        """The container that `prepare` made for each key."""

    # Finding posts.

    def look(self, queries: Sequence[Query]) -> list[Look]:
        self._feed.expire()
        looks = zip(queries, super().look(queries), strict=True)
        return [self._with_duplicates(query, look) for query, look in looks]

    def find(self, query: Query) -> Copy | None:
        if query.unread_send:
            return self._find_unread(query.key, Trace(*json.loads(query.unread_send)))
        if query.receipt:
            return self._find_recorded(query.receipt)
        post = self._with_key(query.key)
        if not post and query.hides_marker:
            raise NoLookup("With a hidden marker, only the ledger knows a job's post on Instagram.")
        return post

    def recent(self, matching: str = "") -> list[Copy]:
        posts = [post for post in self._feed.posts() if html.escape(matching) in post.body]
        return posts[:_NEWEST]

    def keyed(self) -> list[Copy]:
        return [post for post in self._feed.posts() if post.key]

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        # A caption spells links out, so one that opens as an article's would is shown to the guard
        # with that article's own text.
        repeated = [
            replace(post, body=article.html)
            for article in articles
            for post in self._opening_like(article)
        ]
        return [*reversed(self.recent()), *repeated]

    def resolve(self, reference: str) -> Copy:
        address = reference.partition("?")[0].rstrip("/")
        for post in self._feed.posts():
            if address == post.id or (post.url and address == post.url.rstrip("/")):
                return post
        raise Failed(f"This account's feed has no post {reference}. Nothing was changed.")

    def _with_duplicates(self, query: Query, look: Look) -> Look:
        """`find` gives one post. Where it went by the key alone, the feed may have more."""
        if query.receipt or query.unread_send or not look.copies:
            return look
        return Look(tuple(post for post in self.keyed() if post.key == query.key))

    def _with_key(self, key: str) -> Copy | None:
        oldest_first = reversed(self._feed.posts())
        return next((post for post in oldest_first if post.key == key), None)

    def _opening_like(self, article: Article) -> list[Copy]:
        opening = opening_line(_body_of(article))
        if not opening:
            return []
        return [post for post in self._feed.posts() if opening_line(post.body) == opening]

    def _find_recorded(self, receipt: Receipt) -> Copy | None:
        if not receipt.post_id:
            return self._with_key(receipt.key) or _unlinked(receipt.key)
        try:
            # Instagram never reuses an id, and the marker may be hidden or edited away.
            return replace(as_copy(self._api.post(receipt.post_id)), key=receipt.key)
        except NoSuchObject:
            # A token without rights gets the same error, but cannot read the feed either.
            for post in self._feed.posts():
                if post.id == receipt.post_id:
                    return replace(post, key=receipt.key)
            return None

    def _find_unread(self, key: str, trace: Trace) -> Copy | None:
        post = self._with_key(key)
        if post or self._api.container_status(trace.container_id) != "PUBLISHED":
            return post
        # The post exists. A container does not name it, and the feed may be slow to list it.
        for _ in _tries():
            post = self._with_key(key) or self._only_match(trace)
            if post:
                return replace(post, key=key)
            self._feed.expire()
        return _unlinked(key)

    def _only_match(self, trace: Trace) -> Copy | None:
        """Return the new post that has exactly the text that was sent, if just one has."""
        matches = [post for post in self._feed.posts() if digest(post.body) == trace.text_digest]
        if len(matches) != 1:
            return None
        [post] = matches
        if post.key or post.rank < trace.newest_rank:
            return None
        return post

    # Making one.

    def check_one(self, article: Article) -> None:
        if is_dated_after(article, time.time()):
            raise Failed(
                "Instagram's API cannot schedule: a post is public at once. Nothing was sent."
            )
        picture_for(article)
        check_limits(text_for(article))
        quota = self._api.quota()
        if quota.used >= quota.total:
            raise Deferred(
                f"The account has used its quota of {quota.total} posts in 24 hours. "
                "Nothing was sent.",
                retry_after=LIMIT_PAUSE,
            )

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        return each(self._prepare_container, submissions)

    def traces(self, submissions: Sequence[Submission]) -> list[str]:
        return [json.dumps(self._trace(submission)) for submission in submissions]

    def send(self, submission: Submission) -> Copy:
        self._take_last_look(submission)
        post_id = self._publish(self._containers[submission.key])
        article = submission.article
        post = replace(sent_post(submission.key, post_id), warnings=(_NO_LINK,))
        with suppress(PressonceError):  # the post is made, whatever comes of asking for its link
            post = as_copy(self._api.post(post_id))
        post = replace(
            post,
            key=submission.key,
            body=_body_of(article),
            warnings=post.warnings + _not_shown(article),
        )
        self._feed.add(post)
        return post

    def _prepare_container(self, submission: Submission) -> None:
        if submission.key not in self._containers:
            picture = picture_for(submission.article)
            fields = {"image_url": picture.url, "caption": caption_for(submission)}
            if picture.alt_text:
                fields["alt_text"] = picture.alt_text
            self._containers[submission.key] = self._api.create_container(fields)
        for _ in _tries():
            status = self._api.container_status(self._containers[submission.key])
            if status == "FINISHED":
                return
            if status != "IN_PROGRESS":
                raise Failed(
                    f"Instagram could not use the image ({self._api.http.quote(status)}). Nothing "
                    "was published. It takes a JPEG of up to 8 MB, from 4:5 to 1.91:1."
                )
        raise Deferred("Instagram is still fetching the image. Nothing was published.")

    def _trace(self, submission: Submission) -> Trace:
        body = _body_of(submission.article)
        # Only the repeat guard keeps other jobs from posting the same text.
        is_unique = opening_line(body) and not submission.may_repeat
        text_digest = digest(body) if submission.hides_marker and is_unique else ""
        newest_rank = max((post.rank for post in self._feed.posts()), default=0)
        return Trace(self._containers[submission.key], text_digest, newest_rank)

    def _take_last_look(self, submission: Submission) -> None:
        """Stop for a post that appeared while the container was being made."""
        self._feed.expire()
        if self._with_key(submission.key):
            # The engine looks once more after a send that was turned away, and adopts the post.
            raise Deferred("Another writer has just published this job. Nothing was published.")
        repeated = [] if submission.may_repeat else self._opening_like(submission.article)
        if repeated:
            post = repeated[0]
            raise Refused(
                f"The repeat guard refused it: it has the opening line of post {post.id}, which "
                "has just appeared. Nothing was published. If a repeat is meant, pass "
                "--allow-repeat.",
                guard="repeat",
                **post_facts(post),
            )

    def _publish(self, container_id: str) -> str:
        try:
            return self._api.publish(container_id)
        except Unanswered, LoginRefused:
            raise
        except (Deferred, Failed) as error:
            # Even a reply that reads as a refusal may follow a publish that happened.
            status = caught(self._api.container_status, container_id)
            if status == "PUBLISHED" or isinstance(status, PressonceError):
                raise Unanswered(str(error)) from error
            raise


def _tries() -> Iterator[None]:
    """Yield at once, and then after growing pauses, while the job has time to spare."""
    yield
    for seconds in _PAUSES:
        if time_left() < 3 * seconds:
            return
        pause(seconds)
        yield


def _body_of(article: Article) -> str:
    """Return the `Copy.body` that the article's post has."""
    return html.escape(text_for(article))


def _unlinked(key: str) -> Copy:
    return replace(sent_post(key), warnings=(_NO_LINK,))


def _not_shown(article: Article) -> tuple[str, ...]:
    """Return a warning for each part of the article that its post does not show."""
    warnings = left_out(article, carried={"featured_image", "images"})
    if article.title.strip() not in text_for(article):
        warnings += ("The title is not shown: a post on Instagram has none.",)
    others = picture_for(article).others
    if others:
        warnings += (f"The post shows one image, and the other {others} had no place.",)
    return warnings
