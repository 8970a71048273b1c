"""Terms that a generator keeps in a table of taxonomies."""

from typing import Any

from pressonce.errors import InvalidInput
from pressonce.sources.entry import Entry, Problem, plain
from pressonce.sources.scalars import as_terms

# Each table, and whether its other names are the site's taxonomies. Git it Write's are
# WordPress's own. Zola's are whatever its settings made up.
_TABLES = {"taxonomy": True, "taxonomies": False}
_FIELDS = {
    **dict.fromkeys(("category", "categories"), "categories"),
    **dict.fromkeys(("tag", "tags", "posttag"), "tags"),
}


def add_nested_terms(entry: Entry, fields: dict[str, Any]) -> list[Problem]:
    """Add the terms to those in `fields`, and return what was wrong with any of them."""
    problems = []
    for table_name, has_site_names in _TABLES.items():
        table = entry.values.get(table_name)
        if not isinstance(table, dict) or table_name in entry.ignored:
            continue
        for taxonomy, value in table.items():
            field = _FIELDS.get(plain(taxonomy))
            if not (value and (field or has_site_names)):
                continue
            try:
                terms = as_terms(value)
            except InvalidInput as error:
                problems.append(Problem(f"{taxonomy}: {error}", line=entry.line_of(table_name)))
                continue
            holder = fields if field else fields.setdefault("terms", {})
            name = field or str(taxonomy)
            holder[name] = tuple(dict.fromkeys([*holder.get(name, ()), *terms]))
            entry.also_read.add(f"{table_name}.{plain(taxonomy)}")
    return problems
