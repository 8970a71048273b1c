"""Our own batches as a source of delay: how large to make them, and when one has stopped.

A site does the writes of a batch one after another, hooks and all, and goes on after its gateway
has given up. So the last write of a large batch may land minutes after the look that allowed it.
"""

import math
import secrets
from dataclasses import dataclass, field

from pressonce.engine.election import Do
from pressonce.engine.timing import Span, Timing
from pressonce.ledger import Write

LARGEST_WAVE = 200
_UPDATES_AT_ONCE = 100


class Pace:
    """How many writes of each kind to send at once, from how long the last ones took."""

    def __init__(self, timing: Timing, lanes: int, first_wave: int) -> None:
        self._timing = timing
        self._lanes = lanes
        self._first_wave = first_wave
        self._per_second: dict[Do, float] = {}

    def measured(self, do: Do, count: int, span: Span) -> None:
        """Hear that `count` writes were answered in this time."""
        self._per_second[do] = count / max(span.ended - span.started, 0.001)

    def batch_size(self, do: Do) -> int:
        """Return how many writes of this kind may be handed to the destination together."""
        if do is Do.STAGE or not self._lanes:  # a late create is harmless
            return LARGEST_WAVE
        if do is Do.UPDATE:  # each is conditional, or has a request and a last check of its own
            return self._updates_on_one_look()
        # Until hooks have been timed, each write has a request to itself.
        return self._within_bounds(self._per_second.get(do, 0) * self._timing.batch_time)

    def most_drafts(self) -> int:
        """Return how many drafts may be ours at once, so that all go live well within tenure."""
        rates = [rate for do, rate in self._per_second.items() if do in (Do.STAGE, Do.PROMOTE)]
        if not rates:
            return self._first_wave
        return self._within_bounds(min(rates) * self._timing.tenure / 4)

    def label(self, writes: list[Write]) -> None:
        """Mark writes that are about to be sent together, if any will share a request."""
        if not self._lanes or len(writes) <= self._lanes:
            return
        name = secrets.token_hex(4)
        for write in writes:
            write.batch = name
            write.batch_size = len(writes)
            write.depth = math.ceil(len(writes) / self._lanes)

    def _updates_on_one_look(self) -> int:
        """Those that are not sent while their look is fresh must be read all over again."""
        if Do.UPDATE not in self._per_second:
            return _UPDATES_AT_ONCE
        in_time = self._per_second[Do.UPDATE] * self._timing.fresh_look
        return min(_UPDATES_AT_ONCE, self._within_bounds(in_time))

    def _within_bounds(self, size: float) -> int:
        return max(self._lanes or 4, min(LARGEST_WAVE, int(size)))


@dataclass
class _Batch:
    last_sign_of_life: float
    over: set[str] = field(default_factory=set)
    still_missing_at: dict[str, float] = field(default_factory=dict)


class BatchWatch:
    """Tells that a batch has stopped, from all of its writes ceasing to land.

    A call that has only some of a batch's jobs cannot tell, and waits for as long as the whole
    batch could take.
    """

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._batches: dict[str, _Batch] = {}

    def saw(self, key: str, write: Write, span: Span, *, is_over: bool) -> None:
        """Hear what an answer or a look showed of one job's write."""
        if not write.batch:
            return
        batch = self._batches.setdefault(write.batch, _Batch(span.ended))
        if key in batch.over:
            return
        if not is_over:
            batch.still_missing_at[key] = span.started
        else:
            batch.over.add(key)
            batch.still_missing_at.pop(key, None)
            batch.last_sign_of_life = span.ended

    def has_stopped(self, write: Write) -> bool:
        """Whether what is left of this write's batch will never be done."""
        batch = self._batches.get(write.batch or "")
        if not batch or len(batch.over) + len(batch.still_missing_at) < write.batch_size:
            return False
        silent_until = min(batch.still_missing_at.values(), default=math.inf)
        return silent_until - batch.last_sign_of_life >= self._timing.batch_silence
