"""Dates as people write them, where they can mean only one thing."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from itertools import product
from zoneinfo import ZoneInfo

from pressonce.errors import InvalidInput

# Year, month and day, then perhaps an hour, the rest of a time, and an offset.
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:[T ]+(\d\d?)(:\d\d\S*?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?",
    re.I,
)
_MONTH_NAMED = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p")


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidInput(
            f"There is no time zone {name!r}. Give one like Europe/Berlin."
        ) from None


def read_date(value: object, zone: ZoneInfo | None = None) -> datetime:
    """Without an offset or a `zone`, the result is naive."""
    date = _parse(" ".join(str(value).split()))
    if date.tzinfo or not zone:
        return date
    if date.replace(tzinfo=zone).utcoffset() != date.replace(tzinfo=zone, fold=1).utcoffset():
        raise InvalidInput(
            f"The clocks in {zone} change at {value}, so it is ambiguous. Add its offset."
        )
    return date.replace(tzinfo=zone)


def _parse(text: str) -> datetime:
    found = _YEAR_FIRST.fullmatch(text)
    if found:
        year, month, day, hour, rest, offset = found.groups("")
        if offset.isalpha():
            offset = "Z"
        with suppress(ValueError):
            return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{offset}")
    for day_format, time_format in product(_MONTH_NAMED, _TIMES):
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), day_format + time_format)
    cause = "cannot be read"
    # Two short numbers first, as in 03/09/2031.
    if re.match(r"\d\d?[-/.]\d\d?[-/.]", text):
        cause = "is ambiguous: day and month can be read either way"
    raise InvalidInput(
        f"The date {text!r} {cause}. Write it as 2031-03-09 or 2031-03-09T14:00:00+01:00."
    )
