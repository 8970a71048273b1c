"""Terms and authors over REST."""

import html
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pressonce._util.concurrency import chunks, in_parallel
from pressonce.destinations.wordpress.api import BATCH, PAGE, SiteError
from pressonce.destinations.wordpress.library.terms import TOP_LEVEL, NewTerm, Term, User
from pressonce.destinations.wordpress.lookup.namesakes import slug_for
from pressonce.destinations.wordpress.rest.client import Call, deletion
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.errors import PressonceError

_SLUGS_PER_REQUEST = 40


class RestTerms:
    """The `TermLibrary` protocol, over REST."""

    def __init__(self, api: RestApi, language: str = "") -> None:
        self._language = {"lang": language} if language else {}
        self._api = api
        self._rest = api.rest

    def taxonomies(self, post_type: str) -> Collection[str]:
        return list(self._api.about_type(post_type).get("taxonomies", ()))

    def in_language(self, language: str) -> RestTerms:
        return RestTerms(self._api, language)

    def is_tree(self, taxonomy: str) -> bool:
        return self._api.other_fields.taxonomy(taxonomy).is_tree

    def _route(self, taxonomy: str) -> str:
        return self._api.other_fields.taxonomy(taxonomy).route

    def terms(self, taxonomy: str, names: Collection[str] | None) -> list[Term]:
        if names is None:
            terms, page_count = self._term_page(taxonomy)
            numbers = range(2, page_count + 1)
            pages = in_parallel(lambda number: self._term_page(taxonomy, page=number), numbers)
        else:
            # Search matches substrings, without end, so terms are asked for by slug. One with
            # another slug shows up when we try to create it.
            terms = []
            slugs = sorted({slug_for(name) for name in names} - {""})
            if self._language:
                slugs += [self._with_language(slug) for slug in slugs]
            groups = chunks(slugs, _SLUGS_PER_REQUEST)
            pages = in_parallel(
                lambda group: self._term_page(taxonomy, slug=",".join(group)), groups
            )
        for more, _ in pages:
            terms += more
        return terms

    def terms_by_id(self, taxonomy: str, ids: Collection[int]) -> list[Term]:
        groups = [",".join(map(str, group)) for group in chunks(sorted(ids), PAGE)]
        pages = in_parallel(lambda group: self._term_page(taxonomy, include=group), groups)
        return [term for terms, _ in pages for term in terms]

    def top_level_terms(self, ids: Mapping[str, Collection[int]]) -> dict[str, list[Term]]:
        # Only search spans taxonomies. Before 6.1 it ignores `include`, and gives other terms.
        all_ids = [term_id for some_ids in ids.values() for term_id in some_ids]
        results = self._rest.get_public(
            "/wp/v2/search",
            type="term",
            include=",".join(map(str, all_ids)),
            per_page=len(all_ids),
            _embed="self",
            _fields="id,_links,_embedded",
        )
        terms: dict[str, list[Term]] = {}
        for item in _embedded_in(results):
            # An embedded term has no `parent`. It links up to one instead.
            links = item.get("_links", {})
            is_top_level = "self" in links and "up" not in links
            if is_top_level and item["id"] in ids.get(item["taxonomy"], ()):
                terms.setdefault(item["taxonomy"], []).append(_as_term(item))
        return terms

    def _term_page(self, taxonomy: str, **query: Any) -> tuple[list[Term], int]:
        """Return one page of terms, and how many pages there are."""
        query |= {"per_page": PAGE, "orderby": "id", "_fields": "id,name,parent,slug"}
        if "include" not in query:
            query |= self._language
        items, headers = self._rest.get_with_headers(self._route(taxonomy), **query)
        return list(map(_as_term, items)), int(headers.get("x-wp-totalpages", 1))

    def create_terms(self, terms: Sequence[NewTerm]) -> list[tuple[int, bool] | PressonceError]:
        replies = self._create(terms)
        if not self._language:
            return replies
        # If a term of another language has the slug, WordPress answers with that term.
        ids = {place: reply[0] for place, reply in enumerate(replies) if isinstance(reply, tuple)}
        in_language: set[int] = set()
        for taxonomy in {term.taxonomy for term in terms}:
            some_ids = [ids[place] for place in ids if terms[place].taxonomy == taxonomy]
            in_language |= self._in_this_language(taxonomy, some_ids)
        taken = [place for place, term_id in ids.items() if term_id not in in_language]
        again = self._create([terms[place] for place in taken], is_slug_taken=True)
        for place, reply in zip(taken, again, strict=True):
            replies[place] = reply
        return replies

    def _in_this_language(self, taxonomy: str, ids: Collection[int]) -> set[int]:
        found: set[int] = set()
        for group in chunks(sorted(ids), PAGE):
            include = ",".join(map(str, group))
            terms, _ = self._term_page(taxonomy, include=include, **self._language)
            found |= {term.id for term in terms}
        return found

    def _with_language(self, slug: str) -> str:
        """Return the slug that Polylang's own screens give a term whose slug is taken."""
        return f"{slug}-{self._language['lang']}"

    def _create(
        self, terms: Sequence[NewTerm], *, is_slug_taken: bool = False
    ) -> list[tuple[int, bool] | PressonceError]:
        calls = []
        for taxonomy, name, parent in terms:
            body: dict[str, Any] = {"name": html.escape(name, quote=False)} | self._language
            if parent:
                body["parent"] = parent
            if is_slug_taken:
                body["slug"] = self._with_language(slug_for(name))
            calls.append(Call(self._route(taxonomy), {"_fields": "id"}, body))
        batches = in_parallel(self._rest.post_all, chunks(calls, BATCH))
        return [_term_id(reply) for replies in batches for reply in replies]

    def delete_terms(self, taxonomy: str, ids: Collection[int]) -> None:
        calls = [deletion(f"{self._route(taxonomy)}/{term_id}") for term_id in ids]
        for batch in chunks(calls, BATCH):
            self._rest.post_all(batch)

    def users(self, name: str) -> list[User]:
        users = self._rest.get(
            "/wp/v2/users", search=name, who="authors", per_page=PAGE, _fields="id,name,slug"
        )
        return [User(user["id"], (html.unescape(user["name"]), user["slug"])) for user in users]


def _as_term(item: dict[str, Any]) -> Term:
    return Term(
        item["id"], html.unescape(item["name"]), item.get("parent", TOP_LEVEL), item["slug"]
    )


def _embedded_in(results: Any) -> list[dict[str, Any]]:
    """Return the terms in a search's results. Search plugins may answer with anything."""
    try:
        items = [result["_embedded"]["self"][0] for result in results]
        return [item for item in items if {"id", "name", "slug", "taxonomy"} <= item.keys()]
    except LookupError, TypeError, AttributeError:
        return []


def _term_id(reply: Any) -> tuple[int, bool] | PressonceError:
    if isinstance(reply, SiteError) and reply.code == "term_exists":
        return int(reply.data["term_id"]), False
    if isinstance(reply, PressonceError):
        return reply
    return int(reply["id"]), True
