"""The Typer app, and the flags and error handling that its commands share."""

import inspect
from collections.abc import Callable
from dataclasses import Field, dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer

from pressonce.cli.output import Output
from pressonce.errors import PressonceError

app = typer.Typer(
    help="One job, one post: publish as often as you like, and the post appears once.",
    epilog="The password comes from PRESSONCE_PASSWORD (or PRESSONCE_TOKEN), never from a flag.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which hold the password
)


JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


@dataclass
class Flags:
    """How to reach the site and the ledger."""

    url: Annotated[str | None, typer.Option(help="The site's address.")] = None
    user: Annotated[str | None, typer.Option(help="The user to log in as.")] = None
    adapter: Annotated[
        str | None,
        typer.Option(help="The kind of site.  [default: wordpress]"),
    ] = None
    to: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A site named in pressonce.toml.")
    ] = None
    config: Annotated[Path | None, typer.Option(help="The pressonce.toml to use.")] = None
    ledger: Annotated[str | None, typer.Option(help="The ledger's file or URL.")] = None
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time allowed for a job.")
    ] = None
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Send the password unencrypted.")
    ] = False


def command(
    group: typer.Typer = app, *, flags: tuple[str, ...] | None = None
) -> Callable[[Callable[..., int]], None]:
    """Register `work(flags, out, ...) -> exit code` as a command.

    It gains --json, and the shared options that `flags` names, by default all.
    """
    shared = [field for field in fields(Flags) if flags is None or field.name in flags]

    def register(work: Callable[..., int]) -> None:
        @wraps(work)
        def run(*, as_json: bool, **given: Any) -> None:
            out = Output(as_json)
            shared_values = {field.name: given.pop(field.name) for field in shared}
            try:
                code = work(Flags(**shared_values), out, **given)
            except PressonceError as error:
                out.result(error)
                code = error.exit_code
            raise typer.Exit(code)

        # Typer reads the options of a command from its signature.
        parameters = _parameters(work, shared)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(work.__name__.rstrip("_").replace("_", "-"))(run)

    return register


def _parameters(work: Callable[..., int], shared: list[Field[Any]]) -> list[inspect.Parameter]:
    """Return the command's own parameters, then the shared flags, then --json."""
    _flags, _out, *parameters = inspect.signature(work).parameters.values()
    for field in shared:
        parameters.append(_keyword(field.name, field.type, field.default))
    parameters.append(_keyword("as_json", JsonFlag, False))
    return parameters


def _keyword(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pressonce {version('pressonce')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass
