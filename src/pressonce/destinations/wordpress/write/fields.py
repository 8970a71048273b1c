"""The custom fields that a post's own write cannot carry."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pressonce._util.deadline import starting_by
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed
from pressonce.model.article import Article


class Written(NamedTuple):
    """What came of writing custom fields."""

    rows: dict[int, Row]
    """By id, with the fields that were read back."""
    warnings: tuple[str, ...] = ()
    """Why the site took none of them, if it failed in a way that trying again will not mend."""


def write_fields(
    site: Site, wanted: Sequence[tuple[Row, Mapping[str, str]]], *, is_new: bool
) -> Written:
    """Write the custom fields that each row lacks, if the site allows.

    Raises `Deferred` if they are only delayed. A field that the site refuses is left out.
    """
    writes = []
    for row, fields in wanted:
        lacking = {name: value for name, value in fields.items() if row.meta.get(name) != value}
        if lacking:
            writes.append((row, lacking))

    stored: dict[int, dict[str, Any]] | None = None
    warnings: tuple[str, ...] = ()
    if writes:
        may_publish = all(site.api.can(row.type, "publish_posts") for row, _ in writes)
        try:
            with starting_by(math.inf):  # the edit saves no post, so it needs no fresh look
                stored = site.ask_xmlrpc(
                    lambda fields: fields.write(writes, is_new=is_new, may_publish=may_publish)
                )
        except Failed as error:
            warnings = (str(error),)
    rows = {row.id: with_fields(row, (stored or {}).get(row.id, {})) for row, _ in wanted}
    return Written(rows, warnings)


def fields_sent_apart(site: Site, article: Article) -> dict[str, str]:
    """Return those of the article's custom fields that need a write of their own."""
    native = site.strategy.native_fields(article.post_type, article.custom_fields)
    return {name: value for name, value in article.custom_fields.items() if name not in native}


def with_fields(row: Row, fields: Mapping[str, Any]) -> Row:
    """Return the row with these custom fields added to those that it shows."""
    return replace(row, meta={**row.meta, **fields})
