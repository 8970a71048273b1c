"""Columns of dates from spreadsheets, where one row's 25/11 tells what another's 04/03 is."""

from collections.abc import Sequence

from pressonce.sources.dates import ORDERS, readings
from pressonce.sources.entry import Entry, Problem
from pressonce.sources.fields import NAMES

_DATE_COLUMNS = [alias for alias, name in NAMES.items() if name in ("date", "date_gmt")]


def put_years_first(rows: Sequence[Entry]) -> dict[int, Problem]:
    """Rewrite each column of dates in the one order that fits all its rows.

    Where several fit, the cells stay as they are, and each is refused later if its readings differ.
    Where none does, returns a problem for each such cell, by its line.
    """
    problems: dict[int, Problem] = {}
    for column in _DATE_COLUMNS:
        cells = [(row, readings(row.values[column])) for row in rows if column in row.values]
        # A cell that is no such date has no say in the order.
        cells = [(row, fitting) for row, fitting in cells if fitting]
        orders = set(ORDERS).intersection(*(fitting for _, fitting in cells))
        if not orders:
            problems |= _mixed(column, cells)
            continue
        for row, fitting in cells:
            date, *others = {fitting[order] for order in orders}
            if not others:
                row.values[column] = date
    return problems


def _mixed(column: str, cells: list[tuple[Entry, dict[str, str]]]) -> dict[int, Problem]:
    misfits = []
    for order in ORDERS[:2]:
        line = next(row.line for row, fitting in cells if order not in fitting)
        misfits.append(f"line {line} is not {order}")
    problems = {}
    for row, _ in cells:
        problems[row.line] = Problem(
            f"The date {row.values[column]!r} is in a column that no one order fits: "
            f"{', and '.join(misfits)}. Write them as 2031-03-09.",
            line=row.line,
        )
    return problems
