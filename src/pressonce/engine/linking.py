"""Links between posts: a post goes after those that it links to, and so has their URLs.

In a circle or a long chain that cannot be. There the destination gives a URL in advance, which is
checked once the post is live. A link with no live post to lead to becomes its text, and a warning.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from pressonce._util.batches import caught
from pressonce._util.deadline import within
from pressonce.content.links import Address
from pressonce.destinations.protocol import Destination
from pressonce.engine.early_links import EarlyLink, EarlyLinks
from pressonce.engine.preview import Planned
from pressonce.errors import Deferred, PressonceError, Staged
from pressonce.ledger import Ledger
from pressonce.model.article import Job, is_dated_after
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt, Result

_MOST_LEVELS = 4  # each is a round of lookups and writes


class _Target(NamedTuple):
    """A job's post, as a link needs it: a URL, or else why it has none."""

    url: str | None = None
    why_not: str = ""
    is_in_advance: bool = False
    delay: PressonceError | None = None
    """It may have a URL on the next try, so what links to it waits."""


class Steps(NamedTuple):
    """What `Linking` asks of its publisher. Each answers in the order of the jobs."""

    publish: Callable[[Sequence[Job]], Sequence[Result]]
    preview: Callable[[Sequence[Job]], Sequence[Result | Planned]]
    find: Callable[[Sequence[str]], Sequence[object]]
    give_up: Callable[[Job, PressonceError], Result]


class Linking:
    """One call's jobs, and what is known so far of the posts that they link to.

    Jobs with no links cost no request, and no reading of the ledger.
    """

    def __init__(
        self,
        jobs: Sequence[Job],
        destination: Destination,
        ledger: Ledger,
        steps: Steps,
        early_links: EarlyLinks,
        timeout: float,
    ) -> None:
        self._destination = destination
        self._steps = steps
        self._early_links = early_links
        self._timeout = timeout
        self._unpublished = {key_for(job.job_id): job for job in jobs}
        self._targets: dict[str, _Target] = {}
        self._recorded: dict[str, Receipt] = {}
        if any(job.article.links for job in jobs):
            keys = {key for job in jobs for key in _linked_keys(job)} | set(self._unpublished)
            records = ledger.records(list(keys))
            self._recorded = {key: each.receipt for key, each in records.items() if each.receipt}

    def publish(self, jobs: Sequence[Job]) -> list[Result]:
        """Publish some of the call's jobs, level by level. Return the results in their order."""
        results: dict[int, Result] = {}
        to_write = [job for job in jobs if job.article.links and not self._is_unchanged(job)]
        self._find_earlier_posts(to_write)
        for level in _levels(jobs, to_write):
            self._foresee([jobs[position] for position in level])
            ready = {}
            for position in level:
                linked = self._with_urls(jobs[position])
                if isinstance(linked, PressonceError):
                    results[position] = self._steps.give_up(jobs[position], linked)
                else:
                    ready[position] = linked
            if ready:
                results.update(zip(ready, self._steps.publish(list(ready.values())), strict=True))
            for position in level:
                self.note(jobs[position], results[position])
        return [results[position] for position in range(len(jobs))]

    def note(self, job: Job, result: Result) -> None:
        """Take note of how a job ended, for those that link to it."""
        key = key_for(job.job_id)
        self._unpublished.pop(key, None)
        self._targets[key] = self._target(key, result)

    def _is_unchanged(self, job: Job) -> bool:
        """Whether the ledger has a post of this very input, so that no body will be sent."""
        receipt = self._recorded.get(key_for(job.job_id))
        if not (receipt and receipt.fingerprint):
            return False
        return receipt.fingerprint in (job.article.fingerprint, job.article.former_fingerprint)

    def _find_earlier_posts(self, jobs: Sequence[Job]) -> None:
        """Ask the site, since a person may have approved, moved or deleted a recorded post."""
        keys = [key for key in self._unknown_targets(jobs) if key not in self._unpublished]
        if keys:
            for key, found in zip(keys, self._steps.find(keys), strict=True):
                self._targets[key] = self._target(key, found)

    def _foresee(self, level: Sequence[Job]) -> None:
        """Learn, by a dry run, what will become of the jobs that these link to too early."""
        needed = self._unknown_targets([job for job in level if not self._is_unchanged(job)])
        if not needed:
            return
        # All at once, so that a child is tried with its parent, and no later level asks again.
        jobs = [
            job
            for key, job in self._unpublished.items()
            if key not in self._targets and (key in needed or not self._is_unchanged(job))
        ]
        going_live = []
        for job, planned in zip(jobs, self._steps.preview(jobs), strict=True):
            key = key_for(job.job_id)
            if not isinstance(planned, Planned) or planned.outcome == "would-update":
                self._targets[key] = self._target(key, planned)
            elif planned.status == "publish" and not is_dated_after(job.article, time.time()):
                going_live.append(job)
            else:
                self._targets[key] = _Target(why_not="is not public yet")
        self._get_urls_in_advance(going_live)

    def _get_urls_in_advance(self, jobs: Sequence[Job]) -> None:
        with within(self._timeout):
            urls = caught(self._destination.urls_in_advance, jobs)
        for position, job in enumerate(jobs):
            key = key_for(job.job_id)
            if isinstance(urls, PressonceError):
                self._targets[key] = self._target(key, urls)
            else:
                why_not = "goes later, and has no address until then"
                self._targets[key] = _Target(urls[position], why_not, is_in_advance=True)

    def _unknown_targets(self, jobs: Sequence[Job]) -> Collection[str]:
        linked = (key for job in jobs for key in _linked_keys(job))
        return dict.fromkeys(key for key in linked if key not in self._targets)

    def _target(self, key: str, outcome: object) -> _Target:
        if isinstance(outcome, PressonceError) and outcome.outcome in ("failed", "deferred"):
            # Such an error says nothing of a post that the job had before.
            outcome = self._recorded.get(key, outcome)
        if not isinstance(outcome, Receipt | Planned | PressonceError):
            return _Target(why_not="has no post")
        if outcome.status == "publish" and outcome.url:
            return _Target(outcome.url)
        if isinstance(outcome, PressonceError):
            delay = outcome if outcome.retryable and not isinstance(outcome, Staged) else None
            return _Target(why_not=f"has no public post ({outcome.outcome})", delay=delay)
        if outcome.status == "publish":
            return _Target(why_not="has no known address")
        return _Target(why_not=f"is not public (its status is {outcome.status})")

    def _with_urls(self, job: Job) -> Job | PressonceError:
        """Return the job with its links settled, or the reason why it must wait."""
        article = job.article
        links = dict.fromkeys(article.settled_links) | article.links
        if not links or self._is_unchanged(job):
            return job
        key = key_for(job.job_id)
        urls: dict[str, str | None] = {}
        warnings = []
        for href, job_id in links.items():
            address = Address.of(href)
            if job_id is None and address.may_be_on_the_site:
                warnings.append(f"{address.in_words} matches no file, and was left as it is.")
            elif job_id is None:
                urls[href] = None
                warnings.append(
                    f"{address.in_words} matches no post or several, so only its text is kept."
                )
            elif key_for(job_id) == key:
                urls[href] = address.anchor or "#"
            else:
                target = self._targets[key_for(job_id)]
                if target.delay:
                    return _waiting_for(job_id, target.delay)
                urls[href] = target.url and target.url + address.anchor
                if not target.url:
                    warnings.append(
                        f"{address.in_words} leads to the job {job_id!r}, which {target.why_not}, "
                        "so only its text is kept."
                    )
                elif target.is_in_advance:
                    self._early_links.add(key, EarlyLink(address, job_id, target.url))
        settled = {"link_urls": urls, "link_warnings": tuple(warnings)}
        return Job(job.job_id, article.model_copy(update=settled))


def _linked_keys(job: Job) -> list[str]:
    """Return the keys of the other jobs that it links to."""
    keys = (key_for(job_id) for job_id in job.article.links.values() if job_id)
    own_key = key_for(job.job_id)
    return [key for key in keys if key != own_key]


def _levels(jobs: Sequence[Job], to_write: Sequence[Job]) -> list[list[int]]:
    """Return the jobs' positions, in groups. A job that is there twice keeps its order."""
    keys = [key_for(job.job_id) for job in jobs]
    targets: dict[str, list[str]] = {key: [] for key in keys}
    for job in to_write:
        targets[key_for(job.job_id)] += [key for key in _linked_keys(job) if key in targets]
    depths = _depths(targets)
    levels = defaultdict(list)
    for position, key in enumerate(keys):
        levels[min(depths[key], _MOST_LEVELS - 1)].append(position)
    return [levels[depth] for depth in sorted(levels)]


def _depths(targets: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Return how long a chain of links starts at each key. The link that closes a circle is cut."""
    depths: dict[str, int] = {}
    entered = set()
    stack = [(key, False) for key in targets]
    while stack:
        key, has_visited_targets = stack.pop()
        if has_visited_targets:
            below = [depths[target] for target in targets[key] if target in depths]
            depths[key] = max(below, default=-1) + 1
        elif key not in entered:
            entered.add(key)
            stack.append((key, True))
            stack.extend((target, False) for target in targets[key])
    return depths


def _waiting_for(job_id: str, error: PressonceError) -> PressonceError:
    return Deferred(
        f"It links to the job {job_id!r}, whose address is not known yet, so nothing was written. "
        f"Publish again. That job met this: {error}",
        retry_after=error.retry_after,
    )
