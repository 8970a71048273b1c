"""Carrying out the steps that a look allowed: as many as are safe at once, through the gate."""

from collections.abc import Sequence
from functools import partial

from pressonce._util import clock
from pressonce.destinations.capabilities import Drafts, Statuses, Updates, require
from pressonce.destinations.protocol import Destination, Session
from pressonce.engine import gate
from pressonce.engine.attempt import WRITE_KINDS, Attempt
from pressonce.engine.batches import BatchWatch, Pace
from pressonce.engine.election import Do
from pressonce.engine.phases import Electing, Following
from pressonce.engine.preflight import Preflight
from pressonce.engine.recorder import Recorder
from pressonce.engine.results import Ending, failure, written
from pressonce.engine.timing import Timing
from pressonce.engine.updates import Plan
from pressonce.errors import Deferred, PressonceError, Unanswered
from pressonce.model.change import StatusChange
from pressonce.model.copy import Copy

Reply = Copy | PressonceError | bool | None
_WRITE_THE_ARTICLE = (Do.STAGE, Do.CLAIM, Do.CONFIRM, Do.UPDATE)


class Sender:
    def __init__(
        self,
        destination: Destination,
        session: Session,
        recorder: Recorder,
        preflight: Preflight,
        timing: Timing,
    ) -> None:
        self._session = session
        self._recorder = recorder
        self._preflight = preflight
        self._pace = Pace(timing, destination.batch_lanes, destination.first_wave)
        self.batch_watch = BatchWatch(timing)

    def carry_out(self, do: Do, attempts: list[Attempt]) -> None:
        """Send one batch of the attempts whose step is `do`. The others keep their step."""
        waiting = [attempt for attempt in attempts if attempt.step.do is do]
        batch = self._next_batch(do, waiting)
        if do in _WRITE_THE_ARTICLE:
            batch = self._prepared(batch)
        if do is Do.UPDATE:
            batch = [attempt for attempt in batch if _is_still_planned(attempt)]
        if batch:
            self.send(do, batch)

    def first_to_update(self, attempts: list[Attempt]) -> list[Attempt]:
        """Return as many as one batch takes. The others get a look of their own, in their turn."""
        size = self._pace.batch_size(Do.UPDATE)
        for attempt in attempts[size:]:
            attempt.forget_look()
            attempt.patience.stop()
        return attempts[:size]

    def send(self, do: Do, attempts: list[Attempt]) -> None:
        """Send the attempts' step, hear the answers, and end each job whose post is now final."""
        for attempt in attempts:
            self._recorder.tell(attempt, WRITE_KINDS[do])
        pending = [
            gate.PendingWrite(attempt.key, attempt.plan_write(), attempt.send_by, attempt)
            for attempt in attempts
        ]
        writes = [each.intent.sent for each in pending if each.intent.sent]
        if do is not Do.UPDATE:
            self._pace.label(writes)

        replies, span = gate.send(self._recorder.lease, pending, partial(self._request, do))

        endings = []
        for each, write, reply in zip(pending, writes, replies, strict=True):
            self.batch_watch.saw(each.key, write, span, is_over=not isinstance(reply, Unanswered))
            attempt = each.item
            before = attempt.step.copy
            attempt.answered(each.intent, reply, span)
            if isinstance(reply, Copy) and _ends_the_job(do, reply):
                endings.append(written(attempt, do, before, reply))
        self._recorder.end(endings)
        # A batch that went unanswered was too slow or crashed the site, and counts for nothing.
        done = [reply for reply in replies if not isinstance(reply, Deferred)]
        if done or any(isinstance(reply, Unanswered) for reply in replies):
            self._pace.measured(do, len(done), span)

    def _next_batch(self, do: Do, waiting: list[Attempt]) -> list[Attempt]:
        """Return those whose turn it is. The time of the others does not run."""
        size = self._pace.batch_size(do)
        room_for_drafts = self._pace.most_drafts() - self._drafts_under_way() if waiting else 0
        batch: list[Attempt] = []
        for attempt in waiting:
            takes_on_a_draft = isinstance(attempt.phase, Electing) and do in (Do.STAGE, Do.CLAIM)
            if len(batch) >= size or (takes_on_a_draft and room_for_drafts <= 0):
                attempt.patience.stop()
                if not batch:  # nothing can go until other jobs have finished
                    attempt.patience.wait(clock.now())
            elif not attempt.is_contesting or attempt.patience.may_contest(clock.now()):
                batch.append(attempt)
                room_for_drafts -= takes_on_a_draft
        return batch

    def _drafts_under_way(self) -> int:
        phases = [attempt.phase for attempt in self._recorder.active.values()]
        return sum(not isinstance(phase, Following | Electing) for phase in phases)

    def _prepared(self, attempts: list[Attempt]) -> list[Attempt]:
        """Run the guards and upload terms and images. Return the jobs that may go on."""
        ready = []
        endings = []
        for attempt, error in zip(attempts, self._preflight.prepare(attempts), strict=True):
            post = attempt.step.copy
            if error is None:
                ready.append(attempt)
            elif isinstance(error, Deferred):
                attempt.patience.back_off(error, clock.now())
            elif post and attempt.step.do is Do.UPDATE:
                endings.append(failure(attempt, post, error))
            else:
                endings.append(Ending(attempt, error))
        self._recorder.end(endings)
        return ready

    def _request(self, do: Do, attempts: Sequence[Attempt]) -> Sequence[Reply]:
        session = self._session
        if do is Do.STAGE:
            return session.stage([attempt.submission for attempt in attempts])
        if do is Do.DISCARD:
            return self._discard(attempts)
        status_changes = [
            (attempt.targets[0], attempt.request)
            for attempt in attempts
            if isinstance(attempt.request, StatusChange)
        ]
        if status_changes:
            return require(session, Statuses).set_status(status_changes)
        pairs = [(attempt.targets[0], attempt.submission) for attempt in attempts]
        if do is Do.CONFIRM:
            return session.confirm(pairs)
        if do is Do.COMPLETE:
            return session.complete(pairs)
        if do is Do.UPDATE:
            return require(session, Updates).update(pairs)
        if do is Do.CLAIM:
            return require(session, Drafts).claim(pairs)
        return require(session, Drafts).promote(pairs)

    def _discard(self, attempts: Sequence[Attempt]) -> list[Reply]:
        """A job may have several drafts to delete, and is in doubt if any of those writes is."""
        drafts = [draft for attempt in attempts for draft in attempt.targets]
        errors = require(self._session, Drafts).discard(drafts)
        worst: dict[str, PressonceError] = {}
        for draft, error in zip(drafts, errors, strict=True):
            if error and not isinstance(worst.get(draft.key), Unanswered):
                worst[draft.key] = error
        return [worst.get(attempt.key) for attempt in attempts]


def _ends_the_job(do: Do, reply: Copy) -> bool:
    # The reply to a claim may show what a rival has made of the draft.
    return do is Do.UPDATE or (reply.state == "final" and do is not Do.CLAIM)


def _is_still_planned(attempt: Attempt) -> bool:
    """The ids of its new terms and images may show that the post has them after all."""
    if isinstance(attempt.plan_change(), Plan):
        return True
    attempt.forget_look()
    return False
