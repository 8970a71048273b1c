"""Whether an existing post may be changed, as a pure function."""

from __future__ import annotations

from collections.abc import Mapping

from pressonce.content.markup import letters
from pressonce.content.similarity import grams, opening_line, similarity
from pressonce.ledger import Record
from pressonce.model.article import PUBLIC, Article
from pressonce.model.copy import Copy
from pressonce.model.key import field_digest

_ALIKE = 0.5
_FORCE = "To overwrite it all the same, pass --force."


def objection(
    post: Copy, stored: Mapping[str, str], record: Record, article: Article, *, force: bool
) -> str | None:
    """Why not. `stored` holds the post's custom fields."""
    if (
        article.status in PUBLIC
        and post.status not in PUBLIC
        and not _was_left_unpublished(post, record, article)
    ):
        return (
            f"it is {post.status} because a person unpublished it, or may have. "
            "Publish it on the site first."
        )
    if force:
        return None
    # The ledger's version is of our own last write, and another writer may have made a later one.
    is_ours = (
        record.version and record.receipt and post.fingerprint in (None, record.receipt.fingerprint)
    )
    is_untouched = post.version == record.version if is_ours else post.is_as_sent
    if not is_untouched:
        unsure = "" if is_ours else ", or it cannot be told whether they did"
        return f"a person changed it since it was last written{unsure}. {_FORCE}"
    for name, value in article.custom_fields.items():
        if stored.get(name) and field_digest(stored[name]) not in (
            field_digest(value),
            record.custom_fields.get(name),
        ):
            return f"its field {name!r} holds a value that a person may have set. {_FORCE}"
    if _is_another_article(post, record, article):
        return f"the input looks like a different article. Give that a job id of its own. {_FORCE}"
    return None


def _was_left_unpublished(post: Copy, record: Record, article: Article) -> bool:
    """It is not public because we asked for that."""
    asked = {status for status in (post.asked, record.last_status) if status}
    got_a_date = post.status == "draft" and post.was_dated and post.version != record.version
    return (
        bool(asked)
        and asked.isdisjoint(PUBLIC)
        and not (got_a_date and not (article.date or article.local_date))
    )


def _is_another_article(post: Copy, record: Record, article: Article) -> bool:
    if record.source and article.source:
        return record.source != article.source
    pairs = (
        (letters(post.title), letters(article.title)),
        (opening_line(post.body), opening_line(article.html)),
    )
    return all(similarity(grams(old), grams(new)) < _ALIKE for old, new in pairs)
