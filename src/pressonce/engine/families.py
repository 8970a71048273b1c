"""Parents and children in one batch: a parent goes first, and no child goes without it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from pressonce.engine.preview import Planned, Preview
from pressonce.errors import Conflict, Deferred, Failed, InvalidInput, PressonceError
from pressonce.model.article import Article, Job
from pressonce.model.key import key_for
from pressonce.model.receipt import Result


class Families:
    """A batch, and which of its jobs are parents of which.

    Raises `InvalidInput` if the parents form a circle.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._parents = _parents_in(jobs)
        self._generations = self._sorted_into_generations()

    def run[Outcome](
        self,
        work: Callable[[Sequence[Job]], Sequence[Outcome]],
        give_up: Callable[[Job, PressonceError], Outcome],
    ) -> list[Outcome]:
        """Pass each generation to `work` in turn. Return the outcomes in the order of the jobs.

        A job whose parent got no post goes to `give_up` instead, with the reason.
        """
        outcomes: dict[int, Outcome] = {}
        failures: dict[str, PressonceError] = {}
        for generation in self._generations:
            ready = []
            for position in generation:
                job = self._jobs[position]
                failed = [failures[key] for key in self._parents_of(job) if key in failures]
                if failed:
                    outcomes[position] = give_up(job, _without_parent(failed[0]))
                else:
                    ready.append(position)
            if ready:
                done = work([self._jobs[position] for position in ready])
                outcomes.update(zip(ready, done, strict=True))
            for position in generation:
                outcome = outcomes[position]
                if isinstance(outcome, PressonceError) and not _has_a_post(outcome):
                    failures[key_for(self._jobs[position].job_id)] = outcome
        return [outcomes[position] for position in range(len(self._jobs))]

    def preview(self, preview: Preview) -> list[Result | Planned]:
        """Return what publishing would do, where a parent that it would make counts as there."""
        to_be_made: set[str] = set()

        def of_generation(jobs: Sequence[Job]) -> list[Result | Planned]:
            results = preview.of(jobs)
            # The site does not have these parents yet. All else about their children is checked.
            early = [
                position
                for position, job in enumerate(jobs)
                if isinstance(results[position], Failed)
                and to_be_made.intersection(self._parents_of(job))
            ]
            if early:
                again = preview.of([_with_no_parent(jobs[position]) for position in early])
                for position, result in zip(early, again, strict=True):
                    results[position] = result
            for result in results:
                if isinstance(result, Planned) and result.outcome != "would-update":
                    to_be_made.add(result.key)
            return results

        def give_up(job: Job, error: PressonceError) -> Result | Planned:
            return error.about(job_id=job.job_id, key=key_for(job.job_id))

        return self.run(of_generation, give_up)

    def _parents_of(self, job: Job) -> list[str]:
        return self._parents[key_for(job.job_id)]

    def _sorted_into_generations(self) -> list[list[int]]:
        """Return the jobs' positions. A job that is in the batch twice keeps its order."""
        try:
            parents_first = list(TopologicalSorter(self._parents).static_order())
        except CycleError as error:
            job_ids = {key_for(job.job_id): job.job_id for job in self._jobs}
            circle = " > ".join(repr(job_ids[key]) for key in error.args[1])
            raise InvalidInput(
                f"These jobs are each other's parents: {circle}. Nothing was published. "
                "Take the parent from one of them."
            ) from None
        depths: dict[str, int] = {}
        for key in parents_first:
            depths[key] = max((depths[parent] + 1 for parent in self._parents[key]), default=0)
        generations = defaultdict(list)
        for position, job in enumerate(self._jobs):
            generations[depths[key_for(job.job_id)]].append(position)
        return [generations[depth] for depth in sorted(generations)]


def _parents_in(jobs: Sequence[Job]) -> dict[str, list[str]]:
    """Return, by each job's key, the keys of the jobs here that its `parent` names."""
    keys = [key_for(job.job_id) for job in jobs]
    parents: dict[str, list[str]] = {key: [] for key in keys}
    by_slug = defaultdict(list)
    for key, job in zip(keys, jobs, strict=True):
        by_slug[job.article.post_type, _likely_slug(job.article)].append(key)

    def named_by(article: Article, own_key: str) -> Iterator[str]:
        if not isinstance(article.parent, str):
            return
        if key_for(article.parent) in parents:
            yield key_for(article.parent)
            return
        # Slugs are only unique among siblings, so a page may share its parent's.
        slug = article.parent.strip("/").rpartition("/")[2].casefold()
        yield from (key for key in by_slug[article.post_type, slug] if key != own_key)

    for key, job in zip(keys, jobs, strict=True):
        parents[key].extend(named_by(job.article, key))
    return parents


def _likely_slug(article: Article) -> str:
    slug = article.slug or "-".join(re.findall(r"\w+", article.title))
    return slug.casefold()


def _has_a_post(error: PressonceError) -> bool:
    """A conflict leaves the parent's post as it was, and so fit to be a parent."""
    return isinstance(error, Conflict) and error.post_id is not None and error.status != "trash"


def _without_parent(error: PressonceError) -> PressonceError:
    message = (
        f"Its parent, the job {error.job_id!r}, ended as {error.outcome}, so nothing was written."
    )
    if error.retryable:
        return Deferred(f"{message} Publish both again.", retry_after=error.retry_after)
    return Failed(f"{message} Put that right, and publish both again.")


def _with_no_parent(job: Job) -> Job:
    return Job(job.job_id, job.article.model_copy(update={"parent": None}))
