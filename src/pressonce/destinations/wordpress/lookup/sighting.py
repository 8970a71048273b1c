"""What one route saw of one key, before the routes are combined."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.lookup.reading import keys_in, state_of
from pressonce.errors import PressonceError
from pressonce.model.copy import Copy, Look


@dataclass(frozen=True, slots=True)
class Sighting:
    """A `Look` that still holds rows. With rows it is found, with a doubt unknown, else absent."""

    rows: Sequence[Row] = ()
    hidden: int = 0
    is_busy: bool = False
    doubt: PressonceError | None = None
    under_recorded_id: Row | None = None

    def is_plain(self, key: str) -> bool:
        """Whether it leaves nothing open, and its posts would show the key if read by id."""
        if self.doubt or self.hidden:
            return False
        return all(key in keys_in(row) for row in self.rows)

    def as_look(self, copy_of: Callable[[Row], Copy]) -> Look:
        """Return it in the form that `destinations.routes.combine` takes."""
        unkeyed = self.under_recorded_id
        return Look(
            copies=tuple(map(copy_of, self.rows)),
            hidden=self.hidden,
            is_busy=self.is_busy,
            doubt=self.doubt,
            under_recorded_id=copy_of(unkeyed) if unkeyed else None,
        )


ABSENT = Sighting()
ByKey = Mapping[str, Sighting]
"""One route's answer. It has every key that the route was asked for."""
Sightings = dict[str, list[Sighting]]
"""For each key, the answer of each route that it needs."""


def among(rows: Iterable[Row], keys: Iterable[str]) -> ByKey:
    """Return, for each key, those of the rows that carry it."""
    carriers: dict[str, list[Row]] = {key: [] for key in keys}
    for row in rows:
        for key in keys_in(row) & carriers.keys():
            carriers[key].append(row)
    return {key: Sighting(tuple(key_rows)) for key, key_rows in carriers.items()}


def has_post(sightings: Iterable[Sighting], key: str) -> bool:
    """Whether any route saw a finished post of the key, outside the trash."""
    rows = [row for sighting in sightings for row in sighting.rows]
    return any(state_of(row, key) == "final" for row in rows)


def has_live_post(sightings: Iterable[Sighting]) -> bool:
    """Whether any route saw a published post."""
    return any(row.status == "publish" for sighting in sightings for row in sighting.rows)
