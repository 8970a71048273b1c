"""What is sent to stage, promote and update an article, and whether the site kept it."""

from __future__ import annotations

import re

from pressonce.content.marker import add_marker, read_markers, still_shown, strip_markers
from pressonce.content.markup import elements_in
from pressonce.content.rewriting import text_change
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
_LABELS = {"featured_media": "featured image"}


def custom_fields(submission: Submission) -> dict[str, str]:
    """Return the article's custom fields, with the one that holds the key."""
    return submission.article.custom_fields | {KEY_FIELD: submission.key}


def staging(site: Site, submission: Submission, composed: Fields, *, is_new: bool) -> Fields:
    """Return the article as a draft. It has no date, so a date shows that a person gave it one."""
    seal = Seal(
        key=submission.key,
        token=submission.token,
        fingerprint=submission.fingerprint,
        words=words_of(composed["title"], composed["content"]),
        written=int(site.http.now().timestamp()),
        unrevised=is_new and not site.api.create_revises,
    )
    fields = _article_fields(site, submission, composed, replacing=not is_new)
    return fields | {"status": "draft", "slug": submission.key, "password": str(seal)}


def promotion(submission: Submission, composed: Fields) -> Fields:
    """Return the fields that turn a staged draft into the final post."""
    # An empty slug makes WordPress derive one from the title.
    fields = {"slug": "", "password": ""} | _placing(submission.article)
    # If one has a quote in its name, a save looks all the tags up again by slug,
    # and turns "C#" into "C++".
    if "tags" in composed and re.search(r"""['"\\]""", "".join(submission.article.tags)):
        fields["tags"] = composed["tags"]
    return fields


def revision(site: Site, submission: Submission, composed: Fields) -> Fields:
    """Return the fields that replace a final post with this article."""
    fields = _article_fields(site, submission, composed, replacing=True)
    return fields | _placing(submission.article)


def flaw(site: Site, row: Row, submission: Submission) -> Failed | None:
    """Return the reason why this draft must not be promoted, if there is one."""
    if site.strategy.was_promoted_by_create(row, submission.key):
        return None
    seal = Seal.read(row.password)
    if submission.key not in [marker.key for marker in read_markers(row.content)]:
        problem = "removes the visible marker when it saves a post, so a retry could not find it"
    elif not seal or seal.token != submission.token:
        problem = (
            "changes a draft's password field when it saves, "
            "so writers could not tell whose draft it is"
        )
    elif row.status in (*PUBLIC, "private"):
        problem = "publishes posts that are sent as drafts"
    else:
        return None
    return Failed(
        f"{site.home.host} {problem}. Nothing was published. "
        "Exempt this user from the plugin that does it."
    )


def missing(row: Row, composed: Fields) -> list[str]:
    """Return the names of the fields that were sent and are not on the post."""
    names = (*AFTER_THE_ROW, "excerpt", "author")
    return [name for name in names if name in composed and not _is_kept(row, name, composed[name])]


def dropped(row: Row, submission: Submission, composed: Fields) -> tuple[str, ...]:
    """Return a warning for each thing that the site did not keep."""
    warnings = []
    for name in missing(row, composed):
        warnings.append(f"The site did not keep the {_LABELS.get(name, name)}.")

    body = composed["content"]
    if not row.content.startswith(body):
        lost = elements_in(body) - elements_in(row.content)
        if lost:
            names = ", ".join(f"<{name}>" for name in sorted(lost))
            warnings.append(
                f"The site took {names} out of the body. Only some roles may post any HTML."
            )
        change = text_change(body, strip_markers(row.content))
        if change:
            warnings.append(f"The site changed the body's text as it saved it: {change}.")
    if submission.hides_marker:
        warnings.extend(still_shown(row.content, submission.key))

    for name, value in submission.article.custom_fields.items():
        stored = str(row.meta.get(name, ""))
        if field_digest(stored) != field_digest(value):
            warnings.append(
                f"The site did not keep the custom field {name!r}. "
                "A plugin may need to register it for REST."
            )
    return tuple(warnings)


def surprises(row: Row, article: Article) -> tuple[str, ...]:
    """Return a warning if the final post's status or slug is not what was asked for."""
    warnings = []
    # The date decides between "publish" and "future", so either stands for the other.
    both_public = row.status in PUBLIC and article.status in PUBLIC
    if row.status != article.status and not both_public:
        warnings.append(f"The site set the status to {row.status}, not {article.status}.")
    if article.slug and article.slug.isascii() and row.slug != article.slug:
        warnings.append(f"The site set the slug to {row.slug!r}, not {article.slug!r}.")
    return tuple(warnings)


def explained(refusal: SiteError, article: Article) -> SiteError:
    """Return the refusal, with its likely cause added where the article shows one."""
    has_four_byte_text = max(article.title + article.html) > "\uffff"
    is_database_error = "db_" in refusal.code or refusal.code == "500"
    if has_four_byte_text and is_database_error:
        return refusal.saying(
            "A three-byte (utf8mb3) database cannot hold this text. Convert it to utf8mb4."
        )
    return refusal


def _is_kept(row: Row, name: str, sent: object) -> bool:
    stored = getattr(row, name)
    if isinstance(sent, list):  # the site may add terms of its own
        return set(sent) <= set(stored)
    if name == "excerpt":  # the site may filter its markup
        return bool(stored)
    return bool(sent == stored)


def _article_fields(
    site: Site, submission: Submission, composed: Fields, *, replacing: bool
) -> Fields:
    """Return the composed fields, with the marker and the custom fields that a write can carry."""
    article = submission.article
    fields: Fields = {}
    if replacing:  # clear what the article no longer has
        fields["excerpt"] = ""
        fields["featured_media"] = 0
        if article.post_type == "post":
            fields["tags"] = []
    fields.update(composed)
    fields["content"] = _marked_body(submission, composed)

    meta = custom_fields(submission)
    native = site.strategy.native_fields(article.post_type, meta)
    if native:
        fields["meta"] = {name: meta[name] for name in sorted(native)}
    return fields


def _marked_body(submission: Submission, composed: Fields) -> str:
    article = submission.article
    facts = {
        "input": submission.fingerprint,
        "as": article.status,
        "sent": sent_digest(composed | _placing(article)),
    }
    if article.source:
        facts["source"] = article.source
    return add_marker(
        composed["content"],
        submission.key,
        submission.label,
        hidden=submission.hides_marker,
        facts=facts,
    )


def _placing(article: Article) -> Fields:
    """Return the date, status and slug, which a staged draft does not have yet."""
    fields: Fields = {}
    if article.date:
        fields["date_gmt"] = article.date.replace(tzinfo=None).isoformat()
    if article.local_date:
        fields["date"] = article.local_date.replace(tzinfo=None).isoformat()
    fields["status"] = article.status
    if article.slug:
        fields["slug"] = article.slug
    return fields
