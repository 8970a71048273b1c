"""A person's save that slipped in between our look and our write, on a stock site.

No stock write is conditional, but the revision before ours shows what we wrote over. The count of
revisions in a reply cannot stand in for reading them: where they are capped, two saves can raise
it by one. Their dates can, and XML-RPC lists those of many posts in one request. A site that keeps
fewer than two has no trace of such a save.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from pressonce._util.batches import caught
from pressonce._util.concurrency import chunks, in_parallel
from pressonce._util.deadline import starting_by
from pressonce.content.shown import shown_digest
from pressonce.destinations.wordpress.api import BATCH, Fields, Row
from pressonce.destinations.wordpress.lookup.reading import time_of_save
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write import field_table
from pressonce.errors import Conflict, Failed, PressonceError
from pressonce.model.change import UnheardWrite
lazy from pressonce.destinations.wordpress.xmlrpc.client import Method

_NAMES = {"title": "title", "content": "body", "excerpt": "excerpt"}
"""The fields that a revision keeps, and what people call them."""
_NEWEST = 5  # ours, theirs, and room for autosaves and for a save after ours
_LONG_AGO = datetime(1970, 1, 1)


class Save(NamedTuple):
    """One write of ours."""

    seen: Row
    """The post as it was read beforehand."""
    fields: Fields
    reply: Row


class _Revision(NamedTuple):
    id: int
    saved: datetime
    """In UTC, by the site's clock, with no time zone."""
    texts: dict[str, str]


def put_back_slips(
    site: Site, saves: Sequence[Save], *, looked_after: float
) -> list[PressonceError | None]:
    """Return `Conflict` for each save that overwrote a person's text, which is then put back.

    No post was read before `looked_after`, a time of `time.monotonic`.
    """
    alone = _saved_by_us_alone(site, saves, looked_after)
    suspects = [save for save in saves if save.reply.id not in alone]
    errors = in_parallel(partial(caught, partial(_put_back, site)), suspects)
    by_id = {save.reply.id: error for save, error in zip(suspects, errors, strict=True)}
    return [by_id.get(save.reply.id) for save in saves]


def put_back_unheard_slip(site: Site, post: Row, write: UnheardWrite) -> None:
    """Raise `Conflict` if a write whose reply was lost went over a person's text, and put it back.

    Only digests of what we saw then are left, so the revision before ours is judged by those.
    """
    sent = [name for name, merged_as in _NAMES.items() if merged_as in write.replaced]
    if not sent:
        return
    revisions = sorted(_revisions(site, post), reverse=True)
    seen = replace(post, modified=time_of_save(write.saw_save))
    theirs = _overwritten(Save(seen, {}, post), revisions)
    if not theirs:
        return
    texts: Fields = dict(theirs.texts)
    values = field_table.values(replace(post, **texts), is_staged=False)
    lost = [name for name in sent if values[_NAMES[name]] != write.replaced[_NAMES[name]]]
    # In every other field, that revision holds what we saw.
    seen = replace(seen, **{name: text for name, text in texts.items() if name not in lost})
    _restore(site, Save(seen, dict.fromkeys(lost), post), revisions)


def _saved_by_us_alone(site: Site, saves: Sequence[Save], looked_after: float) -> set[int]:
    """Return the ids of the posts whose revisions' dates leave no room for a person's save."""
    if len(saves) <= site.http.max_in_flight:  # reading their texts takes no longer
        return set()
    # Dates are whole seconds, so a save in the second of the look could hide behind the one seen.
    site_time = max(_last_saved(save.reply) for save in saves)
    look_began = site_time - timedelta(seconds=time.monotonic() - looked_after)
    seen_saves = {
        save.seen.id: _last_saved(save.seen)
        for save in saves
        if save.seen.modified and _last_saved(save.seen) + timedelta(seconds=1) <= look_began
    }
    alone = set()
    for post_id, dates in _revision_dates(site, list(seen_saves)).items():
        since_the_look = [date for date in dates if date > seen_saves[post_id]]
        if len(since_the_look) <= 1:
            alone.add(post_id)
    return alone


def _last_saved(row: Row) -> datetime:
    return row.modified.replace(tzinfo=None) if row.modified else _LONG_AGO


def _revision_dates(site: Site, ids: Sequence[int]) -> dict[int, list[datetime]]:
    """Return them for each post of which XML-RPC tells, which may be none."""

    def ask(some: Sequence[int]) -> list[Any]:
        calls = [Method("wp.getRevisions", (post_id, ["post_date_gmt"])) for post_id in some]
        xmlrpc = site.xmlrpc()
        assert xmlrpc
        return xmlrpc.call_all(calls, writing=False)

    try:
        if not (ids and site.strategy.side_channel()):
            return {}
        batches = in_parallel(ask, chunks(ids, BATCH, site.http.max_in_flight))
    except PressonceError:  # each post's own revisions will tell
        return {}
    listings = [listing for batch in batches for listing in batch]
    return {
        post_id: [_date_of(revision) for revision in listing]
        for post_id, listing in zip(ids, listings, strict=True)
        if isinstance(listing, list)
    }


def _put_back(site: Site, save: Save) -> None:
    _restore(site, save, sorted(_revisions(site, save.reply), reverse=True))


def _restore(site: Site, save: Save, revisions: list[_Revision]) -> None:
    theirs = _overwritten(save, revisions)
    if not theirs:
        return
    lost = " and ".join(_NAMES[name] for name in _lost_fields(save, theirs))
    if not lost:
        return

    ours = _texts(save.reply)
    # What someone has changed again since our write is theirs too, and stays.
    restorable = _differing(theirs.texts, ours) - _differing(revisions[0].texts, ours)
    fields: Fields = {name: theirs.texts[name] for name in restorable}
    what = f"A person changed the {lost} of post {save.reply.id} just as it was being written"
    if fields:
        if save.reply.tags:  # a save that leaves them out can swap them: see quirks.py
            fields["tags"] = list(save.reply.tags)
        with starting_by(math.inf):  # however late, their text must go back
            reply = caught(lambda post: site.api.change(post, fields), save.reply)
        if isinstance(reply, PressonceError):
            raise Conflict(
                f"{what}, and their text may not be back. Restore revision {theirs.id}. {reply}"
            )
    raise Conflict(f"{what}. Their text was put back. To overwrite it all the same, pass --force.")


def _overwritten(save: Save, revisions: list[_Revision]) -> _Revision | None:
    """Return the revision just before ours, unless it is older than the post that we saw."""
    ours = _texts(save.reply)
    for revision, previous in pairwise(revisions):
        if not _differing(revision.texts, ours):
            # A plugin or an import can change a post and leave its last revision behind.
            return None if previous.saved < _last_saved(save.seen) else previous
    return None


def _lost_fields(save: Save, theirs: _Revision) -> list[str]:
    seen = _texts(save.seen)
    ours = _texts(save.reply)
    # WordPress writes the whole row, so a field that we did not send can go back to what we saw.
    written = save.fields.keys() | (_NAMES.keys() - _differing(ours, seen))
    lost = _differing(theirs.texts, seen) & _differing(theirs.texts, ours) & written
    return [name for name in _NAMES if name in lost]


def _texts(row: Row) -> dict[str, str]:
    return {name: getattr(row, name) for name in _NAMES}


def _differing(one: dict[str, str], other: dict[str, str]) -> set[str]:
    rewritten = [name for name in _NAMES if one[name] != other[name]]
    return {name for name in rewritten if shown_digest(one[name]) != shown_digest(other[name])}


def _revisions(site: Site, post: Row) -> list[_Revision]:
    try:
        if isinstance(site.api, RestApi):
            return _over_rest(site.api, post)
        return _over_xmlrpc(site, post)
    except Failed:  # this site or this type keeps none
        return []


def _over_rest(api: RestApi, post: Row) -> list[_Revision]:
    listed = api.rest.get(
        f"{api.route(post.type)}/{post.id}/revisions",
        context="edit",
        per_page=_NEWEST,
        _fields="id,slug,date_gmt,title,content,excerpt",  # this route ignores "title.raw"
    )
    revisions = []
    for each in listed:
        if "autosave" not in each["slug"]:
            texts = {name: each[name]["raw"] for name in _NAMES}
            revisions.append(_Revision(each["id"], datetime.fromisoformat(each["date_gmt"]), texts))
    return revisions


def _over_xmlrpc(site: Site, post: Row) -> list[_Revision]:
    xmlrpc = site.xmlrpc()
    assert xmlrpc
    wanted = ["post_date_gmt", *(f"post_{name}" for name in _NAMES)]
    revisions = []
    for each in xmlrpc.read("wp.getRevisions", post.id, wanted):
        texts = {name: each[f"post_{name}"] for name in _NAMES}
        revisions.append(_Revision(int(each["post_id"]), _date_of(each), texts))
    return revisions


def _date_of(revision: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(revision["post_date_gmt"].value.replace(":", "")[:15])
