"""A post's place, look and language on the site.

Site generators use some of these names for their own ends, so a file can list in `job_ignore`
those that are not meant for us.
"""

import re
from collections.abc import Callable
from typing import Any

from pressonce.errors import InvalidInput
from pressonce.sources.entry import Entry, Problem
from pressonce.sources.scalars import NOTHING, TRUTH, as_id_or_text, as_json, as_terms, as_text

# A template of Zola, Eleventy, Pelican and the like. No site that we publish to has such a one.
_GENERATORS_TEMPLATE = re.compile(r".*\.(html?|xml|njk|liquid|twig|j2|jinja2?|pug|ejs|[jt]sx?)")


def read_site_fields(entry: Entry) -> tuple[dict[str, Any], list[Problem]]:
    """Return these fields under an Article's names, and what was wrong with any of them."""
    ignored = entry.ignored
    if entry.is_toml:
        ignored.add("extra")  # Zola's table for its themes

    fields: dict[str, Any] = {}
    problems = []
    for alias, (name, read) in _readers(entry).items():
        value = entry.values.get(alias)
        is_blank = value is None or (isinstance(value, str) and value.strip() in NOTHING)
        if is_blank or alias in ignored or fields.get(name) is not None:
            continue
        try:
            fields[name] = read(value)
        except InvalidInput as error:
            way_out = f"If it is not meant for the site, add `job_ignore: {alias}`."
            problems.append(Problem(f"{name}: {error} {way_out}", line=entry.line_of(alias)))

    for column, value in entry.values.items():
        if not column.startswith("terms:") or value is None:
            continue
        try:
            terms = as_terms(value)
        except InvalidInput as error:
            problems.append(Problem(f"{column}: {error}", line=entry.line_of(column)))
        else:
            if terms:
                fields.setdefault("terms", {})[column.removeprefix("terms:")] = terms
    return fields, problems


def site_field_names(entry: Entry) -> set[str]:
    """Return the plain names that `read_site_fields` looks at."""
    names = {"jobignore", *_readers(entry)}
    return names - {"extra"} if entry.is_toml else names


def _readers(entry: Entry) -> dict[str, tuple[str, Callable[[Any], Any]]]:
    """Return each alias's field and reader. The first alias that has a value is used."""
    return {
        "terms": ("terms", _terms),
        "parentid": ("parent", _parent_id),
        "postparent": ("parent", _parent_id),
        # A cell has no quotes to tell an id from a job id, and a queue's job ids are often numbers.
        "parent": ("parent", as_text if entry.kind == "csv" else _parent),
        "menuorder": ("menu_order", _whole_number),
        "sticky": ("sticky", _sticky),
        "stickpost": ("sticky", _sticky),
        "commentstatus": ("comment_status", _comment_status),
        "pagetemplate": ("template", as_text),
        "template": ("template", _template),
        "language": ("language", as_text),
        "lang": ("language", as_text),
        "seotitle": ("seo_title", as_text),
        "seodescription": ("seo_description", as_text),
        "jobextra": ("extra", read_table),
        "extra": ("extra", read_table),
    }


def read_table(value: object) -> dict[str, Any]:
    """Return a table of typed values, less those that are null."""
    table = as_json(_table(value))
    return {name: each for name, each in table.items() if each is not None}


def _table(value: object) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise InvalidInput("It must be a table of names and values.")
    return value


def _terms(value: object) -> dict[str, tuple[int | str, ...]]:
    return {str(name): as_terms(each) for name, each in _table(value).items() if each is not None}


def _parent(value: object) -> int | str | None:
    if as_json(value) == 0:  # how WordPress says that there is none
        return None
    return as_id_or_text(value)


def _parent_id(value: object) -> int | None:
    return _whole_number(value) or None


def _whole_number(value: object) -> int:
    text = as_text(value)
    if not re.fullmatch("-?[0-9]{1,18}", text):
        raise InvalidInput(f"It must be a whole number, not {text!r}.")
    return int(text)


def _sticky(value: object) -> bool:
    text = as_text(value).casefold()
    if text not in TRUTH:
        raise InvalidInput(f"It must be true or false, not {text!r}.")
    return TRUTH[text]


def _comment_status(value: object) -> str:
    text = as_text(value).casefold()
    if text not in ("open", "closed"):
        raise InvalidInput(f"It must be open or closed, not {text!r}.")
    return text


def _template(value: object) -> str | None:
    name = as_text(value)
    return None if _GENERATORS_TEMPLATE.fullmatch(name) else name
