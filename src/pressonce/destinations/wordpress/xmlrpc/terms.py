"""Terms and authors over XML-RPC."""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pressonce.destinations.wordpress.library.terms import (
    TAXONOMIES,
    TOP_LEVEL,
    NewTerm,
    Term,
    User,
)
from pressonce.destinations.wordpress.xmlrpc.client import Method, XmlRpc, is_gone, result_of
from pressonce.errors import PressonceError

_MOST_SEARCHES = 10  # for more names than this, all terms are listed


class XmlRpcTerms:
    """The `TermLibrary` protocol, over XML-RPC."""

    def __init__(self, xmlrpc: XmlRpc) -> None:
        self._xmlrpc = xmlrpc

    def taxonomies(self, post_type: str) -> Collection[str]:
        about = self._xmlrpc.read("wp.getPostType", post_type, ["taxonomies"])
        return list(about["taxonomies"])

    def in_language(self, language: str) -> XmlRpcTerms:
        """XML-RPC has no way to name a language."""
        return self

    def is_tree(self, taxonomy: str) -> bool:
        if taxonomy in TAXONOMIES.values():
            return taxonomy == "category"
        return bool(self._xmlrpc.read("wp.getTaxonomy", taxonomy, [])["hierarchical"])

    def terms(self, taxonomy: str, names: Collection[str] | None) -> list[Term]:
        queries: list[dict[str, str]] = [{}]
        if names is not None and len(names) <= _MOST_SEARCHES:
            queries = [{"search": _searchable_part(name)} for name in names]
        pages = self._xmlrpc.call_in_batches(
            [Method("wp.getTerms", (taxonomy, query)) for query in queries]
        )
        return [_as_term(term) for page in pages for term in result_of(page)]

    def terms_by_id(self, taxonomy: str, ids: Collection[int]) -> list[Term]:
        return [_as_term(term) for term in self._existing({taxonomy: ids})]

    def top_level_terms(self, ids: Mapping[str, Collection[int]]) -> dict[str, list[Term]]:
        terms: dict[str, list[Term]] = {}
        for term in self._existing(ids):
            if int(term["parent"]) == TOP_LEVEL:
                terms.setdefault(term["taxonomy"], []).append(_as_term(term))
        return terms

    def _existing(self, ids: Mapping[str, Collection[int]]) -> list[dict[str, Any]]:
        calls = [
            Method("wp.getTerm", (taxonomy, term_id))
            for taxonomy, some_ids in ids.items()
            for term_id in some_ids
        ]
        replies = self._xmlrpc.call_in_batches(calls)
        return [result_of(reply) for reply in replies if not is_gone(reply)]

    def create_terms(self, terms: Sequence[NewTerm]) -> list[tuple[int, bool] | PressonceError]:
        calls = []
        for taxonomy, name, parent in terms:
            struct = {"taxonomy": taxonomy, "name": html.escape(name, quote=False)}
            if parent:
                struct["parent"] = str(parent)
            calls.append(Method("wp.newTerm", (struct,)))
        return [_new_term(result) for result in self._xmlrpc.call_in_batches(calls, writing=True)]

    def delete_terms(self, taxonomy: str, ids: Collection[int]) -> None:
        calls = [Method("wp.deleteTerm", (taxonomy, term_id)) for term_id in ids]
        self._xmlrpc.call_in_batches(calls, writing=True)

    def users(self, name: str) -> list[User]:
        return [
            User(int(user["user_id"]), (html.unescape(user["display_name"]), user["user_login"]))
            for user in self._xmlrpc.read("wp.getAuthors")
        ]


def _searchable_part(name: str) -> str:
    """WordPress puts a backslash before each quote in a search, which then finds nothing."""
    parts = re.split(r"""['"\\]""", html.escape(name, quote=False))
    return max(parts, key=len)


def _as_term(term: dict[str, Any]) -> Term:
    return Term(
        int(term["term_id"]), html.unescape(term["name"]), int(term["parent"]), term["slug"]
    )


def _new_term(result: Any) -> tuple[int, bool] | PressonceError:
    if isinstance(result, PressonceError):
        return result
    return int(result), True
