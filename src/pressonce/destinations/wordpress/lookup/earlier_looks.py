"""The route by an earlier look's ids. A plugin may drop a post from listings once it is live."""

from pressonce._util.concurrency import in_parallel
from pressonce.destinations.wordpress.lookup.addresses import Unreadable, post_with_id
from pressonce.destinations.wordpress.lookup.field_pages import with_key_fields
from pressonce.destinations.wordpress.lookup.sighting import ABSENT, Sighting, Sightings, among
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import PressonceError


class EarlierLooks:
    """The posts that one call has seen. None counts as gone until its id says so."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._last_seen: dict[str, dict[int, str]] = {}
        """For each key, the id and type of each post that its last look showed."""

    def ask_for_vanished(self, seen: Sightings) -> None:
        """Add to `seen` an answer for each post that an earlier look showed and this one lacks."""
        vanished = []
        for key, sightings in seen.items():
            shown = {row.id: row.type for sighting in sightings for row in sighting.rows}
            known = self._last_seen.setdefault(key, {})
            vanished += [(key, post_id) for post_id in known.keys() - shown.keys()]
            known |= shown
        answers = in_parallel(lambda pair: self._by_id(*pair), vanished)
        for (key, post_id), sighting in zip(vanished, answers, strict=True):
            seen[key].append(sighting)
            if sighting == ABSENT:
                del self._last_seen[key][post_id]

    def _by_id(self, key: str, post_id: int) -> Sighting:
        try:
            row = post_with_id(self._site, self._last_seen[key][post_id], post_id)
            rows = with_key_fields(self._site, [row] if row else [])
        except Unreadable:
            return Sighting(hidden=1)
        except PressonceError as error:
            return Sighting(doubt=error)
        return among(rows, [key])[key]
