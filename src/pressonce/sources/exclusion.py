"""Which files a pattern of `--exclude` leaves out."""

import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path


def is_excluded(file: Path, pattern: str, given: Sequence[Path]) -> bool:
    """Whether the pattern matches the file, or a folder between it and a path that was `given`.

    A pattern with no slash is matched against names. One with a slash is matched against paths,
    from the given folder and from the working folder, and its `*` crosses slashes.
    """
    pattern = posixpath.normpath(pattern)
    for root in given:
        for path in (file, *file.parents):
            if not path.is_relative_to(root):
                break
            if any(fnmatchcase(name, pattern) for name in _names(path, root, pattern)):
                return True
    return False


def _names(path: Path, root: Path, pattern: str) -> list[str]:
    if "/" not in pattern:
        return [path.name]
    below_root = path.relative_to(root).as_posix()
    # With a slash before it, `**/old.md` and `/old.md` match at the top of the folder too.
    names = [below_root, f"/{below_root}", path.as_posix()]
    if path.absolute().is_relative_to(Path.cwd()):
        names.append(path.absolute().relative_to(Path.cwd()).as_posix())
    return names
