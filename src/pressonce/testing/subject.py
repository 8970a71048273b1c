"""What the two conformance suites share: the destination under test, and steps to take on it."""

import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from pressonce.content.markup import BLOCK_TAGS, text_of
from pressonce.destinations.protocol import Destination
from pressonce.model.article import Article, Job
from pressonce.model.receipt import Receipt, Result
from pressonce.publisher import Publisher

# Ordinary Markdown that converters get wrong. It is short enough for a microblog.
_NESTED_MARKDOWN = """\
{} *{}*

1. {}

   ```
   {}
   ```

   {}
2. {}

   {}

> {}
>
> - {}

| {} |
|---|
| {} |

<details><summary>{}</summary>{}</details>

{}
"""


@dataclass(frozen=True)
class Subject:
    """The destination under test, and a way to its site that does not pass through it."""

    destination: Destination
    public_ids: Callable[[str], list[str]]
    """The ids of the public posts whose body holds this word, from the site's database."""
    delete: Callable[[str], object]
    """Delete the post with this id, as a person would."""
    grace: float = 6.0
    """A third of it must cover a write and a look."""
    stored_body: Callable[[str], str] | None = None
    """The body of the post with this id, from the site's database.

    Without it, the suite checks that a body's words arrive, but not in which order.
    """
    required_fields: Callable[[str], Mapping[str, Any]] = lambda word: {}
    """The `Article` fields that a job needs here, such as a link or an image, given its word."""
    can_recheck: bool = False
    """For `OneShotSuite`: whether a post is found again after a send whose outcome was not read."""

    def job(self, word: str, **fields: Any) -> Job:
        """Return a job with this id and these `Article` fields, and those that it needs here."""
        return Job(word, Article(**{**self.required_fields(word), **fields}))


class BaseSuite:
    """The job that each test starts from, and the test that holds for every kind of destination."""

    @pytest.fixture
    def job(self, subject: Subject) -> Job:
        """A new job, whose id is a word that only its own body holds."""
        word = f"w{secrets.token_hex(6)}"
        return subject.job(word, title=f"Title {word}", html=f"<p>Body {word} of a test.</p>")

    def test_the_words_arrive_whole_and_in_order_or_the_result_says_what_did_not(
        self, subject: Subject, job: Job, tmp_path: Path
    ) -> None:
        stem = job.job_id[:8]
        words = [f"{stem}{number:02}" for number in range(_NESTED_MARKDOWN.count("{}"))]
        markdown = _NESTED_MARKDOWN.format(*words)
        nested = subject.job(job.job_id, title=job.article.title, markdown=markdown)
        result = publish(subject, nested, tmp_path / "ledger")
        if not isinstance(result, Receipt):
            assert stem in str(result), f"The error does not say which words were changed: {result}"
            assert subject.public_ids(stem) == []
            return

        arrived = [word for word in words if subject.public_ids(word) == [result.post_id]]
        if subject.stored_body:
            body = subject.stored_body(str(result.post_id))
            text = text_of(re.sub(rf"</?(?:{BLOCK_TAGS})\b", r" \g<0>", body))
            arrived = re.findall(rf"{stem}\w*", text)
        if not any(stem in warning for warning in result.warnings):
            assert arrived == words


def publisher_for(subject: Subject, ledger: Path) -> Publisher:
    """Return a new publisher on this ledger."""
    return Publisher(subject.destination, ledger=ledger, grace=subject.grace)


def publish(subject: Subject, job: Job, ledger: Path) -> Result:
    """Publish the job with a new publisher, and return its receipt or its error."""
    return publisher_for(subject, ledger).publish_many([job])[0]


def word_of(job: Job, revision: int) -> str:
    """Return a word that only this version of the job holds."""
    return f"{job.job_id}v{revision}"


def update(subject: Subject, job: Job, revision: int, ledger: Path) -> Result:
    """Publish this version of the job, as an update if it has a post."""
    html = f"<p>Body {word_of(job, revision)} of a test.</p>"
    version = subject.job(job.job_id, title=job.article.title, html=html, revision=revision)
    return publisher_for(subject, ledger).publish_many([version], if_changed="update")[0]


def assert_one(subject: Subject, job: Job, *results: Result | None) -> None:
    """Assert that the site has one public post for the job, and that each result names it."""
    for result in results:
        assert isinstance(result, Receipt), result
        assert subject.public_ids(job.job_id) == [result.post_id]
        assert result.is_live
