"""One call to publish: the loop that looks, asks the election, and takes its steps in batches."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pressonce._util.batches import answers
from pressonce._util.concurrency import together
from pressonce._util.deadline import pause, starting_by, time_left, within
from pressonce.destinations.capabilities import Drafts, require
from pressonce.destinations.protocol import Destination, Submission, look_for
from pressonce.engine.attempt import Attempt
from pressonce.engine.election import Do, Step, Timing
from pressonce.engine.preflight import Preflight
from pressonce.engine.recorder import Recorder, announce_held
from pressonce.engine.results import Ending, IfChanged, ending_of, failure, refused_update, success
from pressonce.errors import Deferred, PressonceError
from pressonce.guards import RepeatGuard
from pressonce.ledger import Ledger
from pressonce.model.article import Job
from pressonce.model.copy import Copy, Look
from pressonce.model.events import Event
from pressonce.model.key import key_for
from pressonce.model.receipt import Result

LARGEST_WAVE = 200


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    timing: Timing
    timeout: float
    label: str
    on_event: Callable[[Event], object] | None
    repeats: RepeatGuard
    if_changed: IfChanged = "conflict"


class Run:
    def __init__(self, destination: Destination, ledger: Ledger, options: RunOptions) -> None:
        self._destination, self._ledger, self._options = destination, ledger, options
        self._session = destination.open(writing=True)
        self._recorder = Recorder(ledger, options.timing.grace, options.on_event)
        self._preflight = Preflight(self._session, ledger, options.repeats)
        self._is_one_shot = destination.kind == "one-shot"
        self._wave = destination.first_wave
        self._looked = 0.0
        self._is_lone = False

    def publish(self, jobs: Sequence[Job]) -> list[Result]:
        queue = deque((n, job, key_for(job.job_id)) for n, job in enumerate(jobs))
        # An update's post most likely exists.
        self._is_lone = len(jobs) == 1 and self._options.if_changed not in ("update", "force")
        self._session.expect([key for _, _, key in queue])
        try:
            if self._destination.kind == "staged":
                require(self._session, Drafts)
            if queue:  # a ledger takes as long to open as a site to answer
                with within(self._options.timeout):
                    together(
                        self._session.connect,
                        lambda: announce_held(
                            self._destination, self._ledger, self._options.on_event
                        ),
                    )
            while queue or self._recorder.active:
                if time_left() <= 0:
                    raise Deferred("The call was cancelled. Publishing again is safe.")
                now = time.monotonic()
                due = [
                    attempt
                    for attempt in self._recorder.active.values()
                    if attempt.not_before <= now
                ]
                # Drafts go stale, so jobs that have one come before all others.
                if (
                    due := [attempt for attempt in due if attempt.has_written]
                    or due
                    or self._admit(queue)
                ):
                    self._round(due)
                else:
                    pause(
                        min(attempt.not_before for attempt in self._recorder.active.values()) - now
                    )
        except PressonceError as error:  # the site or the ledger is out for every job
            self._recorder.abandon(error)
            for n, job, key in queue:
                self._recorder.report(n, error.about(job_id=job.job_id, key=key))
        finally:
            self._recorder.lease.end()
        return [self._recorder.results[n] for n in range(len(jobs))]

    def _admit(self, queue: deque[tuple[int, Job, str]]) -> list[Attempt]:
        """The next wave. A job that is in the batch twice waits for its first turn to end."""
        wave: list[Attempt] = []
        most = (
            1 if self._is_one_shot else LARGEST_WAVE
        )  # a crash leaves in doubt every send that was noted
        while queue and len(wave) < most and queue[0][2] not in self._recorder.active:
            n, (job_id, article), key = queue.popleft()
            submission = Submission(key, article, article.fingerprint, self._options.label)
            self._recorder.active[key] = Attempt(
                n, job_id, submission, self._options.timing, self._is_one_shot
            )
            wave.append(self._recorder.active[key])
        return wave

    def _round(self, due: list[Attempt]) -> None:
        for attempt in due:  # a job's time starts with its turn
            attempt.deadline = min(attempt.deadline, time.monotonic() + self._options.timeout)
        self._recorder.end(
            [Ending(a, a.error or a.out_of_time()) for a in due if time.monotonic() >= a.deadline]
        )
        if not (due := list(self._recorder.still_active(due))):
            return
        with within(max(attempt.deadline for attempt in due) - time.monotonic()):
            self._recorder.begin([attempt for attempt in due if not attempt.is_leased])
            if not (
                due := [
                    attempt
                    for attempt in due
                    if not attempt.leaves_it_to_the_holder(time.monotonic())
                ]
            ):
                return
            if (
                all(attempt.is_postponed for attempt in due)
                and time.monotonic() - self._looked < self._options.timing.fresh_look
            ):
                self._stage(due)
                return
            if self._is_lone and self._create_blind(due[0]):
                return
            try:
                started, looks = (
                    time.monotonic(),
                    look_for(self._session, [attempt.query for attempt in due]),
                )
            except Deferred as error:
                self._outlast(error, due)
                return
            self._act(due, looks, started)

    def _create_blind(self, attempt: Attempt) -> bool:
        """Where the site itself can refuse a second post, a lone new job takes one request."""
        self._is_lone, now = False, time.monotonic()
        is_new = (
            attempt.is_leased and attempt.record.state == "unfinished" and not attempt.intent.tokens
        )
        if not (is_new and self._session.creates_blind(attempt.submission.article)):
            return False
        if attempt.decide(Look(), now, now).do is not Do.STAGE or not self._preflight.passes_blind(
            attempt
        ):
            return False
        attempt.submission = replace(attempt.submission, is_blind=True)
        if any(answers(self._session.prepare, [attempt.submission])):
            return False
        self._write([attempt], now)
        return True

    def _outlast(self, error: Deferred, due: list[Attempt]) -> None:
        """A site that is down ends the call, unless a job that is under way may yet finish."""
        now = time.monotonic()
        if not any(attempt.has_written and now < attempt.deadline for attempt in due):
            raise error
        for attempt in due:
            attempt.wait(now + (error.retry_after or 0))
            attempt.not_before = min(attempt.not_before, attempt.deadline)

    def _act(self, due: list[Attempt], looks: list[Look], started: float) -> None:
        looked, endings = time.monotonic(), []
        todo: dict[Do, list[Attempt]] = {
            do: [] for do in (Do.PROMOTE, Do.DISCARD, Do.CLAIM, Do.UPDATE, Do.STAGE)
        }
        for attempt, look in zip(due, looks, strict=True):
            attempt.decide(look, started, looked)
            if ending := ending_of(attempt, self._options.if_changed) or self._plan_update(attempt):
                endings.append(ending)
            elif attempt.step.do is Do.WAIT:
                attempt.wait(looked)
                self._recorder.tell(attempt, "wait")
            else:
                todo[attempt.step.do].append(attempt)
        self._write(todo[Do.PROMOTE], looked)
        self._recorder.end(endings)
        self._recorder.sweep(self._session, endings)
        self._write(todo[Do.DISCARD], looked)
        # A claim has only a third of the grace period to be answered and looked at,
        # so few go at once.
        claims = self._not_whole(todo[Do.CLAIM])[: max(4, self._wave // 4)]
        self._write(self._prepared(claims), looked)
        self._write(self._prepared(todo[Do.UPDATE]), looked)
        if todo[Do.STAGE]:
            self._looked = looked
            self._stage(todo[Do.STAGE])

    def _stage(self, attempts: list[Attempt]) -> None:
        """Stage as many as can be promoted well within their tenure.

        The rest wait, and their time does not run.
        """
        for n, attempt in enumerate(attempts):
            attempt.is_postponed = n >= self._wave
            attempt.deadline = math.inf if attempt.is_postponed else attempt.deadline
        self._write(self._prepared(attempts[: self._wave]), self._looked)

    def _plan_update(self, attempt: Attempt) -> Ending | None:
        """Follow up an adoption that did not end the job.

        It becomes an update, a wait for the right to one, or a conflict.
        """
        if attempt.step.do is not Do.ADOPT:
            return None
        attempt.wants_update = True
        if not attempt.is_leased or attempt.intent.sent:
            attempt.step = Step(Do.WAIT, why="an earlier update may still be running")
            return None
        attempt.step = replace(attempt.step, do=Do.UPDATE)
        return refused_update(self._session, attempt, self._options.if_changed)

    def _not_whole(self, attempts: list[Attempt]) -> list[Attempt]:
        """Spares a second write where the first arrived and only its answer was lost."""
        unsure = [attempt for attempt in attempts if attempt.is_unconfirmed]
        verdicts = answers(
            self._session.confirm, [(a.step.copy, a.submission) for a in unsure if a.step.copy]
        )
        whole = [
            attempt for attempt, verdict in zip(unsure, verdicts, strict=True) if verdict is True
        ]
        for attempt in whole:
            attempt.confirmed()
        return [attempt for attempt in attempts if attempt not in whole]

    def _prepared(self, attempts: list[Attempt]) -> list[Attempt]:
        """Those that have passed each stage that comes before their first write."""
        fresh = [attempt for attempt in attempts if not attempt.is_prepared]
        for stage in (
            self._preflight,
            lambda some: self._session.prepare([attempt.submission for attempt in some]),
        ):
            verdicts = list(zip(fresh, answers(stage, fresh), strict=True))
            fresh, endings = [attempt for attempt, error in verdicts if not error], []
            for attempt, error in verdicts:
                if isinstance(error, Deferred):
                    attempt.suffer(error, time.monotonic())
                elif error:
                    post = attempt.step.copy if attempt.step.do is Do.UPDATE else None
                    endings.append(
                        failure(attempt, post, error) if post else Ending(attempt, error)
                    )
            self._recorder.end(endings)
        for attempt in fresh:
            attempt.is_prepared = True
        return [attempt for attempt in attempts if attempt.is_prepared]

    def _write(self, attempts: list[Attempt], looked: float) -> None:
        """Note each write in the ledger, send it, and hear the answer. All are of one kind."""
        if not attempts:
            return
        do = attempts[0].step.do
        for attempt in attempts:
            self._recorder.tell(attempt, do.name.lower())
        ours = self._recorder.lease.note(
            {attempt.key: attempt.plan_write() for attempt in attempts}
        )
        started = time.monotonic()
        # This process may have been paused since it looked.
        # Only a create is harmless on an old look.
        is_fresh = do is Do.STAGE or started - looked < self._options.timing.fresh_look
        for attempt in attempts:
            attempt.is_leased = attempt.key in ours
            if not (attempt.is_leased and is_fresh and attempt.sending(started)):
                attempt.not_sent()
        sent = [attempt for attempt in attempts if attempt.intent.sent]
        with starting_by(
            looked + self._options.timing.fresh_look if do in (Do.PROMOTE, Do.CLAIM) else math.inf
        ):
            replies = self._send(do, sent)
        now, endings = time.monotonic(), []
        for attempt, reply in zip(sent, replies, strict=True):
            attempt.answered(reply, now)
            if isinstance(reply, Copy) and reply.state == "final" and do is not Do.CLAIM:
                endings.append(success(attempt, reply, "updated" if do is Do.UPDATE else "created"))
        self._recorder.end(endings)
        if do is Do.STAGE and sent:
            fitting = len(sent) * self._options.timing.tenure / 4 / max(now - started, 0.001)
            self._wave = max(4, min(LARGEST_WAVE, int(fitting)))

    def _send(self, do: Do, attempts: list[Attempt]) -> Sequence[Copy | PressonceError | None]:
        if do is Do.STAGE:
            return answers(self._session.stage, [attempt.submission for attempt in attempts])
        if do is Do.DISCARD:
            errors = iter(
                answers(
                    require(self._session, Drafts).discard,
                    [c for a in attempts for c in a.step.discard],
                )
            )
            return [
                next(filter(None, [next(errors) for _ in a.step.discard]), None) for a in attempts
            ]
        drafts = [
            (attempt.step.copy, attempt.submission) for attempt in attempts if attempt.step.copy
        ]
        return answers(getattr(self._session, do.name.lower()), drafts)
