"""A job's state machine: every phase and every transition, with no I/O and no clock of its own.

    phase       means                                         left when
    ---------   -------------------------------------------   --------------------------------
    Following   another worker holds the job's lease          we get the lease
    Electing    we hold it, and own no draft                  we stage or claim
    Unseen      the site has confirmed our new draft          a look shows it, or it is gone
    Settling    our claim landed, and a rival's still may     a look starts after `until`
    Owning      a draft is ours, for the rest of its tenure   we write again, or the tenure ends
    InDoubt     a write of ours went unanswered               a look shows it, or it must be over

Only Electing and Owning may write, and only Owning may promote. In any phase a look that shows a
final copy ends the job. Times are readings of the worker's clock, which the caller passes in.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from pressonce.engine.election import Do, Step, Writer, next_step
from pressonce.engine.evidence import recorded_post
from pressonce.engine.timing import LedgerReading, Span, Timing
from pressonce.errors import PressonceError, Unanswered
from pressonce.ledger import Intent, Record, Write
from pressonce.model.copy import Copy, Look


class Tenure(NamedTuple):
    """Until then, no rival touches a draft that carries this token."""

    token: str
    until: float


@dataclass(frozen=True, slots=True)
class Following:
    pass


@dataclass(frozen=True, slots=True)
class Electing:
    pass


@dataclass(frozen=True, slots=True)
class Unseen:
    tenure: Tenure
    draft: Copy
    overdue_at: float


@dataclass(frozen=True, slots=True)
class Owning:
    tenure: Tenure
    whole_draft: str | None = None
    """The draft's id, once the site has confirmed that it holds this call's whole article."""
    may_be_whole: bool = False
    """This call's article was sent, and only the answer is missing."""


@dataclass(frozen=True, slots=True)
class Settling:
    until: float
    then: Owning


@dataclass(frozen=True, slots=True)
class InDoubt:
    write: Write
    until: float
    if_landed: Electing | Owning
    if_lost: Electing | Owning


Phase = Following | Electing | Unseen | Owning | Settling | InDoubt

_HARMLESS_IF_LATE = ("stage", "stamp")
"""A late create is one more draft for the election, and a late stamp sets what is already set."""


def may_be_running_for(write: Write, timing: Timing) -> float:
    """Return how long after its sending an unanswered write may still land."""
    return timing.grace * write.depth


def must_be_outwaited(write: Write | None, ledger_now: float, timing: Timing) -> bool:
    """Whether a write that an earlier call noted could still land, and do harm if it did."""
    if not write or write.kind in _HARMLESS_IF_LATE:
        return False
    return ledger_now < write.at + may_be_running_for(write, timing)


def resumed(
    intent: Intent, fingerprint: str, reading: LedgerReading | None, now: float, timing: Timing
) -> Phase:
    """Return the phase of a job whose lease we have just taken, from what earlier calls noted.

    `reading` is None if the ledger's times are from other workers' clocks, and so tell nothing.
    """
    standing: Electing | Owning = Electing()
    if reading and intent.owned_from is not None:
        # The former holder is fenced, and rivals respect the token, so its tenure is ours.
        tenure = Tenure(intent.tokens[-1], reading.earliest(intent.owned_from) + timing.tenure)
        standing = Owning(tenure, may_be_whole=intent.fingerprint == fingerprint)
    write = intent.sent
    if not write or write.kind in _HARMLESS_IF_LATE:
        return standing
    sent_at = reading.latest(write.at) if reading else now
    until = sent_at + may_be_running_for(write, timing)
    return InDoubt(write, until, if_landed=standing, if_lost=standing)


def has_landed(write: Write, look: Look) -> bool:
    """Whether the look shows the effect of this write to a draft."""
    if write.token:
        return any(copy.owner == write.token for copy in look.copies)
    drafts = {copy.id for copy in look.copies if copy.state == "staged"}
    return not look.doubt and write.kind in ("promote", "discard") and drafts.isdisjoint(write.ids)


def looked(phase: Phase, look: Look, span: Span, timing: Timing, *, is_write_over: bool) -> Phase:
    """Return the phase after a look. `is_write_over` is for what else tells of a write in doubt."""
    if isinstance(phase, InDoubt):
        if has_landed(phase.write, look):
            phase = _landed(phase.write, phase.if_landed, span.ended, timing)
        elif span.started >= phase.until or is_write_over:
            phase = phase.if_lost
    if isinstance(phase, Unseen) and phase.draft.id in [copy.id for copy in look.copies]:
        phase = Owning(phase.tenure, phase.draft.id)
    # The look must have started after the wait, or a rival's claim could land just behind it.
    if isinstance(phase, Settling) and span.started >= phase.until:
        phase = phase.then
    if isinstance(phase, Owning) and span.ended >= phase.tenure.until:
        phase = Electing()
    return phase


def as_writer(phase: Phase, record: Record, *, has_outwaited_hidden: bool = False) -> Writer:
    """Return what the election needs to know of a job in this phase."""
    ready = None
    if isinstance(phase, Owning) and phase.whole_draft:
        ready = (phase.whole_draft, phase.tenure.token)
    return Writer(
        # A follower's ledger has the holder's tokens, and the holder is still using them.
        tokens=frozenset(() if isinstance(phase, Following) else record.intent.tokens),
        ready=ready,
        promote_sent_for=record.intent.promote_sent_for,
        waiting=not isinstance(phase, Electing | Owning),
        recorded_post=recorded_post(record),
        has_outwaited_hidden=has_outwaited_hidden,
    )


def as_onlooker(record: Record) -> Writer:
    """Return the same for one who only looks or tidies, and so owns no draft."""
    return replace(as_writer(Electing(), record), tokens=frozenset())


def choose(
    phase: Phase,
    look: Look,
    me: Writer,
    now: float,
    timing: Timing,
    write_for: Callable[[Copy], Do | None],
) -> Step:
    """Return the job's next step: the election's, made more exact where the phase knows more.

    `write_for` says what the job's post, once it has one, still needs.
    """
    step = next_step(look, me, timing.grace)
    post = step.copy
    is_in_trash = step.do is Do.REMOVED and post and post.url and not post.never_live
    write = write_for(post) if post and (step.do is Do.ADOPT or is_in_trash) else None
    if write and me.waiting:
        return Step(Do.WAIT, step.copy, why="an earlier update may still be running")
    if write:
        return replace(step, do=write)
    # A draft that may be whole already is cheaper to check than to write again.
    is_own_draft = step.do is Do.CLAIM and step.copy and owns(phase, [step.copy])
    if is_own_draft and isinstance(phase, Owning) and phase.may_be_whole:
        return replace(step, do=Do.CONFIRM)
    is_missing = isinstance(phase, Unseen) and now >= phase.overdue_at and not look.doubt
    if step.do is Do.WAIT and is_missing and isinstance(phase, Unseen):
        return Step(Do.VERIFY, phase.draft, why="its new draft has not shown up")
    return step


def owns(phase: Phase, drafts: list[Copy]) -> bool:
    """Whether all these drafts are under our tenure, so that no rival can be writing to them."""
    if not isinstance(phase, Owning | Unseen):
        return False
    return all(draft.owner == phase.tenure.token for draft in drafts)


def send_by(phase: Phase, posts: list[Copy], look: Span, timing: Timing) -> float:
    """Return the last moment at which a write to these posts may be sent on this look."""
    if not posts:
        return math.inf  # a create touches nobody's post, and the election deals with a late one
    if all(post.state != "staged" for post in posts):
        return final_post_send_by(look, timing)
    if isinstance(phase, Owning | Unseen) and owns(phase, posts):
        return min(look.ended + timing.fresh_look, phase.tenure.until)
    return look.started + timing.takeover_window


def final_post_send_by(look: Span, timing: Timing) -> float:
    """Return the last moment for a write that only a person, and no rival, could make wrong."""
    # The look's start counts too, as this process may have been frozen in mid-request.
    return min(look.ended + timing.fresh_look, look.started + timing.tenure)


def answered(
    phase: Electing | Owning,
    write: Write,
    answer: Copy | PressonceError | bool | None,
    span: Span,
    timing: Timing,
) -> Phase:
    """Return the phase after a write was sent in `phase`, and this came of it."""
    tenure = Tenure(write.token or "", span.started + timing.tenure)
    if isinstance(answer, Unanswered) and write.kind != "stamp":
        # From the error and not from the sending: a gateway that gives up has only stopped waiting.
        until = span.ended + may_be_running_for(write, timing)
        if_landed = Owning(tenure, may_be_whole=True) if write.token else phase
        return InDoubt(write, until, if_landed, if_lost=phase)
    if isinstance(answer, bool) and isinstance(phase, Owning):
        return Owning(phase.tenure, whole_draft=write.ids[0] if answer else None)
    if not (write.token and isinstance(answer, Copy)):
        return phase
    if write.kind == "stage":
        return Unseen(tenure, answer, overdue_at=span.ended + timing.settle)
    return _landed(write, Owning(tenure, answer.id), span.ended, timing)


def _landed(write: Write, then: Electing | Owning, now: float, timing: Timing) -> Phase:
    if write.is_contested and isinstance(then, Owning):
        return Settling(now + timing.settle, then)
    return then
