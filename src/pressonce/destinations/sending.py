"""The session of a destination that has no drafts, and whose send cannot be taken back.

A job is sent at most once for each ledger. Where the other side can be asked, it is re-checked:

    the check says   before a send     after a send whose outcome was not read
    found            adopt             adopt
    absent           send              hold, as the send may still land
    unknown          send nothing      hold
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from pressonce._util.batches import caught, each
from pressonce.destinations.protocol import Answer, Query, Session, Submission
from pressonce.errors import Failed, Held, PressonceError, Unanswered
from pressonce.model.article import Article
from pressonce.model.copy import Copy, Look

SETTLE_IT = "It will not be sent again. Look at the other side, then run `pressonce settle`."


class NoLookup(Failed):
    """This destination, or this login, can never be asked for a post. Only the ledger knows."""


class SendingSession(Session):
    """For a destination whose `kind` is "one-shot". Write `send`, and `find` if there is a way."""

    def __init__(self, *, writing: bool) -> None:
        self._writing = writing

    @abstractmethod
    def send(self, submission: Submission) -> Copy:
        """Make the post, with one write, and return it as far as the answer tells.

        Raise `Deferred` or `Failed` only if it was surely not made, and else `Unanswered`.
        """

    def find(self, query: Query) -> Copy | None:
        """Return the job's post, or None if it is surely absent. Raise if that is unknown."""
        raise NoLookup("This destination has no lookup. Its ledger's receipt is all that is known.")

    def check_one(self, article: Article) -> None:
        """Raise if the article is known not to be sendable. It writes nothing."""

    def look(self, queries: Sequence[Query]) -> list[Look]:
        return [self._look(query) for query in queries]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def check(article: Article) -> None:
            if article.status != "publish":
                raise Failed(
                    f"A send cannot be taken back, so the status {article.status!r} is refused."
                )
            self.check_one(article)

        return each(check, articles)

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        """With no feed to read, the repeat guard has only the ledger."""
        return []

    def stage(self, submissions: Sequence[Submission]) -> list[Answer]:
        return each(self._send_once, submissions)

    def resolve(self, reference: str) -> Copy:
        """Take a person's word for the post, by its id or its URL."""
        if "://" in reference:
            return sent_post("", url=reference)
        return sent_post("", post_id=reference)

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        """Nothing can be added to the post, so only the ledger will know whose it is."""
        return sent_post(key, post.id, post.url)

    def _look(self, query: Query) -> Look:
        receipt = query.receipt
        if receipt and self._writing:
            post = sent_post(query.key, receipt.post_id, receipt.url)
            return Look((replace(post, date=receipt.date, stamps=receipt.stamps),))
        answer = caught(self.find, query)
        if isinstance(answer, Copy):
            return Look((answer,))
        if answer is None or (self._writing and isinstance(answer, NoLookup)):
            return Look()
        if query.unread_send is not None and not isinstance(answer, NoLookup):
            return Look()  # the engine holds such a job unless its post is found
        return Look(doubt=answer)

    def _send_once(self, submission: Submission) -> Copy:
        try:
            return self.send(submission)
        except Unanswered as error:
            raise Held(f"{error} It may or may not have arrived. {SETTLE_IT}") from error


def sent_post(key: str, post_id: str | None = None, url: str | None = None) -> Copy:
    """Return a live post of which no more is known than this."""
    return Copy(key=key, id=str(post_id or ""), rank=0, state="final", status="publish", url=url)
