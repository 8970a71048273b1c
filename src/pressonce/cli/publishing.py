"""The commands publish, set-status, find and recover."""

from pathlib import Path
from typing import Annotated, cast

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.inputs import AuthorOption, ExcludeOption, IdColumnOption
from pressonce.cli.output import Output, check_writable, exit_code
from pressonce.errors import InvalidInput, PressonceError
lazy from pressonce.cli.batch_view import BatchView, receipts_csv, summary
lazy from pressonce.cli.refused_input import RefusedInput
lazy from pressonce.cli.settings import chosen_sites, hosts_to_fetch_from, one_site, run_liquid
lazy from pressonce.engine.options import IfChanged
lazy from pressonce.guards import slot_id
lazy from pressonce.model.change import NewStatus, StatusRequest
lazy from pressonce.model.key import identify
lazy from pressonce.sources import read_batch
lazy from pressonce.sources.dates import read_date, read_zone

RevisionOption = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, help="Your number for this change. A lower one is late."),
]


@command()
def publish(
    flags: Flags,
    out: Output,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files or folders; - is standard input.")
    ],
    job_id: Annotated[str | None, typer.Option(help="Your own name for the work.")] = None,
    status: Annotated[
        str | None, typer.Option(help="publish, draft, pending, private or future.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Change the post if the input has changed.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="With --update: overwrite a person's changes.")
    ] = False,
    revision: RevisionOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and write nothing.")
    ] = False,
    allow_repeat: Annotated[
        bool, typer.Option("--allow-repeat", help="Pass over the repeat guard.")
    ] = False,
    slot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Make the job id from this schedule.")
    ] = None,
    scheduled_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the slot was due.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="markdown, html, jsonl or csv.  [default: by name]")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="For dates with no offset.  [default: the site's]")
    ] = None,
    receipts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results as CSV.")
    ] = None,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Publish the rest if some files are refused.")
    ] = False,
    exclude: ExcludeOption = None,
    author: AuthorOption = None,
    id_column: IdColumnOption = None,
) -> int:
    """Publish each job once, or adopt the post that it already has."""
    if force and not update:
        raise InvalidInput("--force only has a meaning with --update.")
    check_writable(receipts)
    if receipts and receipts.resolve() in [path.resolve() for path in paths]:
        raise InvalidInput(f"--receipts would overwrite {receipts}, which is the input.")
    if slot or scheduled_at:
        job_id = _slot_id(job_id, slot, scheduled_at, timezone)
    sites = chosen_sites(flags, near=paths[0])
    batch = read_batch(
        paths,
        job_id=job_id,
        status=status,
        timezone=timezone,
        format=format,
        revision=revision,
        fetch_images_from=hosts_to_fetch_from(sites),
        exclude=exclude or (),
        author=author,
        id_column=id_column,
        runs_liquid=run_liquid(sites),
    )
    refused = RefusedInput(batch, sites)
    if not keep_going:
        refused.stop("Correct them, leave files out with --exclude, or pass --keep-going.")
    jobs = batch.jobs
    job_ids = [job.job_id for job in jobs]
    views = [BatchView(out, jobs, site.name) for site in sites]
    # A wrong setting for the last site is reported before the first is written to.
    publishers = [
        site.publisher(on_event=view.on_event) for site, view in zip(sites, views, strict=True)
    ]
    for publisher in publishers:
        batch.check_job_ids(publisher)
    if_changed = _if_changed(update=update, force=force)

    def report() -> int:
        rows = []
        for site, publisher, view in zip(sites, publishers, views, strict=True):
            name = site.name or publisher.destination.address
            refused.show_results(out, site.name)
            rows += [(name, result) for result in (*view.results, *refused.at(site.name))]
        results = [result for _, result in rows]
        refused.show_causes(out)
        if len(results) > 1:
            out.warn(summary(results))
        if batch.note:
            out.warn(batch.note)
        if receipts and not out.save(receipts, receipts_csv(rows)):
            return 1
        return exit_code(results)

    try:
        for publisher, view in zip(publishers, views, strict=True):
            with view.progress(), publisher:
                if not jobs:
                    continue
                if dry_run:
                    plans = publisher.preview(
                        jobs, if_changed=if_changed, allow_repeat=allow_repeat
                    )
                    for job_id, plan in zip(job_ids, plans, strict=True):
                        view.add(job_id, plan)
                else:
                    publisher.publish_many(jobs, if_changed=if_changed, allow_repeat=allow_repeat)
        return report()
    except KeyboardInterrupt:
        for view in views:
            view.cut_short()
        report()
        raise


def _if_changed(*, update: bool, force: bool) -> IfChanged:
    if force:
        return "force"
    if update:
        return "update"
    return "conflict"


def _slot_id(
    job_id: str | None, slot: str | None, scheduled_at: str | None, timezone: str | None
) -> str:
    if job_id is not None or not (slot and scheduled_at):
        raise InvalidInput("--slot and --scheduled-at go together, in place of --job-id.")
    zone = read_zone(timezone) if timezone else None
    return slot_id(slot, read_date(scheduled_at, zone))


@command()
def set_status(
    flags: Flags,
    out: Output,
    job: Annotated[str, typer.Argument(metavar="JOB_ID_OR_KEY")],
    status: Annotated[
        str, typer.Argument(help="publish, draft, pending, private, future or trash.")
    ],
    date: Annotated[
        str | None, typer.Option(metavar="TIME", help="With an offset. future needs one.")
    ] = None,
    revision: RevisionOption = None,
) -> int:
    """Approve, schedule, take down, trash or put back a job's post.
    Nothing else of it is touched.
    """
    job_id, key = identify(job)
    when = None if date is None else read_date(date)
    if when and not when.tzinfo:
        raise InvalidInput("--date needs an offset, as in 2031-03-09T14:00:00+01:00.")
    asked = StatusRequest(status=cast("NewStatus", status), date=when, revision=revision)
    sites = chosen_sites(flags)
    # A wrong setting for the last site is reported before the first is written to.
    publishers = [site.publisher() for site in sites]
    results: list[object] = []
    for site, publisher in zip(sites, publishers, strict=True):
        with publisher:
            try:
                results.append(
                    publisher.set_status(job, asked.status, date=asked.date, revision=revision)
                )
            except PressonceError as error:  # one failing site stops no other
                results.append(error.about(job_id=job_id, key=key))
        out.result(results[-1], site.name)
    return exit_code(results)


@command()
def find(
    flags: Flags,
    out: Output,
    jobs: Annotated[list[str], typer.Argument(metavar="JOB_ID_OR_KEY...")],
) -> int:
    """Ask the site where each job's post is. It needs no ledger and writes nothing."""
    with one_site(flags).publisher() as publisher:
        results = publisher.find_many(jobs)
    for result in results:
        out.result(result)
    if any(result.outcome == "absent" for result in results):
        return 1
    return exit_code(results)


@command()
def recover(flags: Flags, out: Output) -> int:
    """Look up every unfinished job, and record those that have a post.
    It never creates or promotes.
    """
    with one_site(flags).publisher() as publisher:
        results = publisher.recover()
    for result in results:
        out.result(result)
    if not results:
        out.say("No job is unfinished.")
    return exit_code(results)
