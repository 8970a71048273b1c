"""The fields that a site adds to its posts: its own taxonomies, and those of its plugins.

Some are slow to work out, so replies hold only those that an article has needed.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from pressonce.destinations.memory import SiteMemory
from pressonce.destinations.wordpress.api import Fields, by_member, whole_fields
from pressonce.destinations.wordpress.rest.client import Rest


class Taxonomy(NamedTuple):
    """How REST presents a taxonomy."""

    field: str
    """The field of a post that holds its terms."""
    route: str
    is_tree: bool


_BUILT_IN = {
    "category": Taxonomy("categories", "/wp/v2/categories", is_tree=True),
    "post_tag": Taxonomy("tags", "/wp/v2/tags", is_tree=False),
}
_ALWAYS_READ = ("format", "ping_status")
"""The fields of core that only `extra` sets."""


class OtherFields:
    """Turns `terms` and `extra` into REST's fields, and back."""

    def __init__(self, rest: Rest, memory: SiteMemory) -> None:
        self._rest = rest
        self._memory = memory
        # Both are replaced and never changed, as other threads may be reading them.
        self._term_fields: Mapping[str, str] = {}
        self._extra_names: frozenset[str] = frozenset()

    @property
    def names(self) -> list[str]:
        """The fields to ask for."""
        return sorted({*self._term_fields.values(), *self._extra_names})

    def watch(self, taxonomies: Collection[str], extra: Iterable[str]) -> None:
        """Have these taxonomies and fields read from now on."""
        fields = {name: self.taxonomy(name).field for name in taxonomies if name not in _BUILT_IN}
        self._term_fields = {**self._term_fields, **fields}
        self._extra_names = self._extra_names.union(extra).difference(self._term_fields.values())

    def taxonomy(self, name: str) -> Taxonomy:
        """Return a taxonomy that a post type is known to have."""
        if name in _BUILT_IN:
            return _BUILT_IN[name]
        return Taxonomy(*self._memory.fact(f"taxonomy {name}", lambda: self._read_taxonomy(name)))

    def body(self, fields: Fields) -> Fields:
        """Return the fields with each taxonomy and each extra field under its own name."""
        body = dict(fields)
        terms = body.pop("terms", {})
        extra = whole_fields(body.pop("extra", {}))
        return extra | body | {self.taxonomy(name).field: ids for name, ids in terms.items()}

    def terms_of(self, post: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
        """Return the ids of a post's terms in each watched taxonomy."""
        fields = self._term_fields.items()
        return {name: tuple(post[field]) for name, field in fields if field in post}

    def extra_of(self, post: Mapping[str, Any]) -> dict[str, Any]:
        """Return the watched fields that the post has."""
        names = (*_ALWAYS_READ, *self._extra_names)
        return by_member({name: post[name] for name in names if name in post})

    def _read_taxonomy(self, name: str) -> list[Any]:
        about = self._rest.get(f"/wp/v2/taxonomies/{name}")
        namespace = about.get("rest_namespace") or "wp/v2"
        return [about["rest_base"], f"/{namespace}/{about['rest_base']}", about["hierarchical"]]
