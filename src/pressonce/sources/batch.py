"""Reading a whole batch, and listing all that is wrong with it, before anything is written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from pressonce.errors import InvalidInput
from pressonce.model.article import Job
from pressonce.model.events import log
from pressonce.model.receipt import Result
from pressonce.sources.bundle_ids import check_other_ids
from pressonce.sources.dates import read_zone
from pressonce.sources.entry import Origin
from pressonce.sources.exclusion import is_excluded
from pressonce.sources.files import FORMATS, read_file
from pressonce.sources.folders import Inputs, Skipped, find_inputs
from pressonce.sources.former_posts import former_posts
from pressonce.sources.links import with_links
from pressonce.sources.options import ReadOptions
from pressonce.sources.reader import Reader, Reading, job_id_of
from pressonce.sources.refusals import Refusal, refusal_of
from pressonce.sources.status import read_word

if TYPE_CHECKING:
    from pressonce.publisher import Publisher

_MOST_FILES_NAMED = 10  # for each reason to skip


@dataclass(frozen=True)
class Batch:
    """All that was found in the input."""

    jobs: list[Job]
    refusals: list[Refusal]
    """The documents and rows that are not among the jobs, because something is wrong."""
    passed_over: list[str]
    """The fields that nothing reads, the commonest first."""
    skipped: list[Skipped]
    """The files and folders that were not read, each with its `name` and `reason`."""
    unused_patterns: list[str]
    """Those of `exclude` that matched nothing, perhaps for a typing mistake."""
    other_ids: dict[str, str]
    """For each job whose file has another id in another run, that id."""

    @property
    def note(self) -> str:
        """One line that names what was passed over or skipped. It is empty if nothing was."""
        sentences = []
        if self.passed_over:
            sentences.append(f"Fields passed over: {', '.join(self.passed_over)}.")
        if self.skipped:
            sentences.append(f"Skipped: {_by_reason(self.skipped)}.")
        if self.unused_patterns:
            sentences.append(f"--exclude matched nothing: {', '.join(self.unused_patterns)}.")
        return " ".join(sentences).replace("\n", "\\n")

    def former_posts(self, publisher: Publisher) -> dict[Refusal, Result]:
        """Return the result of each refusal that an earlier release published just as it is.

        That is an `adopted` receipt, or the site's error where only the ledger knows of the post.
        It asks the site and the ledger, and writes nothing. Raises `LedgerError`.
        """
        return former_posts(self.refusals, publisher)

    def check_job_ids(self, publisher: Publisher) -> None:
        """Raise `InvalidInput` if a file may have its post under another id. It writes nothing."""
        check_other_ids(self.other_ids, publisher)


class _Arguments(TypedDict, total=False):
    job_id: str | None
    status: str | None
    timezone: str | None
    format: str | None
    revision: int | None
    author: str | None
    id_column: str | None
    exclude: Sequence[str]
    fetch_images_from: Sequence[str]
    runs_liquid: bool


def read_jobs(
    paths: Iterable[str | Path],
    *,
    publisher: Publisher | None = None,
    **arguments: Unpack[_Arguments],
) -> list[Job]:
    """Return the jobs in these files and folders. It takes the arguments of `read_batch`.

    With a `publisher`, a refused file that an earlier release published there just as it is stops
    nothing. It is left out of the jobs, and a warning is logged.

    Raises:
        Deferred: A host of `fetch_images_from` did not answer.
        InvalidInput: One error that lists every problem, each with its file and line.
    """
    batch = read_batch(paths, **arguments)
    published = batch.former_posts(publisher) if publisher else {}
    unpublished = [refusal for refusal in batch.refusals if refusal not in published]
    if unpublished:
        raise refusal_of(unpublished)
    if publisher:
        batch.check_job_ids(publisher)
    for refusal in published:
        log.warning("The job %r has had its post, but is now refused: %s", refusal.job_id, refusal)
    return batch.jobs


def read_batch(
    paths: Iterable[str | Path],
    *,
    job_id: str | None = None,
    status: str | None = None,
    timezone: str | None = None,
    format: str | None = None,
    revision: int | None = None,
    author: str | None = None,
    id_column: str | None = None,
    exclude: Sequence[str] = (),
    fetch_images_from: Sequence[str] = (),
    runs_liquid: bool = False,
) -> Batch:
    """Return the jobs in these files and folders, and what was refused. `-` is standard input.

    Args:
        job_id: The id of the only job, in place of its own.
        status: The status of every job, in place of its own.
        timezone: The zone of dates that have no offset, such as "Europe/Berlin".
        format: "markdown", "html", "jsonl" or "csv", where a file's name does not say.
        revision: The revision of every job, in place of its own.
        author: The author of every job, in place of its own. "" is the user who logs in.
        id_column: The column of a queue that holds the job ids, in place of `job_id`.
        exclude: Patterns of the files and folders to leave out, such as "drafts" or "*.html".
        fetch_images_from: The hosts whose images are downloaded now, to be uploaded.
        runs_liquid: Whether the destination runs Liquid tags, as its `runs_liquid` says.

    Raises:
        Deferred: One of those hosts did not answer.
        InvalidInput: An argument is wrong, or the input holds no article or too many.
    """
    if format not in (None, *FORMATS.values()):
        raise InvalidInput(f"The format {format!r} is none of markdown, html, jsonl and csv.")
    options = ReadOptions(
        job_id=job_id,
        status=None if status is None else read_word(status),
        zone=read_zone(timezone) if timezone else None,
        format=format,
        revision=revision,
        author=author,
        id_column=id_column,
        fetch_images_from=fetch_images_from,
        runs_liquid=runs_liquid,
    )
    given = [Path(path) for path in paths]
    patterns = [exclude] if isinstance(exclude, str) else exclude
    found = find_inputs(given)
    inputs, unused_patterns = _without_excluded(found, patterns, given)
    reader = Reader(options)
    for origin in inputs.origins:
        reader.read(origin)
    _check_as_a_whole(reader.readings, given, inputs.skipped, options)

    outcomes = [reading.outcome() for reading in reader.readings]
    jobs = [each for each in outcomes if isinstance(each, Job)]
    return Batch(
        jobs=_linked(jobs, reader.readings, found.origins, options),
        refusals=[each for each in outcomes if isinstance(each, Refusal)],
        passed_over=[name for name, _ in reader.passed_over.most_common()],
        skipped=inputs.skipped,
        unused_patterns=unused_patterns,
        other_ids=_other_ids(reader.readings),
    )


def _other_ids(readings: list[Reading]) -> dict[str, str]:
    in_use = {reading.job_id for reading in readings}
    other_ids = {}
    for reading in readings:
        origin = reading.origin
        has_id_of_its_path = reading.job_id == origin.job_id
        other_id = origin.other_job_id
        if reading.job_id and has_id_of_its_path and other_id and other_id not in in_use:
            other_ids[reading.job_id] = other_id
    return other_ids


def _linked(
    jobs: list[Job], readings: list[Reading], origins: list[Origin], options: ReadOptions
) -> list[Job]:
    """Return the jobs with their links to each other, and to documents that are not among them."""
    files = {}
    for reading in readings:
        if reading.job_id and reading.origin.path and not reading.is_row:
            files[reading.job_id] = reading.origin.path
    by_path = {origin.path.absolute(): origin for origin in origins if origin.path}
    # What the caller said about the input does not hold for other files.
    for_others = replace(options, job_id=None, format=None)

    def job_id_at(path: Path) -> str | None:
        known = [by_path[path]] if path in by_path else find_inputs([path]).origins
        if not known:
            return None
        entry = read_file(known[0], for_others)[0].entry
        try:
            return None if entry.source is None else job_id_of(entry, known[0], for_others)
        except InvalidInput:
            return None

    return with_links(jobs, files, job_id_at)


def _without_excluded(
    inputs: Inputs, patterns: Sequence[str], given: list[Path]
) -> tuple[Inputs, list[str]]:
    """Return the inputs that are left, and the patterns that matched none."""
    kept = []
    skipped = list(inputs.skipped)
    used = set()
    for origin in inputs.origins:
        path = origin.path
        matching = [pattern for pattern in patterns if path and is_excluded(path, pattern, given)]
        used.update(matching)
        if matching:
            skipped.append(Skipped(origin.name, "--exclude"))
        else:
            kept.append(origin)
    return Inputs(kept, skipped), [pattern for pattern in patterns if pattern not in used]


def _check_as_a_whole(
    readings: list[Reading], given: list[Path], skipped: list[Skipped], options: ReadOptions
) -> None:
    if not readings:
        message = (
            f"Nothing was published:\n{', '.join(map(str, given))}: There is no article in it."
        )
        if skipped:
            message += f" Skipped: {_by_reason(skipped)}."
        raise InvalidInput(message)
    if options.job_id is not None and len(readings) > 1:
        raise InvalidInput(
            f"--job-id names one job, and the input holds {len(readings)}. "
            "Give each its own job_id."
        )
    if options.id_column and all(each.article and not each.is_row for each in readings):
        raise InvalidInput(
            "--id-column is for CSV and JSON Lines. A document's id is its job_id, or its path."
        )
    # Naming one file is a decision about that draft. A folder or a queue may hold many.
    if len(readings) > 1 or any(path.is_dir() for path in given):
        for reading in readings:
            if reading.overridden_draft:
                reading.problems.append(reading.overridden_draft)


def _by_reason(skipped: list[Skipped]) -> str:
    names_by_reason = defaultdict(list)
    for each in skipped:
        names_by_reason[each.reason].append(each.name)
    groups = []
    for reason, names in names_by_reason.items():
        listed = ", ".join(names[:_MOST_FILES_NAMED])
        if len(names) > _MOST_FILES_NAMED:
            listed += f" and {len(names) - _MOST_FILES_NAMED} more"
        groups.append(f"{listed} ({reason})")
    return "; ".join(groups)
