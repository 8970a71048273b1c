"""Any callable as a destination: a webhook, a mail, a browser click.

With no lookup, a job is sent at most once.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pressonce._util.batches import each
from pressonce.destinations.protocol import Answer, Destination, Query, Session, Submission
from pressonce.errors import Deferred, Failed, Held, InvalidInput, NotSent, PressonceError
from pressonce.model.article import Article
from pressonce.model.copy import Copy, Look


class Sent(NamedTuple):
    """What a send made. Give only what the other side said: no link is better than a wrong one."""

    post_id: str | None = None
    url: str | None = None


class OneShot(Destination):
    """A function as a destination. The ledger knows it by `name`.

    `send(article, key)` returns once it has sent, with a `Sent` or None. It raises `NotSent` if it
    is sure that it has not, and the job may be tried again. Any other exception holds the job
    until a person settles it. Without `send`, the destination serves only to see and settle the
    jobs that the ledger has under `name`.

    Raises `InvalidInput` if `name` is blank.
    """

    kind = "one-shot"
    stamps = ()
    quiet_statuses = ()
    needs_login = False
    promise = "At most one send, per ledger. A send whose outcome was not read is held."

    def __init__(
        self, name: str, send: Callable[[Article, str], Sent | None] | None = None
    ) -> None:
        if not name.strip():
            raise InvalidInput("A one-shot destination needs a name, by which the ledger knows it.")
        self.address = f"one-shot:{name}"
        self._send = send

    def open(self, *, writing: bool) -> Session:
        """Return a new session. One that is not for `writing` fails every lookup."""
        return _OneShotSession(self._send, writing)


class _OneShotSession(Session):
    def __init__(self, send: Callable[[Article, str], Sent | None] | None, writing: bool) -> None:
        self._send = send
        self._writing = writing

    def look(self, queries: Sequence[Query]) -> list[Look]:
        """All that can be known is what the ledger says."""
        if not self._writing:
            raise Failed(
                "A one-shot destination has no lookup. Its ledger's receipt is all that is known."
            )
        return [_recorded_look(query) for query in queries]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def check_one(article: Article) -> None:
            if not self._send:
                raise Failed(
                    "A one-shot destination is published to from Python, with its `send` function."
                )
            if article.status != "publish":
                raise Failed(
                    f"A send cannot be taken back, so the status {article.status!r} is refused."
                )

        return each(check_one, articles)

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        return []

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        return each(self._send_once, submissions)

    def resolve(self, reference: str) -> Copy:
        if "://" in reference:
            return _copy("", Sent(url=reference))
        return _copy("", Sent(post_id=reference))

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        return _copy(key, Sent(post.id, post.url))

    def _send_once(self, submission: Submission) -> Copy:
        assert self._send
        try:
            sent = self._send(submission.article, submission.key)
        except NotSent as error:
            raise Deferred(f"It was not sent: {error}") from error
        except Exception as error:
            # Only its type: its text may hold a webhook's secret URL.
            raise Held(
                f"The send ended in {type(error).__name__}, and may or may not have arrived. "
                "It will not be retried. Look at the other side, then run `pressonce settle`."
            ) from error
        if not isinstance(sent, Sent):
            sent = Sent()
        return _copy(submission.key, sent)


def _recorded_look(query: Query) -> Look:
    if not query.receipt:
        return Look(())
    sent = Sent(query.receipt.post_id, query.receipt.url)
    return Look((_copy(query.key, sent),))


def _copy(key: str, sent: Sent) -> Copy:
    return Copy(
        key=key, id=str(sent.post_id or ""), rank=0, state="final", status="publish", url=sent.url
    )
