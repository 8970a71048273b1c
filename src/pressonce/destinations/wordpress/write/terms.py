"""From the names or slugs of terms to their ids, creating each missing one once.

The companion's includes/terms.php follows the same rules, for the plain cases.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from urllib.parse import unquote

from pressonce.destinations.wordpress.library.terms import TAXONOMIES, TermLibrary
from pressonce.errors import Failed, PressonceError

Place = tuple[str, int]
"""A name, as compared, and its parent's id."""
_TOP_LEVEL = 0
_LABELS = {taxonomy: field for field, taxonomy in TAXONOMIES.items()}
_PATH_SEPARATOR = re.compile(r"(?<!\\)/| > ")


def same_name(name: str) -> str:
    """Return a name as compared: no two terms can differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def path_of(name: str) -> list[str]:
    """Return the names that Parent/Child stands for, from the top level down."""
    parts = [part.strip() for part in _PATH_SEPARATOR.split(name)]
    path = [part.replace("\\/", "/") for part in parts if part]
    return path or [name]


class TermResolver:
    """Finds or creates the terms of one taxonomy, and remembers their ids."""

    def __init__(self, library: TermLibrary, taxonomy: str) -> None:
        self._library = library
        self._taxonomy = taxonomy
        self._is_tree = library.is_tree(taxonomy)
        self._ids: dict[Place, int] = {}
        self._by_slug: dict[str, int] = {}
        self._has_all_terms = False
        self._label = _LABELS.get(taxonomy, f"terms of {taxonomy}")

    def resolve(self, names: Collection[str]) -> dict[str, int | PressonceError]:
        """Return each name's id, or why it has none. A category may be written Parent/Child."""
        self._read_unknown(names)
        results: dict[str, int | PressonceError] = {}
        paths: dict[str, list[str]] = {}
        for name in names:
            nested = self._nested_ids(name) or self._ids_by_slug(name)
            if not nested:
                paths[name] = self._path(name)
            elif len(nested) == 1:
                results[name] = nested[0]
            else:
                results[name] = Failed(
                    f"Several {self._label} are called {name!r}. Write it as Parent/{name}."
                )
        return results | self._walk(paths)

    def find(self, names: Collection[str]) -> dict[str, int]:
        """Return the ids of those of these names that mean one existing term. Nothing is made."""
        self._read_unknown(names)
        found = {}
        for name in names:
            ids = (
                self._nested_ids(name) or self._ids_by_slug(name) or self._ids_at(self._path(name))
            )
            if len(ids) == 1:
                found[name] = ids[0]
        return found

    def _read_unknown(self, names: Collection[str]) -> None:
        unknown = [name for name in names if not self._is_top_level(name)]
        if unknown and not self._has_all_terms:
            self._read(unknown)

    def _ids_at(self, path: list[str]) -> list[int]:
        term_id = _TOP_LEVEL
        for part in path:
            place = (same_name(part), term_id)
            if place not in self._ids:
                return []
            term_id = self._ids[place]
        return [term_id]

    def _is_top_level(self, name: str) -> bool:
        return (same_name(name), _TOP_LEVEL) in self._ids

    def _nested_ids(self, name: str) -> list[int]:
        """The subcategories that a name could mean. A top-level one of that name comes first."""
        if not self._is_tree or self._is_top_level(name):
            return []
        wanted = same_name(name)
        return [term_id for (known, _), term_id in self._ids.items() if known == wanted]

    def _ids_by_slug(self, name: str) -> list[int]:
        """A name comes first, and a slug must be exact: "C" is not "C++", whose slug is "c"."""
        if self._is_top_level(name) or name not in self._by_slug:
            return []
        return [self._by_slug[name]]

    def _path(self, name: str) -> list[str]:
        # A category that exists, such as "CI/CD", is not split.
        if not self._is_tree or self._is_top_level(name):
            return [name]
        return path_of(name)

    def _walk(self, paths: dict[str, list[str]]) -> dict[str, int | PressonceError]:
        """Follow all paths a level at a time, since a child needs its parent's id."""
        reached: dict[str, int | PressonceError] = dict.fromkeys(paths, _TOP_LEVEL)
        depth = max(map(len, paths.values()), default=0)
        for level in range(depth):
            steps = {}
            for name, path in paths.items():
                parent = reached[name]
                if level < len(path) and isinstance(parent, int):
                    steps[name] = (path[level], parent)
            found = self._find_or_create(steps.values())
            for name, (part, parent_id) in steps.items():
                reached[name] = found[same_name(part), parent_id]
        return reached

    def _find_or_create(
        self, terms: Collection[tuple[str, int]]
    ) -> dict[Place, int | PressonceError]:
        places = {(same_name(name), parent): (name, parent) for name, parent in terms}
        missing = {place: term for place, term in places.items() if place not in self._ids}
        errors = self._create(missing) if missing else {}
        # A create that was refused does not matter if a rival's went through.
        return {place: self._ids.get(place) or errors[place] for place in places}

    def _create(self, missing: dict[Place, tuple[str, int]]) -> dict[Place, PressonceError]:
        """Create these terms and remember their ids. Return the errors."""
        replies = self._library.create_terms(self._taxonomy, list(missing.values()))
        # Racing creates can leave twins. Everyone uses the oldest, and takes back their own.
        self._read([name for name, _ in missing.values()])
        errors = {}
        twins = []
        for place, reply in zip(missing, replies, strict=True):
            if isinstance(reply, PressonceError):
                name, _ = missing[place]
                errors[place] = reply.saying(f"That was for {name!r}, in {self._label}.")
                continue
            term_id, is_ours = reply
            oldest_id = self._ids.setdefault(place, term_id)
            if is_ours and oldest_id < term_id:
                twins.append(term_id)
        self._library.delete_terms(self._taxonomy, twins)
        return errors

    def _read(self, names: Collection[str]) -> None:
        # A category may lie at any level, so all are read. Tags are too many for that.
        terms = self._library.terms(self._taxonomy, None if self._is_tree else names)
        self._has_all_terms = self._is_tree
        for term in sorted(terms, reverse=True):  # of twins, the oldest comes last and wins
            self._ids[same_name(term.name), term.parent] = term.id
            self._by_slug[unquote(term.slug)] = term.id
