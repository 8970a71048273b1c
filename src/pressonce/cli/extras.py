"""The command companion."""

from pathlib import Path
from typing import Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.output import Output, check_writable


@command(flags=())
def companion(
    flags: Flags,
    out: Output,
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("pressonce-companion.zip"),
) -> int:
    """Write the optional WordPress plugin, as the zip that wp-admin uploads."""
    from pressonce.destinations.wordpress.companion import plugin_zip

    file = file / "pressonce-companion.zip" if file.is_dir() else file
    if file.suffix != ".zip":
        raise typer.BadParameter("The file's name must end in .zip.")
    check_writable(file)
    file.write_bytes(plugin_zip())
    out.say(f"Wrote {file}. Upload it under Plugins > Add New > Upload Plugin, and activate it.", file=file)
    return 0
