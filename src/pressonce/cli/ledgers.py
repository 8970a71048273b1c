"""The commands ledger export, ledger import and ledger rename."""

import io
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pressonce.cli.app import Flags, app, command
from pressonce.cli.output import Output
from pressonce.errors import InvalidInput
lazy from pressonce.cli.settings import one_site
lazy from pressonce.destinations.http import parse_address, site_name
lazy from pressonce.ledger import default_location, journal, open_store
lazy from pressonce.ledger.rename import rename as move
lazy from pressonce.ledger.store import Store

group = typer.Typer(
    help="Move a history to another ledger or address.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(group, name="ledger")
File = Annotated[Path, typer.Argument(help="JSON Lines; - is the standard stream.")]


def _open_ledger(flags: Flags) -> Store:
    return open_store(one_site(flags).settings.ledger or default_location())


@command(group, flags=("ledger", "config", "to"))
def export(flags: Flags, out: Output, file: File = Path("-")) -> int:
    """Write the whole ledger, for every destination."""
    with closing(_open_ledger(flags)) as store:
        history = journal.export(store)
        if len(history) == 0:
            raise InvalidInput(
                f"The ledger {store.name} is empty or does not exist. Check PRESSONCE_LEDGER."
            )
    if str(file) == "-":
        sys.stdout.writelines(history.lines())
        return 0
    try:
        with file.open("x", encoding="utf-8") as output:
            output.writelines(history.lines())
    except OSError as error:
        raise InvalidInput(f"{file} cannot be written: {error.strerror}.") from None
    jobs = len(history.records)
    events = len(history.events)
    out.say(f"Wrote {jobs} jobs and {events} events to {file}.", jobs=jobs, events=events)
    return 0


@command(group, flags=("ledger", "config", "to"))
def import_(flags: Flags, out: Output, file: File) -> int:
    """Add an exported history to the ledger. Doing so twice adds nothing."""
    history = journal.Journal()
    try:
        stream = sys.stdin.buffer if str(file) == "-" else file.open("rb")
        with io.TextIOWrapper(stream, "utf-8-sig") as lines:
            history.read(lines, str(file))
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from None
    with closing(_open_ledger(flags)) as store:
        added = journal.merge(store, history)
    jobs = len(added.records)
    events = len(added.events)
    out.say(f"Added {jobs} jobs and {events} events.", jobs=jobs, events=events)
    return 0


@command(group, flags=("ledger", "config", "to"))
def rename(
    flags: Flags,
    out: Output,
    old_url: Annotated[str, typer.Argument(help="The address that the site had.")],
    new_url: Annotated[str, typer.Argument(help="The address that it has now.")],
) -> int:
    """Move a site's history to its new address. It sends nothing to either."""
    # No password goes anywhere, so plain HTTP does no harm.
    old_home = parse_address(old_url, allow_http=True)
    new_home = parse_address(new_url, allow_http=True).copy_with(query=None, fragment=None)
    old = site_name(old_home)
    new = site_name(new_home)
    with closing(_open_ledger(flags)) as store:
        moved = move(store, old, new, new_url=str(new_home))
    jobs = len(moved.records)
    out.say(f"Moved {jobs} jobs from {old} to {new}.", jobs=jobs, old=old, new=new)
    return 0
