"""Servers' packages, unpacked into the user's cache. It needs no root and starts no service."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from pressonce.errors import Failed


def run(*command: str | Path, **popen: Any) -> str:
    """Run a command and return its output. Raises `Failed` if it exits with an error."""
    done = subprocess.run(
        command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **popen
    )
    if done.returncode:
        raise Failed(f"{Path(command[0]).name} failed: {(done.stdout + done.stderr)[-2000:]}")
    return str(done.stdout)


def cached(name: str) -> Path:
    """Return the path of the cache folder `name`, which may not exist yet."""
    return user_cache_path("pressonce") / name


def build_once(name: str, build: Callable[[Path], object]) -> Path:
    """The cache folder `name`, filled by `build` unless an earlier or concurrent run did so."""
    folder = cached(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_built(name):
            print(f"Setting up {name} in {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / ".complete").touch()
    return folder


def is_built(name: str) -> bool:
    """Whether `build_once` has finished the cache folder `name`."""
    return (cached(name) / ".complete").exists()


def unpack(root: Path, programs: Sequence[str], files: Sequence[str] = ()) -> None:
    """Unpack `programs` with the libraries that this machine lacks, and `files` alone."""
    if not shutil.which("apt-get"):
        raise Failed(
            "The throwaway servers are made from Debian's packages, and apt-get is not here."
        )
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists/partial").mkdir(parents=True)
        private = (
            f"-oDir::State::lists={scratch}/lists",
            f"-oDir::Cache={scratch}",
            "-oDebug::NoLocking=1",
        )
        env = {**os.environ, "LC_ALL": "C"}
        run("apt-get", *private, "update")
        # Names such as php-cli only point at the versioned package that holds the program.
        pointed = run("apt-cache", *private, "depends", *programs, env=env)
        names = {*programs, *re.findall(r"Depends: ((?:php\d|postgresql-\d)\S*)", pointed)}
        for name in list(names):
            if re.fullmatch(r"php.+-cli", name):
                names.add(name.replace("-cli", "-opcache"))
        # A simulated install lists the libraries that this machine lacks.
        simulate = ("--simulate", "--no-install-recommends", "install")
        plan = run("apt-get", *private, *simulate, *names, env=env)
        names |= {*re.findall(r"^Inst (\S+) \(", plan, re.M), *files}
        run("apt-get", *private, "download", *names, cwd=Path(scratch))
        for package in Path(scratch).glob("*.deb"):
            run("dpkg-deb", "--extract", package, root)


def from_conda_forge(name: str, *packages: str) -> Path:
    """For the few programs that Debian lacks. Returns the folder that holds `bin`."""
    if not (is_built(name) or shutil.which("micromamba")):
        raise Failed(f"{name} comes from conda-forge, which needs micromamba on the PATH.")
    create = (
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
    )
    home = build_once(name, lambda folder: run(*create, "--prefix", folder / "env", *packages))
    return home / "env"


def environment(root: Path) -> dict[str, str]:
    """Return the environment in which the programs unpacked under `root` find their libraries."""
    libraries = [*root.glob("usr/lib/*-linux-gnu*"), *root.glob("lib/*-linux-gnu*")]
    return {"PATH": os.defpath, "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries))}
