"""Faults for any destination, between what the site did and what the publisher hears."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, cast

from pressonce.destinations.capabilities import Drafts, Updates, require
from pressonce.destinations.protocol import Destination, Session
from pressonce.errors import Unanswered
from pressonce.model.copy import Copy

Moment = Literal["before_look", "before_stage", "after_stage", "after_final", "after_update"]
"""`after_final` follows whichever write made the post final: the promote, or an atomic create."""


def lose_reply() -> None:
    """Raise `Unanswered`, as if the reply to a write never came."""
    raise Unanswered("The reply was lost on purpose.")


class Faulty(Destination):
    """Calls `faults[moment]` the first time that moment comes, and `before_look` every time."""

    def __init__(self, inner: Destination, faults: Mapping[Moment, Callable[[], object]]) -> None:
        self.inner = inner
        self.address = inner.address
        self.kind = inner.kind
        self.batch_lanes = inner.batch_lanes
        self.pending = dict(faults)

    def open(self, *, writing: bool) -> Session:
        """Return a session of the inner destination that strikes at each moment."""
        return cast(Session, _FaultySession(self.inner.open(writing=writing), self))

    def strike(self, moment: Moment) -> None:
        """Call the fault that is pending for this moment, if there is one."""
        if moment == "before_look":
            fault = self.pending.get(moment)
        else:
            fault = self.pending.pop(moment, None)
        if fault:
            fault()


class _FaultySession:
    def __init__(self, inner: Session, owner: Faulty) -> None:
        self._inner = inner
        self._strike = owner.strike

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._inner, name)
        # By this route, so that a session which cannot update is not made to seem as if it could.
        return self._update if name == "update" else method

    def look(self, queries: Any) -> Any:
        self._strike("before_look")
        return self._inner.look(queries)

    def stage(self, submissions: Any) -> Any:
        self._strike("before_stage")
        answers = self._inner.stage(submissions)
        self._strike("after_stage")
        return self._strike_if_final(answers)

    def promote(self, drafts: Any) -> Any:
        return self._strike_if_final(require(self._inner, Drafts).promote(drafts))

    def _update(self, posts: Any) -> Any:
        answers = require(self._inner, Updates).update(posts)
        self._strike("after_update")
        return answers

    def _strike_if_final(self, answers: Sequence[object]) -> Sequence[object]:
        if any(isinstance(answer, Copy) and answer.state == "final" for answer in answers):
            self._strike("after_final")
        return answers
