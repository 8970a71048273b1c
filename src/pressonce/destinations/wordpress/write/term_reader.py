"""Listing the terms that some names may mean, in as few requests as can be."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

from pressonce._util.concurrency import together
from pressonce.destinations.wordpress.library.terms import Term, TermLibrary
from pressonce.destinations.wordpress.write.term_index import same_name
from pressonce.destinations.wordpress.write.term_memory import TermMemory


class TermName(NamedTuple):
    """A name, slug or path, as an article gives it."""

    taxonomy: str
    text: str


class TermListing(NamedTuple):
    """Some terms of one taxonomy."""

    terms: list[Term]
    has_all_terms: bool


def list_terms(library: TermLibrary, names: Collection[TermName]) -> dict[str, TermListing]:
    """Return a listing for each taxonomy, asked for by name."""
    listings: dict[str, TermListing] = {}

    def read(taxonomy: str, texts: list[str]) -> None:
        # A category may lie at any level, so all are read. Tags are too many for that.
        is_tree = library.is_tree(taxonomy)
        terms = library.terms(taxonomy, None if is_tree else texts)
        listings[taxonomy] = TermListing(terms, has_all_terms=is_tree)

    together(*(partial(read, *each) for each in _by_taxonomy(names).items()))
    return listings


def list_remembered_terms(
    library: TermLibrary, memory: TermMemory, names: Collection[TermName]
) -> dict[str, TermListing]:
    """As `list_terms`, with one request for all the taxonomies whose ids are remembered."""
    texts = _by_taxonomy(names)
    ids = memory.recall(texts)
    listings: dict[str, TermListing] = {}

    def read_by_name(taxonomies: Collection[str]) -> None:
        listings.update(
            list_terms(library, [name for name in names if name.taxonomy in taxonomies])
        )

    def read_by_id() -> None:
        confirmed = _confirmed(memory.read(ids), texts)
        listings.update(confirmed)
        read_by_name(ids.keys() - confirmed.keys())

    together(read_by_id, partial(read_by_name, texts.keys() - ids.keys()))
    return listings


def _confirmed(
    found: Mapping[str, list[Term]], texts: Mapping[str, list[str]]
) -> dict[str, TermListing]:
    """Return a listing for each taxonomy whose terms still have the names that are wanted."""
    listings = {}
    for taxonomy, terms in found.items():
        names_now = {same_name(term.name) for term in terms}
        if names_now == set(map(same_name, texts[taxonomy])):
            listings[taxonomy] = TermListing(terms, has_all_terms=False)
    return listings


def _by_taxonomy(names: Collection[TermName]) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for name in names:
        texts[name.taxonomy].append(name.text)
    return texts
