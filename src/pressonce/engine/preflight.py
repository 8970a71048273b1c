"""What a job must pass before its first write."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pressonce.content.similarity import traits_of
from pressonce.destinations.protocol import Session
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import Do
from pressonce.errors import PressonceError, Refused
from pressonce.guards.repeats import Earlier, RepeatGuard, Repeats
from pressonce.ledger import Change, Ledger, Record, Transaction
from pressonce.model.copy import Copy


class Preflight:
    def __init__(
        self, session: Session, ledger: Ledger, guard: RepeatGuard, *, is_preview: bool = False
    ) -> None:
        self._session, self._ledger, self._guard = session, ledger, guard
        self._previewed: list[Earlier] | None = [] if is_preview else None

    def __call__(self, attempts: Sequence[Attempt]) -> list[PressonceError | None]:
        # Once a draft exists the guard has had its say, and a recovery must not be stopped by it.
        new = [attempt for attempt in attempts if attempt.step.do is Do.STAGE]
        refusals = self._session.check([attempt.submission.article for attempt in attempts])
        verdicts: dict[Attempt, PressonceError | None] = dict(zip(attempts, refusals, strict=True))
        on_site: list[Copy] = []
        if new and self._guard.policy != "off":
            articles = [attempt.submission.article for attempt in new]
            by_title = self._guard.by_title and not any(article.source for article in articles)
            on_site = self._session.neighbours(articles, by_title=by_title)
        if new := [attempt for attempt in new if not verdicts[attempt]]:
            ignored = {post_id for attempt in new for post_id in attempt.record.ignored}
            earlier = [
                Earlier.on_site(post)
                for post in on_site
                if not (post.never_live or post.id in ignored)
            ]
            if self._previewed is None:
                verdicts |= self._ledger.change(
                    (a.key for a in new), partial(self._admit, new, earlier)
                )
            else:
                verdicts |= self._ledger.store.read(
                    partial(self._judge, new, earlier + self._previewed)
                )
                self._previewed += [
                    Earlier.in_ledger(_with_traits(a.record, a)) for a in new if not verdicts[a]
                ]
        return [verdicts[attempt] for attempt in attempts]

    def passes_blind(self, attempt: Attempt) -> bool:
        """The checks that need no look at the site's posts. The site itself compares titles."""
        article = attempt.submission.article
        if article.source or not self._guard.by_title or self._session.check([article])[0]:
            return False
        return not self._ledger.change([attempt.key], partial(self._admit, [attempt], []))[attempt]

    def _admit(
        self, new: list[Attempt], earlier: list[Earlier], change: Change
    ) -> dict[Attempt, Refused | None]:
        """Judge and note in one transaction, so one of two workers with like content passes."""
        verdicts = self._judge(new, earlier, change.transaction)
        for attempt in new:
            if not verdicts[attempt]:
                change.put(_with_traits(change[attempt.key], attempt))
        return verdicts

    def _judge(
        self, new: list[Attempt], earlier: list[Earlier], ledger: Transaction
    ) -> dict[Attempt, Refused | None]:
        if self._guard.policy == "off":
            return dict.fromkeys(new)
        repeats, verdicts = Repeats(self._guard), {}
        repeats.add_ledger(
            ledger, self._ledger.destination, [attempt.submission.article for attempt in new]
        )
        for each in earlier:
            repeats.add(each)
        for attempt in new:
            verdicts[attempt] = repeats.refusal(attempt.key, attempt.submission.article)
            if not verdicts[attempt]:
                repeats.add(Earlier.in_ledger(_with_traits(attempt.record, attempt)))
        return verdicts


def _with_traits(record: Record, attempt: Attempt) -> Record:
    article = attempt.submission.article
    record.traits, record.source = traits_of(article.title, article.html), article.source
    return record
