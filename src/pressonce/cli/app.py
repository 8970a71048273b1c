"""The Typer app, and the flags and error handling that its commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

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


@dataclass
class Flags:
    """How to reach the site and the ledger."""

    url: Annotated[str | None, typer.Option(help="The site's address.")] = None
    user: Annotated[str | None, typer.Option(help="The user to log in as.")] = None
    adapter: Annotated[str | None, typer.Option(help="The kind of site.  [default: wordpress]")] = (
        None
    )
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
    """Register `work(flags, out, ...) -> exit code`. It gains the shared `flags`, by default all, and --json."""
    shared = {field.name: field for field in fields(Flags) if flags is None or field.name in flags}

    def register(work: Callable[..., int]) -> None:
        @wraps(work)
        def run(*, as_json: bool, **given: Any) -> None:
            out = Output(as_json)
            try:
                code = work(Flags(**{name: given.pop(name) for name in shared}), out, **given)
            except PressonceError as error:
                out.result(error)
                code = error.exit_code
            raise typer.Exit(code)

        as_json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
        extra = [
            *((f.name, f.default, f.type) for f in shared.values()),
            ("as_json", False, as_json),
        ]
        parameters = [
            *list(inspect.signature(work).parameters.values())[2:],
            *(
                inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=d, annotation=a)
                for n, d, a in extra
            ),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(work.__name__.rstrip("_"))(run)

    return register


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"pressonce {version('pressonce')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass
