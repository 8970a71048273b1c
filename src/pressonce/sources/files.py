"""One file, or standard input, to the entries in it."""

import io
import re
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from pressonce.model.article import MAX_BODY
from pressonce.sources.date_columns import put_years_first
from pressonce.sources.documents import read_document
from pressonce.sources.entry import Entry, Origin, Problem
from pressonce.sources.folders import DOCUMENTS
from pressonce.sources.options import ReadOptions
from pressonce.sources.queues import read_csv, read_json_lines

MAX_JOBS = 100_000
MAX_QUEUE = 2**30  # bytes
FORMATS = DOCUMENTS | {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv"}


class Item(NamedTuple):
    """A document or a row, and what is already known to be wrong with it.

    If it could not be read, its entry has no values, and has a source only if there was text.
    """

    entry: Entry
    problem: Problem | None = None


def read_file(origin: Origin, options: ReadOptions) -> list[Item]:
    """Return the file's articles. A file that cannot be read at all is one item."""
    try:
        return _read(origin, options)
    except Problem as problem:
        return [_unread(problem)]
    except UnicodeDecodeError:
        problem_text = "It is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8)."
    except OSError as error:
        problem_text = f"It cannot be read: {error.strerror}."
    return [_unread(Problem(problem_text))]


def _read(origin: Origin, options: ReadOptions) -> list[Item]:
    path = origin.path
    size = path.stat().st_size if path else 0
    format = options.format
    if not format:
        format = FORMATS.get(path.suffix.lower()) if path else "markdown"
    if not format:
        raise Problem(
            f"Its name ends in none of {', '.join(FORMATS)}. Say what it is with --format."
        )
    if size > MAX_QUEUE:
        raise Problem(f"The file is over the limit of {MAX_QUEUE >> 30} GB.")
    with _open(path) as file:
        if format == "csv":
            return _rows(read_csv(file, options.id_column or "job_id"))
        if format == "jsonl":
            return _rows(read_json_lines(file))
        text = file.read(MAX_BODY + 1)
    if len(text) > MAX_BODY:
        raise Problem(f"The file is over the limit of {MAX_BODY:,} characters.")
    # The start of a JSON object.
    if not path and re.match(r'\s*\{\s*"', text):
        raise Problem("This looks like JSON Lines. Pass --format jsonl.")
    text = re.sub("\r(?!\n)", "\n", text)  # a carriage return that ends a line by itself
    try:
        is_html = format == "html"
        return [Item(read_document(text, origin, is_html=is_html, runs_liquid=options.runs_liquid))]
    except Problem as problem:
        return [Item(Entry({}, kind=format, source=text), problem)]


def _rows(queue: Iterable[Entry | Problem]) -> list[Item]:
    rows = list(islice(queue, MAX_JOBS + 1))  # one more is enough to refuse the batch
    bad_dates = put_years_first([row for row in rows if isinstance(row, Entry)])
    items = []
    for row in rows:
        if isinstance(row, Problem):
            items.append(_unread(row))
        else:
            items.append(Item(row, bad_dates.get(row.line)))
    return items


def _unread(problem: Problem) -> Item:
    return Item(Entry({}, problem.line), problem)


def _open(path: Path | None) -> TextIO:
    return io.TextIOWrapper(
        path.open("rb") if path else sys.stdin.buffer, encoding="utf-8-sig", newline=""
    )
