"""What a session may be able to do besides `look` and `stage`.

A session has a capability if it has all of that capability's methods; it need not inherit from
anything here. Callers `require` one before their first write, so that an adapter which lacks a
method fails with nothing on the site.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, cast, runtime_checkable

from pressonce.destinations.requests import Answer, Pairs, Submission
from pressonce.errors import Failed, PressonceError
from pressonce.model.article import Article
from pressonce.model.change import StatusChange
from pressonce.model.copy import Copy, Look
from pressonce.model.receipt import Receipt


class Drafts(Protocol):
    """Finishing staged drafts. Every destination whose `kind` is "staged" needs it."""

    def claim(self, drafts: Pairs) -> Sequence[Answer]:
        """Rewrite each staged draft in full, with the new token."""

    def promote(self, drafts: Pairs) -> Sequence[Answer]:
        """Give each draft its real status, slug and date, in one write that removes the token."""

    def discard(self, drafts: Sequence[Copy]) -> Sequence[PressonceError | None]:
        """Delete for good: a promote still in flight would revive a trashed draft."""


class Updates(Protocol):
    """Changing a post that is final."""

    def update(self, posts: Pairs) -> Sequence[Answer]:
        """Write each `Submission.edit`, or if `wanted` is left as it is, replace the whole post.

        Writes share a request only if they are conditional. What makes a post public goes last
        but for the memo. If the site can make the write
        conditional, answer `Deferred` for a post that has changed since it was read. Answer
        `Conflict` if a person's save was overwritten and has been put back. In the answer, each
        field's value comes from the reply to the request that carried it, never from a later read.
        """


class Statuses(Protocol):
    """For `set_status`."""

    def set_status(self, posts: Sequence[tuple[Copy, StatusChange]]) -> Sequence[Answer]:
        """Give each post, which may be in the trash, its status and date. Never send its body.

        A post that has them already only gets the memo.
        """


# Upkeep comes in parts, as few destinations can do all of it.


class Listing(Protocol):
    """For the repeat guard, `calibrate` and the canary."""

    def recent(self, matching: str = "") -> list[Copy]:
        """Return the newest posts in any status, or those whose title has `matching` in it.

        It must not use the route that `look` uses, since the canary counts by it.
        """


class Inventory(Protocol):
    """For `reconcile` and `reap`."""

    def keyed(self) -> Iterable[Copy]:
        """Return every copy of every key."""


class Stamping(Protocol):
    """For `settle --post`."""

    def resolve(self, reference: str) -> Copy:
        """Return the post with this id or URL. Its key is empty if it has none."""

    def stamp(self, post: Copy, key: str, label: str) -> Copy:
        """Make an existing post a final copy of this key, changing nothing else."""


@runtime_checkable
class HiddenStamping(Protocol):
    """For `settle --post` with a hidden marker, where `stamp` would add a visible one."""

    def stamp_hidden(self, post: Copy, key: str, label: str) -> Copy:
        """Do as `stamp` does, but hide from visitors any marker that it adds."""


@runtime_checkable
class Rereading(Protocol):
    """For `list --refresh`, which otherwise looks up each post that `read` does not show."""

    def reread(self, receipts: Sequence[Receipt]) -> Sequence[Look | None]:
        """Return what is under each receipt's id, trashed or not, asking in batches.

        An empty look says that the post is surely gone. None leads to a full look.
        """


class OldPost(NamedTuple):
    """A post that carries no key."""

    post: Copy
    slug: str


class OldPosts(Protocol):
    """The posts that something else made, and the way to make them ours."""

    def unkeyed(self, post_type: str) -> Iterable[OldPost]:
        """Return each such post of this type once, in any status but the trash."""

    def sees_all(self, post_type: str) -> bool:
        """Return whether `unkeyed` covers the posts of other users too."""

    def slug_of(self, article: Article) -> str:
        """Return the slug that the site would give the article, in the form of `OldPost.slug`."""

    def read(self, posts: Sequence[Copy]) -> Sequence[Copy | None]:
        """Return the posts as they are now, each with whatever key it has. None if it is gone."""

    def side_effects(self, post: Copy, submission: Submission) -> tuple[str, ...]:
        """Return a warning for whatever people would notice of stamping this post."""

    def stamp(self, posts: Pairs) -> Sequence[Answer]:
        """Make each post, which `read` has just returned, a final copy of its submission's key."""


class Adopting(Protocol):
    """For `adopt`."""

    def old_posts(self) -> OldPosts:
        """Return the way to the posts that carry no key. It makes no request."""


class Removal(Protocol):
    """For `reap --apply` and the canary."""

    def remove(self, posts: Sequence[Copy]) -> Sequence[PressonceError | None]:
        """Take each post off the site, in a way that a person can undo where there is one."""


_PURPOSES: dict[object, str] = {
    Drafts: "finish a draft",
    Updates: "change a post",
    Statuses: "change a post's status",
    Listing: "list its posts",
    Inventory: "list its posts",
    Stamping: "stamp an existing post",
    Adopting: "match jobs to its old posts",
    Removal: "remove a post",
}


# The capability is typed as a callable because mypy refuses a protocol where a class is expected.
def require[Capability](session: object, capability: Callable[..., Capability]) -> Capability:
    """Return the session, typed as that capability. Raises `Failed`, naming the missing methods."""
    methods = [name for name in vars(capability) if not name.startswith("_")]
    missing = [name for name in methods if not hasattr(session, name)]
    if missing:
        raise Failed(
            f"This destination cannot {_PURPOSES[capability]}: "
            f"its adapter has no {' or '.join(missing)} method. Nothing was written."
        )
    return cast(Capability, session)
