"""The route by the receipt's id. A restored backup may have given that id to another post."""

from pressonce.destinations.wordpress.api import UNSAVED, Row
from pressonce.destinations.wordpress.lookup.addresses import Unreadable, post_with_id
from pressonce.destinations.wordpress.lookup.old_slug import OldSlugs
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.sighting import ABSENT, Sighting
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import PressonceError
from pressonce.model.receipt import Receipt


def by_receipt(site: Site, old_slugs: OldSlugs, receipt: Receipt) -> Sighting:
    """Return the post as found only if it carries the key. The engine judges one with none."""
    try:
        row = post_with_id(site, receipt.post_type, int(receipt.post_id))
    except Unreadable:
        return Sighting(hidden=1)
    if not row or row.status == UNSAVED:
        return ABSENT
    try:
        if receipt.key not in keys_in(row):
            [row] = site.with_key_field([row])
        if carries_key(row, receipt.key, old_slugs):
            return Sighting((row,))
    except PressonceError as error:
        return Sighting(doubt=error)
    if keys_in(row):  # it is another job's
        return ABSENT
    return Sighting(under_recorded_id=row)


def carries_key(row: Row, key: str, old_slugs: OldSlugs) -> bool:
    """Whether the post has the key in its marker, field, seal or slug, or as an old slug."""
    keys = keys_in(row)
    if keys or row.status != "publish" or row.type != "post":
        return key in keys
    return any(post.id == row.id for post in old_slugs.find(key).rows)
