"""Refusing the same content under a new job id."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from pressonce.content.similarity import Traits, grams, similarity, traits_of
from pressonce.errors import Refused
from pressonce.ledger import Record, Transaction
from pressonce.model.article import Article
from pressonce.model.copy import Copy, post_facts
from pressonce.model.value import Value

_LATEST = (
    1000  # records that a similarity policy compares with, since no index can find the similar
)


class RepeatGuard(Value):
    """A `source_id` is used once under any policy but "off"."""

    policy: Literal["title-and-opening", "title", "opening", "off"] = "title-and-opening"
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.8
    """For the policy "opening": the similarity at which an opening line is a repeat."""

    @property
    def by_title(self) -> bool:
        """Whether a post with another title can be passed over unread."""
        return self.policy != "opening"


@dataclass(frozen=True, slots=True)
class Earlier:
    key: str
    traits: Traits
    source: str | None
    name: str
    facts: dict[str, Any]

    @classmethod
    def on_site(cls, post: Copy) -> Earlier:
        name = f"post {post.id} on the site ({post.status}, {post.url})"
        return cls(post.key, traits_of(post.title, post.body), post.source, name, post_facts(post))

    @classmethod
    def in_ledger(cls, record: Record) -> Earlier:
        post = (
            f"post {record.receipt.post_id}, {record.receipt.url}"
            if record.receipt
            else "not yet finished"
        )
        name = f"job {record.job_id or record.key!r} ({post})"
        return cls(record.key, record.traits, record.source, name, post_facts(record.receipt))


class Repeats:
    """What has been published, indexed for one guard."""

    def __init__(self, guard: RepeatGuard, earlier: Iterable[Earlier] = ()) -> None:
        self._guard = guard
        self._by_mark: dict[str | None, list[Earlier]] = {}
        self._openings: list[tuple[frozenset[str], Earlier]] = []
        for each in earlier:
            self.add(each)

    def add(self, earlier: Earlier) -> None:
        for mark in filter(None, (earlier.source, self._mark(earlier.traits))):
            self._by_mark.setdefault(mark, []).append(earlier)
        if self._guard.policy == "opening":
            self._openings.append((grams(earlier.traits.opening), earlier))

    def add_ledger(
        self, transaction: Transaction, destination: str, articles: Sequence[Article]
    ) -> None:
        """Only the records that could match, so the cost does not grow with the ledger."""
        marks = {self._mark(traits_of(article.title, article.html)) for article in articles} - {
            None
        }
        records = [*transaction.records(destination, source={a.source for a in articles} - {None})]
        if self._guard.policy == "opening":
            records += transaction.latest(destination, _LATEST)
        else:
            records += transaction.records(
                destination, **{"title" if self._guard.policy == "title" else "both": marks}
            )
        for record in records:
            if record.state not in ("idle", "dropped"):
                self.add(Earlier.in_ledger(record))

    def refusal(self, key: str, article: Article) -> Refused | None:
        traits, own = traits_of(article.title, article.html), None
        what = "title" if self._guard.policy == "title" else "title and opening line"
        for mark, why in (
            (article.source, "its source id was used by"),
            (self._mark(traits), f"it has the {what} of"),
        ):
            if earlier := next(
                (each for each in self._by_mark.get(mark, ()) if each.key != key), None
            ):
                return _refusal(why, earlier)
        for theirs, earlier in reversed(self._openings[-2 * _LATEST :]):
            score = similarity(own := own or grams(traits.opening), theirs)
            if score >= self._guard.threshold and earlier.key != key:
                return _refusal(f"its opening line is {score:.0%} like that of", earlier)
        return None

    def _mark(self, traits: Traits) -> str | None:
        return {"title-and-opening": traits.both, "title": traits.title}.get(
            self._guard.policy
        ) or None


def _refusal(why: str, earlier: Earlier) -> Refused:
    return Refused(
        f"The repeat guard refused it: {why} {earlier.name}. Nothing was written. "
        "If that is this job's post, `pressonce settle --post` adopts it. If a repeat is meant, pass --allow-repeat.",
        guard="repeat",
        **earlier.facts,
    )
