"""A site with no conditional write, which reports each broken promise as it happens.

It is as bad as docs/guarantees.md allows, and no worse: it starts on a write to an existing post
within `Settings.longest_delay` of its sending, or drops it. What our own batches add to that is
the engine's problem. A create may land at any time.
"""

import copy
from collections import deque
from dataclasses import dataclass, field

from greenlet import getcurrent


class Broken(AssertionError):
    """A promise was broken."""


@dataclass
class Post:
    id: int
    key: str | None
    status: str = "draft"
    token: str | None = None
    """Set while it is staged."""
    text: str = ""
    title: str = ""
    extra: str = ""
    """A custom field, which a site without conditional writes takes in a request of its own."""
    memo: str = ""
    saves: int = 0
    fingerprint: str | None = None
    has_marker: bool = True
    saved_at: float = 0.0
    touched_at: float | None = None
    """When a person last changed it."""
    edited_at: dict = field(default_factory=dict)
    """For each field that holds a person's work, when they did it."""
    revisions: dict = field(default_factory=dict)
    """For each field, the revision that wrote it."""
    history: list = field(default_factory=list)
    """Each status that it has had as a final post, with when it got it."""


class Site:
    def __init__(self, scheduler, settings, chance, trace):
        self.scheduler = scheduler
        self.settings = settings
        self.chance = chance
        self.trace = trace
        self.posts = {}
        self.next_id = 1
        self.hook_time = settings.hook_time
        self.is_healthy = False
        """Once set, nothing goes wrong any more."""
        self.discarded = set()
        """The keys that have had a draft deleted."""
        self._idle_workers = settings.workers
        self._queue = deque()

    # Serving requests.

    def serve(self, actions, reply, *, is_create=False):
        """Do each action in turn on one worker, and call `reply` with their results.

        It is called with None, at most once, if the gateway gives up or the request is lost.
        """
        settings = self.settings
        sent_at = self.scheduler.now
        delay = settings.latency
        if self.goes_wrong(settings.late_rate):
            delay = self.chance.uniform(
                0, 3 * settings.grace if is_create else settings.longest_delay
            )
        is_lost = self.goes_wrong(settings.loss_rate)
        is_reply_lost = self.goes_wrong(settings.loss_rate)

        def handle():
            self._take_worker()
            is_in_time = is_create or self.scheduler.now - sent_at <= settings.longest_delay
            results = None
            if is_in_time and not is_lost:
                results = []
                for action in actions:
                    self.scheduler.sleep(0.005)
                    results.append(action())
            self._free_worker()
            reply(None if is_reply_lost else results)

        self.scheduler.spawn(handle, delay)
        if not self.is_healthy:
            self.scheduler.at(sent_at + settings.gateway, lambda: reply(None))

    def goes_wrong(self, rate):
        return not self.is_healthy and self.chance.random() < rate

    def _take_worker(self):
        if self._idle_workers:
            self._idle_workers -= 1
        else:
            self._queue.append(getcurrent())
            self.scheduler.suspend()

    def _free_worker(self):
        if self._queue:
            self.scheduler.at(self.scheduler.now, self._queue.popleft().switch)
        else:
            self._idle_workers += 1

    # Our writes. `seen_at` is when the site was read for the look that the write rests on.

    def create(self, submission):
        post = self._add(submission.key)
        self._write_draft(post, submission)
        return copy.copy(post)

    def claim(self, post_id, submission, seen_at):
        post = self._target("claim", post_id, seen_at)
        if post:
            self._write_draft(post, submission)
        return copy.copy(post)

    def promote(self, post_id, submission, seen_at):
        post = self._target("promote", post_id, seen_at)
        if not post:
            return None
        if post.fingerprint != submission.fingerprint:
            raise Broken(f"post {post_id} was promoted with another writer's text")
        post.token = None
        post.edited_at = {name: at for name, at in post.edited_at.items() if name != "status"}
        post.saves += 1
        self.set_status(post, submission.article.status)
        final = copy.copy(post)
        if any(other.key == post.key and other.history for other in self._others(post)):
            raise Broken(f"post {post_id} is the second of its job to go live")
        if post.status == "publish":
            self.scheduler.sleep(self.hook_time)
        return final

    def discard(self, post_id, seen_at):
        post = self._target("discard", post_id, seen_at)
        if post:
            self.discarded.add(post.key)
            del self.posts[post_id]

    def change(self, post_id, values, request, seen_at, seen_save=None):
        """Write these fields. With `seen_save` it is refused if the post has been saved since."""
        post = self.posts[post_id]
        if seen_save not in (None, (post.saves, post.memo)):
            return False
        self.trace("revision", request.revision, "writes", values, "to", post)
        for name, value in values.items():
            if name not in ("memo", "fingerprint") and value != getattr(post, name):
                self._check_change(post, name, request, seen_at)
            if name == "status":
                self.set_status(post, value)
            else:
                setattr(post, name, value)
        if values.keys() - {"memo", "extra"}:
            post.saves += 1
        return copy.copy(post)

    def _check_change(self, post, name, request, seen_at):
        edited_at = post.edited_at.get(name)
        last_revision = post.revisions.get(name)
        if request.revision is not None and last_revision is not None:
            if request.revision < last_revision:
                raise Broken(f"a late delivery put back an older {name} on post {post.id}")
            # One revision may be written once. Again would repeat its hooks, or undo a person.
            is_repeat = request.revision == last_revision and name == "status"
            if is_repeat and post.status != "publish" and request.status == "publish":
                raise Broken(f"one revision made post {post.id} public twice")
        is_on_purpose = name == "status" and request.sets_only_status
        if edited_at is not None and edited_at < seen_at and not is_on_purpose:
            raise Broken(f"an update undid a person's {name} on post {post.id}")
        post.edited_at = {key: at for key, at in post.edited_at.items() if key != name}
        post.revisions = post.revisions | {name: request.revision}

    def _target(self, what, post_id, seen_at):
        post = self.posts.get(post_id)
        self.trace(what, "lands on", post)
        if not post:
            return None
        if not post.key:
            raise Broken(f"a {what} landed on a stranger's post, {post_id}")
        if post.history:
            raise Broken(f"a {what} landed on post {post_id}, which had gone live")
        # No site without conditional writes can save what a person does just after a look.
        if post.touched_at is not None and post.touched_at < seen_at:
            raise Broken(f"a {what} undid what a person had done to draft {post_id}")
        return post

    def _write_draft(self, post, submission):
        post.status = "draft"
        post.token = submission.token
        post.text = submission.article.html
        post.title = submission.article.title
        post.extra = submission.article.custom_fields.get("extra", "")
        post.memo = submission.memo
        post.saves += 1
        post.fingerprint = submission.fingerprint
        post.saved_at = self.scheduler.now
        post.touched_at = None
        post.edited_at = {}
        self.trace("saved", post)

    def _add(self, key):
        post = self.posts[self.next_id] = Post(self.next_id, key)
        self.next_id += 1
        return post

    def _others(self, post):
        return [other for other in self.posts.values() if other is not post]

    def set_status(self, post, status):
        post.status = status
        if not post.token:
            post.history = [*post.history, (self.scheduler.now, status)]

    # People.

    def act_as_person(self, post, action):
        post.touched_at = self.scheduler.now
        post.saves += 1
        if action == "remove the marker":
            post.has_marker = False
        elif action in ("title", "text", "extra"):
            setattr(post, action, f"{getattr(post, action)} Edited.")
            post.edited_at = post.edited_at | {action: self.scheduler.now}
        elif action == "trash" or post.status == "publish":
            self.set_status(post, "trash" if action == "trash" else "draft")
            post.edited_at = post.edited_at | {"status": self.scheduler.now}
        self.trace(f"a person does '{action}': {post}")

    def backup(self):
        return copy.deepcopy(self.posts), self.next_id

    def restore(self, backup, new_posts):
        """Go back to the backup, and have people write posts that take the freed ids."""
        self.posts, self.next_id = backup
        for _ in range(new_posts):
            stranger = self._add(None)
            stranger.text = f"A person's post {stranger.id}."
            self.set_status(stranger, self.chance.choice(["draft", "publish"]))
        self.trace(f"restored to {list(self.posts.values())}")
