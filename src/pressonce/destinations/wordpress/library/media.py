"""Attachments, as both transports present them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from pressonce._util.digest import digest
from pressonce.content.files import File
from pressonce.errors import PressonceError

AFTER_THE_WORD = "pressonce-image"
"""An attachment's slug is its word, this, and its extension."""
NO_SUCH_POST = 2**31 - 1
"""A parent that does not exist. WordPress takes such an attachment for public."""


class Media(NamedTuple):
    """An attachment, with the word that names its content: see `word_for`."""

    id: int
    url: str
    word: str
    parent: int
    """The post whose status it shares. With none it is public, unless it is waiting."""
    is_waiting: bool
    """It is hidden until it is attached to a post."""

    @property
    def is_always_public(self) -> bool:
        """Whether visitors see it whatever becomes of any post."""
        return not self.is_waiting and self.parent in (0, NO_SUCH_POST)


def word_for(file: File) -> str:
    """The one word by which an attachment is known, whatever its file was called."""
    return "pm1" + digest(file.sha256, 20)


def errors_in(replies: Sequence[object]) -> list[PressonceError | None]:
    """Return each reply's error, or None for one that succeeded."""
    return [reply if isinstance(reply, PressonceError) else None for reply in replies]


class MediaLibrary(Protocol):
    """The site's attachments. Each method raises the site's error if it cannot ask."""

    no_parent: int
    """The parent that leaves an attachment public, whichever posts are saved later."""

    def media(self, files: Collection[File]) -> list[Media]:
        """The attachments that hold these files, twins included."""

    def upload(self, file: File) -> Media:
        """Add a file, hidden, whether or not the site already has it. Call `media` first."""

    def attach(self, parents: Mapping[int, int]) -> list[PressonceError | None]:
        """Make each attachment, by id, as visible as the post given for it."""

    def hide_media_of(self, post_ids: Collection[int]) -> list[PressonceError | None]:
        """Take these posts' attachments from them, and leave them waiting."""

    def delete_media(self, ids: Collection[int]) -> None:
        """Delete attachments. One that cannot be deleted is left, with no error."""
