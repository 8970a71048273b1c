"""The `pressonce` command. Each command imports what it needs when it runs, so `--help` is quick."""

from __future__ import annotations

import gc


def main() -> None:
    # Start-up makes many objects and frees none, and a tenth of its time would go to looking at them.
    gc.set_threshold(20_000)
    from pressonce.cli import checking, extras, ledgers, publishing, upkeep  # noqa: F401
    from pressonce.cli.app import app

    app(prog_name="pressonce")
