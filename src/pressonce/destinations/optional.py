"""Methods that every session has. Each default is safe, so an adapter overrides only what helps."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pressonce.destinations.capabilities import Listing, require
from pressonce.destinations.requests import Answer, Pairs, Query, Submission
from pressonce.errors import PressonceError
from pressonce.model.article import Article
from pressonce.model.change import BODY, Wanted
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Receipt


class OptionalMethods:
    """The part of `Session` that may be left as it is."""

    has_titles = True
    """Whether a post shows its title. If not, another title does not make it another post."""

    if TYPE_CHECKING:

        def look(self, queries: Sequence[Query]) -> list[Look]: ...

    # Before a job's first write.

    def check(self, articles: Sequence[Article]) -> Sequence[PressonceError | None]:
        """Refuse what is known to fail, such as a missing right. It writes nothing."""
        return [None] * len(articles)

    def prepare(self, submissions: Sequence[Submission]) -> Sequence[PressonceError | None]:
        """Make the slow writes that come first and are safe to repeat, such as terms and images."""
        return [None] * len(submissions)

    def traces(self, submissions: Sequence[Submission]) -> Sequence[str]:
        """Return, after `prepare`, what would let a later call find each one-shot send's post.

        It is in the ledger before the send goes, and comes back as `Query.unread_send`. It must
        hold no secret.
        """
        return [""] * len(submissions)

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        """Return the posts that these articles might repeat.

        With `by_title`, those with other titles may be left out.
        """
        return require(self, Listing).recent()

    # For an update that sends only what changed. Without them, a post is merged as one field.

    def wanted(self, submissions: Sequence[Submission]) -> Sequence[Mapping[str, Wanted]]:
        """Return what each article asks of each field, set or not. It may read, but not write.

        It is called again after `prepare`, and by then must know the ids of new terms and images.
        """
        return [{BODY: Wanted(submission.fingerprint, None)} for submission in submissions]

    def read_in_full(self, posts: Sequence[Copy]) -> Sequence[Copy]:
        """Return the posts, just seen by a look, with their `values`, `vouched` and `memo`."""
        return posts

    def complete(self, posts: Pairs) -> Sequence[Answer]:
        """Give each final post what its `Copy.lacks` names, changing nothing else."""
        return [post for post, _ in posts]

    # Shortcuts, which only save requests.

    def connect(self) -> None:
        """Find the site and log in ahead of time. Every other method does so as needed."""

    def expect(self, keys: Sequence[str]) -> None:
        """Hear that looks for these keys will follow, in case one sweep is cheaper."""

    def read(self, receipts: Sequence[Receipt]) -> list[Copy | None]:
        """Return each post that one cheap read shows final and still the job's.

        None leads to a full look.
        """
        return [None] * len(receipts)

    def creates_blind(self, article: Article) -> bool:
        """Whether `stage` alone is safe for this article, which saves a lone job its first look.

        The site must then create nothing, and answer `Deferred`, if it knows the key or has a post
        with this title or source. That holds for what `prepare` writes, too.
        """
        return False

    def confirm(self, drafts: Pairs) -> Sequence[bool]:
        """Whether each draft, whose write went unanswered, is whole. One that is not is claimed."""
        return [False] * len(drafts)

    def still_has(self, draft: Copy) -> bool | None:
        """Whether a draft that `look` does not show exists and carries its key. None if unknown.

        Ask by its id, by a route that no filter touches: it tells a rival's discard from lookups
        that are stale.
        """
        return None

    # For the canary, and for `settle`.

    def forget(self, keys: Sequence[str]) -> None:
        """Where the destination remembers the keys of deleted posts, make it forget these."""

    def routes(self, query: Query) -> dict[str, bool]:
        """Return whether each way of looking, asked alone, finds a copy."""
        return {"lookup": bool(self.look([query])[0].copies)}

    def as_public(self, post: Copy) -> str | None:
        """Return what a stranger is served for this post, or None if that cannot be asked."""
        return None
