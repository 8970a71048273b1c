"""The commands canary and doctor."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.output import Output, check_writable
from pressonce.errors import InvalidInput, PressonceError
lazy from pressonce.canary import run_canary, run_live_canary
lazy from pressonce.cli.canary_view import canary_view
lazy from pressonce.cli.settings import one_site
lazy from pressonce.destinations.protocol import Diagnosis
lazy from pressonce.publisher import Publisher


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
    """Prove on this site, with real crashes and races, that a job makes one post.
    By default nothing is public.
    """
    if live != (job_id is not None):
        raise InvalidInput(
            "--live and --job-id go together: the id is what keeps a live canary to one post."
        )
    check_writable(junit, report)
    with one_site(flags).publisher() as publisher, canary_view(out) as show:
        if job_id is None:
            proof = run_canary(publisher, on_change=show)
        else:
            proof = run_live_canary(publisher, job_id, on_change=show)
    out.say(f"\n{proof.summary}", verdict=proof.verdict, summary=proof.summary)
    saved = []
    if junit:
        saved.append(out.save(junit, proof.to_junit()))
    if report:
        saved.append(out.save(report, proof.to_html()))
    return 0 if proof.passed and all(saved) else 1


@command()
def doctor(flags: Flags, out: Output) -> int:
    """Say what this site supports, and how to fix what it lacks.
    It writes nothing to the site, and keeps what it learns in the ledger.
    """
    with one_site(flags).publisher() as publisher:
        diagnoses = list(_diagnoses(publisher))
    for diagnosis in diagnoses:
        text = f"{diagnosis.state:<9}{diagnosis.topic:<14}{diagnosis.detail}"
        if diagnosis.fix:
            text += f"\n{'':23}Fix: {diagnosis.fix}"
        out.say(text, **diagnosis._asdict())
    has_problem = any(diagnosis.state == "problem" for diagnosis in diagnoses)
    return 1 if has_problem else 0


def _diagnoses(publisher: Publisher) -> Iterator[Diagnosis]:
    try:
        yield from publisher.destination.diagnose()
    except PressonceError as error:
        yield Diagnosis("Site", "problem", str(error))
    try:
        states = [record.state for record in publisher.ledger.having(state=["unfinished", "held"])]
    except PressonceError as error:
        yield Diagnosis("Ledger", "problem", str(error))
        return
    counts = f"{states.count('unfinished')} unfinished, {states.count('held')} held"
    detail = f"{publisher.ledger.store.name}: {counts}"
    if states:
        yield Diagnosis("Ledger", "warning", detail, "Run `pressonce status`.")
    else:
        yield Diagnosis("Ledger", "ok", detail)
