"""Node.js, for the throwaway servers that come from npm."""

import os
from pathlib import Path

from pressonce.testing import debian

SQLITE_DRIVER = "13.2.0"
"""A release of better-sqlite3 that ships its binaries, so that no compiler is needed."""


def environment() -> dict[str, str]:
    """One in which `node`, `npm` and `npx` are conda-forge's Node 22."""
    prefix = debian.from_conda_forge("node", "nodejs=22")
    path = f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path}


def run(folder: Path, *command: str) -> str:
    return debian.run(*command, cwd=folder, env=environment())
