"""The commands status, settle, reconcile, reap and calibrate."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.output import Output, exit_code
lazy from pressonce.cli.settings import one_site
lazy from pressonce.ledger import Record
lazy from pressonce.model.key import identify
lazy from pressonce.publisher import Publisher
lazy from pressonce.upkeep.reap import Surplus

_ADVICE = {
    "held": "Look at the site, then run `pressonce settle JOB` with --post, --retry or --drop.",
    "stuck": "Unfinished for a day. Fix the cause and publish again, or `pressonce settle JOB`.",
    "unfinished": "Run `pressonce recover`, or let the job run again.",
    "overdue": "The site's cron is not running. Mend that, and the post goes live by itself.",
    "duplicate": "Run `pressonce reap`.",
}


def _publisher(flags: Flags) -> Publisher:
    return one_site(flags).publisher()


@command()
def status(
    flags: Flags,
    out: Output,
    job: Annotated[str | None, typer.Argument(help="Show its history.")] = None,
) -> int:
    """Say whether a person is needed: exit 3 if so."""
    with _publisher(flags) as publisher:
        if job is not None:
            return _history(publisher, job, out)
        health = publisher.status()
    stuck_keys = {record.key for record in health.stuck}
    groups = {
        "held": health.held,
        "stuck": health.stuck,
        "unfinished": [record for record in health.unfinished if record.key not in stuck_keys],
        "overdue": health.overdue,
        "duplicate": health.with_duplicates,
    }
    for state, records in groups.items():
        for record in records:
            _say_job(out, state, record)
        if records:
            out.say(f"  {_ADVICE[state]}")
    counts = {
        "done": health.done,
        "unfinished": len(health.unfinished),
        "held": len(health.held),
        "overdue": len(health.overdue),
        "duplicates_detected": health.duplicates_detected,
        "duplicates_removed": health.duplicates_removed,
    }
    line = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())
    out.say(f"{line}.", needs_a_person=health.needs_a_person, stuck=len(health.stuck), **counts)
    return 3 if health.needs_a_person else 0


def _say_job(out: Output, state: str, record: Record) -> None:
    post_id = record.receipt.post_id if record.receipt else None
    url = record.receipt.url if record.receipt else None
    note = record.alarm or record.note
    line = "  ".join(filter(None, [f"{state:<10}", record.job_id or record.key, url, note]))
    facts = {"job_id": record.job_id, "key": record.key, "post_id": post_id, "url": url}
    # For a program, a stuck job is one of the unfinished, as it is in the counts.
    is_stuck = state == "stuck"
    out.say(line, state="unfinished" if is_stuck else state, is_stuck=is_stuck, note=note, **facts)


def _history(publisher: Publisher, job: str, out: Output) -> int:
    events = publisher.history(job)
    if not events:
        out.warn(f"The ledger has nothing on {job!r}. `pressonce find` asks the site.")
        return 1
    for event in events:
        at = datetime.fromtimestamp(event.at, UTC).isoformat(timespec="seconds")
        out.say(
            f"{at}  {event.name:<10}{event.detail}".rstrip(),
            at=at,
            event=event.name,
            detail=event.detail,
        )
    _, key = identify(job)
    is_held = any(record.key == key for record in publisher.held())
    return 3 if is_held else 0


@command()
def settle(
    flags: Flags,
    out: Output,
    job: Annotated[str, typer.Argument(metavar="JOB_ID_OR_KEY")],
    post: Annotated[
        str | None, typer.Option(metavar="ID_OR_URL", help="This post is the job's.")
    ] = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="It has no post, and may be published again.")
    ] = False,
    drop: Annotated[bool, typer.Option("--drop", help="It is not to be published.")] = False,
) -> int:
    """Record a person's verdict on a job."""
    with _publisher(flags) as publisher:
        receipt = publisher.settle(job, post=post, retry=retry, drop=drop)
    if receipt:
        out.result(receipt)
    elif retry:
        out.say(f"The job {job} may be published again.", job=job, verdict="retry")
    else:
        out.say(f"The job {job} is dropped.", job=job, verdict="drop")
    return 0


@command()
def reconcile(flags: Flags, out: Output) -> int:
    """Add the site's keyed posts to the ledger, and note duplicates.
    It can rebuild a lost ledger.
    """
    with _publisher(flags) as publisher:
        done = publisher.reconcile()
    out.say(
        f"{done.jobs} jobs on the site, {done.added} new to the ledger, "
        f"{done.duplicates} duplicates.",
        **done._asdict(),
    )
    return 0


@command()
def reap(
    flags: Flags,
    out: Output,
    apply: Annotated[
        bool, typer.Option("--apply", help="Trash the duplicates, and delete our abandoned drafts.")
    ] = False,
) -> int:
    """Show duplicates, edited clones and abandoned drafts."""
    with _publisher(flags) as publisher:
        found = publisher.reap(apply=apply)
    for surplus in found:
        out.say(_describe(surplus), **surplus._asdict())
    if not found:
        out.say("No duplicate and no abandoned draft.")
    elif not apply and any(surplus.kind != "clone" for surplus in found):
        out.say("Nothing was changed. --apply removes all but the clones.")
    return exit_code(surplus.error for surplus in found)


def _describe(surplus: Surplus) -> str:
    if surplus.is_removed:
        fate = "removed"
    elif surplus.error:
        fate = f"not removed: {surplus.error}"
    else:
        fate = "left"
    line = f"{surplus.kind}: post {surplus.post_id} ({surplus.url}), {fate}"
    if surplus.kept_id:
        line += f"; post {surplus.kept_id} is kept"
    return line


@command()
def calibrate(flags: Flags, out: Output) -> int:
    """Show how the site's recent posts score against each other, to choose a repeat policy."""
    with _publisher(flags) as publisher:
        found = publisher.calibrate()
    for score, one, other in found.pairs[:10]:
        line = f'{score:>4.0%}  {one.id} "{one.title[:40]}" and {other.id} "{other.title[:40]}"'
        out.say(line, similarity=round(score, 3), post_ids=[one.id, other.id])
    scores = [score for score, _, _ in found.pairs]
    median = scores[len(scores) // 2] if scores else 0.0
    threshold = found.suggested_threshold
    if threshold:
        advice = f"{threshold:.2f} is clear of every pair that is not the same"
    else:
        advice = "too few posts to choose one"
    out.say(
        f"Of {found.posts} posts, the policy title-and-opening would have refused "
        f"{found.same_title_and_opening}, and the policy title {found.same_title}.\n"
        f"Opening lines: the median pair scores {median:.0%}. Threshold: {advice}.",
        posts=found.posts,
        same_title=found.same_title,
        same_title_and_opening=found.same_title_and_opening,
        median=round(median, 3),
        suggested_threshold=threshold,
    )
    return 0
