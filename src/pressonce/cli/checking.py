"""The commands canary and doctor."""

import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.output import Output, check_writable
from pressonce.errors import InvalidInput, PressonceError

if TYPE_CHECKING:
    from pressonce.destinations.protocol import Diagnosis
    from pressonce.publisher import Publisher


@command()
def canary(
    flags: Flags,
    out: Output,
    live: Annotated[
        bool, typer.Option("--live", help="Make one public post, which stays.")
    ] = False,
    job_id: Annotated[str | None, typer.Option(help="The job id of the --live post.")] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write JUnit XML, for CI.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML page.")] = None,
) -> int:
    """Prove on this site, with real crashes and races, that a job makes one post. By default nothing is public."""
    from pressonce.canary import run_canary, run_live_canary
    from pressonce.cli.canary_view import canary_view
    from pressonce.cli.settings import one_site

    if live != (job_id is not None):
        raise InvalidInput(
            "--live and --job-id go together: the id is what keeps a live canary to one post."
        )
    check_writable(junit, report)
    for stop in (signal.SIGINT, signal.SIGTERM):  # so that a cancelled CI job cleans up too
        signal.signal(stop, signal.default_int_handler)
    with one_site(flags).publisher() as publisher, canary_view(out) as show:
        if job_id is None:
            found = run_canary(publisher, on_change=show)
        else:
            found = run_live_canary(publisher, job_id, on_change=show)
    for path, render in ((junit, found.to_junit), (report, found.to_html)):
        if path:
            path.write_text(render(), encoding="utf-8")
    out.say(f"\n{found.summary}", verdict=found.verdict, summary=found.summary)
    return 0 if found.passed else 1


@command()
def doctor(flags: Flags, out: Output) -> int:
    """Say what this site supports, and how to fix what it lacks. It writes nothing."""
    from pressonce.cli.settings import one_site

    with one_site(flags).publisher() as publisher:
        found = list(_diagnoses(publisher))
    for each in found:
        fix = f"\n{'':23}Fix: {each.fix}" if each.fix else ""
        out.say(f"{each.state:<9}{each.topic:<14}{each.detail}{fix}", **each._asdict())
    return int(any(each.state == "problem" for each in found))


def _diagnoses(publisher: "Publisher") -> Iterator["Diagnosis"]:
    from pressonce.destinations.protocol import Diagnosis

    try:
        yield from publisher.destination.diagnose()
    except PressonceError as error:
        yield Diagnosis("Site", "problem", str(error))
    try:
        states = [record.state for record in publisher.ledger.having(state=["unfinished", "held"])]
    except PressonceError as error:
        yield Diagnosis("Ledger", "problem", str(error))
        return
    detail = f"{publisher.ledger.store.name}: {states.count('unfinished')} unfinished, {states.count('held')} held"
    yield Diagnosis(
        "Ledger", "warning" if states else "ok", detail, "Run `pressonce status`." if states else ""
    )
