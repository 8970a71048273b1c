"""Terms and authors, which an article names and a post holds by id."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from pressonce.errors import PressonceError

TAXONOMIES = {"categories": "category", "tags": "post_tag"}


class Term(NamedTuple):
    """A tag or a category."""

    id: int
    name: str
    """As plain text."""
    parent: int


class User(NamedTuple):
    """An author, with the display name and the login or slug."""

    id: int
    names: tuple[str, ...]


class TermLibrary(Protocol):
    """Each method raises the site's error if it cannot ask."""

    def taxonomies(self, post_type: str) -> Collection[str]:
        """The names of the taxonomies that this type of post has."""

    def terms(self, field: str, names: Collection[str] | None) -> list[Term]:
        """Of "categories" or "tags": all, or some that should include those named."""

    def terms_by_id(self, field: str, ids: Collection[int]) -> list[Term]:
        """Those of these terms that exist."""

    def create_terms(
        self, field: str, terms: Sequence[tuple[str, int]]
    ) -> list[tuple[int, bool] | PressonceError]:
        """From each name and parent: the id, and whether this call made it."""

    def delete_terms(self, field: str, ids: Collection[int]) -> None:
        """Delete terms. One that cannot be deleted is left, with no error."""

    def users(self, name: str) -> list[User]:
        """Some authors, who include any of this name."""
