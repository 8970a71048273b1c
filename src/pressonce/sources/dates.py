"""Dates as people write them, where they can mean only one thing."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from pressonce.errors import InvalidInput

_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?)(:\d\d\S*?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?",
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
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day, hour, rest, offset = found.groups("")
        offset = "Z" if offset.isalpha() else offset
        with suppress(ValueError):
            return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{offset}")
    for form in (day + time for day in _MONTH_NAMED for time in _TIMES):
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), form)
    cause = (
        "is ambiguous: day and month can be read either way"
        if re.match(r"\d\d?[-/.]\d\d?[-/.]", text)
        else "cannot be read"
    )
    raise InvalidInput(
        f"The date {text!r} {cause}. Write it as 2031-03-09 or 2031-03-09T14:00:00+01:00."
    )
