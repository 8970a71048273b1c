"""Reading many known posts again by their ids, in batches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

from pressonce._util.concurrency import chunks
from pressonce.destinations.wordpress.api import BATCH, UNSAVED, Row
from pressonce.destinations.wordpress.lookup.field_pages import with_key_fields
from pressonce.destinations.wordpress.lookup.reading import as_copy, keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import PressonceError
from pressonce.model.copy import Look
from pressonce.model.receipt import Receipt
lazy from pressonce.destinations.wordpress.xmlrpc.client import Method, is_gone


def rows_by_id(site: Site, posts: Iterable[tuple[str, str]]) -> dict[str, Row]:
    """Return those of these types and ids that the site lists, each with any key that it has."""
    ids_by_type: defaultdict[str, set[int]] = defaultdict(set)
    for post_type, post_id in posts:
        ids_by_type[post_type].add(int(post_id))
    rows = []
    for post_type in ids_by_type.keys() & set(site.connect()):
        rows += site.api.by_ids(post_type, ids_by_type[post_type])
    rows = with_key_fields(site, rows)
    return {str(row.id): row for row in rows if row.status != UNSAVED}


def reread(site: Site, receipts: Sequence[Receipt]) -> list[Look | None]:
    """Carry out `Rereading.reread`."""
    rows = rows_by_id(site, [(receipt.post_type, receipt.post_id) for receipt in receipts])
    # A plugin or a missing right can keep a post out of a listing, so that proves nothing.
    gone = _surely_gone(site, {receipt.post_id for receipt in receipts} - rows.keys())
    looks: list[Look | None] = []
    for receipt in receipts:
        if receipt.post_id in rows:
            looks.append(_look_at(rows[receipt.post_id], receipt.key))
        elif receipt.post_id in gone:
            looks.append(Look())
        else:
            looks.append(None)
    return looks


def _look_at(row: Row, key: str) -> Look:
    keys = keys_in(row)
    if key in keys:
        return Look((as_copy(row, key),))
    if keys:  # a restore has given the id to another job
        return Look()
    return Look(under_recorded_id=as_copy(row, key))


def _surely_gone(site: Site, ids: Collection[str]) -> set[str]:
    """Ask for each post by itself. Only XML-RPC can put many such questions in one request."""
    if not ids:
        return set()

    def ask(_: object) -> set[str]:
        xmlrpc = site.xmlrpc()
        gone: set[str] = set()
        for some in chunks(sorted(ids), BATCH):
            calls = [Method("wp.getPost", (int(post_id), ["post_type"])) for post_id in some]
            replies = xmlrpc.call_all(calls, writing=False) if xmlrpc else []
            gone.update(compress(some, map(is_gone, replies)))
        return gone

    try:
        return site.ask_xmlrpc(ask) or set()
    except PressonceError:  # a full look will tell
        return set()
