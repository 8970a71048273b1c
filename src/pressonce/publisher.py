"""The object that an orchestrator calls."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self, get_args

from pressonce.article import Article, Job
from pressonce.destinations.protocol import Destination
from pressonce.election import Timing
from pressonce.endings import IfChanged
from pressonce.errors import InvalidInput, PressonceError
from pressonce.events import Event
from pressonce.key import identify, key_for
from pressonce.ledger import Ledger, Record, default_location
from pressonce.marker import LABEL, check_label
from pressonce.receipt import Receipt, Result
from pressonce.run import Run, Terms
from pressonce.upkeep import lookup
from pressonce.upkeep.lookup import Absent

Jobs = Mapping[str, Article] | Iterable[tuple[str, Article]]


class Publisher:
    """Publishes each job once on one destination. It is safe to share between threads."""

    def __init__(
        self,
        destination: Destination,
        *,
        ledger: str | Path | None = None,
        grace: float | None = None,
        timeout: float | None = None,
        label: str = LABEL,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        grace = _seconds("grace period", os.environ.get("PRESSONCE_GRACE") or 30 if grace is None else grace, 1)
        # Long enough to outwait a crashed writer's lease and draft, and then to claim that draft.
        timeout = _seconds("timeout", 4 * grace + 60 if timeout is None else timeout, 0.001)
        self.destination = destination
        self.ledger = Ledger(ledger or default_location(), destination.address)
        self.terms = Terms(timing=Timing(grace), timeout=timeout, label=check_label(label), on_event=on_event)

    def publish(self, article: Article, *, job_id: str, if_changed: IfChanged = "conflict") -> Receipt:
        """The job's one post, made now or adopted. Any other outcome is raised."""
        [result] = self.publish_many([(job_id, article)], if_changed=if_changed)
        if isinstance(result, PressonceError):
            raise result
        return result

    def publish_many(self, jobs: Jobs, *, if_changed: IfChanged = "conflict") -> list[Result]:
        """A receipt or an error for each job, in order. Bad input is raised before any write."""
        if if_changed not in get_args(IfChanged):
            raise InvalidInput(f"if_changed must be one of {', '.join(get_args(IfChanged))}, not {if_changed!r}.")
        checked = [_job(job) for job in (jobs.items() if isinstance(jobs, Mapping) else jobs)]
        return Run(self.destination, self.ledger, replace(self.terms, if_changed=if_changed)).publish(checked)

    def find(self, job_id_or_key: str) -> Receipt | None:
        """Ask the site. None means surely absent; a draft, a trashed post or a failed lookup is raised."""
        [result] = self.find_many([job_id_or_key])
        if isinstance(result, PressonceError):
            raise result
        return None if isinstance(result, Absent) else result

    def find_many(self, job_ids_or_keys: Iterable[str]) -> list[Result | Absent]:
        records = [Record(job_id=job_id, key=key) for job_id, key in map(identify, job_ids_or_keys)]
        found = lookup.findings(self.destination.open(writing=False), records, self.terms.timeout)
        return [each.result for some in found for each in some]

    def receipt(self, job_id_or_key: str) -> Receipt | None:
        """What the ledger last recorded. It makes no request."""
        key = identify(job_id_or_key)[1]
        record = self.ledger.records([key]).get(key)
        return record.receipt if record else None

    def recover(self) -> list[Result | Absent]:
        """Look up every unfinished job and record what is final. It never creates or promotes."""
        return lookup.recover(self.destination.open(writing=True), self.ledger, self.terms.timeout)

    def close(self) -> None:
        self.destination.close()
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


def _job(job: object) -> Job:
    if not (isinstance(job, tuple | list) and len(job) == 2 and isinstance(job[1], Article)):
        raise InvalidInput("Each job must be a pair: (job_id, Article).")
    key_for(job[0])
    return Job(*job)


def _seconds(name: str, given: str | float, least: float) -> float:
    try:
        if least <= float(given) < math.inf:
            return float(given)
    except ValueError:
        pass
    raise InvalidInput(f"The {name} must be a number of seconds, {least} or more, not {given!r}.")
