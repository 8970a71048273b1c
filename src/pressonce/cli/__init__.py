"""The `pressonce` command. Each command imports what it needs when run, so `--help` is quick."""

import atexit
import gc
import os
import sys

from pressonce.cli.standard_output import diverting_failed_output
from pressonce.cli.stopping import stopping_on_signals


def main() -> None:
    # Starting up makes about 150,000 objects and frees none, so collecting would only cost time.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    # pydantic would search every installed package for plugins, and show them all our input.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Where click is installed, httpx loads its own command, and rich and pygments for that.
    # It does without if the import fails, as None makes it.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    with stopping_on_signals(), diverting_failed_output():
        # Importing these registers their commands.
        from pressonce.cli import checking, extras, ledgers, publishing, reports, upkeep  # noqa: F401
        from pressonce.cli.app import app

        app(prog_name="pressonce")
