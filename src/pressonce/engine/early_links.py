"""Links that were written before their posts existed, and the check that they work."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce._util.deadline import within
from pressonce.content.links import Address
from pressonce.destinations.protocol import Destination
from pressonce.engine.options import RunOptions
from pressonce.model.events import Event, pass_on
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt, Result


class EarlyLink(NamedTuple):
    """A link, the job that it leads to, and the URL that the destination gave in advance."""

    address: Address
    job_id: str
    url: str


class EarlyLinks:
    """One call's early links. A listener hears of a job that has one only after the check."""

    def __init__(self, destination: Destination, options: RunOptions) -> None:
        self._destination = destination
        self._options = options
        self._by_key: defaultdict[str, list[EarlyLink]] = defaultdict(list)
        self._held_back: list[Event] = []
        self._is_working: dict[str, bool] = {}

    def add(self, key: str, link: EarlyLink) -> None:
        """Note a link in the body of the job with this key."""
        self._by_key[key].append(link)

    def on_event(self, event: Event) -> None:
        """Pass an event on, unless its receipt may yet gain a warning."""
        if self._links_written_for(event.result):
            self._held_back.append(event)
        elif self._options.on_event:
            self._options.on_event(event)

    def checked(self, results: Sequence[Result]) -> list[Result]:
        """Return the call's results, with a warning for each link that was not seen to work."""
        live = {each.key: each for each in results if isinstance(each, Receipt) and each.is_live}
        targets = {
            link.url: live[key_for(link.job_id)]
            for result in results
            for link in self._links_written_for(result)
            if key_for(link.job_id) in live
        }

        def check(url: str) -> None:
            leads_to = partial(self._destination.leads_to, url)
            with within(self._options.timeout):
                self._is_working[url] = caught(leads_to, targets[url]) is True

        in_parallel(check, targets)
        return [self._with_warnings(result) for result in results]

    def release(self) -> None:
        """Tell the listener what was held back. It is due even if the call was cut short."""
        for event in self._held_back:
            assert event.result
            checked = replace(event, result=self._with_warnings(event.result))
            pass_on(checked, self._options.on_event)

    def _links_written_for(self, result: object) -> list[EarlyLink]:
        if isinstance(result, Receipt) and result.outcome != "adopted":
            return self._by_key.get(result.key, [])
        return []

    def _with_warnings(self, result: Result) -> Result:
        warnings = [
            f"{link.address.in_words} was written as {link.url} before the job {link.job_id!r} "
            "had a post, and was not seen to lead to one. It may be dead."
            for link in self._links_written_for(result)
            if not self._is_working.get(link.url)
        ]
        if not (warnings and isinstance(result, Receipt)):
            return result
        return result.model_copy(update={"warnings": (*result.warnings, *warnings)})
