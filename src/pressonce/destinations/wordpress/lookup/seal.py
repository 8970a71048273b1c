"""What a staged draft says of itself, kept in its post password.

That field is outside the reach of sanitizers and slug plugins, both transports can read it, and the
promote clears it in the same database write that sets the status. Should anything else publish the
draft, its text stays hidden.
"""

import re
from typing import NamedTuple

from pressonce.content.key_pattern import KEY

_FORM = re.compile(rf"({KEY.pattern})\.(\w+)\.(\w+)\.(\w+)\.(\d+)\.([01])")


class Seal(NamedTuple):
    key: str
    token: str
    fingerprint: str
    words: str
    written: int
    """When it was sent, by the `Date` header. `was_edited` allows for that being another clock."""
    unrevised: bool
    """Writing it made no revision, so any revision is someone else's."""

    def __str__(self) -> str:
        return (
            f"{self.key}.{self.token}.{self.fingerprint}.{self.words}"
            f".{self.written}.{self.unrevised:d}"
        )

    @classmethod
    def read(cls, password: str) -> Seal | None:
        found = _FORM.fullmatch(password)
        return found and cls(found[1], found[2], found[3], found[4], int(found[5]), found[6] == "1")
