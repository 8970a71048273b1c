"""Listing posts a page at a time, with none missed although posts come and go meanwhile."""

from collections.abc import Iterator

from pressonce._util.concurrency import in_parallel
from pressonce.destinations.wordpress.api import PAGE, Page
from pressonce.destinations.wordpress.lookup.sizes import size_of
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred, Failed

_OVERLAP = 5  # rows that each page shares with the last, to show that none slipped between them
_STEP = PAGE - _OVERLAP
_PAGES_QUEUED = 8  # for each request in flight
_SEARCHED_IN_A_PAGE_TIME = 2000  # posts that a search reads while a plain page is served


def pages(
    site: Site,
    post_type: str,
    *,
    search: str = "",
    ids_only: bool = False,
    with_text: bool = False,
    expected: int = 0,
) -> Iterator[Page]:
    """Yield pages, highest id first. Some rows come twice.

    Several pages are asked for at once, as far as the `expected` number of rows reaches, or else
    the site's total.
    """

    def read(offset: int) -> Page:
        return site.api.posts(
            post_type, search=search, offset=offset, ids_only=ids_only, with_text=with_text
        )

    # A queue of pages keeps every connection busy. A page of a search costs too much to risk.
    at_once = site.http.max_in_flight * (1 if search else _PAGES_QUEUED)
    offset = 0
    lowest_id: int | None = None
    reach = expected
    while True:
        offsets = range(offset, max(offset + 1, reach - _OVERLAP), _STEP)
        for page in in_parallel(read, offsets[:at_once]):
            _check_order(site, page)
            if offset and _skips_rows(page, lowest_id):
                offset = max(0, offset - PAGE // 2)
                break
            yield page
            if _is_last(page):
                return
            offset += _STEP
            lowest_id = min((row.id for row in page.rows), default=None)
            reach = expected or page.total or 0


def is_listing_quicker(site: Site, post_type: str, matches: int) -> bool:
    """Whether to list every post, for a search with so many matches.

    Each page of a search reads the whole site again, so its cost grows with the square of the site.
    """
    if matches <= PAGE * site.http.max_in_flight:
        return False
    total = size_of(site, post_type)
    return total < matches * (1 + total / _SEARCHED_IN_A_PAGE_TIME)


def check_no_row_is_skipped(site: Site, page: Page, lowest_id: int | None) -> None:
    """Raise `Deferred` if the page does not follow on from the one that ended at `lowest_id`."""
    if _skips_rows(page, lowest_id):
        raise Deferred(f"Posts were deleted from {site.home.host} during a lookup.")


def _skips_rows(page: Page, lowest_id: int | None) -> bool:
    """Whether deletions moved rows up, past the end of the page that ended at `lowest_id`."""
    if page.hidden or lowest_id is None:
        return False
    return max((row.id for row in page.rows), default=0) < lowest_id


def _is_last(page: Page) -> bool:
    size = len(page.rows)
    if page.total:  # without a total, `hidden` is a flag and no count
        size += page.hidden
    return size < PAGE or page.offset + PAGE == page.total


def _check_order(site: Site, page: Page) -> None:
    ids = [row.id for row in page.rows]
    if len(ids) == PAGE and ids != sorted(ids, reverse=True):
        raise Failed(
            f"{site.home.host} ignores the order that a lookup asks for, so paging is unsafe."
        )
