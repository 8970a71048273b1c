"""Which term a name, a slug or a path means, among the terms that have been read.

The companion's includes/terms.php follows the same rules, for the plain cases.
"""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from pressonce.destinations.wordpress.library.terms import TOP_LEVEL, Term

_PATH_SEPARATOR = re.compile(r"(?<!\\)/| > ")


def same_name(name: str) -> str:
    """Return a name as compared: no two terms can differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def path_of(name: str) -> list[str]:
    """Split Parent/Child or Parent > Child into its names."""
    parts = [part.strip() for part in _PATH_SEPARATOR.split(name)]
    path = [part.replace("\\/", "/") for part in parts if part]
    return path or [name]


class TermIndex:
    """The known terms of one taxonomy. It asks the site nothing."""

    def __init__(self, *, is_tree: bool) -> None:
        self._is_tree = is_tree
        self.has_all_terms = False
        self._ids: dict[tuple[str, int], int] = {}
        self._by_slug: dict[str, int] = {}

    def add(self, terms: Iterable[Term]) -> None:
        """Take in terms that the site has listed."""
        for term in sorted(terms, reverse=True):  # of twins, the oldest comes last and wins
            self._ids[same_name(term.name), term.parent] = term.id
            self._by_slug[unquote(term.slug)] = term.id

    def add_created(self, name: str, parent: int, term_id: int) -> int:
        """Take in a new term, unless a listing showed one in its place. Return the id to use."""
        return self._ids.setdefault((same_name(name), parent), term_id)

    def id_of(self, name: str, parent: int = TOP_LEVEL) -> int | None:
        """Return the id of the term that has this name and this parent."""
        return self._ids.get((same_name(name), parent))

    def meanings(self, name: str) -> list[int]:
        """Return the ids of the terms that the name could mean."""
        top_level_id = self.id_of(name)
        if top_level_id:  # so a category that exists, such as "CI/CD", is not split
            return [top_level_id]
        return self._nested_ids(name) or self._ids_by_slug(name) or self._ids_at(self.path(name))

    def path(self, name: str) -> list[str]:
        """Return the names from the top level down, for a name that no term has."""
        return path_of(name) if self._is_tree else [name]

    def _nested_ids(self, name: str) -> list[int]:
        if not self._is_tree:
            return []
        wanted = same_name(name)
        return [term_id for (known, _), term_id in self._ids.items() if known == wanted]

    def _ids_by_slug(self, name: str) -> list[int]:
        """A slug must be exact: "C" is not "C++", whose slug is "c"."""
        if name not in self._by_slug:
            return []
        return [self._by_slug[name]]

    def _ids_at(self, path: list[str]) -> list[int]:
        term_id = TOP_LEVEL
        for part in path:
            child_id = self.id_of(part, term_id)
            if not child_id:
                return []
            term_id = child_id
        return [term_id]
