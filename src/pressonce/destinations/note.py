"""The line of text in which a simple adapter keeps our facts about a post."""

from __future__ import annotations

import re
from typing import NamedTuple

from pressonce.content.key_pattern import KEY

NOTE = re.compile(rf"pressonce:{KEY.pattern}(?::\w*){{4}}:\d+:\w*")


class Note(NamedTuple):
    """Our facts about a post. `str(note)` is stored on sites, so the fields' order is fixed."""

    key: str
    state: str = "final"
    """final, removed, or the token of the writer that staged it."""
    fingerprint: str = ""
    """Of the input that the post was written from."""
    status: str = ""
    """The status that the job asked for."""
    text_digest: str = ""
    """Of the title and body as we sent them."""
    written_at: str = "0"
    """When we sent them, in Unix seconds by the site's clock."""
    source: str = ""

    def __str__(self) -> str:
        return "pressonce:" + ":".join(self)

    @classmethod
    def find(cls, text: str) -> Note | None:
        """Return the first note in `text`, or None if it has none."""
        match = NOTE.search(text)
        if not match:
            return None
        _prefix, *fields = match[0].split(":")
        return cls(*fields)
