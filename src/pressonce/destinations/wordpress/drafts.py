"""What is sent to stage and to promote an article, and whether the site kept it."""

from __future__ import annotations

from pressonce.destinations.protocol import Submission
from pressonce.destinations.wordpress.api import KEY_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.reading import words_of
from pressonce.destinations.wordpress.seal import Seal
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed
from pressonce.marker import add_marker, read_markers


def custom_fields(submission: Submission) -> dict[str, str]:
    return {KEY_FIELD: submission.key}


def staging(site: Site, submission: Submission, *, is_new: bool) -> Fields:
    """The whole article as a draft. It has no date, so that its age can be read from the site."""
    key, article = submission.key, submission.article
    words, now = words_of(article.title, article.html), int(site.http.now().timestamp())
    seal = Seal(key, submission.token, submission.fingerprint, words, now, is_new and not site.api.create_revises)
    fields: Fields = {
        "title": article.title,
        "content": add_marker(article.html, key, submission.label, input=submission.fingerprint),
        "status": "draft",
        "slug": key,
        "password": str(seal),
    }
    meta = custom_fields(submission)
    if native := site.api.native_fields(article.post_type, meta):
        fields["meta"] = {name: meta[name] for name in native}
    return fields


def promotion(submission: Submission) -> Fields:
    article = submission.article
    # An empty slug makes WordPress derive one from the title.
    fields: Fields = {"status": article.status, "slug": article.slug or "", "password": ""}
    if article.date:
        fields["date_gmt"] = article.date.strftime("%Y-%m-%dT%H:%M:%S")
    return fields


def explained(refusal: SiteError, submission: Submission) -> SiteError:
    article = submission.article
    if max(article.title + article.html) > "\uffff" and ("db_" in refusal.code or refusal.code == "500"):
        return refusal.saying("A three-byte (utf8mb3) database cannot hold this text. Convert it to utf8mb4.")
    return refusal


def flaw(site: Site, row: Row, submission: Submission) -> Failed | None:
    """Why this draft must not be promoted."""
    seal = Seal.read(row.password)
    if site.companion() and not seal and row.slug != submission.key:
        return None  # the plugin checked it, and has promoted it
    if submission.key not in [marker.key for marker in read_markers(row.content)]:
        problem = "removes the visible marker when it saves a post, so a retry could not find it"
    elif not seal or seal.token != submission.token:
        problem = "changes a draft's password field when it saves, so writers could not tell whose draft it is"
    elif row.status in ("publish", "future", "private"):
        problem = "publishes posts that are sent as drafts"
    else:
        return None
    return Failed(f"{site.home.host} {problem}. Nothing was published. Exempt this user from the plugin that does it.")
