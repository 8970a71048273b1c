"""One call to publish: the loop that looks at the site and hands each job its next step."""

import math
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pressonce._util import clock
from pressonce._util.batches import caught
from pressonce._util.concurrency import together
from pressonce._util.deadline import pause, time_left, within
from pressonce.destinations.capabilities import Drafts, require
from pressonce.destinations.protocol import Destination
from pressonce.engine import changes, phases
from pressonce.engine.attempt import WRITE_KINDS, Attempt, Task, key_of
from pressonce.engine.batches import LARGEST_WAVE
from pressonce.engine.election import Do
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.engine.preflight import Preflight
from pressonce.engine.recorder import Recorder, announce_held
from pressonce.engine.results import Ending, cut_short, ending_of, out_of_time
from pressonce.engine.sender import Sender
from pressonce.engine.sweep import sweep
from pressonce.engine.timing import Span
from pressonce.errors import Deferred, PressonceError
from pressonce.ledger import Ledger
from pressonce.model.article import Job
from pressonce.model.copy import Look
from pressonce.model.receipt import Result

# What has the least time to spare goes first.
_AFTER_PROMOTES = (Do.DISCARD, Do.CLAIM, Do.CONFIRM, Do.UPDATE, Do.COMPLETE, Do.STAGE)


class Run:
    def __init__(self, destination: Destination, ledger: Ledger, options: RunOptions) -> None:
        self._destination = destination
        self._ledger = ledger
        self._options = options
        self._timing = options.timing
        self._is_one_shot = destination.kind == "one-shot"
        self._session = destination.open(writing=True)
        self._recorder = Recorder(destination, ledger, options)
        self._preflight = Preflight(self._session, ledger, options.repeats, self._recorder)
        self._sender = Sender(
            destination, self._session, self._recorder, self._preflight, options.timing
        )
        self._queue: deque[tuple[int, Task]] = deque()
        self._may_create_blind = False

    def publish(self, jobs: Sequence[Task]) -> list[Result]:
        """Return a receipt or an error for each job, in order."""
        if not jobs:
            return []
        self._queue.extend(enumerate(jobs))
        # An update's post most likely exists.
        self._may_create_blind = len(jobs) == 1 and not self._options.may_update
        try:
            self._start(jobs)
            while self._queue or self._recorder.active:
                self._take_turn()
        except PressonceError as error:  # the site or the ledger is out for every job
            self._end_all(error)
        finally:
            self._recorder.close()
        return [self._recorder.results[position] for position in range(len(jobs))]

    def _start(self, jobs: Sequence[Task]) -> None:
        if self._destination.kind == "staged":
            require(self._session, Drafts)
        self._session.expect([key_of(job) for job in jobs])
        read_ledger = partial(
            announce_held, self._destination, self._ledger, self._options.on_event
        )
        with within(self._options.timeout):
            together(self._session.connect, read_ledger)  # each takes about as long as the other

    def _end_all(self, error: PressonceError) -> None:
        self._recorder.end(
            [cut_short(attempt, error) for attempt in self._recorder.active.values()]
        )
        if error.retryable:
            job_ids = [job.job_id for _, job in self._queue if isinstance(job, Job)]
            self._recorder.note_unstarted(job_ids, error)
        for position, job in self._queue:
            self._recorder.report(position, error.about(job_id=job.job_id, key=key_of(job)))

    def _take_turn(self) -> None:
        if time_left() <= 0:
            raise Deferred("The call was cancelled. Publishing again is safe.")
        now = clock.now()
        active = self._recorder.active.values()
        due = [attempt for attempt in active if attempt.patience.not_before <= now]
        # Drafts go stale, so jobs that are past their first write go first.
        started = [attempt for attempt in due if attempt.sent]
        batch = started or due or self._admit()
        if batch:
            self._round(batch)
        else:
            pause(min(attempt.patience.not_before for attempt in active) - now)

    def _admit(self) -> list[Attempt]:
        """Start the next wave of jobs. One that is in the call twice waits for its first turn."""
        # A crash leaves in doubt every one-shot send that was noted.
        most = 1 if self._is_one_shot else LARGEST_WAVE
        room = min(most, 2 * LARGEST_WAVE - len(self._recorder.active))
        wave: list[Attempt] = []
        while self._queue and len(wave) < room:
            position, job = self._queue[0]
            if key_of(job) in self._recorder.active:
                break
            self._queue.popleft()
            wave.append(Attempt(job, self._options, is_one_shot=self._is_one_shot))
            self._recorder.admit(position, wave[-1])
        return wave

    def _round(self, due: list[Attempt]) -> None:
        """Give each of these jobs a look, if it needs one, and the write that it allows."""
        due = self._still_in_time(due)
        if not due:
            return
        with within(max(attempt.patience.deadline for attempt in due) - clock.now()):
            due = self._take_leases(due)
            if not due or self._create_blind(due[0]):
                return
            # Jobs that only waited for their turn in a batch go on without a new look.
            ready = [attempt for attempt in due if self._has_fresh_step(attempt)]
            if ready:
                self._act(ready, endings=[])
                return
            try:
                looks, span = look_for(self._session, [attempt.query for attempt in due])
            except Deferred as error:
                self._outlast(error, due)
                return
            self._act(due, self._decide(due, looks, span))

    def _still_in_time(self, due: list[Attempt]) -> list[Attempt]:
        now = clock.now()
        for attempt in due:
            attempt.patience.start(now, self._options.timeout)
        self._recorder.end([out_of_time(each) for each in due if now >= each.patience.deadline])
        return [attempt for attempt in due if now < attempt.patience.deadline]

    def _take_leases(self, due: list[Attempt]) -> list[Attempt]:
        """Return the jobs that are not being left to another worker for now."""
        lease_left = self._recorder.take_leases([each for each in due if not each.is_leased])
        now = clock.now()
        going_on = []
        for attempt in due:
            # While another worker has the job, the ledger is asked often and the site seldom.
            has_looked_lately = now - attempt.look_span.ended <= self._timing.fresh_look
            if attempt.key in lease_left and has_looked_lately:
                attempt.patience.wait(now, at_most=lease_left[attempt.key] + 0.01)
            else:
                going_on.append(attempt)
        return going_on

    def _create_blind(self, attempt: Attempt) -> bool:
        """Where the site itself can refuse a second post, a lone new job takes one request."""
        if not self._may_create_blind:
            return False
        self._may_create_blind = False
        is_new = attempt.record.state == "unfinished" and not attempt.intent.tokens
        if not (is_new and attempt.article and self._session.creates_blind(attempt.article)):
            return False
        now = clock.now()
        is_allowed = attempt.decide(Look(), Span(now, now)).do is Do.STAGE
        attempt.request = replace(attempt.submission, is_blind=True)  # until its next look
        if not (is_allowed and self._preflight.passes_blind(attempt)):
            attempt.forget_look()
            return False
        self._sender.send(Do.STAGE, [attempt])
        return True

    def _has_fresh_step(self, attempt: Attempt) -> bool:
        good_until = min(attempt.send_by, attempt.look_span.ended + self._timing.fresh_look)
        return attempt.step.do in WRITE_KINDS and clock.now() < good_until

    def _outlast(self, error: Deferred, due: list[Attempt]) -> None:
        """A site that is down ends the call, unless a job that is under way may yet finish."""
        now = clock.now()
        are_others_jobs = all(attempt.record.holder and not attempt.is_leased for attempt in due)
        if are_others_jobs and time_left() <= 0:
            return  # the time went on waiting for those workers, which is what the jobs will say
        back_at = now + (error.retry_after or 0)
        if not any(attempt.sent and back_at < attempt.patience.deadline for attempt in due):
            raise _with_earlier_cause(error, due)
        for attempt in due:
            patience = attempt.patience
            patience.last_setback = str(error)
            patience.wait(back_at)
            patience.not_before = min(patience.not_before, patience.deadline)

    def _decide(self, due: list[Attempt], looks: list[Look], span: Span) -> list[Ending]:
        """Give each job its next step. Return the endings of those that have none."""
        watch = self._sender.batch_watch
        landed = changes.landed_changes(self._session, list(zip(due, looks, strict=True)))
        in_doubt = {}
        for attempt, look in zip(due, looks, strict=True):
            if isinstance(attempt.phase, phases.InDoubt) and not look.doubt:
                write = in_doubt[attempt.key] = attempt.phase.write
                has_landed = attempt.key in landed or phases.has_landed(write, look)
                watch.saw(attempt.key, write, span, is_over=has_landed)

        endings = []
        changing = []
        for attempt, look in zip(due, looks, strict=True):
            is_batch_over = attempt.key in in_doubt and watch.has_stopped(in_doubt[attempt.key])
            step = attempt.decide(look, span, is_write_over=is_batch_over or attempt.key in landed)
            if step.do is Do.VERIFY and step.copy:
                attempt.verified(caught(self._session.still_has, step.copy), clock.now())
            ending = ending_of(attempt, self._options.if_changed)
            if ending:
                endings.append(ending)
            elif step.do is Do.WAIT:
                attempt.wait(span.ended)
                self._recorder.tell(attempt, "wait")
            elif step.do is Do.UPDATE:
                changing.append(attempt)
        return endings + changes.judge(self._session, self._sender.first_to_update(changing))

    def _act(self, attempts: list[Attempt], endings: list[Ending]) -> None:
        ended = {ending.attempt.key for ending in endings}
        going_on = [attempt for attempt in attempts if attempt.key not in ended]
        self._sender.carry_out(Do.PROMOTE, going_on)
        endings = self._recorder.still_standing(endings)
        self._recorder.end(endings)
        self._sweep(endings)
        for do in _AFTER_PROMOTES:
            self._sender.carry_out(do, going_on)

    def _sweep(self, endings: list[Ending]) -> None:
        drafts = []
        send_by = math.inf
        for ending in endings:
            leftovers, good_until = ending.attempt.leftovers()
            if leftovers:
                drafts += leftovers
                send_by = min(send_by, good_until)
        with suppress(PressonceError):  # it is only tidiness
            sweep(self._session, self._ledger, self._timing, drafts, send_by)


def _with_earlier_cause(error: Deferred, due: list[Attempt]) -> Deferred:
    """A look that our own deadline cut short says nothing of why the time was used up."""
    setbacks = {attempt.patience.last_setback for attempt in due} - {"", str(error)}
    if time_left() > 0 or not setbacks:
        return error
    return error.saying(f"Before that: {min(setbacks)}")
