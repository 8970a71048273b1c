"""The folder that a file's job id, settings and images are relative to."""

from __future__ import annotations

from pathlib import Path

CONFIG = "pressonce.toml"


def project_folder(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds pressonce.toml or .git."""
    start = start.resolve()
    return next(
        (f for f in (start, *start.parents) if (f / CONFIG).is_file() or (f / ".git").exists()),
        None,
    )
