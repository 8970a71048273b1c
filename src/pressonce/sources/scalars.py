"""What a value in a file is: text, a number, a boolean, or a term's name or id."""

import json
import re
from typing import Any

from pressonce.errors import InvalidInput
from pressonce.sources.entry import Unquoted

NOTHING = ("", "~", "null", "NULL", "0000-00-00 00:00:00")
TRUTH = {
    **dict.fromkeys(("true", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0"), False),
}
_ID = re.compile("[1-9][0-9]{0,17}")
_YEAR = re.compile("(19|20)[0-9][0-9]")


def as_text(value: object) -> str:
    if isinstance(value, list | dict):
        raise InvalidInput("It must be text, not a list or a table. Put it in quotes.")
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip()


def as_json(value: object) -> Any:
    """Return the value with the types that its spelling shows, at any depth."""

    def convert(part: object) -> Any:
        if isinstance(part, dict):
            return {str(name): convert(each) for name, each in part.items()}
        if isinstance(part, list):
            return [convert(each) for each in part]
        if isinstance(part, Unquoted):
            return _typed(part)
        if part is None or isinstance(part, int | float):
            return part
        return as_text(part)

    try:
        return convert(value)
    except RecursionError:
        raise InvalidInput("It is nested too deep.") from None


def _typed(text: str) -> Any:
    if text in ("~", "null"):
        return None
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    # A number only where it would be written the same again, so 007 and 1.10 stay text.
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,14}[1-9])?", text):
        number = json.loads(text)
        if json.dumps(number) == text:
            return number
    return as_text(text)


def as_id_or_text(value: object) -> int | str:
    is_number = isinstance(value, Unquoted | int) and _ID.fullmatch(as_text(value))
    return int(as_text(value)) if is_number else as_text(value)


def as_terms(value: object, *, by_spaces: bool = False) -> tuple[int | str, ...]:
    """Return the names and ids in a list, or in text that is split at commas or bars."""
    if isinstance(value, list):
        parts = value
    elif isinstance(value, str):
        pieces = value.split() if by_spaces and "," not in value else re.split("[,|]", value)
        parts = [type(value)(piece.strip()) for piece in pieces]
    else:
        parts = [value]
    terms = [_term(part) for part in parts]
    return tuple(dict.fromkeys(term for term in terms if term))


def _term(value: object) -> int | str:
    if isinstance(value, Unquoted):
        if _YEAR.fullmatch(value):  # far more often a tag than an id
            return str(value)
        if re.fullmatch("'[0-9]+'", value):  # how a spreadsheet's cell can say that it is a name
            return value.strip("'")
    return as_id_or_text(value)
