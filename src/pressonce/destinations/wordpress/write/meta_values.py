"""Custom fields by value, whichever way a site shows them.

REST gives a registered field in its own type. XML-RPC and the companion plugin give what is in the
database: PHP's text for a number or a boolean, and PHP's serialized form for a list or an object.
"""

import re
from contextlib import suppress
from typing import Any

from pressonce.model.key import field_digest

_TOKEN = re.compile(rb'N;|([bid]):([^;]*);|s:(\d+):"|a:(\d+):\{')
_XML_INTEGERS = range(-(2**31), 2**31)


def value_digest(value: Any) -> str:
    """Return what the merge compares. It is "" for an empty value."""
    plain = _plain(_unserialized(value))
    return field_digest(plain) if plain else ""


def stored_digest(value: Any) -> str:
    """As `value_digest`. A registered number that a post does not have is shown as 0."""
    return value_digest(value or "")


def is_same(stored: Any, sent: Any) -> bool:
    """Whether a field that reads as `stored` holds what was sent. None stands for no field."""
    if stored is None or sent is None:
        return stored is sent
    return value_digest(stored) == value_digest(sent)


def for_xmlrpc(value: Any) -> Any:
    """Return the value with text in place of what XML-RPC has no type for."""
    if isinstance(value, dict):
        return {name: for_xmlrpc(member) for name, member in value.items()}
    if isinstance(value, list):
        return [for_xmlrpc(member) for member in value]
    if value is None or (isinstance(value, int) and value not in _XML_INTEGERS):
        return _plain(value)
    return value


def _plain(value: Any) -> Any:
    """Drop the differences that PHP does not keep. To it a list is an object with numbers."""
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        return {str(name): _plain(member) for name, member in value.items()} or ""
    if value is None or isinstance(value, bool):
        return "1" if value else ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.14g}"
    return str(value).strip()


def _unserialized(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("a:"):
        with suppress(ValueError, TypeError, RecursionError):  # it only looks like an array
            return _read(value.encode(), 0)[0]
    return value


def _read(data: bytes, start: int) -> tuple[Any, int]:
    """Return the serialized value that begins here, and where it ends."""
    token = _TOKEN.match(data, start)
    if not token:
        raise ValueError("not a serialized value")
    kind, scalar, length, count = token.groups()
    position = token.end()
    if count:
        members = {}
        for _ in range(int(count)):
            name, position = _read(data, position)
            members[name], position = _read(data, position)
        return members, position + len("}")
    if length:
        end = position + int(length)
        return data[position:end].decode(), end + len('";')
    if kind == b"b":
        return scalar == b"1", position
    if kind == b"i":
        return int(scalar), position
    if kind == b"d":
        return float(scalar), position
    return None, position
