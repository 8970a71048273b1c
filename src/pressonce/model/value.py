"""The base of everything that users hand us."""

import functools
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationError,
)

from pressonce.errors import InvalidInput

# A character that XML cannot carry: most controls, surrogates, U+FFFE and U+FFFF.
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def only_text(text: str) -> str:
    """Return the text. Raises ValueError if it holds a character that sites cannot carry."""
    found = _NOT_TEXT.search(text)
    if found:
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}; remove it")
    return text


ONLY_TEXT = AfterValidator(only_text)
Name = Annotated[
    str, StringConstraints(strip_whitespace=True), Field(min_length=1, max_length=200), ONLY_TEXT
]


def id_or_text(max_length: int) -> PlainValidator:
    """Return the check for an `int | str` field, where a number is an id and text is a name.

    A plain union would report each wrong value twice, and would take True for the id 1.
    """

    def check(value: object) -> int | str:
        if isinstance(value, str):
            text = only_text(value).strip()
            if not 0 < len(text) <= max_length:
                raise ValueError(f"must have at least 1 character, and at most {max_length}")
            return text
        if isinstance(value, bool) or not isinstance(value, int):
            raise ValueError(f"must be text or an id, and not {type(value).__name__}")
        if not 0 < value < 2**63:
            raise ValueError("an id is a whole number from 1 up")
        return value

    return PlainValidator(check)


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


def signature_only[Init: Callable[..., None]](declared: Init) -> Init:
    """Show a Value's declared `__init__` to type checkers and `help`, but run `Value.__init__`.

    If Python bound the arguments itself, a missing or misspelt name in a user's data would be
    a TypeError, where callers expect one InvalidInput that lists every problem.
    """

    @functools.wraps(declared)
    def validate(self: Value, /, **fields: Any) -> None:
        Value.__init__(self, **fields)

    return cast(Init, validate)


def _describe(problem: Any) -> str:
    message: str = problem["msg"].removeprefix("Value error, ").rstrip(".")
    place = ".".join(map(str, problem["loc"]))
    if not place:
        return message
    return f"{place}: {message[0].lower()}{message[1:]}"
