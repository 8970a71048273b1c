"""When a job looks again, and when it gives up. Nothing here bears on safety."""

import math
import random

from pressonce.engine.timing import Timing
from pressonce.errors import Deferred

_MOST_SETBACKS = 3
_MOST_CONTESTS = 6
_LONGEST_PAUSE = 2.0
TOO_SLOW = "The site answers too slowly for this grace period. Raise PRESSONCE_GRACE."


class Patience:
    """One job's time and tries."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self.deadline = math.inf
        self.not_before = -math.inf
        self.last_setback = ""
        self.pause_too_long: float | None = None
        """The pause that the site asked for, if it is what ended the job's time."""
        self._setbacks = 0
        self._contests = 0
        self._waits = 0
        self._hidden_since: float | None = None

    def start(self, now: float, timeout: float) -> None:
        """Start the job's time, unless it is running."""
        self.deadline = min(self.deadline, now + timeout)

    def stop(self) -> None:
        """Stop the job's time while it is only our own queue that holds it up."""
        self.deadline = math.inf

    def wait(self, now: float, at_most: float = math.inf) -> None:
        """Look again soon, at a time of its own, so that rivals fall out of step."""
        self._waits += 1
        growing = 0.1 * 1.5 ** min(self._waits, 20)
        pause = min(growing, self._timing.grace / 10, _LONGEST_PAUSE) * random.uniform(0.5, 1.5)
        self.not_before = now + min(pause, at_most)

    def step_back(self, now: float) -> None:
        """Wait longer than last time, so that one of two writers who both withdrew goes first."""
        self._waits += 2
        self.wait(now)

    def back_off(self, setback: Deferred, now: float) -> None:
        """Try again after a passing fault, unless there have been too many."""
        self.last_setback = str(setback)
        if not setback.retry_after:  # a site that names a time is not failing
            self._setbacks += 1
        self.not_before = now + (setback.retry_after or 0.2)
        if self.not_before > self.deadline:
            self.pause_too_long = setback.retry_after
        if self.not_before > self.deadline or self._setbacks > _MOST_SETBACKS:
            self.deadline = min(self.deadline, now)
            self.not_before = now

    def forgive(self) -> None:
        """Take back a setback that turned out to be none, as when only a reply was lost."""
        self._setbacks = max(0, self._setbacks - 1)

    def count_contest(self) -> None:
        self._contests += 1

    def may_contest(self, now: float) -> bool:
        """Whether another claim is worth making. If not, the job's time is up."""
        if self._contests < _MOST_CONTESTS:
            return True
        self.last_setback = TOO_SLOW
        self.deadline = now
        return False

    def has_outwaited_hidden(self, now: float) -> bool:
        """Note that a post which this user may not read holds the key. True if it has for long."""
        if self._hidden_since is None:
            self._hidden_since = now
        return now - self._hidden_since > 2 * self._timing.grace
