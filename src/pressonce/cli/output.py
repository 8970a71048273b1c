"""What commands print, as text or as JSON lines, and how they exit."""

import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from pressonce.errors import InvalidInput, PressonceError

COLUMNS = ("job_id", "key", "outcome", "post_id", "url", "status")
_CONTROL = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# From best to worst. A batch exits with the worst code among its jobs.
_EXIT_RANK = (0, 75, 3, 1, 2)


def printable(text: str) -> str:
    """Titles and job ids are others' text, and must not steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def as_record(result: object) -> dict[str, Any]:
    record = {name: getattr(result, name, None) or None for name in COLUMNS}
    if isinstance(result, PressonceError):
        record["error"] = str(result)
        record["retryable"] = result.retryable
        record["guard"] = getattr(result, "guard", None)
        return record
    for name in ("is_live", "stamps", "warnings", "changes", "diff"):
        if hasattr(result, name):
            record[name] = getattr(result, name)
    return record


def check_writable(*paths: Path | None) -> None:
    """Raise `InvalidInput` before the work, so that its result is not lost at the end."""
    for path in filter(None, paths):
        target = path if path.exists() else path.parent
        if path.is_dir() or not os.access(target, os.W_OK):
            raise InvalidInput(
                f"{path} cannot be written. Check that its folder exists and is yours."
            )


def exit_code(results: Iterable[object]) -> int:
    codes = [getattr(result, "exit_code", 0) for result in results]
    return max(codes, key=_EXIT_RANK.index, default=0)


class Output:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._last_error = ""

    def say(self, text: str, **record: Any) -> None:
        """Print `text` for a person, or with --json `record` for a program."""
        if not self.as_json:
            self._print(printable(text), sys.stdout)
        elif record:
            self._print(json.dumps(record, default=str), sys.stdout)

    def warn(self, text: str) -> None:
        self._print(printable(text), sys.stderr)

    def save(self, path: Path, text: str) -> bool:
        """Write a file of results that are printed too. If that fails, say so and return False."""
        try:
            path.write_text(text, encoding="utf-8", newline="")
        except OSError as error:
            self.warn(
                f"{path} could not be written: {error.strerror}. It may be empty or cut short. "
                "The work itself is done as printed, and running the command again is safe."
            )
            return False
        return True

    def result(self, result: object, site: str | None = None) -> None:
        """Print a job's receipt or error, with any explanation on standard error."""
        record = as_record(result)
        if site:
            record["site"] = site
        name = (record["job_id"] or record["key"] or "").replace("\n", "\\n")
        if name or self.as_json:
            columns = [f"{record['outcome']:<8}", site, name, record["url"]]
            if record["status"] not in (None, "publish"):
                columns.append(f"({record['status']})")
            self.say("  ".join(filter(None, columns)), **record)
        if self.as_json and name:
            return
        if record.get("changes"):
            self.say(f"  Changes: {', '.join(record['changes'])}")
        for line in record.get("diff", "").splitlines():
            self.say(f"  {line}")
        # One outage ends a whole batch, and is worth saying once.
        if record.get("error") not in (None, self._last_error):
            self._last_error = record["error"]
            self.warn(f"  {record['error']}" if name else record["error"])
        for warning in record.get("warnings", ()):
            self.warn(f"  Note: {warning}")

    def _print(self, line: str, stream: TextIO) -> None:
        # A closed pipe or a full disk must not stop a batch halfway.
        with suppress(OSError):
            encoding = stream.encoding or "utf-8"
            encodable = line.encode(encoding, "backslashreplace").decode(encoding)
            print(encodable, file=stream, flush=True)
