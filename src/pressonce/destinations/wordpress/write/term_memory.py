"""The ids that terms had in earlier calls, by which one request can read them all again.

An id proves nothing: its term may have been renamed, moved or deleted, and restores reuse ids.
So an id only says what to ask for. What counts is the name that the site then gives.
"""

from collections.abc import Collection, Mapping

from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.api import PAGE
from pressonce.destinations.wordpress.library.terms import Term, TermLibrary
from pressonce.destinations.wordpress.write.term_index import same_name
from pressonce.errors import LoginRefused, PressonceError

_IDS = "term ids"
_IS_READABLE = "terms can be read by id"
_MOST_REMEMBERED = 1000


class TermMemory:
    """Only top-level terms are remembered, as no new term can take their name's meaning."""

    def __init__(self, memory: SiteMemory, library: TermLibrary) -> None:
        self._memory = memory
        self._library = library

    def remember(self, ids: Mapping[tuple[str, str], int]) -> None:
        """Note each id under its taxonomy and name. The oldest notes make room."""
        entries = {_entry(taxonomy, name): term_id for (taxonomy, name), term_id in ids.items()}
        known = self._known()
        if not entries.items() <= known.items():
            newest = list((known | entries).items())[-_MOST_REMEMBERED:]
            self._memory.learn(_IDS, dict(newest))

    def recall(self, names: Mapping[str, Collection[str]]) -> dict[str, list[int]]:
        """Return ids for each taxonomy whose names all have one, if one request can read them."""
        if not self._memory.fact(_IS_READABLE, lambda: True):
            return {}
        known = self._known()
        ids = {}
        for taxonomy, some_names in names.items():
            entries = {_entry(taxonomy, name) for name in some_names}
            if entries <= known.keys():
                ids[taxonomy] = sorted(known[entry] for entry in entries)
        if sum(map(len, ids.values())) > PAGE:
            return {}
        return ids

    def read(self, ids: Mapping[str, Collection[int]]) -> dict[str, list[Term]]:
        """Return, by taxonomy, the top-level terms that have these ids now."""
        if not ids:
            return {}
        try:
            terms = self._library.top_level_terms(ids)
        except LoginRefused:
            raise
        except PressonceError:  # they can still be asked for by name
            terms = {}
        if not terms:  # the site closes that route, or is too old for it
            self._memory.learn(_IS_READABLE, False)
        return terms

    def _known(self) -> dict[str, int]:
        return self._memory.fact(_IDS, dict)


def _entry(taxonomy: str, name: str) -> str:
    return f"{taxonomy}/{same_name(name)}"
