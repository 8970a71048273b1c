"""Refusing the same content under a new job id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from pressonce.content.similarity import Traits, grams, similarity, traits_of
from pressonce.errors import Refused
from pressonce.ledger import Record, Transaction
from pressonce.model.article import Article
from pressonce.model.copy import Copy, post_facts
from pressonce.model.value import Value, signature_only

Policy = Literal["title-and-opening", "title", "opening", "off"]

# How many records the policy "opening" compares with, since no index can find the similar.
_LATEST = 1000


class RepeatGuard(Value):
    """Makes a Publisher raise Refused for an article that it has had under another job id.

    Args:
        policy: What counts as a repeat: the same "title-and-opening" line, the same "title", a
            similar "opening" line, or nothing ("off"). Under any policy but "off", a
            `source_id` is used only once.
        threshold: For "opening", the similarity that is a repeat: above 0, and at most 1.

    Raises:
        InvalidInput: The policy is unknown, or the threshold is out of range.
    """

    policy: Policy = "title-and-opening"
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.8
    """For the policy "opening": the similarity at which an opening line is a repeat."""

    @signature_only
    def __init__(self, *, policy: Policy = "title-and-opening", threshold: float = 0.8) -> None:
        """Check the settings. Raises InvalidInput."""

    @property
    def by_title(self) -> bool:
        """Whether a post with another title can be passed over unread."""
        return self.policy != "opening"


@dataclass(frozen=True, slots=True)
class Earlier:
    """A post or a job that a new article might repeat. `name` is how a refusal calls it."""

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
        post = "not yet finished"
        if record.receipt:
            post = f"post {record.receipt.post_id}, {record.receipt.url}"
        name = f"job {record.job_id or record.key!r} ({post})"
        return cls(record.key, record.traits, record.source, name, post_facts(record.receipt))


class Repeats:
    """What has been published, indexed for one guard.

    Where posts have no titles, the same opening line is a repeat under any policy.
    """

    def __init__(self, guard: RepeatGuard, *, has_titles: bool) -> None:
        self._guard = guard
        self._compares_openings = guard.policy == "opening" or not has_titles
        self._threshold = guard.threshold if guard.policy == "opening" else 1.0
        self._by_digest: dict[str | None, list[Earlier]] = {}
        self._openings: list[tuple[frozenset[str], Earlier]] = []

    def add(self, earlier: Earlier) -> None:
        for digest in filter(None, (earlier.source, self._digest_of(earlier.traits))):
            self._by_digest.setdefault(digest, []).append(earlier)
        if self._compares_openings:
            self._openings.append((grams(earlier.traits.opening), earlier))

    def add_ledger(
        self, transaction: Transaction, destination: str, articles: Sequence[Article]
    ) -> None:
        """Add only the records that could match, so the cost does not grow with the ledger."""
        sources = {article.source for article in articles} - {None}
        traits = [traits_of(article.title, article.html) for article in articles]
        digests = {self._digest_of(each) for each in traits} - {None}
        records = list(transaction.records(destination, source=sources))
        if self._compares_openings:
            records += transaction.latest(destination, _LATEST)
        if self._guard.policy == "title":
            records += transaction.records(destination, title=digests)
        elif self._guard.policy == "title-and-opening":
            records += transaction.records(destination, both=digests)
        for record in records:
            if record.state not in ("idle", "dropped"):
                self.add(Earlier.in_ledger(record))

    def refusal(self, key: str, article: Article) -> Refused | None:
        """Return the error to end the job with if the article repeats another key's, or None."""
        for earlier in self._by_digest.get(article.source, ()):
            if earlier.key != key:
                return _refusal("its source id was used by", earlier)

        traits = traits_of(article.title, article.html)
        compared = "title" if self._guard.policy == "title" else "title and opening line"
        for earlier in self._by_digest.get(self._digest_of(traits), ()):
            if earlier.key != key:
                return _refusal(f"it has the {compared} of", earlier)

        if not self._openings:
            return None
        own_grams = grams(traits.opening)
        for their_grams, earlier in reversed(self._openings[-2 * _LATEST :]):
            score = similarity(own_grams, their_grams)
            if score >= self._threshold and earlier.key != key:
                return _refusal(f"its opening line is {score:.0%} like that of", earlier)
        return None

    def _digest_of(self, traits: Traits) -> str | None:
        """The digest that a repeat shares under this policy, if there is one."""
        digests = {"title-and-opening": traits.both, "title": traits.title}
        return digests.get(self._guard.policy) or None


def _refusal(why: str, earlier: Earlier) -> Refused:
    return Refused(
        f"The repeat guard refused it: {why} {earlier.name}. Nothing was written. "
        "If that is this job's post, `pressonce settle --post` adopts it. "
        "If a repeat is meant, pass --allow-repeat.",
        guard="repeat",
        **earlier.facts,
    )
