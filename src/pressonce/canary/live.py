"""The live canary: one job, one public post, one receipt."""

from __future__ import annotations

from collections import defaultdict

from pressonce.canary.results import Check, Report
from pressonce.canary.trial import Disproved, Listener, Trial, Undecided, refuse_if_alarmed
from pressonce.content.marker import read_markers
from pressonce.destinations.capabilities import Listing, require
from pressonce.destinations.protocol import Query
from pressonce.errors import PressonceError
from pressonce.ledger import Change
from pressonce.model.article import Article, Job
from pressonce.model.key import key_for
from pressonce.publisher import Publisher

CANARY_TITLE = "pressonce live canary"
_PROMISES = {
    "publish": "A worker dies after the site's success, and the retry adopts",
    "once": "The site holds it once",
    "public": "Readers get the post, with its marker",
    "receipt": "The ledger has its receipt",
}


def run_live_canary(
    publisher: Publisher, job_id: str, *, on_change: Listener | None = None
) -> Report:
    """Publish one public post under `job_id`, or verify the one that it has. The post stays."""
    key, destination, grace = (
        key_for(job_id),
        publisher.destination.without_notifications(),
        publisher.options.timing.grace,
    )
    # The job id may name a client, so the post shows only part of its key.
    html = f"<p>Check {key[-8:]} tests that automated publishing makes one post for one job.</p>"
    job = Job(job_id, Article(title=f"{CANARY_TITLE} {key[-8:]}", html=html))
    publisher.check_writer()
    _raise_alarm_for_twins(publisher)
    refuse_if_alarmed(publisher)
    report = Report(destination.address, [Check(*pair) for pair in _PROMISES.items()], is_live=True)
    trial, session = (
        Trial(destination, report, on_change, publisher.options.label),
        destination.open(writing=True),
    )

    with trial.check("publish") as check:
        is_new = (
            not publisher.receipt(job_id) and not session.look([Query(key, job.article)])[0].copies
        )
        if is_new:
            trial.crash(check, job, publisher.ledger.location, grace, "after_final")
        receipt = trial.publish(check, "retry", job, publisher.ledger.location, grace)
        if isinstance(receipt, PressonceError):
            raise receipt
        check.detail = (
            f"the retry {receipt.outcome} {receipt.url}"
            if is_new
            else f"{receipt.url} was there; nothing sent"
        )
    if check.state == "pass":
        with trial.check("once") as check:
            if twins := _raise_alarm_for_twins(publisher):
                raise Disproved(twins)
            posts = [
                post
                for post in require(session, Listing).recent(job.article.title)
                if post.id == receipt.post_id
            ]
            if not posts:
                raise Undecided(
                    "The site's listing does not show the post, so its copies could not be counted."
                )
            check.detail = f"post {receipt.post_id}"
    if check.state == "pass":
        with trial.check("public") as check:
            if (page := session.as_public(posts[0])) is None:
                raise Undecided(f"{receipt.url} is on another host, and was not fetched.")
            is_marked = (
                key in [marker.key for marker in read_markers(page)]
                or "marker" not in destination.stamps
            )
            if not (is_marked and key[-8:] in page):
                raise Disproved(f"A reader of {receipt.url} does not get the post with its marker.")
            check.detail = "fetched with no login"
        with trial.check("receipt") as check:
            if getattr(publisher.receipt(job_id), "post_id", None) != receipt.post_id:
                raise Disproved("The ledger does not name the post.")
            check.detail = f"post {receipt.post_id}"
    trial.close("Not run, as an earlier step did not pass.")
    return report


def _raise_alarm_for_twins(publisher: Publisher) -> str:
    """Hold every live canary that is public twice, and say so."""
    session = publisher.destination.open(writing=False)
    by_title = defaultdict(list)
    for post in {
        post.id: post
        for post in (
            *require(session, Listing).recent(),
            *require(session, Listing).recent(CANARY_TITLE),
        )
    }.values():
        if post.title.startswith(CANARY_TITLE) and post.status == "publish":
            by_title[post.title].append(post)
    alarms = {
        max(post.key for post in posts) or key_for(title): (
            f"A canary is live {len(posts)} times, as posts {', '.join(sorted(post.id for post in posts))}."
        )
        for title, posts in by_title.items()
        if len(posts) > 1
    }

    def edit(change: Change) -> None:
        for key, alarm in alarms.items():
            change[key].state, change[key].alarm = "held", alarm
            change.save(change[key], "held", alarm)

    if alarms:
        publisher.ledger.change(alarms, edit)
    return " ".join(alarms.values())
