"""Terms and authors, which an article names and a post holds by id."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pressonce.errors import PressonceError

TAXONOMIES = {"categories": "category", "tags": "post_tag"}
CORE_FIELDS = {taxonomy: field for field, taxonomy in TAXONOMIES.items()}
"""For each of those taxonomies, the field of a post that holds its terms."""
TOP_LEVEL = 0
"""The parent of a term that has none."""


class Term(NamedTuple):
    """A tag, a category, or a term of another taxonomy."""

    id: int
    name: str
    """As plain text."""
    parent: int
    slug: str


@dataclass(frozen=True, slots=True)
class NamedTerms:
    """In a post's fields, in place of ids: terms that the site is to find or create as it saves."""

    taxonomy: str
    terms: tuple[int | str, ...]


class NewTerm(NamedTuple):
    """A term to create."""

    taxonomy: str
    name: str
    parent: int


class User(NamedTuple):
    """An author, with the display name and the login or slug."""

    id: int
    names: tuple[str, ...]


class TermLibrary(Protocol):
    """Each method raises the site's error if it cannot ask."""

    def taxonomies(self, post_type: str) -> Collection[str]:
        """The names of the taxonomies that this type of post has."""

    def in_language(self, language: str) -> TermLibrary:
        """The library that lists and creates only this language's terms. "" is any."""

    def is_tree(self, taxonomy: str) -> bool:
        """Whether its terms can have parents."""

    def terms(self, taxonomy: str, names: Collection[str] | None) -> list[Term]:
        """All, or some that should include those with these names or slugs."""

    def terms_by_id(self, taxonomy: str, ids: Collection[int]) -> list[Term]:
        """Those of these terms that exist."""

    def top_level_terms(self, ids: Mapping[str, Collection[int]]) -> dict[str, list[Term]]:
        """By taxonomy, in one request: those of these terms that it shows to have no parent."""

    def create_terms(self, terms: Sequence[NewTerm]) -> list[tuple[int, bool] | PressonceError]:
        """For each: the id, and whether this call made it."""

    def delete_terms(self, taxonomy: str, ids: Collection[int]) -> None:
        """Delete terms. One that cannot be deleted is left, with no error."""

    def users(self, name: str) -> list[User]:
        """Some authors, who include any of this name."""
