"""The route by the old slug: a live post redirects from the key that it was staged under."""

import secrets
import time

import httpx

from pressonce._util.deadline import time_left
from pressonce.destinations.wordpress.address import uncached
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.lookup.addresses import Unreadable, post_at
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.sighting import ABSENT, Sighting
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred
from pressonce.model.key import key_for

_FREE_MISSES = 10
_PAUSE = 1.0  # seconds before each request after those


class OldSlugs:
    """One call's use of the route. Each miss is a 404, and hosts ban clients for a flood."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._misses = 0

    def find(self, key: str) -> Sighting:
        """Return the live post that once had the key as its slug."""
        if self._misses >= _FREE_MISSES:
            if time_left() < 2 * _PAUSE:
                raise Deferred(
                    f"Time ran out while asking {self._site.home.host} for one key at a time. "
                    "Allow XML-RPC or install the companion plugin, and lookups are quick."
                )
            time.sleep(_PAUSE)
        target = redirect_from(self._site, key)
        if not target:
            self._misses += 1
            return ABSENT
        return self._post_behind(target, key)

    def _post_behind(self, target: httpx.URL, key: str) -> Sighting:
        site = self._site
        try:
            row = post_at(site, target, ["post"])
        except Unreadable as post:
            if not (post.post_id and redirects_tell(site)):
                return Sighting(hidden=1)
            # It is another author's, and live.
            row = Row(id=int(post.post_id), type="post", status="publish", link=str(target))
            return Sighting((row,))
        if row and key not in keys_in(row):
            [row] = site.with_key_field([row])
        if not row:
            return ABSENT
        keys = keys_in(row)
        if key in keys or (not keys and redirects_tell(site)):
            return Sighting((row,))
        return ABSENT


def redirects_tell(site: Site) -> bool:
    """Whether a redirect means anything. Some sites redirect every unknown address somewhere."""
    unused_key = key_for(secrets.token_hex(8))
    return site.ttl_cache("redirects_tell", lambda: not redirect_from(site, unused_key))


def redirect_from(site: Site, slug: str) -> httpx.URL | None:
    """Return where the site sends a visitor who asks for this slug."""
    # HEAD spares the site from drawing its 404 page.
    response = site.http.read("HEAD", site.home, params={"name": slug} | uncached())
    if not response.has_redirect_location:
        return None
    target = site.home.join(response.headers["location"])
    if "name" in target.params:  # it only tidied the address
        return None
    return target
