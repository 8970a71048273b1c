"""The names in an entry that nothing reads, so that a run can say which they were."""

from pressonce.sources.entry import Entry, plain
from pressonce.sources.fields import NAMES
from pressonce.sources.site_fields import site_field_names
from pressonce.sources.status import STATUS_NAMES

_BLANK: tuple[object, ...] = (None, "", [], {})


def passed_over(entry: Entry) -> list[str]:
    """Return, as typed, the names that have a value and had no effect on the article.

    Call it after `read_fields`. The rest of a table that was read in part is named as `table.name`.
    """
    known = {*NAMES, *STATUS_NAMES, *site_field_names(entry), *entry.ignored, *entry.also_read}
    known |= {"timezone", "skipfile"}
    names = []
    for name, value in entry.values.items():
        if name in known or name.startswith(("meta:", "terms:")) or value in _BLANK:
            continue
        typed = entry.typed_names.get(name, name)
        if any(each.startswith(f"{name}.") for each in known):
            unread = [key for key in value if f"{name}.{plain(key)}" not in known]
            names += [f"{typed}.{key}" for key in unread if value[key] not in _BLANK]
        else:
            names.append(typed)
    return names
