"""One article as its file has it, before any of it is understood."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pressonce.errors import InvalidInput
from pressonce.sources.generators import NO_SITE, GeneratedSite


class Problem(InvalidInput):
    """Something wrong with an input, and the line where it is."""

    line: int = 1


class Unquoted(str):
    """Text as it was typed, with no quotes, so that it may stand for a number or a boolean."""


@dataclass
class Entry:
    """The names and values of one document, or of one row of a queue."""

    values: dict[str, Any]
    """By their plain names."""
    line: int = 1
    lines: dict[str, int] = field(default_factory=dict)
    """Where each value is, if not on `line`."""
    kind: str = "markdown"
    """The format of its file."""
    source: object = None
    """What it was read from, as `Format1.fingerprint` takes it."""
    is_toml: bool = False
    typed_names: dict[str, str] = field(default_factory=dict)
    """Each plain name as the file spells it."""
    also_read: set[str] = field(default_factory=set)
    """The names that are read only for some values, and were. A dot leads into a table."""

    @property
    def is_row(self) -> bool:
        return self.kind in ("csv", "jsonl")

    def line_of(self, name: str) -> int:
        return self.lines.get(name, self.line)

    @property
    def ignored(self) -> set[str]:
        """The plain names that it lists in `job_ignore`."""
        listed = self.values.get("jobignore") or []
        names = listed if isinstance(listed, list) else re.split("[,|]", str(listed))
        return {plain(name) for name in names}

    def nested(self, dotted_name: str) -> Any:
        """Return the value at plain names such as `header.image`, unless it is `ignored`."""
        first, *inner_names = dotted_name.split(".")
        value = self.values.get(first)
        for name in inner_names:
            table = value if isinstance(value, dict) else {}
            value = next((each for key, each in table.items() if plain(key) == name), None)
        return None if value is None or first in self.ignored else value


@dataclass(frozen=True)
class Origin:
    """A file to read, or standard input if it has no path."""

    name: str
    path: Path | None
    job_id: str | None = None
    """The id that its path gives, for a document that has none of its own."""
    site: GeneratedSite = NO_SITE
    other_job_id: str | None = None
    """The id that its path would give in a run with other files."""

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    def lies_in(self, *folders: str) -> bool:
        return not set(folders).isdisjoint(self.folder.absolute().parts)

    @property
    def is_jekyll(self) -> bool:
        return self.lies_in("_posts", "_drafts")


def plain(name: object) -> str:
    """`Job ID`, `job-id` and `jobId` are one name. Custom fields and taxonomies keep theirs."""
    # meta.NAME or custom_fields.NAME, with a dot or a colon.
    custom = re.fullmatch(r"\s*(?:meta|custom_fields)[.:]\s*(.*?)\s*", str(name), re.I)
    if custom:
        return f"meta:{custom[1]}"
    taxonomy = re.fullmatch(r"\s*terms[.:]\s*(.*?)\s*", str(name), re.I)
    if taxonomy:
        return f"terms:{taxonomy[1]}"
    # Anything but letters and digits.
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def by_plain_name(pairs: Iterable[tuple[Any, Any]], line: int) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if plain(name) in values and plain(name):
            raise Problem(f"{name!r} is given twice.", line=line)
        values[plain(name)] = value
    return values
