"""The route by the custom field. WordPress cannot query it, so the posts' fields are listed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pressonce.destinations.wordpress.api import KEY_FIELD, MOST_LISTED, PAGE, Row
from pressonce.destinations.wordpress.lookup import field_pages
from pressonce.destinations.wordpress.lookup.newest import NewestPosts
from pressonce.destinations.wordpress.lookup.paging import check_no_row_is_skipped
from pressonce.destinations.wordpress.lookup.sighting import ByKey, among
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Failed


class MetadataScan:
    """Which posts have which key in their field. One call lists each post's field once.

    That is enough: a post that comes later is a rival's new one, which still has its marker.
    """

    def __init__(self, site: Site, newest: NewestPosts) -> None:
        self._site = site
        self._newest = newest
        self._api = site.api
        self._ids: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        """By post type and key."""
        self._newest_read: set[str] = set()
        self._wholly_read: set[str] = set()
        self._too_large: set[str] = set()

    def in_newest(self, keys: Sequence[str]) -> ByKey:
        """Look among the newest posts, which on a small site are all of them."""
        for post_type in self._site.connect():
            if post_type not in self._newest_read:
                listing = self._newest.of(post_type)
                self._note(post_type, listing.rows)
                if listing.is_whole:
                    self._wholly_read.add(post_type)
                self._newest_read.add(post_type)
        return self._holders(keys)

    def in_all(self, keys: Sequence[str]) -> ByKey:
        """Look at every post. On a site too large for that, no key is absent."""
        for post_type in self._site.connect():
            if post_type not in self._wholly_read | self._too_large:
                self._read_all(post_type)
        found = self._holders(keys)
        if not self._too_large:
            return found
        doubt = Failed(
            f"{self._site.home.host} has over {MOST_LISTED:,} posts of the type "
            f"{min(self._too_large)!r}, too many to search by their metadata. No post has this "
            "job's marker, but one may have lost it. Install the companion plugin "
            "(`pressonce companion`), or name the post with `pressonce settle --post`."
        )
        return {key: replace(sighting, doubt=doubt) for key, sighting in found.items()}

    def _holders(self, keys: Sequence[str]) -> ByKey:
        """Read again, as they are now, the posts whose field had one of the keys."""
        rows: list[Row] = []
        for post_type in self._site.connect():
            ids = {post_id for key in keys for post_id in self._ids.get((post_type, key), ())}
            listed = self._api.by_ids(post_type, ids)
            # A plugin may filter listings, but not this.
            unlisted = ids - {row.id for row in listed}
            fetched = [self._api.get(post_type, post_id) for post_id in unlisted]
            rows += [*listed, *filter(None, fetched)]
        key_of = {post_id: key for (_, key), ids in self._ids.items() for post_id in ids}
        stamped = [replace(row, meta={KEY_FIELD: key_of[row.id], **row.meta}) for row in rows]
        return among(stamped, keys)

    def _read_all(self, post_type: str) -> None:
        languages = [None, *field_pages.other_languages(self._site, post_type)]
        if all(self._read_listing(post_type, language) for language in languages):
            self._wholly_read.add(post_type)

    def _read_listing(self, post_type: str, language: str | None) -> bool:
        """Read page after page, and return whether that reached the end."""
        size = PAGE if field_pages.is_in_rest(self._site, post_type) else field_pages.XMLRPC_PAGE
        lowest_id = None
        for offset in range(0, MOST_LISTED + 1, size - field_pages.OVERLAP):
            limit = min(size, MOST_LISTED + 1 - offset)
            page = field_pages.field_page(self._site, post_type, offset, limit, language)
            if not page:
                return False
            self._note(post_type, page.rows)
            check_no_row_is_skipped(self._site, page, lowest_id)
            if page.total is not None and page.total <= min(offset + limit, MOST_LISTED):
                return True
            lowest_id = min((row.id for row in page.rows), default=None)
        # XML-RPC tells an author no total, so only a post of their own this far back shows it.
        if page and (page.total or page.rows):
            self._too_large.add(post_type)
            return False
        return True

    def _note(self, post_type: str, rows: Iterable[Row]) -> None:
        for row in rows:
            key = row.meta.get(KEY_FIELD)
            if key and isinstance(key, str):
                self._ids[post_type, key].add(row.id)
