"""The default canary. Nothing it makes is public, and it takes all of it away again."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pressonce.canary.basics import check_basics
from pressonce.canary.posts import CanaryPosts
from pressonce.canary.results import Check, Report
from pressonce.canary.scenarios import RACERS, Scenarios
from pressonce.canary.trial import (
    Listener,
    Trial,
    has_capability,
    refuse_if_alarmed,
    refuse_one_shot,
)
from pressonce.destinations.capabilities import Drafts, Listing, Removal, Updates, require
from pressonce.destinations.protocol import Destination
from pressonce.errors import InvalidInput
from pressonce.publisher import Publisher

_PROMISES = {
    "marker": "The marker survives saving",
    "draft": "A lookup sees drafts",
    "metadata": "The metadata stamp holds",
    "routes": "Each route goes miss, write, hit",
    "scheduled": "A lookup sees scheduled posts",
    "killed staged": "A worker is killed after staging",
    "killed final": "A worker is killed before its receipt",
    "lost reply": "A reply is lost",
    "lost ledger": "The ledger is lost",
    "race": f"{RACERS} writers race",
    "late": "A late redelivery undoes nothing",
    "trash": "A lookup sees removed posts",
    "deleted": "A deleted post is not re-armed",
    "cleanup": "Nothing is left behind",
}


def run_canary(publisher: Publisher, *, on_change: Listener | None = None) -> Report:
    """Try `publisher`'s destination with real crashes and races. Its ledger gains no job.

    Returns the report, in which a failed check is not raised. `on_change` gets the report
    whenever a check starts or ends.

    Raises, before any write: `InvalidInput` if every post there is public, `Refused` where the
    writer guard forbids writing, `Held` if a live canary's alarm is not settled, and `Failed` if
    the adapter lacks a method that the canary needs.
    """
    destination = publisher.destination
    refuse_one_shot(destination)
    if not destination.quiet_statuses:
        raise InvalidInput(
            f"Every post on {destination.address} is public, so only a --live canary can run there."
        )
    publisher.check_writer()
    refuse_if_alarmed(publisher)
    _require_capabilities(destination)

    promises = dict(_PROMISES)
    if "future" not in destination.quiet_statuses:
        del promises["scheduled"]
    if not has_capability(destination, Updates):
        del promises["late"]
    checks = [Check(name, promise) for name, promise in promises.items()]
    report = Report(destination.address, checks)
    trial = Trial(destination, report, on_change, publisher.options)
    with tempfile.TemporaryDirectory(prefix="pressonce-canary-") as folder:
        _run_checks(trial, Path(folder))
    return report


def _require_capabilities(destination: Destination) -> None:
    """Fail now, as a canary that cannot list or delete its posts would leave them behind."""
    session = destination.open(writing=True)
    require(session, Drafts)
    require(session, Listing)
    require(session, Removal)


def _run_checks(trial: Trial, folder: Path) -> None:
    posts = CanaryPosts(trial)
    pool = ThreadPoolExecutor(3)
    try:
        grace = check_basics(trial, posts)
        if grace is not None:
            scenarios = Scenarios(trial, posts, folder, grace)
            futures = [pool.submit(scenario) for scenario in scenarios.all()]
            for future in futures:
                future.result()
            if has_capability(trial.destination, Updates):
                # Alone: on a site that paces writes, its many would outlast the others' grace.
                pool.submit(scenarios.late_redelivery).result()
    finally:
        # Writes that are under way are left to land, so that the cleanup finds them.
        trial.stopping.set()
        pool.shutdown(cancel_futures=True)
        posts.clean_up()
        trial.close()
