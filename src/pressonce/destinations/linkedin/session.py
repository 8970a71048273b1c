"""Sending a post once, and judging whether a post that is there is the job's.

A post has no place for a key, so the evidence is its content and its time. Each post shows its
article's title, so the repeat guard keeps two jobs of one ledger from having the same content.
Where that guard is off, content proves nothing, and no post is taken on it.
"""

import html
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from pressonce.destinations.linkedin.api import POST_URN, Duplicate, Post, PostsApi
from pressonce.destinations.linkedin.content import Content, warnings_for
from pressonce.destinations.protocol import Query, Submission
from pressonce.destinations.sending import SETTLE_IT, NoLookup, SendingSession, sent_post
from pressonce.errors import Deferred, Failed, Held, PressonceError, Refused
from pressonce.model.article import Article, is_dated_after
from pressonce.model.copy import Copy

_NEIGHBOURS = 100
# A send's post is made within these seconds of the time in its trace. That time is from a `Date`
# header, which is not quite the clock of the posts; a post that falls outside leaves the job held.
_EARLIEST = -2
_LATEST = 600
_ALREADY_THERE = "LinkedIn already had this post, and named it instead of making another."


class _Trace(NamedTuple):
    """What the ledger keeps of a send, to know its post by."""

    digest: str
    time: float
    warnings: Sequence[str]


class LinkedInSession(SendingSession):
    def __init__(self, api: PostsApi, *, writing: bool) -> None:
        super().__init__(writing=writing)
        self._api = api
        self._named_duplicates: dict[str, Copy] = {}

    def check_one(self, article: Article) -> None:
        if is_dated_after(article, self._api.http.now().timestamp()):
            raise Failed("LinkedIn has no scheduling: a post is public at once. Nothing was sent.")
        Content.from_article(article).check()

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        """Return the newest posts. One that is there before a send is a repeat, and not ours."""
        try:
            posts = list(islice(self._api.newest_first(), _NEIGHBOURS))
        except NoLookup:
            return []
        by_digest = {Content.from_article(article).digest: article for article in articles}
        return [_neighbour(post, by_digest.get(post.content.digest)) for post in posts]

    def traces(self, submissions: Sequence[Submission]) -> list[str]:
        return [self._trace(submission) for submission in submissions]

    def send(self, submission: Submission) -> Copy:
        try:
            urn = self._api.create(Content.from_article(submission.article))
        except Duplicate as duplicate:
            raise self._judge_duplicate(submission, str(duplicate.post_id)) from None
        return _copy(submission.key, urn, warnings_for(submission.article))

    def find(self, query: Query) -> Copy | None:
        if query.key in self._named_duplicates:
            return self._named_duplicates[query.key]
        if query.receipt and POST_URN.fullmatch(query.receipt.post_id):
            post = self._api.get(query.receipt.post_id)
            return _copy(query.key, post.urn) if post else None
        if query.unread_send:
            return self._post_of_send(query.key, _Trace(*json.loads(query.unread_send)))
        raise NoLookup("A post on LinkedIn carries no key, so only the ledger can know the job's.")

    def resolve(self, reference: str) -> Copy:
        urn = POST_URN.search(reference)
        return _copy("", urn[0]) if urn else super().resolve(reference)

    def _trace(self, submission: Submission) -> str:
        if submission.may_repeat:
            return ""
        article = submission.article
        now = self._api.http.now().timestamp()
        return json.dumps(_Trace(Content.from_article(article).digest, now, warnings_for(article)))

    def _post_of_send(self, key: str, trace: _Trace) -> Copy | None:
        since_the_send = takewhile(
            lambda post: post.created >= trace.time + _EARLIEST, self._api.newest_first()
        )
        urns = {
            post.urn
            for post in since_the_send
            if post.content.digest == trace.digest and post.created <= trace.time + _LATEST
        }
        if len(urns) != 1:  # of two, either may be a person's
            return None
        return _copy(key, urns.pop(), trace.warnings)

    def _judge_duplicate(self, submission: Submission, urn: str) -> PressonceError:
        """Return the send's error. If the post is the job's, the look that follows adopts it."""
        said = f"LinkedIn made no post, as it takes this one for a duplicate of {_url(urn)}."
        refusal = Refused(f"{said} Change the text, or try again later.", guard="repeat")
        if submission.may_repeat:
            return refusal

        content = Content.from_article(submission.article)
        try:
            post = self._api.get(urn)
        except Deferred, Failed:
            post = None
        if post and post.content.digest != content.digest:
            return refusal
        # LinkedIn may compare the text alone, which posts with different cards can share.
        text_tells = not content.link or content.title in content.text.split("\n")
        if post or text_tells:
            warnings = (_ALREADY_THERE, *warnings_for(submission.article))
            self._named_duplicates[submission.key] = _copy(submission.key, urn, warnings)
        return Held(f"{said} That could not be read, and may have another link card. {SETTLE_IT}")


def _url(urn: str) -> str:
    return f"https://www.linkedin.com/feed/update/{urn}/"


def _copy(key: str, urn: str, warnings: Sequence[str] = ()) -> Copy:
    return replace(sent_post(key, urn, _url(urn)), warnings=tuple(warnings))


def _neighbour(post: Post, same_article: Article | None) -> Copy:
    """Return a post with the title and body that the repeat guard compares."""
    copy = _copy("", post.urn)
    if same_article:
        return replace(copy, title=same_article.title, body=same_article.html)
    lines = post.content.text.split("\n")
    title = post.content.title or lines.pop(0)
    return replace(copy, title=title, body="".join(f"<p>{html.escape(line)}</p>" for line in lines))
