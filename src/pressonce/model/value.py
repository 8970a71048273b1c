"""The base of everything that users hand us."""

from __future__ import annotations

import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from pressonce.errors import InvalidInput

_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _only_text(text: str) -> str:
    if found := _NOT_TEXT.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}; remove it")
    return text


ONLY_TEXT = AfterValidator(_only_text)
Name = Annotated[
    str, StringConstraints(strip_whitespace=True), Field(min_length=1, max_length=200), ONLY_TEXT
]


class Value(BaseModel):
    """Frozen, strict about names, and raising our own error in words."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InvalidInput("; ".join(map(_in_words, error.errors())) + ".") from None


def _in_words(problem: Any) -> str:
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {message[0].lower()}{message[1:]}" if place else message
