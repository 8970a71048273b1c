"""What is sent to stage, promote and update an article, and whether the site kept it."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pressonce.content.marker import add_marker, read_markers, still_shown, strip_markers
from pressonce.content.markup import elements_in
from pressonce.content.rewriting import text_change
from pressonce.destinations.protocol import Submission
from pressonce.destinations.wordpress.api import (
    KEY_FIELD,
    MEMO_FIELD,
    Fields,
    Row,
    SiteError,
    as_sent,
)
from pressonce.destinations.wordpress.lookup.reading import sent_digest, words_of
from pressonce.destinations.wordpress.lookup.seal import Seal
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write import field_table
from pressonce.destinations.wordpress.write.fields import custom_fields_of
from pressonce.destinations.wordpress.write.meta_values import is_same
from pressonce.destinations.wordpress.write.plugins import seo
from pressonce.errors import Failed
from pressonce.model.article import PUBLIC, Article
from pressonce.model.change import BODY, StatusChange


def custom_fields(site: Site, submission: Submission) -> dict[str, Any]:
    """Return the article's custom fields, with the one that holds the key."""
    return custom_fields_of(site, submission.article) | {KEY_FIELD: submission.key}


def with_memo(fields: dict[str, Any], submission: Submission) -> dict[str, Any]:
    """Return these custom fields and the memo, which rides along with them."""
    return fields | {MEMO_FIELD: submission.memo} if submission.memo else fields


def has_quote(tag: str) -> bool:
    """Whether a save that leaves out a post's tags could swap them for this one's sake."""
    return bool(re.search(r"""['"\\]""", tag))


def _may_have_quote(tag: int | str) -> bool:
    """A tag that is given by its id or its slug may have any name."""
    return isinstance(tag, int) or "-" in tag or has_quote(tag)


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
    fields = {"slug": "", "password": ""} | placing(submission.article)
    # If one has a quote in its name, a save looks all the tags up again by slug,
    # and turns "C#" into "C++".
    if "tags" in composed and any(map(_may_have_quote, submission.article.tags)):
        fields["tags"] = composed["tags"]
    return fields


def update(site: Site, submission: Submission, composed: Fields, seen: Row) -> Fields:
    """Return the fields that carry out the submission's edit of this post."""
    edit = submission.edit
    assert edit is not None
    fields = field_table.edited_fields(edit, composed | placing(submission.article), seen)
    if BODY in edit.fields:
        fields["content"] = _marked_body(submission, composed)
    meta = field_table.edited_custom_fields(edit, submission.article, seen)
    meta = {**meta, **seo.edited_custom_fields(site, edit, submission.article)}
    if meta:
        fields["meta"] = meta
    return fields


def status_change(change: StatusChange, seen: Row, now: datetime) -> Fields:
    """Return the fields that give this post its new status. There are none if it has it."""
    fields: Fields = {}
    is_dated_ahead = seen.status == "future" or (seen.date_gmt and seen.date and seen.date > now)
    if change.date and seen.date_gmt != as_sent(change.date):
        fields["date_gmt"] = as_sent(change.date)
    elif not change.date and change.status == "publish" and is_dated_ahead:
        fields["date_gmt"] = None
    # The date decides between "publish" and "future", so either stands for the other.
    both_public = seen.status in PUBLIC and change.status in PUBLIC
    if fields or (seen.status != change.status and not both_public):
        fields["status"] = change.status
    # The site gives a trashed post its slug back, unless it had none.
    if "status" in fields and change.status != "trash" and seen.slug.startswith("__trashed"):
        fields["slug"] = ""
    return fields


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


def dropped(
    row: Row, submission: Submission, sent: Fields, sent_custom: Mapping[str, Any]
) -> tuple[str, ...]:
    """Return a warning for each thing that was sent and that the site did not keep."""
    warnings = _not_kept(row, sent, staged=True)
    if "content" in sent:
        warnings += _changes_to_the_body(row, sent["content"])
        if submission.hides_marker:
            warnings.extend(still_shown(row.content, submission.key))

    for name, value in sent_custom.items():
        if value is None:
            if row.meta.get(name):
                warnings.append(f"The site did not delete the custom field {name!r}.")
        elif not is_same(row.meta.get(name, ""), value):
            warnings.append(
                f"The site did not keep the custom field {name!r}. "
                "A plugin may need to register it for REST."
            )
    return tuple(warnings)


def _not_kept(row: Row, sent: Fields, *, staged: bool) -> list[str]:
    names = field_table.not_kept(row, sent, staged=staged)
    return [f"The site did not keep the {name}." for name in names]


def _changes_to_the_body(row: Row, body: str) -> list[str]:
    if row.content.startswith(body):
        return []
    warnings = []
    lost = elements_in(body) - elements_in(row.content)
    if lost:
        names = ", ".join(f"<{name}>" for name in sorted(lost))
        warnings.append(
            f"The site took {names} out of the body. Only some roles may post any HTML."
        )
    change = text_change(body, strip_markers(row.content))
    if change:
        warnings.append(f"The site changed the body's text as it saved it: {change}.")
    return warnings


def surprises(row: Row, sent: Fields) -> tuple[str, ...]:
    """Return a warning if the final post's status, slug or stickiness is not what was sent."""
    warnings = _not_kept(row, sent, staged=False)
    # The date decides between "publish" and "future", so either stands for the other.
    status = sent.get("status", row.status)
    both_public = row.status in PUBLIC and status in PUBLIC
    if row.status != status and not both_public:
        warnings.append(f"The site set the status to {row.status}, not {status}.")
    slug = sent.get("slug")
    if slug and slug.isascii() and row.slug != slug:
        warnings.append(f"The site set the slug to {row.slug!r}, not {slug!r}.")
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

    meta = with_memo(custom_fields(site, submission), submission)
    native = site.strategy.native_fields(article.post_type, meta)
    if native:
        fields["meta"] = {name: meta[name] for name in sorted(native)}
    return fields


def _marked_body(submission: Submission, composed: Fields) -> str:
    article = submission.article
    facts = {
        "input": submission.fingerprint,
        "as": article.status,
        "sent": sent_digest(composed | placing(article)),
    }
    if article.source:
        facts["source"] = article.source
    if article.revision is not None:  # for a site that has no room for the memo
        facts["revision"] = str(article.revision)
    return add_marker(
        composed["content"],
        submission.key,
        submission.label,
        hidden=submission.hides_marker,
        facts=facts,
    )


def placing(article: Article) -> Fields:
    """Return the date, status, slug and stickiness, which a staged draft does not have yet."""
    fields: Fields = {}
    if article.date:
        fields["date_gmt"] = as_sent(article.date)
    if article.local_date:
        fields["date"] = as_sent(article.local_date)
    fields["status"] = article.status
    if article.slug:
        fields["slug"] = article.slug
    if article.sticky:
        fields["sticky"] = True
    return fields
