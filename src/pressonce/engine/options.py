"""The settings of one call to publish."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pressonce.engine.timing import Timing
from pressonce.guards import RepeatGuard
from pressonce.model.events import Event

IfChanged = Literal["conflict", "adopt", "update", "force"]
MarkerStyle = Literal["visible", "hidden"]
EventListener = Callable[[Event], object] | None


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    timing: Timing
    timeout: float
    label: str
    marker: MarkerStyle
    on_event: EventListener
    repeats: RepeatGuard
    if_changed: IfChanged = "conflict"

    @property
    def may_update(self) -> bool:
        return self.if_changed in ("update", "force")
