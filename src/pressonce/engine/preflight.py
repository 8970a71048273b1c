"""What a job must pass before its first write: the destination's checks, and the repeat guard."""

from collections.abc import Sequence
from functools import partial

from pressonce._util.batches import answers
from pressonce.content.similarity import traits_of
from pressonce.destinations.protocol import Session
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import Do
from pressonce.engine.gate import LeaseLost
from pressonce.engine.recorder import Recorder
from pressonce.errors import PressonceError, Refused
from pressonce.guards.repeats import Earlier, RepeatGuard, Repeats
from pressonce.ledger import Change, Ledger, Record, Transaction

Refusals = dict[Attempt, Refused | None]


class Preflight:
    """Checks and prepares jobs. With no `recorder`, it is for a preview and stores nothing."""

    def __init__(
        self, session: Session, ledger: Ledger, guard: RepeatGuard, recorder: Recorder | None
    ) -> None:
        self._session = session
        self._ledger = ledger
        self._guard = guard
        self._recorder = recorder
        self._previewed: list[Earlier] = []

    def prepare(self, attempts: Sequence[Attempt]) -> list[PressonceError | None]:
        """Check each job and upload its terms and images, once. Returns each one's error."""
        fresh = [attempt for attempt in attempts if attempt.article and not attempt.is_prepared]
        errors = dict(zip(fresh, answers(self.check, fresh), strict=True))
        passed = [attempt for attempt in fresh if not errors[attempt]]
        errors |= self._secure_for_uploads(passed)
        passed = [attempt for attempt in passed if not errors[attempt]]
        errors |= zip(passed, answers(self._upload, passed), strict=True)
        return [errors.get(attempt) for attempt in attempts]

    def check(self, attempts: Sequence[Attempt]) -> list[PressonceError | None]:
        """Return why each job may not be written, or None. Nothing is written to the site."""
        refusals = self._session.check([attempt.submission.article for attempt in attempts])
        errors = dict(zip(attempts, refusals, strict=True))
        # Once a draft exists the guard has had its say, and a recovery must not be stopped by it.
        new = [each for each in attempts if each.step.do is Do.STAGE and not errors[each]]
        if new:
            errors |= self._judge_repeats(new, self._earlier_on_site(new))
        return [errors[attempt] for attempt in attempts]

    def passes_blind(self, attempt: Attempt) -> bool:
        """Prepare a job with no look at the site, which itself compares titles and sources."""
        article = attempt.submission.article
        if not self._guard.by_title or self._session.check([article])[0]:
            return False
        if self._judge_repeats([attempt], earlier=[])[attempt]:
            return False
        if self._secure_for_uploads([attempt]):
            return False
        is_ready = not any(answers(self._upload, [attempt]))
        attempt.is_prepared = False  # if the site turns it away, the guard has yet to look there
        return is_ready

    def _secure_for_uploads(self, attempts: list[Attempt]) -> dict[Attempt, PressonceError]:
        """Two workers that uploaded one file would leave two, so an upload needs a stored lease.

        A term needs none, as a site keeps one of each name.
        """
        assert self._recorder
        with_files = [attempt for attempt in attempts if attempt.submission.article.files]
        lost = self._recorder.secure(with_files)
        return dict.fromkeys(lost, LeaseLost("Another worker got there first. Nothing was sent."))

    def _upload(self, attempts: Sequence[Attempt]) -> Sequence[PressonceError | None]:
        errors = self._session.prepare([attempt.submission for attempt in attempts])
        ready = [attempt for attempt, error in zip(attempts, errors, strict=True) if not error]
        if not ready:
            return errors
        submissions = [attempt.submission for attempt in ready]
        wanted = self._session.wanted(submissions)
        traces = self._session.traces(submissions)
        for attempt, fields, trace in zip(ready, wanted, traces, strict=True):
            attempt.wanted = fields
            attempt.trace = trace
            attempt.is_prepared = True
        return errors

    def _earlier_on_site(self, new: list[Attempt]) -> list[Earlier]:
        if self._guard.policy == "off":
            return []
        articles = [attempt.submission.article for attempt in new]
        by_title = self._guard.by_title and not any(article.source for article in articles)
        ignored = {post_id for attempt in new for post_id in attempt.record.ignored}
        posts = self._session.neighbours(articles, by_title=by_title)
        return [
            Earlier.on_site(post) for post in posts if not (post.never_live or post.id in ignored)
        ]

    def _judge_repeats(self, new: list[Attempt], earlier: list[Earlier]) -> Refusals:
        if self._recorder:
            by_key = {attempt.key: attempt for attempt in new}
            judge = partial(self._judge_and_note, by_key, earlier)
            refused = self._recorder.lease.admit(list(by_key), judge).turned_away
            return {attempt: refused.get(attempt.key) for attempt in new}
        refusals = self._ledger.store.read(partial(self._judge, new, earlier + self._previewed))
        self._previewed += [_as_earlier(attempt) for attempt in new if not refusals[attempt]]
        return refusals

    def _judge_and_note(
        self,
        attempts: dict[str, Attempt],
        earlier: list[Earlier],
        change: Change,
        keys: Sequence[str],
    ) -> dict[str, Refused]:
        """In one transaction, so that of two workers with the same content only one passes."""
        refusals = self._judge([attempts[key] for key in keys], earlier, change.transaction)
        refused = {}
        for attempt, refusal in refusals.items():
            if refusal:
                refused[attempt.key] = refusal
            else:
                change.put(_with_traits(change[attempt.key], attempt))
        return refused

    def _judge(self, new: list[Attempt], earlier: list[Earlier], ledger: Transaction) -> Refusals:
        if self._guard.policy == "off":
            return dict.fromkeys(new)
        repeats = Repeats(self._guard, has_titles=self._session.has_titles)
        articles = [attempt.submission.article for attempt in new]
        repeats.add_ledger(ledger, self._ledger.destination, articles)
        for each in earlier:
            repeats.add(each)
        refusals = {}
        for attempt in new:
            refusals[attempt] = repeats.refusal(attempt.key, attempt.submission.article)
            if not refusals[attempt]:
                repeats.add(_as_earlier(attempt))
        return refusals


def _as_earlier(attempt: Attempt) -> Earlier:
    return Earlier.in_ledger(_with_traits(attempt.record, attempt))


def _with_traits(record: Record, attempt: Attempt) -> Record:
    article = attempt.submission.article
    record.traits = traits_of(article.title, article.html)
    record.source = article.source
    return record
