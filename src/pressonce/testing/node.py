"""Node.js, for the throwaway servers that come from npm."""

from __future__ import annotations

import os
from pathlib import Path

from pressonce.testing import debian


def environment() -> dict[str, str]:
    """One in which `node`, `npm` and `npx` are conda-forge's Node 22, and native modules build against it."""
    prefix = debian.from_conda_forge("node", "nodejs=22")
    path = f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "npm_config_nodedir": str(prefix), "JOBS": "max"}


def run(folder: Path, *command: str) -> str:
    return debian.run(*command, cwd=folder, env=environment())
