"""The `pressonce` command. Each command imports what it needs when run, so `--help` is quick."""

import atexit
import gc
import sys

from pressonce.cli.standard_output import diverting_failed_output
from pressonce.cli.stopping import stopping_on_signals


def main() -> None:
    # Imports make many objects and free none.
    # Collecting would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Where click is installed, httpx loads its own command, and rich and pygments for that.
    # It does without if the import fails, as None makes it.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    with stopping_on_signals(), diverting_failed_output():
        # Importing these registers their commands.
        from pressonce.cli import checking, extras, ledgers, publishing, reports, upkeep  # noqa: F401
        from pressonce.cli.app import app

        app(prog_name="pressonce")
