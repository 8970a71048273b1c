"""From the names of tags and categories to their ids, creating each missing one once."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection

from pressonce.destinations.wordpress.library import Library, Term
from pressonce.errors import Failed, PressonceError

Place = tuple[str, int]
"""A name, as compared, and its parent's id."""


def same_name(name: str) -> str:
    """WordPress cannot hold two terms that differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


class TermResolver:
    def __init__(self, library: Library, field: str) -> None:
        self._library, self._field = library, field
        self._is_tree = field == "categories"
        self._ids: dict[Place, int] = {}
        self._is_listed = False

    def resolve(self, names: Collection[str]) -> dict[str, int | PressonceError]:
        unknown = [name for name in names if (same_name(name), 0) not in self._ids]
        if unknown and not self._is_listed:
            self._read(unknown)
        results: dict[str, int | PressonceError] = {}
        paths: dict[str, list[str]] = {}
        for name in names:
            anywhere = (
                [n for (known, _), n in self._ids.items() if known == same_name(name)]
                if self._is_tree
                else []
            )
            if (same_name(name), 0) in self._ids or not anywhere:
                results[name], paths[name] = 0, self._path(name)
            elif len(anywhere) == 1:
                results[name] = anywhere[0]
            else:
                results[name] = Failed(
                    f"Several categories are called {name!r}. Write it as Parent/{name}."
                )
        # A level at a time, since a child needs its parent's id.
        while steps := {
            n: (p.pop(0), up) for n, p in paths.items() if p and isinstance(up := results[n], int)
        }:
            made = self._ensure(steps.values())
            results |= {name: made[same_name(step), up] for name, (step, up) in steps.items()}
        return results

    def _path(self, name: str) -> list[str]:
        if not self._is_tree or (same_name(name), 0) in self._ids:
            return [name]
        return [
            part.strip().replace("\\/", "/")
            for part in re.split(r"(?<!\\)/| > ", name)
            if part.strip()
        ] or [name]

    def _ensure(self, wanted: Collection[tuple[str, int]]) -> dict[Place, int | PressonceError]:
        places = {(same_name(name), up): (name, up) for name, up in wanted}
        missing = {place: term for place, term in places.items() if place not in self._ids}
        errors: dict[Place, PressonceError] = {}
        if missing:
            replies = dict(
                zip(
                    missing,
                    self._library.create_terms(self._field, list(missing.values())),
                    strict=True,
                )
            )
            # Racing creates can leave twins. Everyone uses the oldest, and takes back their own.
            self._read([name for name, _ in missing.values()])
            twins = []
            for place, reply in replies.items():
                if isinstance(reply, PressonceError):
                    errors[place] = reply.saying(
                        f"That was for {missing[place][0]!r}, in {self._field}."
                    )
                elif self._ids.setdefault(place, reply[0]) < reply[0] and reply[1]:
                    twins.append(reply[0])
            self._library.delete_terms(self._field, twins)
        return {place: self._ids.get(place) or errors[place] for place in places}

    def _read(self, names: Collection[str]) -> None:
        terms: list[Term] = self._library.terms(self._field, None if self._is_tree else names)
        self._is_listed = self._is_tree
        self._ids |= {
            (same_name(term.name), term.parent): term.id for term in sorted(terms, reverse=True)
        }
