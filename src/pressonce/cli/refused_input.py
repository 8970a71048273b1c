"""What the command does with the files and rows that could not be made into jobs."""

from pressonce.cli.output import Output
from pressonce.cli.settings import ChosenSite
from pressonce.errors import InvalidInput, PressonceError
from pressonce.model.receipt import Result
from pressonce.sources import Batch, Refusal
from pressonce.sources.refusals import by_cause, refusal_of


class RefusedInput:
    """A batch's refusals. Each site is asked which of them it already has, as they are."""

    def __init__(self, batch: Batch, sites: list[ChosenSite]) -> None:
        self._batch = batch
        self._former_posts = {site.name: _former_posts(batch, site) for site in sites}
        self._unpublished = [
            refusal
            for refusal in batch.refusals
            if not all(refusal in posts for posts in self._former_posts.values())
        ]

    def stop(self, way_out: str) -> None:
        """Raise `InvalidInput` if any refusal lacks its post on any site."""
        if not self._unpublished:
            return
        error = refusal_of(self._unpublished)
        if self._batch.jobs:
            raise InvalidInput(f"{error}\n{way_out}")
        raise error

    def at(self, site: str | None) -> list[Result]:
        """Return each refusal's result on this site."""
        posts = self._former_posts[site]
        return [posts.get(refusal) or refusal.as_result() for refusal in self._batch.refusals]

    def show_results(self, out: Output, site: str | None) -> None:
        for refusal, result in zip(self._batch.refusals, self.at(site), strict=True):
            # A person gets the others by cause, and only once for all sites.
            if out.as_json or refusal in self._former_posts[site]:
                out.result(result, site)

    def show_causes(self, out: Output) -> None:
        if self._unpublished and not out.as_json:
            out.warn("\n".join(["These were not published:", *by_cause(self._unpublished)]))


def _former_posts(batch: Batch, site: ChosenSite) -> dict[Refusal, Result]:
    if not batch.refusals:
        return {}
    try:
        with site.publisher() as publisher:
            return batch.former_posts(publisher)
    except PressonceError:
        # With no login or no ledger, what is wrong with the input is still worth saying first.
        return {}
