"""The canary's checks as they happen: a live table on a terminal, and else a line for each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from pressonce.canary import Report
from pressonce.cli.output import Output, printable

_STYLES = {
    "pass": "green",
    "fail": "bold red",
    "weakness": "yellow",
    "inconclusive": "yellow",
    "running": "cyan",
}


@contextmanager
def canary_view(out: Output) -> Iterator[Callable[[Report], object]]:
    console = Console()
    if console.is_terminal and not out.as_json:
        with Live(console=console) as live:
            yield lambda report: live.update(_table(report))
        return
    latest: list[Report] = []
    try:
        yield latest.append
    finally:  # also after Ctrl-C, when the last line names what could not be removed
        if latest:
            _print_checks(out, latest[-1])


def _print_checks(out: Output, report: Report) -> None:
    for check in report.checks:
        out.say(
            f"{check.state:<13}{check.promise:<39} {check.detail}",
            check=check.name,
            state=check.state,
            detail=check.detail,
            seconds=round(check.seconds, 2),
        )


def _table(report: Report) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False)
    for check in report.checks:
        table.add_row(
            Text(check.state, _STYLES.get(check.state, "dim")),
            check.promise,
            Text(printable(check.detail)),
        )
    return table
