"""Reading a whole batch, and listing all that is wrong with it, before anything is written."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO
from zoneinfo import ZoneInfo

from pressonce.errors import InvalidInput
from pressonce.model.article import MAX_BODY, PUBLIC, Article, Job
from pressonce.model.key import key_for
from pressonce.sources.dates import read_zone
from pressonce.sources.documents import read_document
from pressonce.sources.entry import Entry, Origin, Problem
from pressonce.sources.fields import read_fields
from pressonce.sources.folders import DOCUMENTS, find_inputs
from pressonce.sources.format_1 import Format1
from pressonce.sources.inherited_drafts import InheritedDrafts
from pressonce.sources.queues import read_csv, read_json_lines
from pressonce.sources.status import read_word, status_of
from pressonce.sources.withheld import reasons_to_withhold

MAX_JOBS = 100_000
MAX_QUEUE = 2**30  # bytes
_FORMATS = DOCUMENTS | {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv"}


def read_jobs(
    paths: Iterable[str | Path],
    *,
    job_id: str | None = None,
    status: str | None = None,
    timezone: str | None = None,
    format: str | None = None,
    revision: int | None = None,
    fetch_images_from: Sequence[str] = (),
) -> list[Job]:
    """Return the jobs in these files and folders, where `-` is standard input.

    Args:
        job_id: The id of the only job, in place of its own.
        status: The status of every job, in place of its own.
        timezone: The zone of dates that have no offset, such as "Europe/Berlin".
        format: "markdown", "html", "jsonl" or "csv", where a file's name does not say.
        revision: The revision of every job, in place of its own.
        fetch_images_from: The hosts whose images are downloaded now, to be uploaded.

    Raises:
        Deferred: One of those hosts did not answer.
        InvalidInput: One error that lists every problem, each with its file and line.
    """
    if format not in (None, *_FORMATS.values()):
        raise InvalidInput(f"The format {format!r} is none of markdown, html, jsonl and csv.")
    paths = [Path(path) for path in paths]
    batch = _Batch(
        job_id,
        None if status is None else read_word(status),
        read_zone(timezone) if timezone else None,
        revision,
        fetch_images_from,
    )
    for origin in find_inputs([Path(path) for path in paths]).origins:
        batch.read(origin, format)
    if job_id is not None and batch.count > 1:
        raise InvalidInput(
            f"--job-id names one job, and the input holds {batch.count}. Give each its own job_id."
        )
    # Naming one file is a decision about that draft. A folder or a queue may hold many.
    if batch.count > 1 or any(path.is_dir() for path in paths):
        batch.problems += batch.overridden_drafts
    if not batch.count and not batch.problems:
        batch.problems.append(f"{', '.join(map(str, paths))}: There is no article in it.")
    if batch.problems:
        raise InvalidInput("\n".join(["Nothing was published:", *batch.problems]))
    return batch.jobs


def _entries(origin: Origin, format: str | None) -> Iterator[Entry | Problem]:
    path = origin.path
    size = path.stat().st_size if path else 0
    if not format:
        format = _FORMATS.get(path.suffix.lower()) if path else "markdown"
    if not format:
        raise Problem(
            f"Its name ends in none of {', '.join(_FORMATS)}. Say what it is with --format."
        )
    if size > MAX_QUEUE:
        raise Problem(f"The file is over the limit of {MAX_QUEUE >> 30} GB.")
    with _open(path) as file:
        if format in ("csv", "jsonl"):
            yield from read_csv(file) if format == "csv" else read_json_lines(file)
            return
        text = file.read(MAX_BODY + 1)
    if len(text) > MAX_BODY:
        raise Problem(f"The file is over the limit of {MAX_BODY:,} characters.")
    # The start of a JSON object.
    if not path and re.match(r'\s*\{\s*"', text):
        raise Problem("This looks like JSON Lines. Pass --format jsonl.")
    text = re.sub("\r(?!\n)", "\n", text)  # a carriage return that ends a line by itself
    yield read_document(text, origin, is_html=format == "html")


def _open(path: Path | None) -> TextIO:
    return io.TextIOWrapper(
        path.open("rb") if path else sys.stdin.buffer, encoding="utf-8-sig", newline=""
    )


@dataclass
class _Batch:
    job_id: str | None
    status: str | None
    zone: ZoneInfo | None
    revision: int | None
    fetch_images_from: Sequence[str]
    count: int = 0
    jobs: list[Job] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    overridden_drafts: list[str] = field(default_factory=list)
    _places: dict[str, str] = field(default_factory=dict)
    _inherited_drafts: InheritedDrafts = field(default_factory=InheritedDrafts)

    def read(self, origin: Origin, format: str | None) -> None:
        try:
            for entry in _entries(origin, format):
                self.count += 1
                if self.count > MAX_JOBS:
                    raise InvalidInput(
                        f"The input holds over {MAX_JOBS:,} articles. Publish it in parts."
                    )
                problems = [entry] if isinstance(entry, Problem) else self._add(entry, origin)
                for problem in problems:
                    self.problems.append(f"{origin.name}:{problem.line}: {problem}")
        except Problem as problem:
            self.problems.append(f"{origin.name}:{problem.line}: {problem}")
        except UnicodeDecodeError:
            self.problems.append(
                f"{origin.name}: It is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8)."
            )
        except OSError as error:
            self.problems.append(f"{origin.name}: It cannot be read: {error.strerror}.")

    def _add(self, entry: Entry, origin: Origin) -> Iterator[Problem]:
        place = f"{origin.name}:{entry.line}"
        fields: dict[str, Any] = {}
        try:
            fields, problems = read_fields(entry, origin, self.zone)
            yield from problems
            fields["status"] = self._status(entry, origin, place)
            if fields["status"] in PUBLIC:
                yield from reasons_to_withhold(entry)
        except InvalidInput as error:
            yield Problem(str(error), line=getattr(error, "line", entry.line))
        try:
            job_id = self._job_id(fields.pop("job_id", None), entry, origin, place)
        except InvalidInput as error:
            job_id = ""
            yield Problem(str(error), line=entry.line_of("jobid"))
        if self.revision is not None:
            fields["revision"] = self.revision
        fields["fetch_images_from"] = self.fetch_images_from
        format_1 = Format1(origin.path, self.status, self.zone)
        fields["former_fingerprint"] = format_1.fingerprint(entry.kind, entry.source)
        title = fields.pop("title", None)
        if not title:
            yield Problem("It has no title. Give one, or start with a heading.", line=entry.line)
        if entry.is_row and not ("html" in fields or "markdown" in fields):
            yield Problem("It has no body in an html or a markdown column.", line=entry.line)
        try:
            self.jobs.append(Job(job_id, Article(title=str(title), folder=origin.folder, **fields)))
        except InvalidInput as error:
            yield Problem(str(error), line=_line_of(str(error), entry, origin))

    def _status(self, entry: Entry, origin: Origin, place: str) -> str:
        own = status_of(entry, has_default=bool(self.status))
        file = None if entry.is_row else origin.path
        if file and origin.lies_in("_drafts") and own in (None, *PUBLIC):
            own = "draft"
        is_silent = not own and "draft" not in entry.values
        cause = None
        if file and is_silent and self.status in (None, *PUBLIC):
            cause = self._inherited_drafts.may_hide(file)
        if cause:
            doubt = (
                f"It gives no status, and {cause} may make it a draft. "
                "Add `status: draft` or `status: publish`."
            )
            if not self.status:
                raise Problem(doubt, line=entry.line)
            self.overridden_drafts.append(f"{place}: {doubt}")
        if self.status in PUBLIC and own not in (None, *PUBLIC):
            self.overridden_drafts.append(
                f"{place}: It is {own}, and --status would make it public. Publish it alone."
            )
        return self.status or own or "publish"

    def _job_id(self, own: object, entry: Entry, origin: Origin, place: str) -> str:
        job_id = own if self.job_id is None else self.job_id
        if job_id is None and not entry.is_row:
            job_id = origin.job_id
        if not isinstance(job_id, str):
            if entry.is_row:
                raise InvalidInput("It has no job_id.")
            raise InvalidInput("It needs --job-id, or job_id in front matter.")
        # A number such as 12.0 or 1.2E+11.
        if entry.is_row and re.fullmatch(r"\d+\.0|\d([.,]\d+)?E\+\d+", job_id):
            raise InvalidInput(
                f"The job id {job_id!r} looks like a number that a spreadsheet changed. "
                "Save it as text."
            )
        first = self._places.setdefault(key_for(job_id), place)
        if first != place:
            raise InvalidInput(f"The job id {job_id!r} is already used by {first}.")
        return job_id


def _line_of(message: str, entry: Entry, origin: Origin) -> int:
    """The line of a document that holds what a message quotes, such as an image's name."""
    quoted = re.search(r"'(.+?)'", message)
    if quoted and origin.path and not entry.is_row:
        with _open(origin.path) as file:
            for number, line in enumerate(file, 1):
                if quoted[1] in line:
                    return number
    return entry.line
