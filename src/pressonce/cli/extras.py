"""The commands companion and adapters."""

from pathlib import Path
from typing import Annotated

import typer

from pressonce.cli.app import Flags, command
from pressonce.cli.output import Output, check_writable
from pressonce.errors import InvalidInput
lazy from pressonce.destinations.registry import adapter_names, load_adapter
lazy from pressonce.destinations.wordpress.companion.packaging import plugin_zip

_PLUGIN_ZIP = Path("pressonce-companion.zip")


@command(flags=())
def adapters(flags: Flags, out: Output) -> int:
    """List the installed adapters, and what each guarantees."""
    for name in adapter_names():
        try:
            adapter = load_adapter(name)
            kind = str(adapter.kind)
            promise = adapter.promise
            stamps = adapter.stamps
        except InvalidInput as error:
            kind = "broken"
            promise = str(error)
            stamps = ()
        out.say(
            f"{name:<18}{kind:<10}{promise}", name=name, kind=kind, stamps=stamps, promise=promise
        )
    return 0


@command(flags=())
def companion(
    flags: Flags,
    out: Output,
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = _PLUGIN_ZIP,
) -> int:
    """Write the optional WordPress plugin, as the zip that wp-admin uploads."""
    if file.is_dir():
        file = file / _PLUGIN_ZIP
    if file.suffix != ".zip":
        raise typer.BadParameter("The file's name must end in .zip.")
    check_writable(file)
    file.write_bytes(plugin_zip())
    out.say(
        f"Wrote {file}. Upload it under Plugins > Add New > Upload Plugin, and activate it.",
        file=file,
    )
    return 0
