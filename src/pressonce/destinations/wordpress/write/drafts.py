"""What is sent to stage, promote and update an article, and whether the site kept it."""

from __future__ import annotations

import re

from pressonce.content.marker import add_marker, read_markers
from pressonce.content.markup import elements_in
from pressonce.destinations.protocol import Submission
from pressonce.destinations.wordpress.api import KEY_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.lookup.reading import sent_digest, words_of
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed
from pressonce.model.article import PUBLIC, Article
from pressonce.model.key import field_digest

AFTER_THE_ROW = ("categories", "tags", "featured_media")
"""What REST saves only after it has saved the post and fired its hooks."""
_IN_WORDS = {"featured_media": "featured image"}


def custom_fields(submission: Submission) -> dict[str, str]:
    return submission.article.custom_fields | {KEY_FIELD: submission.key}


def staging(site: Site, submission: Submission, composed: Fields, *, is_new: bool) -> Fields:
    """The whole article as a draft. It has no date, so that its age can be read from the site."""
    words, now = words_of(composed["title"], composed["content"]), int(site.http.now().timestamp())
    is_unrevised = is_new and not site.api.create_revises
    seal = Seal(submission.key, submission.token, submission.fingerprint, words, now, is_unrevised)
    fields = _whole(site, submission, composed, replacing=not is_new)
    return fields | {"status": "draft", "slug": submission.key, "password": str(seal)}


def promotion(submission: Submission, composed: Fields) -> Fields:
    # An empty slug makes WordPress derive one from the title.
    fields = {"slug": "", "password": ""} | _placing(submission.article)
    # If one has a quote in its name, a save looks all the tags up again by slug, and turns "C#" into "C++".
    if "tags" in composed and re.search(r"""['"\\]""", "".join(submission.article.tags)):
        fields["tags"] = composed["tags"]
    return fields


def revision(site: Site, submission: Submission, composed: Fields) -> Fields:
    return _whole(site, submission, composed, replacing=True) | _placing(submission.article)


def flaw(site: Site, row: Row, submission: Submission) -> Failed | None:
    """Why this draft must not be promoted."""
    seal = Seal.read(row.password)
    if site.companion() and not seal and row.slug != submission.key:
        return None  # the plugin checked it, and has promoted it
    if submission.key not in [marker.key for marker in read_markers(row.content)]:
        problem = "removes the visible marker when it saves a post, so a retry could not find it"
    elif not seal or seal.token != submission.token:
        problem = "changes a draft's password field when it saves, so writers could not tell whose draft it is"
    elif row.status in (*PUBLIC, "private"):
        problem = "publishes posts that are sent as drafts"
    else:
        return None
    return Failed(
        f"{site.home.host} {problem}. Nothing was published. Exempt this user from the plugin that does it."
    )


def missing(row: Row, composed: Fields) -> list[str]:
    """The fields that were sent and are not on the post."""

    def is_kept(name: str) -> bool:
        sent, stored = composed[name], getattr(row, name)
        return (
            set(sent) <= set(stored)
            if isinstance(sent, list)
            else bool(stored)
            if name == "excerpt"
            else sent == stored
        )

    return [
        name
        for name in (*AFTER_THE_ROW, "excerpt", "author")
        if name in composed and not is_kept(name)
    ]


def dropped(row: Row, submission: Submission, composed: Fields) -> tuple[str, ...]:
    """A warning for each thing that the site did not keep."""
    said = [
        f"The site did not keep the {_IN_WORDS.get(name, name)}." for name in missing(row, composed)
    ]
    body = composed["content"]
    if not row.content.startswith(body) and (lost := elements_in(body) - elements_in(row.content)):
        names = ", ".join(f"<{name}>" for name in sorted(lost))
        said.append(f"The site took {names} out of the body. Only some roles may post any HTML.")
    for name, value in submission.article.custom_fields.items():
        if field_digest(str(row.meta.get(name, ""))) != field_digest(value):
            said.append(
                f"The site did not keep the custom field {name!r}. A plugin may need to register it for REST."
            )
    return tuple(said)


def surprises(row: Row, article: Article) -> tuple[str, ...]:
    """Where the final post is not what was asked for."""
    said = []
    if row.status != article.status and not (row.status in PUBLIC and article.status in PUBLIC):
        said.append(f"The site set the status to {row.status}, not {article.status}.")
    if article.slug and article.slug.isascii() and row.slug != article.slug:
        said.append(f"The site set the slug to {row.slug!r}, not {article.slug!r}.")
    return tuple(said)


def explained(refusal: SiteError, article: Article) -> SiteError:
    if max(article.title + article.html) > "\uffff" and (
        "db_" in refusal.code or refusal.code == "500"
    ):
        return refusal.saying(
            "A three-byte (utf8mb3) database cannot hold this text. Convert it to utf8mb4."
        )
    return refusal


def _whole(site: Site, submission: Submission, composed: Fields, *, replacing: bool) -> Fields:
    article = submission.article
    facts = {
        "input": submission.fingerprint,
        "as": article.status,
        "sent": sent_digest(composed | _placing(article)),
    }
    facts |= {"source": article.source} if article.source else {}
    fields = composed | {
        "content": add_marker(composed["content"], submission.key, submission.label, True, **facts)
    }
    if replacing:  # what the article no longer has
        cleared: Fields = {"excerpt": "", "featured_media": 0}
        fields = cleared | ({"tags": []} if article.post_type == "post" else {}) | fields
    meta = custom_fields(submission)
    if native := site.api.native_fields(article.post_type, meta):
        fields["meta"] = {name: meta[name] for name in sorted(native)}
    return fields


def _placing(article: Article) -> Fields:
    dates = {"date_gmt": article.date, "date": article.local_date}
    fields: Fields = {
        name: date.replace(tzinfo=None).isoformat() for name, date in dates.items() if date
    }
    return fields | {"status": article.status} | ({"slug": article.slug} if article.slug else {})
