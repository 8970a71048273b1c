"""Terms, images and users, as both transports present them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from pressonce._util.digest import digest
from pressonce.content.images import Image
from pressonce.errors import PressonceError

TAXONOMIES = {"categories": "category", "tags": "post_tag"}
AFTER_THE_WORD = "pressonce-image"
"""An attachment's slug is its word, this, and its extension."""


class Term(NamedTuple):
    """A tag or a category."""

    id: int
    name: str
    """As plain text."""
    parent: int


class Media(NamedTuple):
    """An attachment, with the word that names its content: see `word_for`."""

    id: int
    url: str
    word: str


class User(NamedTuple):
    """An author, with the display name and the login or slug."""

    id: int
    names: tuple[str, ...]


def word_for(image: Image) -> str:
    """The one word by which an attachment is known, whatever its file was called."""
    return "pm1" + digest(image.sha256, 20)


class Library(Protocol):
    """What a post refers to by id. Each method raises the site's error if it cannot ask."""

    def taxonomies(self, post_type: str) -> Collection[str]:
        """The names of the taxonomies that this type of post has."""

    def terms(self, field: str, names: Collection[str] | None) -> list[Term]:
        """Of "categories" or "tags": all, or some that should include those named."""

    def create_terms(
        self, field: str, terms: Sequence[tuple[str, int]]
    ) -> list[tuple[int, bool] | PressonceError]:
        """From each name and parent: the id, and whether this call made it."""

    def delete_terms(self, field: str, ids: Collection[int]) -> None:
        """Delete terms. One that cannot be deleted is left, with no error."""

    def media(self, images: Collection[Image]) -> list[Media]:
        """The attachments that hold these images, twins included."""

    def upload(self, image: Image) -> Media:
        """Add an image, whether or not the site already has it."""

    def delete_media(self, ids: Collection[int]) -> None:
        """Delete attachments. One that cannot be deleted is left, with no error."""

    def users(self, name: str) -> list[User]:
        """Some authors, who include any of this name."""
