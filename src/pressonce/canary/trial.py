"""What scenarios are made of: real publishers, real workers, and a count that trusts neither."""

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
from pressonce.destinations.protocol import Destination, Query, Session
from pressonce.engine.options import IfChanged, RunOptions
from pressonce.errors import Deferred, Failed, Held, PressonceError
from pressonce.model.article import Job
from pressonce.model.copy import Copy
from pressonce.model.events import Event
from pressonce.model.receipt import Receipt, Result
from pressonce.publisher import Publisher

Listener = Callable[[Report], object]

NOT_LISTED = "The site's listing does not show the post, so its copies could not be counted."


class Disproved(Exception):
    """Fails a check: the site broke the promise."""


class Undecided(Exception):
    """Leaves a check inconclusive: it could not be made."""


class Weak(Exception):
    """Passes a check, with a weakness that the user should know of."""


def refuse_one_shot(destination: Destination) -> None:
    """Raise `Failed` where a post can be neither staged nor taken back."""
    if destination.kind == "one-shot":
        raise Failed(
            f"A send to {destination.address} cannot be taken back, so no canary runs there. "
            "Nothing was sent."
        )


def refuse_if_alarmed(publisher: Publisher) -> None:
    """Raise `Held` if an earlier canary was live twice, and nobody has settled it."""
    for record in publisher.ledger.having(state=["held"]):
        if record.alarm:
            raise Held(
                f"{record.alarm} No further canary is sent until a person has looked at "
                f"the site and run `pressonce settle {record.key} --post ID`.",
                job_id=record.job_id,
                key=record.key,
            )


def has_capability(destination: Destination, capability: Callable[..., object]) -> bool:
    """Whether the destination's sessions have one of those in `capabilities.py`."""
    session = destination.open(writing=True)
    try:
        require(session, capability)
    except Failed:
        return False
    return True


def copies_of(session: Session, query: Query) -> tuple[Copy, ...]:
    """Return the key's copies. Raises rather than take a lookup that failed for an empty one."""
    [look] = session.look([query])
    if look.copies:
        return look.copies
    if look.doubt:
        raise Undecided(f"A lookup could not be completed. {look.doubt}")
    return ()


class Trial:
    """One canary run: it fills in the report, and tells the listener of each change."""

    def __init__(
        self,
        destination: Destination,
        report: Report,
        listener: Listener | None,
        options: RunOptions,
    ) -> None:
        self.destination = destination
        self.report = report
        self.label = options.label
        self.hides_marker = options.marker == "hidden"
        self.marker_options: dict[str, Any] = {"label": options.label, "marker": options.marker}
        """For each `Publisher` that the canary makes, so that it stamps as the user's does."""
        self.stopping = threading.Event()
        self._listener = listener or (lambda report: None)

    @contextmanager
    def check(self, name: str) -> Iterator[Check]:
        """Run a check. It passes only if it ends without raising, having said what it saw."""
        check = next(check for check in self.report.checks if check.name == name)
        check.state = "running"
        check.started = time.monotonic()
        self._listener(self.report)
        watching = request_watcher.set(partial(check.note, "canary", "request"))
        try:
            yield check
            check.state = "pass"
        except Weak as weakness:
            check.state = "weakness"
            check.detail = str(weakness)
        except (Undecided, Deferred) as doubt:
            check.state = "inconclusive"
            check.detail = str(doubt)
        except (Disproved, PressonceError) as failure:
            check.state = "fail"
            check.detail = str(failure)
        finally:
            request_watcher.reset(watching)
            check.seconds = time.monotonic() - check.started
            self._listener(self.report)

    def close(self) -> None:
        """Mark every check that did not finish as inconclusive."""
        for check in self.report.checks:
            if check.state in ("waiting", "running"):
                check.state = "inconclusive"
                check.detail = "Not run, as an earlier step did not pass."
        self._listener(self.report)

    def publish(
        self,
        check: Check,
        actor: str,
        job: Job,
        ledger: str | Path,
        grace: float,
        faults: Mapping[Moment, Callable[[], object]] | None = None,
        if_changed: IfChanged = "conflict",
    ) -> Result:
        """Publish the job in this process, through `faults`. Return its receipt or error."""
        with self.publisher(check, actor, ledger, grace, faults) as publisher:
            return publisher.publish_many([job], if_changed=if_changed)[0]

    @contextmanager
    def publisher(
        self,
        check: Check,
        actor: str,
        ledger: str | Path,
        grace: float,
        faults: Mapping[Moment, Callable[[], object]] | None = None,
    ) -> Iterator[Publisher]:
        """Give a publisher whose steps and requests go on the check's timeline."""
        destination = Faulty(
            self.destination, {"before_look": self._stop_if_interrupted, **(faults or {})}
        )
        watching = request_watcher.set(partial(check.note, actor, "request"))

        def note_step(event: Event) -> None:
            check.note(actor, "step", event.step)

        try:
            with Publisher(
                destination, ledger=ledger, grace=grace, on_event=note_step, **self.marker_options
            ) as publisher:
                yield publisher
        finally:
            request_watcher.reset(watching)

    def crash(
        self, check: Check, job: Job, ledger: str | Path, grace: float, moment: Moment
    ) -> None:
        """Publish the job in a worker that is killed at `moment`.

        Raises the job's error, or `Undecided`, if the worker ends before that.
        """
        options = {"ledger": ledger, "grace": grace, **self.marker_options}
        order = Order(self.destination, job, options, die_at=moment)
        result = run_worker(order, partial(check.note, "worker"))
        if isinstance(result, PressonceError):
            raise result
        if result:
            raise Undecided("The worker was never killed.")

    def the_one_post(self, job: Job, *results: Result | None) -> Copy:
        """Return the job's one post. It counts by title, so the lookup under test has no say.

        Raises `Disproved` for a second post or a receipt that names another, `Undecided` if none
        is listed, and any error among `results`.
        """
        listing = require(self.destination.open(writing=False), Listing)
        posts = [post for post in listing.recent() if post.title == job.article.title]
        if len(posts) > 1:
            numbers = ", ".join(post.id for post in posts)
            raise Disproved(
                f"One job made {len(posts)} posts ({numbers}): a writer missed the others' copies."
            )
        for result in results:
            if not isinstance(result, Receipt):
                raise result or Undecided("A worker gave no result.")
        if not posts:
            raise Undecided(NOT_LISTED)
        [post] = posts
        if any(result and result.post_id != post.id for result in results):
            raise Disproved(f"The site holds post {post.id}, but a receipt names another.")
        return post

    def _stop_if_interrupted(self) -> None:
        if self.stopping.is_set():
            raise Undecided("Interrupted.")
