"""Standard output that may fail, as on a full disk, without stopping the work or losing a line."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


class _DivertingFile(io.FileIO):
    """Sends to standard error whatever it cannot write."""

    has_failed = False

    def write(self, data: Any) -> int:
        whole = bytes(data)
        if not self.has_failed:
            try:
                self._write_all(whole)
            except BrokenPipeError:
                pass  # the reader has all it wants, which must not stop a batch halfway
            except OSError as error:
                self.has_failed = True
                said = f"Standard output cannot be written: {error.strerror}. It goes on here.\n"
                _to_standard_error(said.encode())
        if self.has_failed:
            _to_standard_error(whole)
        return len(whole)

    def _write_all(self, data: bytes) -> None:
        while data:
            written = os.write(self.fileno(), data)
            data = data[written:]


def _to_standard_error(data: bytes) -> None:
    with suppress(OSError):  # it may be on the same disk
        sys.stderr.buffer.write(data)
        sys.stderr.buffer.flush()


@contextmanager
def diverting_failed_output() -> Iterator[None]:
    """If standard output fails, go on with standard error, and do not exit with 0."""
    if sys.stdout.isatty():
        yield
        return
    file = _DivertingFile(sys.stdout.fileno(), "w", closefd=False)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(file), sys.stdout.encoding, sys.stdout.errors)
    try:
        yield
    except SystemExit as ending:
        sys.stdout.flush()
        if file.has_failed and not ending.code:
            raise SystemExit(1) from None
        raise
