"""A batch as it runs: results in order, a progress bar on a terminal, a summary, and receipts as CSV."""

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

_LONG = 10  # jobs


@contextmanager
def batch_view(
    out: Output, job_ids: Sequence[str], site: str | None
) -> Iterator[Callable[[Event], None]]:
    waiting, done = deque(job_ids), {}
    with ExitStack() as stack:
        advance = (
            _progress_bar(stack, len(job_ids), site)
            if len(job_ids) > _LONG and sys.stderr.isatty()
            else None
        )

        def hear(event: Event) -> None:
            if event.step == "still-held":
                out.warn(f"Still held: {event.job_id or event.key}. {event.detail}")
            if event.result:
                done[event.job_id] = event.result
                while waiting and waiting[0] in done:
                    out.result(done.pop(waiting.popleft()), site)
                if advance:
                    advance()

        yield hear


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
    return f"{len(results)} jobs: {', '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}."


def write_receipts(path: Path, results: Sequence[tuple[str, object]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        rows.writerow([*COLUMNS, "site", "note"])
        for site, result in results:
            record = as_record(result)
            note = record.get("error") or " ".join(record.get("warnings", ()))
            rows.writerow(map(_as_text, [*(record[name] for name in COLUMNS), site, note]))


def _as_text(cell: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell and re.match(r"\s*[=+@-]|[\t\r]", cell) else cell or ""
