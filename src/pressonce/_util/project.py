"""The folder that a file's job id, settings and images are relative to."""

from __future__ import annotations

from pathlib import Path

CONFIG = "pressonce.toml"


def project_folder(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds pressonce.toml or .git."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / CONFIG).is_file() or (folder / ".git").exists():
            return folder
    return None
