"""JSON Lines and CSV files, with an article in each row."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from pressonce.model.article import MAX_BODY
from pressonce.sources.entry import Entry, Problem, Unquoted, by_plain_name, plain
from pressonce.sources.fields import NAMES
from pressonce.sources.status import STATUS_NAMES

_HEADER_WITHIN = 20  # lines


def read_json_lines(lines: Iterable[str]) -> Iterator[Entry | Problem]:
    for line, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            # Numbers stay as they were typed, since one may be a job id.
            row = json.loads(text, object_pairs_hook=_Pairs, parse_float=Unquoted)
            if not isinstance(row, _Pairs):
                raise Problem("Each line must be one JSON object.", line=line)
            values = by_plain_name(row.pairs, line)
            typed_names = {plain(name): name for name in row}
            yield Entry(values, line, kind="jsonl", source=text, typed_names=typed_names)
        except Problem as problem:
            yield problem
        except (ValueError, RecursionError) as error:
            yield Problem(
                f"This is not one JSON object on one line: {getattr(error, 'msg', error)}.",
                line=line,
            )


class _Pairs(dict[str, object]):
    """An object that still knows of a name that was given twice."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_csv(text: Iterable[str], id_column: str) -> Iterator[Entry | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_BODY))
    lines = iter(text)
    top = list(islice(lines, _HEADER_WITHIN))
    above, delimiter = _find_header(top, id_column)
    rows = csv.reader(
        chain(top[above:], lines), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    line = above + 1
    try:
        names = next(rows)
        header = [plain(name) for name in names]
        by_plain_name(zip(names, names, strict=True), line)  # raises if a name is given twice
        line = above + rows.line_num + 1
        for cells in rows:
            is_blank = not any(cell.strip() for cell in cells)
            repeats_header = [plain(cell) for cell in cells[:3]] == header[:3]
            if not is_blank and not repeats_header:
                yield _row(names, header, cells, line)
            line = above + rows.line_num + 1
    except csv.Error as error:
        yield Problem(f"The row cannot be read: {error}. Check its quotes.", line=line)


def _find_header(top: list[str], id_column: str) -> tuple[int, str]:
    """The header names the delimiter, which guessing from bodies full of commas could not."""
    without_id = None
    for index, line in enumerate(top):
        start = line[:10_000].rstrip("\r\n")
        for delimiter in ",;\t|":
            rows = csv.reader([start], delimiter=delimiter, skipinitialspace=True)
            cells = next(rows, [])
            header = [plain(cell) for cell in cells]
            if "title" not in map(NAMES.get, header):
                continue
            if plain(id_column) in header:
                return index, delimiter
            without_id = without_id or Problem(
                f"The header has no {id_column} column. Add one, or pass --id-column with one "
                f"that names each row for good. It has: {', '.join(filter(None, cells))}.",
                line=index + 1,
            )
    raise without_id or Problem(
        f"No header row with the columns {id_column} and title is in the first "
        f"{_HEADER_WITHIN} lines."
    )


def _row(names: list[str], header: list[str], cells: list[str], line: int) -> Entry | Problem:
    unnamed = cells[len(header) :]
    if header[0]:
        unnamed += [cell for name, cell in zip(header, cells, strict=False) if not name]
    if any(cell.strip() for cell in unnamed):
        return Problem(
            "The row has more cells than the header has names. Put quotes around text.", line=line
        )
    cut_off = STATUS_NAMES.intersection(header[len(cells) :])
    if cut_off:
        return Problem(f"The row ends before its {min(cut_off)} cell.", line=line)
    values = dict(zip(header, map(Unquoted, cells), strict=False))
    source = list(zip(names, cells, strict=False))
    typed_names = dict(zip(header, names, strict=True))
    return Entry(values, line, kind="csv", source=source, typed_names=typed_names)
