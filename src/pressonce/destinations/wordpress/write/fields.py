"""The custom fields that a post's own write cannot carry."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pressonce._util.deadline import starting_by
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import PressonceError


def write_fields(
    site: Site, wanted: Sequence[tuple[Row, Mapping[str, str]]], *, is_new: bool
) -> dict[int, Row]:
    """Write the custom fields that each row lacks, if the site allows. Return rows by id."""
    writes = []
    for row, fields in wanted:
        lacking = {name: value for name, value in fields.items() if row.meta.get(name) != value}
        if lacking:
            writes.append((row, lacking))

    stored = {}
    if writes:
        # A post without the field is still safe, so trouble here does not hold it up.
        with suppress(PressonceError), starting_by(math.inf):
            stored = site.ask_xmlrpc(lambda fields: fields.write(writes, is_new=is_new)) or {}
    return {row.id: replace(row, meta={**row.meta, **stored.get(row.id, {})}) for row, _ in wanted}
