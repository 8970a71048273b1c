"""Any callable as a destination: a webhook, a mail, a browser click. With no lookup, it is sent at most once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pressonce._util.batches import each
from pressonce.destinations.protocol import Answer, Destination, Query, Session, Submission
from pressonce.errors import Deferred, Failed, Held, InvalidInput, NotSent, PressonceError
from pressonce.model.article import Article
from pressonce.model.copy import Copy, Look


class Sent(NamedTuple):
    """Give only what was read from the other side. No link is better than a wrong one."""

    post_id: str | None = None
    url: str | None = None


class OneShot(Destination):
    """`send(article, key)` returns once it has sent, and raises `NotSent` if it is sure that it has not."""

    kind = "one-shot"
    stamps = quiet_statuses = ()
    needs_login = False
    promise = "At most one send, per ledger. A send whose outcome was not read is held."

    def __init__(
        self, name: str, send: Callable[[Article, str], Sent | None] | None = None
    ) -> None:
        """Without `send`, it serves only to see and settle the jobs that the ledger has under `name`."""
        if not name.strip():
            raise InvalidInput("A one-shot destination needs a name, by which the ledger knows it.")
        self.address, self._send = f"one-shot:{name}", send

    def open(self, *, writing: bool) -> Session:
        return _OneShotSession(self._send, writing)


class _OneShotSession(Session):
    def __init__(self, send: Callable[[Article, str], Sent | None] | None, writing: bool) -> None:
        self._send, self._writing = send, writing

    def look(self, queries: Sequence[Query]) -> list[Look]:
        """All that can be known is what the ledger says."""
        if not self._writing:
            raise Failed(
                "A one-shot destination has no lookup. Its ledger's receipt is all that is known."
            )
        return [
            Look(
                (_copy(query.key, Sent(query.receipt.post_id, query.receipt.url)),)
                if query.receipt
                else ()
            )
            for query in queries
        ]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def refusal(article: Article) -> Failed | None:
            if not self._send:
                return Failed(
                    "A one-shot destination is published to from Python, with its `send` function."
                )
            if article.status != "publish":
                return Failed(
                    f"A send cannot be taken back, so the status {article.status!r} is refused."
                )
            return None

        return list(map(refusal, articles))

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        return []

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        return each(self._send_once, submissions)

    def resolve(self, reference: str) -> Copy:
        return _copy("", Sent(url=reference) if "://" in reference else Sent(post_id=reference))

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
                f"The send ended in {type(error).__name__}, and may or may not have arrived. It will not be retried. "
                "Look at the other side, then run `pressonce settle`."
            ) from error
        return _copy(submission.key, sent if isinstance(sent, Sent) else Sent())


def _copy(key: str, sent: Sent) -> Copy:
    return Copy(
        key=key, id=str(sent.post_id or ""), rank=0, state="final", status="publish", url=sent.url
    )
