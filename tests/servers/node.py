"""Node.js, for the throwaway servers that come from npm."""

import os
from pathlib import Path
from typing import NamedTuple

from pressonce.testing import debian

SQLITE_DRIVER = "13.2.0"
"""A release of better-sqlite3 that ships its binaries, so that no compiler is needed."""


class Node(NamedTuple):
    """One major version, from conda-forge."""

    version: int = 26

    def environment(self) -> dict[str, str]:
        """Return one in which `node`, `npm` and `npx` are this version's."""
        prefix = debian.from_conda_forge(f"node{self.version}", f"nodejs={self.version}")
        path = f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"
        return {**os.environ, "PATH": path}

    def run(self, folder: Path, *command: str) -> str:
        return debian.run(*command, cwd=folder, env=self.environment())
