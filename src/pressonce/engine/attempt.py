"""One job within one call: its phase, its last look, and the intent that the ledger must hold.

It applies the transitions of `phases.py` and keeps their results. It does no I/O.
"""

import math
import secrets
from collections.abc import Mapping
from dataclasses import replace

from pressonce.destinations.protocol import Query, Submission
from pressonce.engine import order, phases, updates
from pressonce.engine.baseline import as_staged, baseline_of, is_only_read_anew, memo_of, pending_of
from pressonce.engine.election import Do, Step, is_disposable
from pressonce.engine.evidence import own_copies
from pressonce.engine.gate import LeaseLost, LookTooOld
from pressonce.engine.options import RunOptions
from pressonce.engine.patience import TOO_SLOW, Patience
from pressonce.engine.phases import Electing, Following, InDoubt, Owning, Settling, Unseen
from pressonce.engine.staleness import DraftWatch
from pressonce.engine.timing import LedgerReading, Span
from pressonce.errors import Conflict, Deferred, Failed, Held, PressonceError, Unanswered
from pressonce.ledger import Intent, Record, Write
from pressonce.ledger.records import ONE_SHOT_SEND, WriteKind
from pressonce.model.article import Article, Job
from pressonce.model.change import StatusChange, Wanted
from pressonce.model.copy import Copy, Look
from pressonce.model.key import key_for

WRITE_KINDS: dict[Do, WriteKind] = {
    Do.STAGE: "stage",
    Do.CLAIM: "claim",
    Do.CONFIRM: "stamp",
    Do.PROMOTE: "promote",
    Do.DISCARD: "discard",
    Do.UPDATE: "update",
    Do.COMPLETE: "stamp",
}
_LOOK_AGAIN = Step(Do.WAIT)


Task = Job | StatusChange


def key_of(task: Task) -> str:
    return task.key if isinstance(task, StatusChange) else key_for(task.job_id)


class Attempt:
    def __init__(self, task: Task, options: RunOptions, *, is_one_shot: bool = False) -> None:
        self.job_id = task.job_id
        self.key = key_of(task)
        self.request: Submission | StatusChange
        if isinstance(task, StatusChange):
            self.request = replace(task, grace=options.timing.grace)
        else:
            self.request = Submission(
                self.key,
                task.article,
                task.article.fingerprint,
                options.label,
                hides_marker=options.marker == "hidden",
                grace=options.timing.grace,
                may_repeat=options.repeats.policy == "off",
            )
        self.wanted: Mapping[str, Wanted] = {}
        self.trace = ""
        self.record = Record(key=self.key, job_id=task.job_id)
        self.phase: phases.Phase = Following()
        self.look = Look()
        self.look_span = Span(-math.inf, -math.inf)
        self.step = _LOOK_AGAIN
        self.patience = Patience(options.timing)
        self.drafts = DraftWatch()
        self.is_prepared = False
        self.sent: set[Do] = set()
        """The kinds of write that this call has sent, and that were not turned away."""
        self.lost_creates: set[str] = set()
        """The tokens of creates that went unanswered and have not been seen to land."""
        self.error: PressonceError | None = None
        """Why it is giving up, once a last look has shown which drafts to clear away."""
        self._refused_ids: tuple[str, ...] = ()
        self._options = options
        self._timing = options.timing
        self._is_one_shot = is_one_shot

    @property
    def intent(self) -> Intent:
        return self.record.intent

    @property
    def submission(self) -> Submission:
        assert isinstance(self.request, Submission)
        return self.request

    @property
    def article(self) -> Article | None:
        """None if the job only sets a status."""
        return self.request.article if isinstance(self.request, Submission) else None

    @property
    def revision(self) -> int | None:
        if isinstance(self.request, Submission):
            return self.request.article.revision
        return self.request.revision

    @property
    def may_change_its_post(self) -> bool:
        return self._options.may_update or not self.article

    @property
    def query(self) -> Query:
        return Query(self.key, self.article, self.record.receipt, self.intent.unread_send)

    @property
    def is_blind(self) -> bool:
        return isinstance(self.request, Submission) and self.request.is_blind

    @property
    def is_leased(self) -> bool:
        return not isinstance(self.phase, Following)

    @property
    def draft(self) -> Copy | None:
        """The job's unfinished draft, whoever owns it."""
        drafts = [copy for copy in self.look.copies if copy.state == "staged"]
        if isinstance(self.phase, Unseen):
            drafts.append(self.phase.draft)
        return drafts[0] if drafts else None

    # Hearing from the ledger.

    def follow(self, record: Record) -> None:
        """Take up what the ledger knows of a job whose lease we do not hold."""
        self.record = record.model_copy(update={"job_id": self.job_id or record.job_id})
        if isinstance(self.request, Submission):
            self.request = replace(self.request, ignored=tuple(record.ignored))
        self.phase = Following()
        self.step = replace(self.step, do=Do.WAIT)

    def resume(self, record: Record, reading: LedgerReading | None, now: float) -> None:
        """Take up a job whose lease we have just taken, from where an earlier call left it."""
        self.follow(record)
        fingerprint = self.request.fingerprint
        self.phase = phases.resumed(self.intent, fingerprint, reading, now, self._timing)
        if self.intent.tokens:  # a draft that is to be confirmed is as the last write left it
            memo = memo_of(self.intent.pending.after) if self.intent.pending else ""
            self.request = replace(self.request, token=self.intent.tokens[-1], memo=memo)
        if reading:
            self.drafts.carry_on(self.intent.drafts_seen, reading)
        sent = self.intent.sent
        if sent and sent.kind == "stage" and sent.token and not self._is_one_shot:
            self.lost_creates.add(sent.token)

    # Hearing from a look.

    def decide(self, look: Look, span: Span, *, is_write_over: bool = False) -> Step:
        """Move on by this look, and return the step that it allows."""
        look = self.drafts.with_ages(own_copies(look, self.record), span)
        self.look = look
        self.look_span = span
        if self.is_blind:
            self.request = replace(self.submission, is_blind=False)
        self._learn_from(look)

        self.phase = phases.looked(
            self.phase, look, span, self._timing, is_write_over=is_write_over
        )
        if self.is_leased and not isinstance(self.phase, InDoubt):
            self.intent.sent = None
        has_outwaited_hidden = bool(look.hidden) and self.patience.has_outwaited_hidden(span.ended)
        me = phases.as_writer(self.phase, self.record, has_outwaited_hidden=has_outwaited_hidden)
        self.step = phases.choose(self.phase, look, me, span.ended, self._timing, self._write_for)
        return self.step

    def forget_look(self) -> None:
        """Drop the step that the last look allowed, so that nothing is sent without another."""
        self.step = _LOOK_AGAIN

    def wait(self, now: float) -> None:
        """Set when to look again, after a look that allowed nothing."""
        if isinstance(self.look.doubt, Deferred):
            self.patience.back_off(self.look.doubt, now)
        elif isinstance(self.phase, Settling):
            self.patience.not_before = self.phase.until
        else:
            self.patience.wait(now)

    def verified(self, still_exists: bool | PressonceError | None, now: float) -> None:
        """Hear whether the new draft that no look has shown is on the site."""
        assert isinstance(self.phase, Unseen)
        draft_id = self.phase.draft.id
        self.step = _LOOK_AGAIN
        if still_exists is True:
            self.error = Failed(
                f"The site's lookups do not show draft {draft_id}, which it has just saved. They "
                "are stale or filtered, so nothing was published. Exempt the API from caches, "
                "replicas and query plugins."
            )
            return
        if still_exists is False:  # we were so slow that a rival took it for abandoned
            self.phase = Electing()
            why = f"Draft {draft_id} was deleted before it could be published."
        else:
            why = f"Lookups do not show draft {draft_id}: it was deleted, or they are stale."
        self.patience.back_off(Deferred(why), now)

    def _learn_from(self, look: Look) -> None:
        owners = {copy.owner for copy in look.copies}
        self.lost_creates -= owners
        if isinstance(self.phase, InDoubt) and self.phase.write.token in owners - {None}:
            self.patience.forgive()
        # A write to a draft that a rival has deleted is refused, which is no reason to give up.
        ids = {copy.id for copy in look.copies}
        if self._refused_ids and ids.isdisjoint(self._refused_ids):
            self.error = None
            self._refused_ids = ()

    def _write_for(self, post: Copy) -> Do | None:
        """Return what the job's post may need, as far as a look can tell."""
        if not self.article:
            return Do.UPDATE
        if post.state == "removed" or post.post_type != self.article.post_type:
            return None
        base = baseline_of(post, self.record)
        pending = pending_of(post, self.record)
        fingerprint = self.request.fingerprint
        if order.is_late(self.revision, base, pending):
            return Do.COMPLETE if post.lacks and base.fingerprint == fingerprint else None
        if pending and pending.change == fingerprint:
            return Do.UPDATE
        is_forced = self._options.if_changed == "force"
        if not (pending or is_forced) and is_only_read_anew(base, self.record, self.article):
            return None
        # A new revision of the same input still counts, against late ones that lie in between.
        has_news = pending or base.fingerprint != fingerprint or self.revision is not None
        is_just_made = self.has_promoted(post) and base.fingerprint == fingerprint
        if has_news and self._options.may_update and not is_just_made:
            return Do.UPDATE
        return Do.COMPLETE if post.lacks and base.fingerprint == fingerprint else None

    def has_promoted(self, post: Copy) -> bool:
        """Whether it was this call's promote that made the post final."""
        return Do.PROMOTE in self.sent and post.id == self.intent.promote_sent_for

    # Writing.

    @property
    def targets(self) -> list[Copy]:
        """The existing posts that its step writes to."""
        if self.step.do is Do.DISCARD:
            return list(self.step.discard)
        return [self.step.copy] if self.step.copy else []

    @property
    def is_contesting(self) -> bool:
        """Its step is a claim that a rival may be making too."""
        return self.step.do is Do.CLAIM and not phases.owns(self.phase, self.targets)

    @property
    def send_by(self) -> float:
        """The last moment at which its step may be sent."""
        if self._is_one_shot:  # with no draft, the create is the public act
            return self.look_span.ended + self._timing.grace
        return phases.send_by(self.phase, self.targets, self.look_span, self._timing)

    def plan_change(self) -> updates.Verdict:
        """Return what its step, an update, may write to the post."""
        [post] = self.targets
        if isinstance(self.request, StatusChange):
            return updates.plan_status(post, self.record, self.request)
        force = self._options.if_changed == "force"
        return updates.plan_update(post, self.record, self.request, self.wanted, force=force)

    def plan_write(self) -> Intent:
        """Return the intent that the ledger must hold before its step is sent."""
        ids = tuple(post.id for post in self.targets)
        write = Write(kind=WRITE_KINDS[self.step.do], ids=ids, is_contested=self.is_contesting)
        intent = self.intent.model_copy(update={"sent": write})
        if self.step.do in (Do.STAGE, Do.CLAIM):
            write.token = secrets.token_hex(4)
            self.request = replace(self.request, token=write.token)
            intent.tokens = [*intent.tokens, write.token]
            intent.fingerprint = self.request.fingerprint
            intent.pending = updates.first_write(self.submission, self.wanted)
            self.request = replace(self.request, memo=memo_of(intent.pending.after))
        if self.step.do is Do.UPDATE:
            self.request = replace(self.request, token=secrets.token_hex(4))
            plan = self.plan_change()
            assert isinstance(plan, updates.Plan)
            intent.pending = plan.pending
            self.request = replace(self.request, memo=memo_of(plan.pending.after))
            if isinstance(self.request, Submission):
                self.request = replace(self.request, edit=plan.edit)
        if self.step.do is Do.PROMOTE:
            intent.promote_sent_for = ids[0]
        elif self._is_one_shot:
            intent.promote_sent_for = ONE_SHOT_SEND
            intent.trace = self.trace
        return intent

    def answered(
        self, intent: Intent, answer: Copy | PressonceError | bool | None, span: Span
    ) -> None:
        """Move on by what came of the write that `plan_write` gave this intent for."""
        assert isinstance(self.phase, Electing | Owning)
        assert intent.sent
        do = self.step.do
        write = intent.sent
        self.step = replace(self.step, do=Do.WAIT)
        if isinstance(answer, LeaseLost):
            self.phase = Following()
            return
        if isinstance(answer, LookTooOld):
            self.patience.last_setback = TOO_SLOW
            self.patience.wait(span.ended)
            return

        self.phase = phases.answered(self.phase, write, answer, span, self._timing)
        if write.is_contested:
            self.patience.count_contest()
        was_turned_away = isinstance(answer, PressonceError) and not isinstance(
            answer, Unanswered | Held
        )
        if was_turned_away:
            intent.promote_sent_for = self.intent.promote_sent_for
        else:
            self.sent.add(do)
        if not isinstance(answer, Unanswered):
            intent.sent = None
        begun = self.intent.unfinished_change
        if isinstance(answer, Conflict) and begun and begun.change == self.request.fingerprint:
            # What this try took for landed may have been put back to a person's text since.
            intent.pending = begun
        # The reply to a claim may show a rival's later one.
        if isinstance(answer, Copy) and intent.pending:
            is_our_claim = do is Do.CLAIM and answer.owner == write.token
            if do is Do.STAGE or is_our_claim:
                intent.pending = as_staged(intent.pending, answer)
        self.record.intent = intent

        if isinstance(answer, PressonceError):
            self._hear_error(write, answer, span.ended)
        elif isinstance(self.phase, Settling):
            self.patience.not_before = self.phase.until
        elif do is Do.DISCARD and self.look.hidden:
            self.patience.step_back(span.ended)

    def _hear_error(self, write: Write, error: PressonceError, now: float) -> None:
        if isinstance(error, Unanswered):
            if write.kind == "stage" and write.token:
                self.lost_creates.add(write.token)
            self.patience.back_off(error, now)
        elif self.is_blind:  # it starts over, with a look
            self.patience.not_before = now + (error.retry_after or 0)
        elif isinstance(error, Deferred) and not self._is_one_shot:
            self.patience.back_off(error, now)
        else:
            # A refusal may come after the post was saved, so it looks once more before giving up.
            self.error = error
            self._refused_ids = write.ids

    # Ending.

    def leftovers(self) -> tuple[list[Copy], float]:
        """Return the drafts to clear away now that the job has ended, and by when."""
        if self.step.do in (Do.ADOPT, Do.UPDATE) and self.step.copy:
            # Nobody promotes a draft beside a final post, so that post is what must not be stale.
            send_by = phases.final_post_send_by(self.look_span, self._timing)
            return list(self.step.discard), send_by
        drafts: list[Copy] = []
        if self.step.do in (Do.REMOVED, Do.HOLD):
            drafts = list(self.step.discard)
        elif self.error and isinstance(self.phase, Unseen):
            drafts = [self.phase.draft]
        elif self.error and isinstance(self.phase, Electing | Owning):
            me = phases.as_writer(self.phase, self.record)
            own = [copy for copy in self.look.copies if copy.owner in me.tokens]
            drafts = [draft for draft in own if is_disposable(draft, me)]
        return drafts, phases.send_by(self.phase, drafts, self.look_span, self._timing)
