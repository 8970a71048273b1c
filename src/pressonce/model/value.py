"""The base of everything that users hand us."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from pressonce.errors import InvalidInput

# A character that XML cannot carry: most controls, surrogates, U+FFFE and U+FFFF.
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _only_text(text: str) -> str:
    found = _NOT_TEXT.search(text)
    if found:
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}; remove it")
    return text


ONLY_TEXT = AfterValidator(_only_text)
Name = Annotated[
    str, StringConstraints(strip_whitespace=True), Field(min_length=1, max_length=200), ONLY_TEXT
]


def to_the_second(date: datetime | None) -> datetime | None:
    """Return the date as sites keep it: in whole seconds, and in UTC if it has an offset."""
    if date is None:
        return None
    if not 1000 < date.year < 9999:
        raise ValueError(f"the year {date.year} is out of range")
    if date.tzinfo:
        date = date.astimezone(UTC)
    return date.replace(microsecond=0)


class Value(BaseModel):
    """A frozen model that raises InvalidInput for a wrong value or an unknown name."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            problems = [_describe(problem) for problem in error.errors()]
            raise InvalidInput("; ".join(problems) + ".") from None


_Init = TypeVar("_Init", bound=Callable[..., None])


def signature_only(declared: _Init) -> _Init:
    """Show a Value's declared `__init__` to type checkers and `help`, but run `Value.__init__`.

    If Python bound the arguments itself, a missing or misspelt name in a user's data would be
    a TypeError, where callers expect one InvalidInput that lists every problem.
    """

    @functools.wraps(declared)
    def validate(self: Value, /, **fields: Any) -> None:
        Value.__init__(self, **fields)

    return cast(_Init, validate)


def _describe(problem: Any) -> str:
    message: str = problem["msg"].removeprefix("Value error, ").rstrip(".")
    place = ".".join(map(str, problem["loc"]))
    if not place:
        return message
    return f"{place}: {message[0].lower()}{message[1:]}"
