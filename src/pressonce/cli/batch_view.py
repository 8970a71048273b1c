"""A batch as it runs: results in order, a progress bar, a summary, and receipts as CSV."""

from __future__ import annotations

import csv
import re
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pressonce.cli.output import COLUMNS, Output, as_record

if TYPE_CHECKING:
    from pressonce.model.events import Event

_MOST_JOBS_WITHOUT_BAR = 10


@contextmanager
def batch_view(
    out: Output, job_ids: Sequence[str], site: str | None
) -> Iterator[Callable[[Event], None]]:
    """Yield an event listener that prints each result once all before it are printed."""
    waiting = deque(job_ids)
    done = {}
    with ExitStack() as stack:
        advance = None
        if len(job_ids) > _MOST_JOBS_WITHOUT_BAR and sys.stderr.isatty():
            advance = _progress_bar(stack, len(job_ids), site)

        def on_event(event: Event) -> None:
            if event.step == "still-held":
                out.warn(f"Still held: {event.job_id or event.key}. {event.detail}")
            if event.result:
                done[event.job_id] = event.result
                while waiting and waiting[0] in done:
                    out.result(done.pop(waiting.popleft()), site)
                if advance:
                    advance()

        yield on_event


def _progress_bar(stack: ExitStack, total: int, site: str | None) -> Callable[[], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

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


def write_receipts(path: Path, results: Sequence[tuple[str, object]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        rows.writerow([*COLUMNS, "site", "note"])
        for site, result in results:
            record = as_record(result)
            note = record.get("error") or " ".join(record.get("warnings", ()))
            cells = [record[name] for name in COLUMNS] + [site, note]
            rows.writerow(map(_as_text, cells))


def _as_text(cell: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    if cell and re.match(r"\s*[=+@-]|[\t\r]", cell):
        return f"'{cell}"
    return cell or ""
