"""Dates as people write them, where they can mean only one thing."""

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
# Two short numbers and a year, with the same mark between them, then perhaps a time.
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,? (.+))?")
_DAYS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%Y-%m-%d")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_HOW_TO_WRITE = "Write it as 2031-03-09 or 2031-03-09T14:00:00+01:00."

ORDERS = ("day first", "month first", "year first")


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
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


def readings(value: object) -> dict[str, str]:
    """Return a date like 04/03/2031 with its year first, for each of the `ORDERS` that fits it.

    Any other value has no readings.
    """
    found = _YEAR_LAST.fullmatch(" ".join(str(value).split()))
    if not found:
        return {}
    first, mark, second, last, time = found.groups("")
    orders = {"day first": (last, second, first), "month first": (last, first, second)}
    # 31-03-09 may be an ISO date that has lost its century.
    if mark == "-" and len(first) == len(last):
        orders["year first"] = (first, second, last)
    fitting = {}
    for order, (year, month, day) in orders.items():
        year_format = "%Y" if len(year) == 4 else "%y"
        with suppress(ValueError):
            date = datetime.strptime(f"{year} {month} {day}", f"{year_format} %m %d").date()
            fitting[order] = f"{date} {time}".strip()
    return fitting


def _parse(typed: str) -> datetime:
    text, *others = set(readings(typed).values()) or [typed]
    if others:
        raise InvalidInput(
            f"The date {typed!r} is ambiguous: day and month can be read either way. "
            f"{_HOW_TO_WRITE}"
        )
    found = _YEAR_FIRST.fullmatch(text)
    if found:
        year, month, day, hour, rest, offset = found.groups("")
        if offset.isalpha():
            offset = "Z"
        with suppress(ValueError):
            return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{offset}")
    for day_format, time_format in product(_DAYS, _TIMES):
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), day_format + time_format)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise InvalidInput(
            f"The date {typed!r} looks like a spreadsheet's count of days, whose start it does "
            "not say. Format the column as dates, and save it again."
        )
    raise InvalidInput(f"The date {typed!r} cannot be read. {_HOW_TO_WRITE}")
