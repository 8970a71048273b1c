"""What every scenario is made of: real publishers, real workers, and a count that trusts neither."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pressonce.canary.faults import Faulty, Moment
from pressonce.canary.results import Check, Report
from pressonce.canary.worker import Order, run_worker
from pressonce.destinations.capabilities import Listing, require
from pressonce.destinations.http import request_watcher
from pressonce.destinations.protocol import Destination
from pressonce.errors import Deferred, Held, PressonceError
from pressonce.model.article import Job
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt, Result
from pressonce.publisher import Publisher

Listener = Callable[[Report], object]


class Disproved(Exception):
    pass


class Undecided(Exception):
    pass


class Weak(Exception):
    pass


def refuse_if_alarmed(publisher: Publisher) -> None:
    for record in publisher.ledger.having(state=["held"]):
        if record.alarm:
            raise Held(
                f"{record.alarm} No further canary is sent until a person has looked at the site and run "
                f"`pressonce settle {record.key} --post ID`.",
                job_id=record.job_id,
                key=record.key,
            )


class Trial:
    def __init__(
        self, destination: Destination, report: Report, listener: Listener | None, label: str
    ) -> None:
        self.destination, self.report, self.label = destination, report, label
        self.stopping = threading.Event()
        self._listener = listener or (lambda report: None)

    @contextmanager
    def check(self, name: str) -> Iterator[Check]:
        """Run a check. It passes only if it ends without raising, having said what it saw."""
        check = next(check for check in self.report.checks if check.name == name)
        check.state, check.started = "running", time.monotonic()
        self._listener(self.report)
        watching = request_watcher.set(partial(check.note, "canary", "request"))
        try:
            yield check
            check.state = "pass"
        except Weak as weakness:
            check.state, check.detail = "weakness", str(weakness)
        except (Undecided, Deferred) as doubt:
            check.state, check.detail = "inconclusive", str(doubt)
        except (Disproved, PressonceError) as failure:
            check.state, check.detail = "fail", str(failure)
        finally:
            request_watcher.reset(watching)
            check.seconds = time.monotonic() - check.started
            self._listener(self.report)

    def close(self, why: str) -> None:
        for check in self.report.checks:
            if check.state in ("waiting", "running"):
                check.state, check.detail = "inconclusive", why
        self._listener(self.report)

    def publish(
        self,
        check: Check,
        actor: str,
        job: Job,
        ledger: str | Path,
        grace: float,
        faults: Mapping[Moment, Callable[[], object]] | None = None,
    ) -> Result:
        destination = Faulty(self.destination, {"before_look": self._go_on, **(faults or {})})
        watching = request_watcher.set(partial(check.note, actor, "request"))
        options: dict[str, Any] = {"ledger": ledger, "grace": grace, "label": self.label}
        try:
            with Publisher(
                destination, on_event=lambda e: check.note(actor, "step", e.step), **options
            ) as publisher:
                return publisher.publish_many([job])[0]
        finally:
            request_watcher.reset(watching)

    def crash(
        self, check: Check, job: Job, ledger: str | Path, grace: float, moment: Moment
    ) -> None:
        order = Order(
            self.destination,
            job,
            {"ledger": ledger, "grace": grace, "label": self.label},
            die_at=moment,
        )
        if result := run_worker(order, partial(check.note, "worker")):
            raise (
                result
                if isinstance(result, PressonceError)
                else Undecided("The worker was never killed.")
            )

    def the_one_post(self, job: Job, *results: Result | None) -> Copy:
        """Count by title, in a listing. Neither the key nor the lookup under test is relied on."""
        posts = [
            post
            for post in require(self.destination.open(writing=False), Listing).recent()
            if post.title == job.article.title
        ]
        if len(posts) > 1:
            numbers = ", ".join(post.id for post in posts)
            raise Disproved(
                f"One job made {len(posts)} posts ({numbers}): a writer missed the others' copies."
            )
        for result in results:
            if not isinstance(result, Receipt):
                raise result or Undecided("A worker gave no result.")
        if not posts:
            raise Undecided(
                "The site's listing does not show the post, so its copies could not be counted."
            )
        if {getattr(result, "post_id", None) for result in results} - {posts[0].id}:
            raise Disproved(f"The site holds post {posts[0].id}, but a receipt names another.")
        return posts[0]

    def _go_on(self) -> None:
        if self.stopping.is_set():
            raise Undecided("Interrupted.")
