"""The line of text in which a simple adapter keeps our facts about a post."""

import base64
import re
from typing import NamedTuple

from pressonce.content.key_pattern import KEY

# A note may end after its source. Fields are only ever added at the end, where older readers stop.
NOTE = re.compile(rf"pressonce:{KEY.pattern}(?::\w*){{4}}:\d+:\w*(?::\d{{0,19}}:\w*:[\w.]*)?")
_SAFE_IN_A_COMMENT = b"_."  # in place of base64's + and /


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
    revision: str = ""
    """The last that the caller gave."""
    expected: str = ""
    """The digests that the title and the body have while they are as we left them, joined by _."""
    packed_memo: str = ""

    @property
    def memo(self) -> str:
        """`Submission.memo`, or "" if the note has none that can be read."""
        try:
            return base64.b64decode(f"{self.packed_memo}==", _SAFE_IN_A_COMMENT).decode()
        except ValueError:  # anyone who may edit the post may have mangled it
            return ""

    def with_memo(self, memo: str) -> Note:
        packed = base64.b64encode(memo.encode(), _SAFE_IN_A_COMMENT).decode()
        return self._replace(packed_memo=packed.rstrip("="))

    def with_revision(self, revision: int | None) -> Note:
        """A change with no revision leaves the last one in place."""
        return self if revision is None else self._replace(revision=str(revision))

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
