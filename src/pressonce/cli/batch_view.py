"""A batch as it runs: results in order, a progress bar, a summary, and receipts as CSV."""

import csv
import io
import re
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from pressonce.cli.output import COLUMNS, Output, as_record
from pressonce.errors import Deferred
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt, Result
from pressonce.sources import leftovers
lazy from pressonce.model.article import Job
lazy from pressonce.model.events import Event

_MOST_JOBS_WITHOUT_BAR = 10


class BatchView:
    """One site's results, each printed once all before it are."""

    def __init__(self, out: Output, jobs: Sequence[Job], site: str | None) -> None:
        self.results: list[object] = []
        """Those printed so far, in the order of the jobs."""
        self._out = out
        self._job_ids = [job.job_id for job in jobs]
        self._articles = dict(jobs)
        self._site = site
        # A job may be in a batch twice.
        self._early: defaultdict[str | None, deque[object]] = defaultdict(deque)
        self._advance_bar: Callable[[], None] = lambda: None

    @contextmanager
    def progress(self) -> Iterator[None]:
        """Show a bar, if the batch is long and a person is watching."""
        with ExitStack() as stack:
            if len(self._job_ids) > _MOST_JOBS_WITHOUT_BAR and sys.stderr.isatty():
                self._advance_bar = _progress_bar(stack, len(self._job_ids), self._site)
            yield

    def on_event(self, event: Event) -> None:
        if event.step == "still-held":
            self._out.warn(f"Still held: {event.job_id or event.key}. {event.detail}")
        if event.result:
            self.add(event.job_id, self._with_leftovers(event.result))

    def _with_leftovers(self, result: Result) -> Result:
        if not (isinstance(result, Receipt) and result.job_id) or result.outcome == "adopted":
            return result
        warnings = (*result.warnings, *leftovers(self._articles[result.job_id]))
        return result.model_copy(update={"warnings": warnings})

    def add(self, job_id: str | None, result: object) -> None:
        self._early[job_id].append(result)
        while len(self.results) < len(self._job_ids):
            ready = self._early[self._job_ids[len(self.results)]]
            if not ready:
                break
            self.results.append(ready.popleft())
            self._out.result(self.results[-1], self._site)
        self._advance_bar()

    def cut_short(self) -> None:
        """Give each job that has no result one that says so."""
        stopped = Deferred(
            "The command was stopped before this job had a result, so it may or may not have its "
            "post. Publishing again is safe."
        )
        while len(self.results) < len(self._job_ids):
            job_id = self._job_ids[len(self.results)]
            self.add(job_id, stopped.about(job_id=job_id, key=key_for(job_id)))


def _progress_bar(stack: ExitStack, total: int, site: str | None) -> Callable[[], None]:
    bar = Progress(
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = stack.enter_context(bar).add_task(escape(site or "Publishing"), total=total)
    return lambda: bar.advance(task)


def summary(results: Sequence[object]) -> str:
    counts = Counter(getattr(result, "outcome", "") for result in results)
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    return f"{len(results)} jobs: {outcomes}."


def receipts_csv(results: Sequence[tuple[str, object]]) -> str:
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")  # without it, Excel does not read UTF-8
    rows = csv.writer(text)
    rows.writerow([*COLUMNS, "site", "note"])
    for site, result in results:
        record = as_record(result)
        note = record.get("error") or " ".join(record.get("warnings", ()))
        cells = [record[name] for name in COLUMNS] + [site, note]
        rows.writerow(map(_as_text, cells))
    return text.getvalue()


def _as_text(cell: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    if cell and re.match(r"\s*[=+@-]|[\t\r]", cell):
        return f"'{cell}"
    return cell or ""
