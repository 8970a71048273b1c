"""The commands list and adopt."""

from pathlib import Path
from typing import Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.inputs import AuthorOption, ExcludeOption, IdColumnOption
from pressonce.cli.output import Output, as_record, check_writable, exit_code
from pressonce.errors import PressonceError
lazy from pressonce.cli.batch_view import receipts_csv, summary
lazy from pressonce.cli.refused_input import RefusedInput
lazy from pressonce.cli.settings import chosen_sites, run_liquid
lazy from pressonce.sources import read_batch
lazy from pressonce.sources.dates import read_date
lazy from pressonce.upkeep.adoption import Match


@command()
def list_(
    flags: Flags,
    out: Output,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only jobs that have changed since then.")
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Ask the site, and record what it shows.")
    ] = False,
    receipts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the list as CSV.")
    ] = None,
) -> int:
    """Show each job's post, with its URL and status."""
    check_writable(receipts)
    start = None if since is None else read_date(since)
    rows: list[tuple[str, object]] = []
    for site in chosen_sites(flags):
        name = site.name or ""
        results: list[object] = []
        try:
            with site.publisher() as publisher:
                name = name or publisher.destination.address
                results += publisher.receipts(since=start, refresh=refresh)
        except PressonceError as error:  # one site's trouble stops no other
            results.append(error.saying(f"Nothing is listed for {name}.") if name else error)
        if not results:
            out.say(f"No job to list for {name}.")
        for result in results:
            out.result(result, site.name)
            rows.append((name, result))
    if receipts and not out.save(receipts, receipts_csv(rows)):
        return 1
    return exit_code(result for _, result in rows)


@command()
def adopt(
    flags: Flags,
    out: Output,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files or folders; - is standard input.")
    ],
    apply: Annotated[bool, typer.Option("--apply", help="Stamp the sure matches.")] = False,
    job_id: Annotated[str | None, typer.Option(help="As for publish.")] = None,
    status: Annotated[str | None, typer.Option(help="As for publish.")] = None,
    format: Annotated[str | None, typer.Option(help="As for publish.")] = None,
    timezone: Annotated[str | None, typer.Option(help="As for publish.")] = None,
    exclude: ExcludeOption = None,
    author: AuthorOption = None,
    id_column: IdColumnOption = None,
) -> int:
    """Match jobs to the posts that an older script made, and take those over."""
    sites = chosen_sites(flags, near=paths[0])
    batch = read_batch(
        paths,
        job_id=job_id,
        status=status,
        timezone=timezone,
        format=format,
        exclude=exclude or (),
        author=author,
        id_column=id_column,
        runs_liquid=run_liquid(sites),
    )
    refused = RefusedInput(batch, sites)
    refused.stop("Correct them, or leave files out with --exclude.")
    jobs = batch.jobs
    # A wrong setting for the last site is reported before the first is written to.
    publishers = [site.publisher() for site in sites]
    results: list[object] = []
    for site, publisher in zip(sites, publishers, strict=True):
        found: list[object] = []
        try:
            with publisher:
                found += publisher.adopt(jobs, apply=apply)
        except PressonceError as error:  # one site's trouble stops no other
            found += [error.about(job_id=job.job_id) for job in jobs]
        for result in found:
            _say_match(out, result, site.name)
        refused.show_results(out, site.name)
        results += [*found, *refused.at(site.name)]
    if len(results) > 1:
        out.warn(summary(results))
    if any(getattr(result, "outcome", "") == "matched" for result in results):
        out.say("Nothing was changed. --apply takes over the matched posts.")
    if batch.note:
        out.warn(batch.note)
    return exit_code(results)


def _say_match(out: Output, result: object, site: str | None) -> None:
    if not isinstance(result, Match):
        out.result(result, site)
    elif out.as_json:
        record = as_record(result) | {"reason": result.reason, "candidates": result.candidates}
        if site:
            record["site"] = site
        out.say("", **record)
    else:
        out.result(result, site)
        out.say(f"  {result.reason}")
