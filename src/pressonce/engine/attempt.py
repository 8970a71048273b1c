"""One job within one call: what it has sent, and so what it may do next. No I/O."""

from __future__ import annotations

import math
import random
import secrets
from dataclasses import dataclass, field, replace
from typing import Literal

from pressonce.destinations.protocol import Query, Submission
from pressonce.engine import outcomes
from pressonce.engine.election import Do, Step, Timing, Writer, next_step
from pressonce.errors import Deferred, Failed, Held, PressonceError, Staged, Unanswered
from pressonce.ledger import Intent, Record, Write
from pressonce.model.copy import Copy, Look, post_facts

_KINDS: dict[Do, Literal["stage", "claim", "promote", "discard", "update"]] = {
    Do.STAGE: "stage",
    Do.CLAIM: "claim",
    Do.PROMOTE: "promote",
    Do.DISCARD: "discard",
    Do.UPDATE: "update",
}
_MOST_SETBACKS, _MOST_CONTESTS = 3, 6
MAY_BE_LIVE = "An earlier request may have made the post live. If so, publishing again adopts it."


@dataclass(eq=False)
class Attempt:
    """Times are `time.monotonic()` values, which the caller passes in."""

    position: int
    job_id: str
    submission: Submission
    timing: Timing
    is_one_shot: bool = False
    deadline: float = math.inf
    record: Record = field(init=False)
    is_leased: bool = False
    is_postponed: bool = False
    is_prepared: bool = False
    look: Look = field(default_factory=Look)
    step: Step = field(default_factory=lambda: Step(Do.WAIT))
    not_before: float = 0.0
    has_written: bool = False
    has_promoted: bool = False
    has_updated: bool = False
    wants_update: bool = False
    lost_creates: int = 0
    error: PressonceError | None = None
    """Why it is giving up, once it has cleared its drafts away."""

    _looked_at: float = -math.inf
    _sent_at: float = 0.0
    _answered_at: float = 0.0
    _quiet_until: float = 0.0
    _was_pledged: bool = False
    _owned: tuple[str, float] | None = None
    """The token of its last stage or claim, and when that was sent."""
    _settles_at: float = 0.0
    _is_contested: bool = False
    _whole: str | None = None
    """The draft that the site confirmed under that token."""
    _unseen: Copy | None = None
    _hidden_since: float | None = None
    _setback: PressonceError | None = None
    _refused: tuple[str, ...] = ()
    _contests: int = 0
    _setbacks: int = 0
    _waits: int = 0

    def __post_init__(self) -> None:
        self.record = Record(key=self.key, job_id=self.job_id)

    @property
    def key(self) -> str:
        return self.submission.key

    @property
    def intent(self) -> Intent:
        return self.record.intent

    @property
    def query(self) -> Query:
        return Query(self.key, self.submission.article, self.record.receipt)

    def resume(self, record: Record, is_leased: bool, ledger_now: float, now: float) -> None:
        """Take up what the ledger knows, which may be an earlier run's unanswered write."""
        self.record, self.is_leased = record.model_copy(update={"job_id": self.job_id}), is_leased
        self.submission = replace(self.submission, ignored=tuple(record.ignored))
        self._owned = self._whole = None
        if (sent := record.intent.sent) and not self.is_one_shot:
            self._quiet_until = now + min(
                self.timing.grace, sent.at + self.timing.grace - ledger_now
            )
            self.lost_creates = int(sent.kind == "stage")

    def leaves_it_to_the_holder(self, now: float) -> bool:
        """While another worker holds the lease, ask the ledger often and the site seldom."""
        if self.is_leased or self.record.receipt or now - self._looked_at > self.timing.fresh_look:
            return False
        self.wait(now)
        return True

    def decide(self, look: Look, looked_at: float, now: float) -> Step:
        look = self.look = replace(
            look, copies=tuple(c for c in look.copies if c.id not in self.record.ignored)
        )
        self.is_postponed, self.submission = False, replace(self.submission, is_blind=False)
        self._looked_at = looked_at
        self._notice_effects(now)
        me = Writer(
            tokens=frozenset(self.intent.tokens if self.is_leased else ()),
            ready=(self._whole, self._owned[0])
            if self._whole and self._owned and self._in_tenure(now)
            else None,
            pledged=self.intent.pledged,
            waiting=not self.is_leased
            or bool(self.intent.sent or self._unseen)
            or looked_at < self._settles_at,
            had=outcomes.had(self.record),
        )
        self.step = next_step(look, me, self.timing.grace)
        if look.hidden and self.step.do in (Do.WAIT, Do.DISCARD) and not me.waiting:
            self._hidden_since = self._hidden_since or now
            if now - self._hidden_since > 2 * self.timing.grace:
                self.step = replace(self.step, do=Do.HOLD)
        if (
            self.step.do is Do.WAIT
            and self._unseen
            and now > self._answered_at + self.timing.settle
        ):
            self.error = Failed(
                f"The site's lookups do not show draft {self._unseen.id}, which it has just saved. "
                "They are stale or filtered, so nothing was published. "
                "Exempt the API from caches, replicas and query plugins."
            )
        if self.step.do is Do.CLAIM and self._contests >= _MOST_CONTESTS:
            self._setback = Deferred(
                "The site answers too slowly for this grace period. Raise PRESSONCE_GRACE."
            )
            self.step, self.deadline = replace(self.step, do=Do.WAIT), now
        return self.step

    @property
    def draft(self) -> Copy | None:
        return next((copy for copy in self.look.copies if copy.state == "staged"), self._unseen)

    def leftovers(self) -> tuple[Copy, ...]:
        """The drafts to clear away, now that the job has ended."""
        if self.step.do in (Do.ADOPT, Do.REMOVED, Do.HOLD):
            return self.step.discard
        mine = (
            c for c in self.look.copies if c.state == "staged" and c.owner in self.intent.tokens
        )
        drafts = (*mine, *filter(None, [self._unseen])) if self.error and self.is_leased else ()
        return tuple(
            draft for draft in drafts if not draft.edited and draft.id != self.intent.pledged
        )

    @property
    def is_unconfirmed(self) -> bool:
        """Its step is to claim a draft that holds its own last write, whose answer was lost."""
        copy = self.step.copy
        return bool(
            self.step.do is Do.CLAIM
            and copy
            and self._owned
            and copy.owner == self._owned[0]
            and not self._whole
        )

    def confirmed(self) -> None:
        self._whole = self.step.copy.id if self.step.copy else None

    def plan_write(self) -> Intent:
        """The intent that must be saved before this step's request is sent."""
        step, intent, token = self.step, self.intent, None
        if step.do in (Do.STAGE, Do.CLAIM):
            token = secrets.token_hex(4)
            intent.tokens.append(token)
            intent.fingerprint = self.submission.fingerprint
            self.submission = replace(self.submission, token=token)
        targets = step.discard if step.do is Do.DISCARD else filter(None, [step.copy])
        intent.sent = Write(
            kind=_KINDS[step.do], token=token, ids=tuple(copy.id for copy in targets)
        )
        self._was_pledged = bool(intent.pledged)
        if (
            step.do is Do.PROMOTE or self.is_one_shot
        ):  # with no draft, the send itself is the public act
            intent.pledged = step.copy.id if step.copy else "sent"
        return intent

    def sending(self, now: float) -> bool:
        """False if its tenure has run out since it decided."""
        if self.step.do is Do.PROMOTE and not self._in_tenure(now):
            return False
        self._sent_at, self.has_written = now, True
        if self.step.do in (Do.STAGE, Do.CLAIM):
            # While its own tenure runs, no rival can be claiming, so there is nothing to wait out.
            is_owner = self.step.copy and self._owned and self.step.copy.owner == self._owned[0]
            self._is_contested = self.step.do is Do.CLAIM and not (
                is_owner and self._in_tenure(now)
            )
            self._contests += self._is_contested
            self._owned, self._whole = (self.submission.token, now), None
        return True

    def answered(self, answer: Copy | PressonceError | None, now: float) -> None:
        do, self._answered_at, is_blind = self.step.do, now, self.submission.is_blind
        if isinstance(answer, Unanswered):
            self._quiet_until = self._sent_at + self.timing.grace
            self.has_promoted |= do is Do.PROMOTE
            self.has_updated |= do is Do.UPDATE
            self.lost_creates += do is Do.STAGE
            self.suffer(answer, now)
            return
        targets = self.intent.sent.ids if self.intent.sent else ()
        self.not_sent(is_done=isinstance(answer, Held) or not isinstance(answer, PressonceError))
        if is_blind and isinstance(answer, PressonceError):
            self.not_before = now + (answer.retry_after or 0)  # then it starts over, with a look
        elif isinstance(answer, Deferred) and not self.is_one_shot:
            self.suffer(answer, now)
        elif isinstance(answer, PressonceError):
            # A refusal may come after the row was saved, so it looks once more before it gives up.
            self.error, self._refused = answer, targets
        elif answer and do in (Do.STAGE, Do.CLAIM):
            self._whole = answer.id
            self._unseen = answer if do is Do.STAGE else None
            self._settle(now)
        elif do is Do.DISCARD and self.look.hidden:
            self._waits += 2
            self.wait(now)

    def not_sent(self, *, is_done: bool = False) -> None:
        self.intent.sent = None
        if not is_done and not self._was_pledged:
            self.intent.pledged = None

    def wait(self, now: float) -> None:
        """Look again soon, at a time of its own, so that rivals fall out of step."""
        self._waits += 1
        pause = min(
            0.1 * 1.5 ** min(self._waits, 20), self.timing.grace / 10, 2.0
        ) * random.uniform(0.5, 1.5)
        self.not_before = self._settles_at if now < self._settles_at else now + pause

    def out_of_time(self) -> Deferred:
        why = self.step.why if self.is_leased else "another worker holds its lease"
        said = (
            f"The time allowed ran out: {why or 'the site is slow'}. {self._setback or ''}".strip()
        )
        if self.intent.pledged:
            return Deferred(f"{said} {MAY_BE_LIVE}", **post_facts(self.draft))
        return (Staged if self.draft else Deferred)(
            f"{said} Publishing again is safe.", **post_facts(self.draft)
        )

    def _in_tenure(self, now: float) -> bool:
        return bool(self._owned and now < self._owned[1] + self.timing.tenure)

    def _settle(self, now: float) -> None:
        if self._is_contested:
            self._settles_at = self.not_before = now + self.timing.settle

    def suffer(self, setback: Deferred, now: float) -> None:
        self._setback = setback
        self._setbacks += not setback.retry_after
        self.not_before = now + (setback.retry_after or 0.2)
        if self.not_before > self.deadline or (self._setbacks > _MOST_SETBACKS):
            self.deadline = min(self.deadline, now)

    def _notice_effects(self, now: float) -> None:
        ids = {copy.id for copy in self.look.copies}
        if self._unseen and self._unseen.id in ids:
            self._unseen = None
        if self._refused and ids.isdisjoint(
            self._refused
        ):  # it was refused because a rival had deleted the draft
            self.error, self._refused = None, ()
        if not (sent := self.intent.sent) or not self.is_leased:
            return
        has_landed = any(copy.owner == sent.token for copy in self.look.copies if sent.token)
        if has_landed:
            self._setbacks = max(0, self._setbacks - 1)
            self.lost_creates -= sent.kind == "stage"
            self._settle(now)
        if (
            has_landed
            or (sent.kind == "discard" and ids.isdisjoint(sent.ids))
            or now >= self._quiet_until
        ):
            self.intent.sent = None
