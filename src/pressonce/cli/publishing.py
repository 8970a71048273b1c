"""The commands publish, find and recover."""

from pathlib import Path
from typing import Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.output import Output, exit_code


@command()
def publish(
    flags: Flags,
    out: Output,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Markdown or HTML files.")],
    job_id: Annotated[str | None, typer.Option(help="Your own name for the work.")] = None,
    status: Annotated[str | None, typer.Option(help="publish, draft, pending, private or future.")] = None,
) -> int:
    """Publish each job once, or adopt the post that it already has."""
    from pressonce.cli.settings import one_site
    from pressonce.sources import read_document

    jobs = [read_document(path, job_id=job_id, status=status) for path in paths]
    with one_site(flags).publisher() as publisher:
        results = publisher.publish_many(jobs)
    for result in results:
        out.result(result)
    return exit_code(results)


@command()
def find(flags: Flags, out: Output, jobs: Annotated[list[str], typer.Argument(metavar="JOB_ID_OR_KEY...")]) -> int:
    """Ask the site where each job's post is. It needs no ledger and writes nothing."""
    from pressonce.cli.settings import one_site

    with one_site(flags).publisher() as publisher:
        results = publisher.find_many(jobs)
    for result in results:
        out.result(result)
    return 1 if any(result.outcome == "absent" for result in results) else exit_code(results)


@command()
def recover(flags: Flags, out: Output) -> int:
    """Look up every unfinished job, and record those that have a post. It never creates or promotes."""
    from pressonce.cli.settings import one_site

    with one_site(flags).publisher() as publisher:
        results = publisher.recover()
    for result in results:
        out.result(result)
    if not results:
        out.say("No job is unfinished.")
    return exit_code(results)
