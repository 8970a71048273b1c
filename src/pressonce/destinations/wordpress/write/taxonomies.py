"""Which terms an article gets, in which of the site's taxonomies."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from pressonce.destinations.wordpress.api import Fields
from pressonce.destinations.wordpress.library.terms import CORE_FIELDS, TAXONOMIES, NamedTerms
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.plugins import language
from pressonce.destinations.wordpress.write.term_memory import TermMemory
from pressonce.destinations.wordpress.write.term_reader import TermName
from pressonce.destinations.wordpress.write.terms import TermResolver
from pressonce.errors import Failed, PressonceError
from pressonce.model.article import Article


def as_fields(by_taxonomy: Mapping[str, object]) -> Fields:
    """Return the fields of a post that hold these terms."""
    fields: Fields = {}
    for taxonomy, terms in by_taxonomy.items():
        if taxonomy in CORE_FIELDS:
            fields[CORE_FIELDS[taxonomy]] = terms
        else:
            fields.setdefault("terms", {})[taxonomy] = terms
    return fields


class ArticleTerms:
    """Checks, finds and creates the terms of a call's articles."""

    def __init__(self, site: Site) -> None:
        self._site = site
        # Both are by language, as a name means one term only within a language.
        self._resolvers: dict[str, TermResolver] = {}
        self._ids: defaultdict[str, dict[TermName, int | PressonceError]] = defaultdict(dict)
        self._existing: set[tuple[str, int]] = set()

    def check(self, article: Article) -> None:
        """Raise `Failed` if the article names a taxonomy or an id that the site does not have."""
        for taxonomy in article.terms:
            if taxonomy not in self._taxonomies(article) and self._site.memory.is_recalled():
                self._site.memory.drop()  # no job is refused on what is only remembered
                current = self._site.terms.taxonomies(article.post_type)
                self._site.ttl_cache.set(("taxonomies", article.post_type), current)
            if taxonomy not in self._taxonomies(article):
                known = ", ".join(sorted(self._taxonomies(article))) or "none"
                raise Failed(
                    f"A {article.post_type} on {self._site.home.host} has no taxonomy "
                    f"{taxonomy!r}. Nothing was written. It has: {known}."
                )
        for taxonomy, terms in self._given(article).items():
            self._check_ids(taxonomy, {term for term in terms if isinstance(term, int)})

    def read_ahead(self, article: Article) -> None:
        """Read now what finding or creating the article's terms would read first."""
        for code, names in self._names([article]).items():
            self._resolver(code).read_ahead(names)

    def drop_read_ahead(self) -> None:
        """Forget what `read_ahead` has read."""
        for resolver in self._resolvers.values():
            resolver.ahead.clear()

    def resolving(self, articles: Sequence[Article]) -> list[Callable[[], None]]:
        """Return tasks, which may run together, that find or create every term by its name."""

        def resolve(code: str, names: list[TermName]) -> None:
            self._ids[code].update(self._resolver(code).resolve(names))

        return [partial(resolve, code, names) for code, names in self._names(articles).items()]

    def find(self, articles: Sequence[Article]) -> None:
        """Find the terms that exist, and create none."""
        for code, names in self._names(articles).items():
            found = self._resolver(code).find(names)
            for name in names:
                self._ids[code].pop(name, None)
            self._ids[code].update(found)

    def fields(self, article: Article, *, missing: int) -> Fields:
        """Return the article's terms by id, with `missing` for each that is not made yet."""
        by_taxonomy = {}
        for taxonomy, terms in self._given(article).items():
            known = self._ids[self._language(article)]
            ids = {term for term in terms if isinstance(term, int)}
            for name in _names_among(terms, taxonomy):
                term_id = known.get(name, missing)
                if isinstance(term_id, PressonceError):
                    raise term_id
                ids.add(term_id)
            by_taxonomy[taxonomy] = sorted(ids)
        return as_fields(by_taxonomy)

    def by_name(self, article: Article) -> Fields:
        """Return the article's terms as it names them, for a site that resolves them itself."""
        given = self._given(article).items()
        return as_fields({taxonomy: NamedTerms(taxonomy, terms) for taxonomy, terms in given})

    def left_out(self, article: Article) -> list[str]:
        """Return a warning for tags or categories that this type of post cannot have."""
        return [
            f"The {field} were left out: a {article.post_type} has none on this site."
            for field, taxonomy in TAXONOMIES.items()
            if getattr(article, field) and taxonomy not in self._taxonomies(article)
        ]

    def _given(self, article: Article) -> dict[str, tuple[int | str, ...]]:
        """Return the terms that the article names and can have, by taxonomy."""
        core = {taxonomy: getattr(article, field) for field, taxonomy in TAXONOMIES.items()}
        return {
            taxonomy: terms
            for taxonomy, terms in (core | article.terms).items()
            if terms and taxonomy in self._taxonomies(article)
        }

    def _names(self, articles: Sequence[Article]) -> dict[str, list[TermName]]:
        """Return the terms that are given as text, by language."""
        names: defaultdict[str, list[TermName]] = defaultdict(list)
        for article in articles:
            for taxonomy, terms in self._given(article).items():
                names[self._language(article)] += _names_among(terms, taxonomy)
        return {code: list(dict.fromkeys(some)) for code, some in names.items() if some}

    def _language(self, article: Article) -> str:
        return language.of(self._site, article)

    def _resolver(self, code: str) -> TermResolver:
        if code not in self._resolvers:
            library = self._site.terms.in_language(code)
            # Reading a term by its id does not show its language.
            memory = None if code else TermMemory(self._site.memory, library)
            self._resolvers[code] = TermResolver(library, memory)
        return self._resolvers[code]

    def _taxonomies(self, article: Article) -> Collection[str]:
        post_type = article.post_type
        return self._site.ttl_cache(
            ("taxonomies", post_type), lambda: self._site.terms.taxonomies(post_type)
        )

    def _check_ids(self, taxonomy: str, ids: set[int]) -> None:
        unchecked = {term_id for term_id in ids if (taxonomy, term_id) not in self._existing}
        if not unchecked:
            return
        found = {term.id for term in self._site.terms.terms_by_id(taxonomy, unchecked)}
        self._existing.update((taxonomy, term_id) for term_id in found)
        if unchecked - found:
            unknown = min(unchecked - found)
            raise Failed(
                f"{self._site.home.host} has no term with the id {unknown} in {taxonomy}. "
                f'Nothing was written. For a term of that name, write it as text: "{unknown}".'
            )


def _names_among(terms: Sequence[int | str], taxonomy: str) -> list[TermName]:
    return [TermName(taxonomy, term) for term in terms if isinstance(term, str)]
