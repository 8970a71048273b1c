"""Entries to jobs, with all that is wrong with each, and with what lies between them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from pressonce.errors import InvalidInput
from pressonce.model.article import PUBLIC, Article, Job
from pressonce.model.key import key_for
from pressonce.sources.entry import Entry, Origin, Problem, plain
from pressonce.sources.fields import NAMES, read_fields
from pressonce.sources.files import MAX_JOBS, Item, read_file
from pressonce.sources.format_1 import Format1
from pressonce.sources.inherited_drafts import InheritedDrafts
from pressonce.sources.options import ReadOptions
from pressonce.sources.passed_over import passed_over
from pressonce.sources.refusals import ContestedJobId, Refusal
from pressonce.sources.scalars import as_text
from pressonce.sources.status import status_of
from pressonce.sources.withheld import reasons_to_withhold


@dataclass
class Reading:
    """What became of one document or row. It is refused if it has any problem."""

    origin: Origin
    line: int
    is_row: bool
    job_id: str | None = None
    article: Article | None = None
    former_fingerprint: str | None = None
    problems: list[Problem] = field(default_factory=list)
    overridden_draft: Problem | None = None
    """That the caller's status makes a draft public, which is a problem only among other jobs."""

    @property
    def place(self) -> str:
        return f"{self.origin.name}:{self.line}"

    def outcome(self) -> Job | Refusal:
        if self.job_id and self.article and not self.problems:
            return Job(self.job_id, self.article)
        return Refusal(self.origin.name, self.problems, self.job_id, self.former_fingerprint)


class Reader:
    """Reads the files of one batch."""

    def __init__(self, options: ReadOptions) -> None:
        self.readings: list[Reading] = []
        self.passed_over: Counter[str] = Counter()
        """How many articles have each field that nothing reads."""
        self._options = options
        self._by_key: dict[str, Reading] = {}
        self._inherited_drafts = InheritedDrafts()

    def read(self, origin: Origin) -> None:
        """Add the file's articles. Raises `InvalidInput` only if the batch grows too long."""
        items = read_file(origin, self._options)
        if len(self.readings) + len(items) > MAX_JOBS:
            raise InvalidInput(f"The input holds over {MAX_JOBS:,} articles. Publish it in parts.")
        for item in items:
            self.readings.append(self._read_item(item, origin))

    def _read_item(self, item: Item, origin: Origin) -> Reading:
        entry = item.entry
        reading = Reading(origin, entry.line, entry.is_row)
        if entry.source is not None:
            format_1 = Format1(origin.path, self._options.status, self._options.zone)
            reading.former_fingerprint = format_1.fingerprint(entry.kind, entry.source)
        if item.problem:
            reading.problems.append(item.problem)
        else:
            reading.problems += self._read_article(entry, reading)
        if entry.source is not None:
            reading.problems += self._read_job_id(entry, reading)
        return reading

    def _read_article(self, entry: Entry, reading: Reading) -> Iterator[Problem]:
        options = self._options
        origin = reading.origin
        if options.author is not None:
            _set_author(options.author, entry, reading)
        fields: dict[str, Any] = {}
        try:
            fields, problems = read_fields(entry, origin, options.zone)
            yield from problems
            fields["status"] = self._status(entry, reading)
            if fields["status"] in PUBLIC:
                yield from reasons_to_withhold(entry)
        except InvalidInput as error:
            yield Problem(str(error), line=getattr(error, "line", entry.line))
        id_column = plain(options.id_column) if options.id_column else None
        self.passed_over.update(name for name in passed_over(entry) if plain(name) != id_column)

        fields.pop("job_id", None)  # it is no part of the article
        if options.revision is not None:
            fields["revision"] = options.revision
        title = fields.pop("title", None)
        if not title:
            yield Problem("It has no title. Give one, or start with a heading.", line=entry.line)
        if entry.is_row and not ("html" in fields or "markdown" in fields):
            yield Problem("It has no body in an html or a markdown column.", line=entry.line)
        try:
            reading.article = Article(
                title=str(title),
                folder=origin.folder,
                fetch_images_from=options.fetch_images_from,
                former_fingerprint=reading.former_fingerprint,
                **fields,
            )
        except InvalidInput as error:
            yield Problem(str(error), line=_line_of(str(error), entry))

    def _status(self, entry: Entry, reading: Reading) -> str:
        origin = reading.origin
        asked = self._options.status
        own = status_of(entry, has_default=bool(asked))
        file = None if entry.is_row else origin.path
        if file and origin.lies_in("_drafts") and own in (None, *PUBLIC):
            own = "draft"
        is_silent = not own and "draft" not in entry.values
        cause = None
        if file and is_silent and asked in (None, *PUBLIC):
            cause = self._inherited_drafts.may_hide(file)
        if cause:
            doubt = (
                f"It gives no status, and {cause} may make it a draft. "
                "Add `status: draft` or `status: publish`."
            )
            if not asked:
                raise Problem(doubt, line=entry.line)
            reading.overridden_draft = Problem(doubt, line=entry.line)
        if asked in PUBLIC and own not in (None, *PUBLIC):
            reading.overridden_draft = Problem(
                f"It is {own}, and --status would make it public. "
                "Publish it alone, or leave it out with --exclude.",
                line=entry.line,
            )
        return asked or own or "publish"

    def _read_job_id(self, entry: Entry, reading: Reading) -> Iterator[Problem]:
        try:
            job_id = job_id_of(entry, reading.origin, self._options)
            first = self._by_key.setdefault(key_for(job_id), reading)
        except InvalidInput as error:
            yield Problem(str(error), line=entry.line_of("jobid"))
            return
        if first is reading:
            reading.job_id = job_id
            return
        yield Problem(
            f"The job id {job_id!r} is already used by {first.place}. "
            "Neither is published until each has its own.",
            line=entry.line_of("jobid"),
        )
        # Nothing says which of the two the job's post belongs to, so neither goes on.
        if first.job_id:
            first.job_id = None
            shared = f"Its job id {job_id!r} is also used by {reading.place}."
            first.problems.append(ContestedJobId(shared, line=first.line))


def job_id_of(entry: Entry, origin: Origin, options: ReadOptions) -> str:
    """Return the entry's job id. Raises `InvalidInput` if it has none that can be trusted."""
    if options.job_id is not None:
        return options.job_id
    if not entry.is_row:
        job_id = _own_job_id(entry, origin) or origin.job_id
        if not job_id:
            raise InvalidInput("It needs --job-id, or job_id in front matter.")
        return job_id
    column = options.id_column or "job_id"
    job_id = _text_in(entry, plain(column))
    if not job_id:
        raise InvalidInput(f"It has no {column}. Give it one, or name another with --id-column.")
    # A number such as 12.0 or 1.2E+11.
    if re.fullmatch(r"\d+\.0|\d([.,]\d+)?E\+\d+", job_id):
        raise InvalidInput(
            f"The job id {job_id!r} looks like a number that a spreadsheet changed. "
            "Save it as text."
        )
    return job_id


def _own_job_id(document: Entry, origin: Origin) -> str | None:
    if document.values:
        return _text_in(document, "jobid")
    # It could not be read today, but its post may be from when it could.
    return Format1(origin.path, None, None).own_job_id(document.kind, document.source)


def _text_in(entry: Entry, name: str) -> str | None:
    value = entry.values.get(name)
    return None if value is None else as_text(value)


def _set_author(author: str, entry: Entry, reading: Reading) -> None:
    """Put the caller's author in place of the entry's own, which then need not be readable."""
    own = [entry.values.pop(alias, None) for alias, name in NAMES.items() if name == "author"]
    entry.values["author"] = author
    if author != next(filter(None, own), ""):
        reading.former_fingerprint = None  # it stands for the file's own author


def _line_of(message: str, entry: Entry) -> int:
    """Return the line of the field that a message starts with, or else of what it quotes."""
    if entry.is_row:
        return entry.line
    field_name = re.split("[:.]", message)[0]
    for alias in entry.lines:
        if NAMES.get(alias) == field_name:
            return entry.lines[alias]
    text = str(entry.source)
    character = re.search(r"U\+([0-9A-F]{4})", message)
    if character and chr(int(character[1], 16)) in text:
        return text.partition(chr(int(character[1], 16)))[0].count("\n") + 1
    quoted = re.search(r"'(.+?)'", message)
    if not quoted:
        return entry.line
    # An address as a link or a field has it comes before the same word in a sentence.
    for before in (r"""(?:\]\(<?|\[\[|=["']?|: +["']?)""", ""):
        for spelling in (quoted[1], unquote(quoted[1])):
            found = re.search(f"{before}({re.escape(spelling)})", text)
            if found:
                return text.count("\n", 0, found.start(1)) + 1
    return entry.line
