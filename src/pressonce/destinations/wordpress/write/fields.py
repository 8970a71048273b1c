"""The custom fields that a post's own write cannot carry."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from pressonce._util.deadline import starting_by
from pressonce.destinations.wordpress.api import MEMO_FIELD, Row
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.meta_values import is_same
from pressonce.destinations.wordpress.write.plugins import seo
from pressonce.errors import Deferred, Failed, PressonceError
from pressonce.model.article import Article


class Written(NamedTuple):
    """What came of writing custom fields."""

    rows: dict[int, Row]
    """By id, with the fields that were read back."""
    warnings: tuple[str, ...] = ()
    """Why the site took none of them, if it failed in a way that trying again will not mend."""


def write_fields(
    site: Site, wanted: Sequence[tuple[Row, Mapping[str, Any]]], *, is_new: bool
) -> Written:
    """Write the custom fields that each row lacks, if the site allows. None deletes a field.

    Raises `Deferred` if they are only delayed. A field that the site refuses is left out.
    """
    writes = []
    for row, fields in wanted:
        lacking = {
            name: value for name, value in fields.items() if not is_same(row.meta.get(name), value)
        }
        if lacking:
            writes.append((row, lacking))

    stored: dict[int, dict[str, Any]] | None = None
    warnings: tuple[str, ...] = ()
    if writes:
        may_publish = all(site.api.can(row.type, "publish_posts") for row, _ in writes)
        try:
            stored = site.ask_xmlrpc(
                lambda fields: fields.write(writes, is_new=is_new, may_publish=may_publish)
            )
        except Failed as error:
            warnings = (str(error),)

    rows = {}
    for row, fields in wanted:
        read_back = (stored or {}).get(row.id)
        if read_back is None:
            rows[row.id] = row
        else:
            deleted = {name: None for name, value in fields.items() if value is None}
            rows[row.id] = with_fields(row, deleted | read_back)
    return Written(rows, warnings)


def write_memos(site: Site, memos: Sequence[tuple[Row, str]]) -> None:
    """Keep each memo with its post, if that can be done at once. No post is saved."""
    wanted = [(row, {MEMO_FIELD: memo}) for row, memo in memos if memo]
    # A memo tells of a write that is over, so it needs no fresh look.
    with suppress(PressonceError), starting_by(math.inf):
        if wanted and site.strategy.side_channel():
            write_fields(site, wanted, is_new=False)


@contextmanager
def holding_up_the_post() -> Iterator[None]:
    """A field's edit that went unanswered leaves no doubt of the post, whose write is not sent."""
    try:
        yield
    except Deferred as error:
        raise Deferred(
            f"The post waits for its custom fields. {error}", retry_after=error.retry_after
        ) from None


def custom_fields_of(site: Site, article: Article) -> dict[str, Any]:
    """Return the article's custom fields, with those in which the site keeps its SEO fields."""
    return article.custom_fields | seo.custom_fields(site, article)


def fields_sent_apart(site: Site, article: Article) -> dict[str, Any]:
    """Return those of the article's custom fields that need a write of their own."""
    fields = custom_fields_of(site, article)
    native = site.strategy.native_fields(article.post_type, fields)
    return {name: value for name, value in fields.items() if name not in native}


def with_fields(row: Row, fields: Mapping[str, Any]) -> Row:
    """Return the row with these custom fields added to those that it shows. None removes one."""
    meta = {**row.meta, **fields}
    return replace(row, meta={name: value for name, value in meta.items() if value is not None})
