"""The live canary: one job, one public post, one receipt."""

from collections import defaultdict

from pressonce.canary.results import Check, Report
from pressonce.canary.trial import (
    NOT_LISTED,
    Disproved,
    Listener,
    Trial,
    Undecided,
    copies_of,
    refuse_if_alarmed,
    refuse_one_shot,
)
from pressonce.content.marker import read_markers, still_shown
from pressonce.destinations.capabilities import Drafts, Listing, require
from pressonce.destinations.protocol import Query, Session
from pressonce.errors import PressonceError
from pressonce.ledger import Change
from pressonce.model.article import Article, Job
from pressonce.model.copy import Copy
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt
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
    """Publish one public post under `job_id`, or verify the one that it has. The post stays.

    Returns the report, in which a failed check is not raised. `on_change` gets the report
    whenever a check starts or ends.

    Raises, before any post is written: `InvalidInput` for a bad id, `Refused` where the writer
    guard forbids writing, `Held` if a canary is live twice, and `Failed` or `Deferred` if the
    site cannot be read or its adapter lacks a method that the canary needs.
    """
    key = key_for(job_id)
    refuse_one_shot(publisher.destination)
    destination = publisher.destination.without_notifications()
    # The job id may name a client, so the post shows only part of its key.
    html = f"<p>Check {key[-8:]} tests that automated publishing makes one post for one job.</p>"
    job = Job(job_id, Article(title=f"{CANARY_TITLE} {key[-8:]}", html=html))
    publisher.check_writer()
    _hold_duplicates(publisher)
    refuse_if_alarmed(publisher)
    promises = dict(_PROMISES)
    if publisher.options.marker == "hidden":
        promises["public"] = "Readers get the post, and see no marker"
    report = Report(destination.address, [Check(*pair) for pair in promises.items()], is_live=True)
    trial = Trial(destination, report, on_change, publisher.options)
    session = destination.open(writing=True)
    require(session, Listing)
    if destination.kind == "staged":
        require(session, Drafts)

    with trial.check("publish") as check:
        receipt = _crash_and_retry(trial, check, publisher, session, job)
    if check.state == "pass":
        with trial.check("once") as check:
            post = _only_copy(publisher, session, job, receipt)
            check.detail = f"post {receipt.post_id}"
    if check.state == "pass":
        with trial.check("public") as check:
            page = session.as_public(post)
            if page is None:
                raise Undecided(f"{receipt.url} is on another host, and was not fetched.")
            _check_page(trial, page, key, receipt)
            check.detail = "fetched with no login"
        with trial.check("receipt") as check:
            recorded = publisher.receipt(job_id)
            if not recorded or recorded.post_id != receipt.post_id:
                raise Disproved("The ledger does not name the post.")
            check.detail = f"post {receipt.post_id}"
    trial.close()
    return report


def _crash_and_retry(
    trial: Trial, check: Check, publisher: Publisher, session: Session, job: Job
) -> Receipt:
    """Kill a worker once its post is live, then retry. A job that has a post is only retried."""
    ledger = publisher.ledger.location
    grace = publisher.options.timing.grace
    query = Query(key_for(job.job_id), job.article)
    is_new = not publisher.receipt(job.job_id) and not copies_of(session, query)
    if is_new:
        trial.crash(check, job, ledger, grace, "after_final")
    result = trial.publish(check, "retry", job, ledger, grace)
    if isinstance(result, PressonceError):
        raise result
    if is_new:
        check.detail = f"the retry {result.outcome} {result.url}"
    else:
        check.detail = f"{result.url} was there; nothing sent"
    return result


def _check_page(trial: Trial, page: str, key: str, receipt: Receipt) -> None:
    """Raise `Disproved` unless the page has the post, with its marker as the user asked."""
    if key[-8:] not in page:
        raise Disproved(f"A reader of {receipt.url} does not get the post.")
    if trial.hides_marker:
        # The page may hold it unseen, or not at all.
        if still_shown(page, key):
            raise Disproved(f"A reader of {receipt.url} sees the marker, which is to be hidden.")
    elif "marker" in trial.destination.stamps:
        keys = [marker.key for marker in read_markers(page)]
        if key not in keys:
            raise Disproved(f"A reader of {receipt.url} does not get the post with its marker.")


def _only_copy(publisher: Publisher, session: Session, job: Job, receipt: Receipt) -> Copy:
    alarm = _hold_duplicates(publisher)
    if alarm:
        raise Disproved(alarm)
    for post in require(session, Listing).recent(job.article.title):
        if post.id == receipt.post_id:
            return post
    raise Undecided(NOT_LISTED)


def _hold_duplicates(publisher: Publisher) -> str:
    """Hold every live canary that is public twice. Return the alarm, which is empty if none is."""
    listing = require(publisher.destination.open(writing=False), Listing)
    listed = [*listing.recent(), *listing.recent(CANARY_TITLE)]
    by_id = {post.id: post for post in listed}
    by_title = defaultdict(list)
    for post in by_id.values():
        if post.title.startswith(CANARY_TITLE) and post.status == "publish":
            by_title[post.title].append(post)

    alarms = {}
    for title, posts in by_title.items():
        if len(posts) > 1:
            # A copy that lost its stamps has an empty key, and they all may have.
            key = max(post.key for post in posts) or key_for(title)
            ids = ", ".join(sorted(post.id for post in posts))
            alarms[key] = f"A canary is live {len(posts)} times, as posts {ids}."

    def edit(change: Change) -> None:
        for key, alarm in alarms.items():
            change[key].state = "held"
            change[key].alarm = alarm
            change.save(change[key], "held", alarm)

    if alarms:
        publisher.ledger.change(alarms, edit)
    return " ".join(alarms.values())
