"""The `pressonce` command. Each command imports what it needs when it runs, so `--help` is quick."""

from __future__ import annotations


def main() -> None:
    from pressonce.cli import checking, extras, publishing, upkeep  # noqa: F401
    from pressonce.cli.app import app

    app(prog_name="pressonce")
