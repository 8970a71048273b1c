"""Any callable as a destination: a webhook, a mail, a browser click.

A job is sent at most once. `sending.py` has the rules.
"""

import json
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from pressonce.destinations.protocol import Destination, Query, Session, Submission
from pressonce.destinations.sending import SETTLE_IT, SendingSession, sent_post
from pressonce.errors import Deferred, Failed, Held, InvalidInput, NotSent
from pressonce.model.article import Article
from pressonce.model.copy import Copy


class Sent(NamedTuple):
    """What a send made. Give only what the other side said: no link is better than a wrong one."""

    post_id: str | None = None
    url: str | None = None


class Sought(NamedTuple):
    """The job that a check is asked about. What is not known of it is None."""

    key: str
    title: str | None = None
    canonical_url: str | None = None
    """It and the title are known before a send, and while a send's outcome is unread."""
    recorded: Sent | None = None
    """The post that the ledger has for the job."""


class Presence(Enum):
    """What a check answers when it has no post to give."""

    ABSENT = auto()
    """The other side surely has no such post."""
    UNKNOWN = auto()


Send = Callable[[Article, str], Sent | None]
Check = Callable[[Sought], Sent | Presence]


class OneShot(Destination):
    """A function as a destination. The ledger knows it by `name`.

    `send(article, key)` returns once it has sent, with a `Sent` or None. It raises `NotSent` if it
    is sure that it has not, and the job may be tried again. Any other exception holds the job
    until a person settles it. Without `send`, the destination serves only to see and settle the
    jobs that the ledger has under `name`.

    `check(sought)` asks the other side for a job's post, and returns a `Sent` or a `Presence`. Any
    other answer, or an exception, counts as unknown. To say why, it raises `Deferred`, or `Failed`
    if asking again will not help. It runs before a send, after a send whose outcome was not read,
    and for `find` and `recover`.

    Raises `InvalidInput` if `name` is blank.
    """

    kind = "one-shot"
    stamps = ()
    quiet_statuses = ()
    needs_login = False
    promise = (
        "At most one send, if all writers share a ledger. A send whose outcome was not read is "
        "held, unless a check finds its post."
    )

    def __init__(self, name: str, send: Send | None = None, check: Check | None = None) -> None:
        if not name.strip():
            raise InvalidInput("A one-shot destination needs a name, by which the ledger knows it.")
        self.address = f"one-shot:{name}"
        self._send = send
        self._check = check

    def open(self, *, writing: bool) -> Session:
        """Return a new session. With no check, one that is not for `writing` fails every lookup."""
        return _OneShotSession(self._send, self._check, writing=writing)


class _OneShotSession(SendingSession):
    def __init__(self, send: Send | None, check: Check | None, *, writing: bool) -> None:
        super().__init__(writing=writing)
        self._send = send
        self._check = check

    def check_one(self, article: Article) -> None:
        if not self._send:
            raise Failed(
                "A one-shot destination is published to from Python, with its `send` function."
            )

    def traces(self, submissions: Sequence[Submission]) -> list[str]:
        if not self._check:
            return [""] * len(submissions)
        articles = [submission.article for submission in submissions]
        return [json.dumps([article.title, article.canonical_url]) for article in articles]

    def send(self, submission: Submission) -> Copy:
        assert self._send
        try:
            sent = self._send(submission.article, submission.key)
        except NotSent as error:
            raise Deferred(f"It was not sent: {error}") from error
        except Exception as error:
            # Only its type: its text may hold a webhook's secret URL.
            raise Held(
                f"The send ended in {type(error).__name__}, and may or may not have arrived. "
                f"{SETTLE_IT}"
            ) from error
        if not isinstance(sent, Sent):
            sent = Sent()
        return sent_post(submission.key, *sent)

    def find(self, query: Query) -> Copy | None:
        if not self._check:
            return super().find(query)
        try:
            answer = self._check(_sought(query))
        except Deferred, Failed:
            raise  # the check says why it cannot tell, and whether asking again may help
        except Exception as error:
            raise Deferred(f"The check ended in {type(error).__name__}.") from error
        if isinstance(answer, Sent):
            return sent_post(query.key, *answer)
        if answer is Presence.ABSENT:
            return None
        # A check may be unable to go by a key alone, however often it is asked.
        error_type = Deferred if query.article else Failed
        raise error_type("The check could not tell whether the post exists.")


def _sought(query: Query) -> Sought:
    title = canonical_url = recorded = None
    if query.unread_send:  # the input may have changed since it was sent
        title, canonical_url = json.loads(query.unread_send)
    elif query.article:
        title = query.article.title
        canonical_url = query.article.canonical_url
    if query.receipt:
        recorded = Sent(query.receipt.post_id or None, query.receipt.url)
    return Sought(query.key, title, canonical_url, recorded)
