"""Finding and reading pressonce.toml."""

import os
from pathlib import Path
from typing import Any
lazy import tomllib

from pressonce._util.project import CONFIG, project_folder
from pressonce.errors import InvalidInput


def find_config(near: Path | None) -> Path | None:
    """Return the file of the project that `near` lies in, or else that of the working folder."""
    for start in filter(None, (near, Path.cwd())):
        folder = project_folder(start)
        if folder and (folder / CONFIG).is_file():
            return folder / CONFIG
    return None


def read_config(path: Path | None) -> dict[str, Any]:
    """Return the file's tables. Raises `InvalidInput` if it is malformed or holds a secret."""
    if not path:
        return {}
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InvalidInput(f"{path} cannot be read: {reason}.") from None
    sites = config.get("sites", {})
    if not isinstance(sites, dict) or not all(isinstance(site, dict) for site in sites.values()):
        raise InvalidInput(f"{path}: give each site a table of its own, such as [sites.acme].")
    for table in (config, *sites.values()):
        if "password" in table or "token" in table:
            raise InvalidInput(
                f"{path} holds a secret. Put it in the environment, and name it with password_env."
            )
        _resolve_paths(table, path.parent)
    return config


def _resolve_paths(table: dict[str, Any], folder: Path) -> None:
    """Make a path in the file mean the same wherever the command is run."""
    for name in ("ledger", "ca_file"):
        value = table.get(name)
        if isinstance(value, str) and "://" not in value and value != ":memory:":
            table[name] = str(folder / os.path.expanduser(value))
