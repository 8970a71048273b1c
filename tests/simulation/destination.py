"""The adapter for the simulated site. Like any other, it carries steps out and decides none."""

import math
from collections import namedtuple
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from greenlet import getcurrent

from pressonce._util import clock
from pressonce._util.batches import caught
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import is_too_late_to_write
from pressonce.destinations import Copy, Destination, Look, Session, routes
from pressonce.errors import Deferred, Failed, Unanswered
from pressonce.model.change import BODY, TITLE, Wanted

_ATTRIBUTES = {TITLE: "title", BODY: "text", "extra": "extra"}
_Request = namedtuple("_Request", "revision status sets_only_status")


def _fields_of(article):
    return {
        TITLE: article.title,
        BODY: article.html,
        "extra": article.custom_fields.get("extra", ""),
    }


class SimulatedDestination(Destination):
    address = "simulated"

    def __init__(self, site):
        self.site = site
        self.batch_lanes = site.settings.lanes

    def open(self, *, writing):
        return SimulatedSession(self.site)


class SimulatedSession(Session):
    def __init__(self, site):
        self._site = site
        self._settings = site.settings
        self._process = clock.current.get()
        self._seen_at = {}

    def look(self, queries):
        def read():
            return [self._look(query, len(queries)) for query in queries]

        return self._read(read)

    def still_has(self, draft):
        return self._read(lambda: int(draft.id) in self._site.posts)

    def keyed(self):
        return self._read(lambda: [self._copy(p) for p in self._site.posts.values() if p.key])

    def stage(self, submissions):
        actions = [partial(self._site.create, submission) for submission in submissions]
        return self._saved(self._write(actions, is_create=True))

    def confirm(self, drafts):
        return [True] * len(drafts)

    def claim(self, drafts):
        return self._saved(self._write([self._on(self._site.claim, *pair) for pair in drafts]))

    def promote(self, drafts):
        return self._saved(self._write([self._on(self._site.promote, *pair) for pair in drafts]))

    def discard(self, drafts):
        return self._write([self._on(self._site.discard, draft) for draft in drafts])

    def wanted(self, submissions):
        return [
            {name: Wanted(value, value) for name, value in _fields_of(each.article).items()}
            for each in submissions
        ]

    def update(self, posts):
        changes = []
        for post, submission in posts:
            fields = _fields_of(submission.article)
            values = {_ATTRIBUTES[name]: fields[name] for name in submission.edit.fields}
            if BODY in submission.edit.fields:
                values["fingerprint"] = submission.fingerprint
            if submission.edit.status:
                values["status"] = submission.edit.status
            request = _Request(submission.article.revision, submission.edit.status, False)
            changes.append((post, values, submission.memo, request))
        return self._change(changes)

    def set_status(self, posts):
        return self._change(
            (
                post,
                {} if post.status == change.status else {"status": change.status},
                change.memo,
                _Request(change.revision, change.status, True),
            )
            for post, change in posts
        )

    def _change(self, changes):
        return [caught(self._change_one, change) for change in changes]

    def _change_one(self, change):
        """One conditional write, or else the custom field, the post and the memo in turn."""
        post, values, memo, request = change
        write = partial(self._site.change, int(post.id))
        seen_at = self._seen_at[post.key]
        if self._settings.is_conditional:
            seen_save = (int(post.last_save), post.memo)
            saved = self._one(partial(write, values | {"memo": memo}, request, math.inf, seen_save))
            if not saved:
                raise Deferred("The post has changed.", retry_after=0.01)
            return self._copy(saved)
        first = {name: values.pop(name) for name in values.keys() & {"extra"}}
        replies = [self._one(partial(write, s, request, seen_at)) for s in (first, values) if s]
        last = self._one(partial(write, {"memo": memo}, request, seen_at))
        saved = replies[-1] if replies else last
        return self._copy(replace(saved, **first))

    def _one(self, action):
        [result] = self._write([action])
        if isinstance(result, Exception):
            raise result
        return result

    def remove(self, posts):
        raise AssertionError("there is never a duplicate to remove")

    def _look(self, query, keys_asked):
        site = self._site
        self._seen_at[query.key] = site.scheduler.now
        holders = [post for post in site.posts.values() if post.key == query.key]
        by_marker = Look(tuple(self._copy(post) for post in holders if post.has_marker))
        by_metadata = Look(tuple(map(self._copy, holders)))
        if site.goes_wrong(self._settings.route_failure_rate):
            by_metadata = Deferred("The metadata route failed.")
        elif keys_asked > self._settings.most_keys_by_metadata:
            by_metadata = Failed("The metadata route was skipped.")
        recorded = query.receipt and site.posts.get(int(query.receipt.post_id))
        unkeyed = self._copy(recorded, query.key) if recorded and not recorded.key else None
        return routes.combine([by_marker, by_metadata, Look(under_recorded_id=unkeyed)])

    def _copy(self, post, key=None):
        is_trashed = post.status == "trash"
        copy = Copy(
            key=key or post.key,
            id=str(post.id),
            rank=post.id,
            state="removed" if is_trashed else "staged" if post.token else "final",
            status=post.status,
            url=f"https://simulated.test/?p={post.id}",
            title=post.title,
            body=post.text,
            values={name: getattr(post, attribute) for name, attribute in _ATTRIBUTES.items()},
            memo=post.memo,
            last_save=str(post.saves),
            was_dated=any(status == "publish" for _, status in post.history),
            words=post.text,
            date=datetime.fromtimestamp(post.saved_at, UTC),
            fingerprint=post.fingerprint,
            owner=post.token,
            edited=bool(post.token) and post.touched_at is not None,
            never_live=bool(post.token) and is_trashed,
        )
        if self._settings.tells_time and post.token:
            return replace(copy, age=self._site.scheduler.now - post.saved_at)
        return copy

    def _on(self, write, post, *submission):
        return partial(write, int(post.id), *submission, self._seen_at[post.key])

    def _saved(self, results):
        gone = Failed("The post no longer exists.")
        return [
            result if isinstance(result, Exception) else self._copy(result) if result else gone
            for result in results
        ]

    def _read(self, work):
        self._process.sleep(self._settings.latency)
        if self._site.goes_wrong(self._settings.loss_rate / 4):
            raise Deferred("The site did not answer.")
        result = work()
        self._process.sleep(self._settings.latency)
        return result

    def _write(self, actions, *, is_create=False):
        """Share the actions among the lanes, and wait for every lane's reply."""
        if is_too_late_to_write():
            raise Deferred("The write waited too long for its turn.", retry_after=0.01)
        scheduler = self._site.scheduler
        batches = chunks(actions, len(actions), self._settings.lanes)
        replies = {}
        caller = getcurrent()

        def hear(lane, results):
            if lane not in replies:
                replies[lane] = results or [Unanswered("504")] * len(batches[lane])
                if len(replies) == len(batches):
                    scheduler.at(scheduler.now + self._settings.latency, caller.switch)

        for lane, batch in enumerate(batches):
            self._site.serve(batch, partial(hear, lane), is_create=is_create)
        scheduler.suspend()
        self._process.go_on_if_able()
        return [result for lane in range(len(batches)) for result in replies[lane]]
