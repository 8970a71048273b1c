"""`adopt`: finding the posts that an older script made of these jobs, and taking them over."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pressonce._util.concurrency import chunks
from pressonce._util.deadline import within
from pressonce.destinations.capabilities import Adopting, require
from pressonce.destinations.protocol import Query, Session, Submission
from pressonce.engine import outcomes
from pressonce.engine.baseline import baseline_of
from pressonce.engine.evidence import own_copies, own_post
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.errors import InvalidInput, PressonceError
from pressonce.ledger import Ledger, Record
from pressonce.model.article import Job
from pressonce.model.copy import Copy, Look, post_facts
from pressonce.model.key import key_for
from pressonce.upkeep.matching import Pairing, pair, signs_of
from pressonce.upkeep.takeover import Claim, Takeover, differences

_JOBS_PER_LOOK = 200
_WHOLE_SITE = 3600.0  # seconds allowed for listing it
_SEES_ONLY_OWN = "Only the posts that this user may edit were compared. An Editor sees them all."


@dataclass(frozen=True, kw_only=True)
class Match:
    """What `adopt` found for a job, where no error stood in its way.

    matched     it has one sure post, which `apply` would take over
    adopted     that post has been taken over
    known       it had its post already
    doubtful    it was left alone, for a person to judge
    unmatched   no post is like it, so publishing it makes one
    """

    job_id: str
    key: str
    outcome: Literal["matched", "adopted", "known", "doubtful", "unmatched"]
    reason: str
    post_id: str | None = None
    url: str | None = None
    status: str | None = None
    candidates: tuple[str, ...] = ()
    """For a doubtful job, the ids of the first few posts that it may be."""
    warnings: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        return 3 if self.outcome == "doubtful" else 0


class Adoption:
    """One call of `adopt`."""

    def __init__(self, session: Session, ledger: Ledger, options: RunOptions) -> None:
        self._session = session
        self._ledger = ledger
        self._options = options
        self._old_posts = require(session, Adopting).old_posts()
        # Each of these three is by job id.
        self._records: dict[str, Record] = {}
        self._submissions: dict[str, Submission] = {}
        self._results: dict[str, Match | PressonceError] = {}
        self._claims: list[Claim] = []

    def adopt(self, jobs: Sequence[Job], *, apply: bool) -> list[Match | PressonceError]:
        """Return a match or an error for each job, in order."""
        self._load(jobs)
        self._session.expect([record.key for record in self._records.values()])
        for job_ids in chunks(list(self._records), _JOBS_PER_LOOK):
            with within(self._options.timeout):
                self._look_up(job_ids)

        by_type = defaultdict(list)
        for job_id, submission in self._submissions.items():
            if job_id not in self._results:
                by_type[submission.article.post_type].append(job_id)
        for post_type, job_ids in by_type.items():
            with within(_WHOLE_SITE):
                self._match(post_type, job_ids)

        if apply:
            self._take_over()
        return [self._results[job.job_id] for job in jobs]

    def _load(self, jobs: Sequence[Job]) -> None:
        keys = {job.job_id: key_for(job.job_id) for job in jobs}
        stored = self._ledger.records(list(keys.values()))
        hides_marker = self._options.marker == "hidden"
        for job_id, article in jobs:
            key = keys[job_id]
            submission = Submission(
                key, article, article.fingerprint, self._options.label, hides_marker=hides_marker
            )
            if self._submissions.setdefault(job_id, submission).fingerprint != article.fingerprint:
                raise InvalidInput(f"The job id {job_id!r} is given to two different articles.")
            self._records[job_id] = stored.get(key) or Record(key=key)
            self._records[job_id].job_id = job_id

    # Jobs that have a post, or had one.

    def _look_up(self, job_ids: Sequence[str]) -> None:
        queries = []
        for job_id in job_ids:
            record = self._records[job_id]
            queries.append(Query(record.key, self._submissions[job_id].article, record.receipt))
        looks, _ = look_for(self._session, queries)
        refusals = self._session.check([self._submissions[each].article for each in job_ids])
        for job_id, look, refusal in zip(job_ids, looks, refusals, strict=True):
            result = self._judge(job_id, own_copies(look, self._records[job_id])) or refusal
            if result:
                self._note(job_id, result)

    def _judge(self, job_id: str, look: Look) -> Match | PressonceError | None:
        """Return how the job ends, or None if it is free to take an old post."""
        record = self._records[job_id]
        post = own_post(look, record)
        if post and post.state == "final":
            return self._with_own_post(job_id, post)
        if look.doubt:
            return look.doubt
        if look.hidden:
            return outcomes.held("a post that this user may not read holds its key")
        if post or record.receipt:
            return outcomes.removed(post, record)
        if record.state == "dropped":
            reason = "A person dropped this job. `pressonce settle --retry` brings it back."
        elif look.copies or look.is_busy or record.intent.promote_sent_for:
            reason = "A publish of this job has begun. `pressonce find` shows how far it got."
        else:
            return None
        return Match(job_id=job_id, key=record.key, outcome="doubtful", reason=reason)

    def _with_own_post(self, job_id: str, post: Copy) -> Match:
        record = self._records[job_id]
        base = baseline_of(post, record)
        has_base = base.fingerprint or base.fields or record.intent.unfinished_change
        if has_base or not post.stamps:
            reason = "The job has its post already."
            return Match(
                job_id=job_id, key=record.key, outcome="known", reason=reason, **post_facts(post)
            )
        # `settle --post` leaves it so, as does a run that was killed after its stamp.
        return self._claim(job_id, post, "It has the job's key, and its input is not yet recorded.")

    # The others.

    def _match(self, post_type: str, job_ids: Sequence[str]) -> None:
        jobs = {}
        for job_id in job_ids:
            article = self._submissions[job_id].article
            signs = signs_of(self._old_posts.slug_of(article), article.title, article.html)
            jobs[job_id] = (signs, article.html)
        posts = (
            (post, signs_of(slug, post.title, post.body))
            for post, slug in self._old_posts.unkeyed(post_type)
        )
        for job_id, pairing in pair(jobs, posts).items():
            self._note(job_id, self._as_match(job_id, pairing))

    def _as_match(self, job_id: str, pairing: Pairing) -> Match:
        submission = self._submissions[job_id]
        if not pairing.posts:
            sees_all = self._old_posts.sees_all(submission.article.post_type)
            return Match(
                job_id=job_id,
                key=submission.key,
                outcome="unmatched",
                reason="No post without a key has its slug, title or text.",
                warnings=() if sees_all else (_SEES_ONLY_OWN,),
            )
        if not pairing.doubt:
            *first, last = pairing.shared
            return self._claim(job_id, pairing.posts[0], f"Shares {', '.join(first)} and {last}.")
        ids = tuple(post.id for post in pairing.posts)
        way_out = f"pressonce settle {shlex.quote(job_id)} --post {'ID' if ids[1:] else ids[0]}"
        return Match(
            job_id=job_id,
            key=submission.key,
            outcome="doubtful",
            reason=f"Left alone: {pairing.doubt}. To name its post, run `{way_out}`.",
            candidates=ids,
        )

    def _claim(self, job_id: str, post: Copy, reason: str) -> Match:
        submission = self._submissions[job_id]
        side_effects = () if post.key else self._old_posts.side_effects(post, submission)
        self._claims.append(Claim(self._records[job_id], submission, post, bool(side_effects)))
        warnings = differences(post, submission) + side_effects
        return Match(
            job_id=job_id,
            key=submission.key,
            outcome="matched",
            reason=reason,
            warnings=warnings,
            **post_facts(post),
        )

    def _take_over(self) -> None:
        takeover = Takeover(self._session, self._old_posts, self._ledger, self._options)
        taken = takeover.take(self._claims)
        for job_id, match in list(self._results.items()):
            result = taken.get(self._records[job_id].key)
            if isinstance(result, PressonceError):
                self._note(job_id, result)
            elif result and isinstance(match, Match):
                self._note(job_id, replace(match, outcome="adopted", **post_facts(result)))

    def _note(self, job_id: str, result: Match | PressonceError) -> None:
        if isinstance(result, PressonceError):
            result = result.about(job_id=job_id, key=self._records[job_id].key)
        self._results[job_id] = result
