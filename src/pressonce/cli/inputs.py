"""The flags that `publish` and `adopt` share, about how their input is read."""

from typing import Annotated

import typer

ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="Leave out the files and folders that match. It may repeat."),
]
AuthorOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The author of every post; '' for the user who logs in."),
]
IdColumnOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column of a queue's job ids.  [default: job_id]"),
]
