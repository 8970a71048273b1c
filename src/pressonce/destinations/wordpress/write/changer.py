"""Changing final posts: in one request where the site can, and else in steps that a retry finishes.

The steps are the custom fields, what publish hooks must see, the post, and last the memo.
Each save has a request to itself: in a batch, WordPress may write back a row that it read earlier.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from pressonce._util.batches import answers, caught
from pressonce._util.concurrency import in_parallel
from pressonce.destinations.wordpress.api import Fields, Row
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.strategy import PostChange
from pressonce.destinations.wordpress.write import drafts
from pressonce.destinations.wordpress.write.field_table import SAVED_LATE
from pressonce.destinations.wordpress.write.fields import (
    holding_up_the_post,
    with_fields,
    write_fields,
    write_memos,
)
from pressonce.destinations.wordpress.write.turns import Turns
from pressonce.errors import PressonceError, Unanswered
from pressonce.model.article import PUBLIC
lazy from pressonce.destinations.wordpress.write.slips import Save, put_back_slips

_TEXTS = {"title", "content", "excerpt"}
_Errors = Sequence[PressonceError | None]


class _Progress:
    """One change on its way through the steps."""

    def __init__(self, change: PostChange) -> None:
        self.change = change
        self.unsent = dict(change.fields)
        self.sent: Fields = {}
        self.row = change.seen
        """The post as the last step left it."""
        self.error: PressonceError | None = None
        self.has_turn = False

    @property
    def goes_public(self) -> bool:
        fields = self.change.fields
        if self.change.seen.status == "future":  # a new date may be in the past
            has_new_date = "date_gmt" in fields or "date" in fields
            return has_new_date and fields.get("status", "future") in PUBLIC
        return self.change.seen.status != "publish" and fields.get("status") in PUBLIC

    def hear(self, fields: Fields, reply: Row) -> None:
        """Take in the reply to a save of these fields.

        What an earlier step wrote stays as that step left it, or a person's edit in between would
        be recorded as ours.
        """
        before = self.row
        if not reply.has_all_fields:
            unseen = with_fields(before, fields.get("meta", {})).meta
            reply = replace(reply, meta={**unseen, **reply.meta})
        earlier = self.change.fields.get("meta", {}).keys() - fields.get("meta", {}).keys()
        reply = with_fields(reply, {name: before.meta.get(name) for name in earlier})
        if "featured_media" in self.sent:
            reply = replace(reply, featured_media=before.featured_media)
        self.row = reply
        self.sent |= fields


class PostChanger:
    """Carries out one call's updates and status changes."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._turns = Turns(site)
        self._began = time.monotonic()

    def change(self, changes: Sequence[PostChange], *, grace: float) -> list[Row | PressonceError]:
        """Return each post as it now is, or the error that stopped its change."""
        replies = self._site.strategy.change(changes)
        if replies is not None:
            return replies

        posts = [_Progress(change) for change in changes]
        self._keep_tags(posts)
        _step(posts, lambda ready: self._take_turns(ready, grace))
        _step(posts, self._write_custom_fields)
        _step(posts, lambda ready: in_parallel(self._save_beforehand, ready))
        _step(posts, lambda ready: in_parallel(self._save_the_rest, ready))
        # A save with no text makes no revision, so an earlier text of ours would pass for a slip.
        _step([post for post in posts if post.sent.keys() & _TEXTS], self._put_back_slips)

        done = [post for post in posts if not post.error]
        write_memos(self._site, [(post.row, post.change.memo) for post in done])
        over = [post for post in posts if post.has_turn and not isinstance(post.error, Unanswered)]
        self._turns.release([post.change.seen for post in over])
        return [post.error or post.row for post in posts]

    def _keep_tags(self, posts: Sequence[_Progress]) -> None:
        """Send a post's own tags back, where a save that left them out could swap them."""
        at_risk = [post for post in posts if post.unsent and "tags" not in post.unsent]
        ids = {tag for post in at_risk for tag in post.row.tags}
        if not ids:
            return
        tags = self._site.terms.terms_by_id("post_tag", ids)
        quoted = {tag.id for tag in tags if drafts.has_quote(tag.name)}
        for post in at_risk:
            if quoted.intersection(post.row.tags):
                post.unsent["tags"] = list(post.row.tags)

    def _take_turns(self, posts: Sequence[_Progress], grace: float) -> _Errors:
        going_public = [post for post in posts if post.goes_public]
        waits = self._turns.take([post.row for post in going_public], grace=grace)
        by_post = dict(zip(going_public, waits, strict=True))
        for post, wait in by_post.items():
            post.has_turn = wait is None
        return [by_post.get(post) for post in posts]

    def _write_custom_fields(self, posts: Sequence[_Progress]) -> _Errors:
        """Write those that a save cannot carry, and leave the others to it."""
        wanted = []
        for post in posts:
            meta = post.unsent.pop("meta", {})
            carried = self._carried(post.row.type, meta)
            if carried:
                post.unsent["meta"] = carried
            apart = {name: value for name, value in meta.items() if name not in carried}
            wanted.append((post.row, apart))
        with holding_up_the_post():
            written = write_fields(self._site, wanted, is_new=False)
        for post in posts:
            post.row = written.rows[post.row.id]
        return [None] * len(posts)

    def _carried(self, post_type: str, meta: Fields) -> Fields:
        if not (meta and self._site.api.update_carries_fields):
            return {}
        native = self._site.strategy.native_fields(post_type, meta)
        registered = self._site.api.native_fields(post_type, meta)
        # A companion plugin that is too old to change posts cannot delete a field either.
        return {
            name: "" if meta[name] is None and name not in registered else meta[name]
            for name in native
        }

    def _save_beforehand(self, post: _Progress) -> PressonceError | None:
        """Save what must be there when the post's own save fires its hooks."""
        names = (*SAVED_LATE, "meta") if post.goes_public else ()
        changed = post.unsent.keys() & post.change.fields.keys()
        early = {name: post.unsent[name] for name in names if name in changed}
        if post.unsent.get("categories") == []:  # the next save gives it the default category
            early["categories"] = []
        if not early:
            return None
        if "tags" in post.unsent:
            early["tags"] = post.unsent["tags"]
        error = self._save(post, early)
        for name in early.keys() - {"tags"}:
            del post.unsent[name]
        return error

    def _save_the_rest(self, post: _Progress) -> PressonceError | None:
        return self._save(post, post.unsent) if post.unsent or post.sent else None

    def _save(self, post: _Progress, fields: Fields) -> PressonceError | None:
        reply = caught(lambda row: self._site.api.change(row, fields), post.row)
        if isinstance(reply, PressonceError):
            return reply
        post.hear(fields, reply)
        return None

    def _put_back_slips(self, posts: Sequence[_Progress]) -> _Errors:
        saves = [Save(post.change.seen, post.sent, post.row) for post in posts]
        return put_back_slips(self._site, saves, looked_after=self._began)


def _step(posts: Sequence[_Progress], work: Callable[[Sequence[_Progress]], _Errors]) -> None:
    """Take one step with each post that no earlier step has stopped."""
    ready = [post for post in posts if not post.error]
    for post, error in zip(ready, answers(work, ready), strict=True):
        post.error = error
