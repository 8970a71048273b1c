"""From the names or slugs of terms to their ids, creating each missing one once."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from pressonce.destinations.wordpress.library.terms import (
    CORE_FIELDS,
    TOP_LEVEL,
    NewTerm,
    TermLibrary,
)
from pressonce.destinations.wordpress.write.read_ahead import ReadAhead
from pressonce.destinations.wordpress.write.term_index import TermIndex, same_name
from pressonce.destinations.wordpress.write.term_memory import TermMemory
from pressonce.destinations.wordpress.write.term_reader import (
    TermListing,
    TermName,
    list_remembered_terms,
    list_terms,
)
from pressonce.errors import Failed, PressonceError


class TermResolver:
    """Finds or creates the terms of one language, in all taxonomies at once."""

    def __init__(self, library: TermLibrary, memory: TermMemory | None) -> None:
        self._library = library
        self._memory = memory
        self._indexes: dict[str, TermIndex] = {}
        self.ahead: ReadAhead[dict[str, TermListing]] = ReadAhead()

    def read_ahead(self, names: Collection[TermName]) -> None:
        """Read now what `resolve` or `find` would read first for these names."""
        unknown = self._unknown(names)
        self.ahead.keep(unknown, self._list(unknown))

    def resolve(self, names: Collection[TermName]) -> dict[TermName, int | PressonceError]:
        """Return each name's id, or why it has none. A category may be written Parent/Child."""
        self._read_unknown(names)
        results: dict[TermName, int | PressonceError] = {}
        paths: dict[TermName, list[str]] = {}
        for name in names:
            index = self._index(name.taxonomy)
            ids = index.meanings(name.text)
            if not ids:
                paths[name] = index.path(name.text)
            elif len(ids) == 1:
                results[name] = ids[0]
            else:
                results[name] = Failed(
                    f"Several {_label(name.taxonomy)} are called {name.text!r}. "
                    f"Write it as Parent/{name.text}."
                )
        results |= self._walk(paths)
        self._remember(names)
        return results

    def find(self, names: Collection[TermName]) -> dict[TermName, int]:
        """Return the ids of those of these names that mean one existing term. Nothing is made."""
        self._read_unknown(names)
        found = {}
        for name in names:
            ids = self._index(name.taxonomy).meanings(name.text)
            if len(ids) == 1:
                found[name] = ids[0]
        return found

    def _index(self, taxonomy: str) -> TermIndex:
        if taxonomy not in self._indexes:
            self._indexes[taxonomy] = TermIndex(is_tree=self._library.is_tree(taxonomy))
        return self._indexes[taxonomy]

    def _unknown(self, names: Collection[TermName]) -> frozenset[TermName]:
        unknown = set()
        for name in names:
            index = self._index(name.taxonomy)
            if not (index.has_all_terms or index.id_of(name.text)):
                unknown.add(name)
        return frozenset(unknown)

    def _read_unknown(self, names: Collection[TermName]) -> None:
        unknown = self._unknown(names)
        if unknown:
            self._take_in(self.ahead.take(unknown, partial(self._list, unknown)))

    def _list(self, names: Collection[TermName]) -> dict[str, TermListing]:
        if self._memory:
            return list_remembered_terms(self._library, self._memory, names)
        return list_terms(self._library, names)

    def _take_in(self, listings: Mapping[str, TermListing]) -> None:
        for taxonomy, listing in listings.items():
            index = self._index(taxonomy)
            index.add(listing.terms)
            index.has_all_terms = listing.has_all_terms

    def _remember(self, names: Collection[TermName]) -> None:
        ids: dict[tuple[str, str], int] = {}
        for name in names:
            term_id = self._index(name.taxonomy).id_of(name.text)
            if term_id:
                ids[name] = term_id
        if self._memory:
            self._memory.remember(ids)

    def _walk(self, paths: dict[TermName, list[str]]) -> dict[TermName, int | PressonceError]:
        """Follow all paths a level at a time, since a child needs its parent's id."""
        reached: dict[TermName, int | PressonceError] = dict.fromkeys(paths, TOP_LEVEL)
        depth = max(map(len, paths.values()), default=0)
        for level in range(depth):
            steps = {}
            for name, path in paths.items():
                parent = reached[name]
                if level < len(path) and isinstance(parent, int):
                    steps[name] = NewTerm(name.taxonomy, path[level], parent)
            errors = self._create_missing(steps.values())
            for name, term in steps.items():
                # A create that was refused does not matter if a rival's went through.
                reached[name] = self._id_of(term) or errors[_as_compared(term)]
        return reached

    def _id_of(self, term: NewTerm) -> int | None:
        return self._index(term.taxonomy).id_of(term.name, term.parent)

    def _create_missing(self, terms: Collection[NewTerm]) -> dict[NewTerm, PressonceError]:
        """Create those of these terms that are not known, and note their ids. Return the errors."""
        missing = {_as_compared(term): term for term in terms if not self._id_of(term)}
        if not missing:
            return {}
        new_terms = list(missing.values())
        replies = self._library.create_terms(new_terms)
        # Racing creates can leave twins. Everyone uses the oldest, and takes back their own.
        names = [TermName(term.taxonomy, term.name) for term in new_terms]
        self._take_in(list_terms(self._library, names))
        errors = {}
        twins = defaultdict(list)
        for term, reply in zip(new_terms, replies, strict=True):
            if isinstance(reply, PressonceError):
                where = f"That was for {term.name!r}, in {_label(term.taxonomy)}."
                errors[_as_compared(term)] = reply.saying(where)
                continue
            term_id, is_ours = reply
            oldest_id = self._index(term.taxonomy).add_created(term.name, term.parent, term_id)
            if is_ours and oldest_id < term_id:
                twins[term.taxonomy].append(term_id)
        for taxonomy, ids in twins.items():
            self._library.delete_terms(taxonomy, ids)
        return errors


def _as_compared(term: NewTerm) -> NewTerm:
    return term._replace(name=same_name(term.name))


def _label(taxonomy: str) -> str:
    return CORE_FIELDS.get(taxonomy, f"terms of {taxonomy}")
