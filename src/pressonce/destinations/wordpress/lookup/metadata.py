"""The route by the custom field. WordPress cannot query it, so the posts' fields are listed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pressonce.destinations.wordpress.api import KEY_FIELD, MOST_LISTED, PAGE, Page, Row
from pressonce.destinations.wordpress.lookup.paging import skips_rows
from pressonce.destinations.wordpress.lookup.sighting import ByKey, among
from pressonce.destinations.wordpress.site import Language, Site
from pressonce.errors import Deferred, Failed, PressonceError

_NEWEST = 200  # posts of each type whose field a publish reads, whatever their titles
_XMLRPC_PAGE = 1000
_OVERLAP = 20  # rows that each page shares with the last, to show that none slipped between them


class MetadataScan:
    """Which posts have which key in their field. One call lists each post's field once.

    That is enough: a post that comes later is a rival's new one, which still has its marker.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._api = site.api
        self._ids: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        """By post type and key."""
        self._newest_read: set[str] = set()
        self._wholly_read: set[str] = set()
        self._too_large: set[str] = set()

    def exists(self, post_type: str) -> bool:
        """Whether the site has any way to this field. Raises if that cannot be told just now."""
        return self._is_in_rest(post_type) or self._site.custom_fields() is not None

    def has_read_all(self, post_type: str) -> bool:
        """Whether every post of this type has had its field read."""
        return post_type in self._wholly_read

    def in_newest(self, keys: Sequence[str]) -> ByKey:
        """Look among the newest posts, which on a small site are all of them."""
        # One type after another, so that a login which XML-RPC refuses is tried only once.
        for post_type in self._site.connect():
            if post_type not in self._newest_read:
                languages = self._listings_of(post_type)
                pages = [self._read(post_type, 0, _NEWEST, language) for language in languages]
                if all(map(_holds_all, pages)):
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

    def _listings_of(self, post_type: str) -> list[Language | None]:
        """Polylang lets XML-RPC list only one language at a time. None is the usual listing."""
        if self._is_in_rest(post_type):
            return [None]
        return [None, *(each for each in self._site.languages() if not each.is_default)]

    def _read_all(self, post_type: str) -> None:
        languages = self._listings_of(post_type)
        if all(self._read_listing(post_type, language) for language in languages):
            self._wholly_read.add(post_type)

    def _read_listing(self, post_type: str, language: Language | None) -> bool:
        """Read page after page, and return whether that reached the end."""
        size = PAGE if self._is_in_rest(post_type) else _XMLRPC_PAGE
        lowest_id = None
        for offset in range(0, MOST_LISTED + 1, size - _OVERLAP):
            limit = min(size, MOST_LISTED + 1 - offset)
            page = self._read(post_type, offset, limit, language)
            if not page:
                return False
            if skips_rows(page, lowest_id):
                raise Deferred(f"Posts were deleted from {self._site.home.host} during a lookup.")
            if page.total is not None and page.total <= min(offset + limit, MOST_LISTED):
                return True
            lowest_id = min((row.id for row in page.rows), default=None)
        # XML-RPC tells an author no total, so only a post of their own this far back shows it.
        if page and (page.total or page.rows):
            self._too_large.add(post_type)
            return False
        return True

    def _read(
        self, post_type: str, offset: int, limit: int, language: Language | None
    ) -> Page | None:
        """Note the keys on one page. None if the site has no way to the field."""
        try:
            if self._is_in_rest(post_type):
                page: Page | None = self._rest_page(post_type, offset, limit)
            else:
                page = self._xmlrpc_page(post_type, offset, limit, language)
        except PressonceError as error:
            raise error.saying("Without the posts' metadata, no job counts as absent.") from None
        for row in page.rows if page else ():
            key = row.meta.get(KEY_FIELD)
            if key and isinstance(key, str):
                self._ids[post_type, key].add(row.id)
        return page

    def _rest_page(self, post_type: str, offset: int, limit: int) -> Page:
        rows: list[Row] = []
        hidden = 0
        for start in range(offset, offset + limit, PAGE):
            size = min(PAGE, offset + limit - start)
            page = self._api.posts(post_type, offset=start, limit=size, ids_only=True)
            rows += page.rows
            hidden += page.hidden
            if start + size >= (page.total or 0):
                break
        return Page(rows, page.total, hidden, offset)

    def _xmlrpc_page(
        self, post_type: str, offset: int, limit: int, language: Language | None
    ) -> Page | None:
        rows = self._site.list_fields(post_type, offset, limit, language)
        if rows is None:
            return None
        if not self._api.can(post_type, "edit_others_posts"):
            # Others' posts are dropped without a count, so a short page is not the last.
            total = self._api.posts(post_type, limit=1, ids_only=True).total
            return Page(rows, total, hidden=limit - len(rows), offset=offset)
        # Even an editor is not shown a few, such as the privacy policy.
        is_last = len(rows) < limit - _OVERLAP // 2
        return Page(rows, offset + len(rows) if is_last else None, offset=offset)

    def _is_in_rest(self, post_type: str) -> bool:
        is_rest = self._site.transport == "REST"
        return is_rest and bool(self._api.native_fields(post_type, [KEY_FIELD]))


def _holds_all(newest: Page | None) -> bool:
    if not newest or newest.total is None:
        return False
    return newest.total <= _NEWEST and not newest.hidden
