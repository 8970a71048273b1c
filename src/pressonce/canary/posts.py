"""The posts of one private canary: making their jobs, and removing them afterwards."""

import re
import secrets
from datetime import datetime

from pressonce._util.batches import answers
from pressonce.canary.trial import Disproved, Trial, Undecided, Weak
from pressonce.destinations.capabilities import Drafts, Listing, require
from pressonce.destinations.protocol import Answer, Session
from pressonce.errors import PressonceError
from pressonce.model.article import Article, Job, Status
from pressonce.model.copy import Copy
from pressonce.model.key import key_for

_TITLE = "pressonce canary"
_OUR_TITLE = re.compile(rf"{_TITLE} [0-9a-f]{{8}} [a-z ]+")


class CanaryPosts:
    """Names each post so that this run, or the next if this one is killed, can find it."""

    def __init__(self, trial: Trial) -> None:
        self.status: Status = trial.destination.quiet_statuses[0]
        """The status of the jobs to come."""
        self._trial = trial
        self._run_id = secrets.token_hex(4)
        self._written: dict[str, Copy] = {}
        self._keys: set[str] = set()

    def job(self, name: str, *, status: Status | None = None, date: datetime | None = None) -> Job:
        """Return the job for the scenario of this name."""
        title = f"{_TITLE} {self._run_id} {name}"
        html = (
            f"<p>Canary {self._run_id} {name} tests automated publishing. "
            "It is not public, and may be deleted.</p>"
        )
        self._keys.add(key_for(title))
        return Job(title, Article(title=title, html=html, status=status or self.status, date=date))

    def track(self, answer: Answer) -> Copy:
        """Return the post that a write made, noted for the cleanup. Raises the write's error."""
        if isinstance(answer, PressonceError):
            raise answer
        assert isinstance(answer, Copy)
        self._written[answer.id] = answer
        return answer

    def clean_up(self) -> None:
        """Delete this run's posts, and those of any run that was killed, as the last check."""
        destination = self._trial.destination
        with self._trial.check("cleanup") as check:
            session = destination.open(writing=True)
            posts = self._find_all(session)
            errors = answers(require(session, Drafts).discard, posts)
            left = []
            for post, error in zip(posts, errors, strict=True):
                if error:
                    left.append(f'{post.id} ("{post.title}"): {error}')
            if left:
                raise Disproved(f"Delete these posts by hand. {' '.join(left)}")
            listed_keys = [key_for(post.title) for post in posts]
            session.forget([*self._keys, *listed_keys])
            if not destination.can_delete:
                ids = ", ".join(post.id for post in posts)
                raise Weak(f"This API cannot delete. Drafts {ids} were blanked instead.")
            check.detail = f"{len(posts)} posts deleted"

    def _find_all(self, session: Session) -> list[Copy]:
        listing = require(session, Listing)
        try:
            listed = [*listing.recent(), *listing.recent(_TITLE)]
        except PressonceError as error:
            advice = f'Delete any post titled "{_TITLE} {self._run_id} …" by hand.'
            raise Undecided(f"{advice} {error}") from None
        ours = {post.id: post for post in listed if _OUR_TITLE.fullmatch(post.title)}
        return list((self._written | ours).values())
