"""The names in an entry that nothing reads, so that a run can say which they were."""

from __future__ import annotations

from pressonce.sources.entry import Entry
from pressonce.sources.fields import NAMES
from pressonce.sources.site_fields import ignored_names, site_field_names
from pressonce.sources.status import STATUS_NAMES


def passed_over(entry: Entry) -> list[str]:
    """Return, as typed, the names that have a value and had no effect on the article."""
    known = {"timezone", *NAMES, *STATUS_NAMES, *site_field_names(entry), *ignored_names(entry)}
    names = []
    for name, value in entry.values.items():
        if name in known or name.startswith(("meta:", "terms:")) or value in (None, "", [], {}):
            continue
        names.append(entry.typed_names.get(name, name))
    return names
