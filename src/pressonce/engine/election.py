"""Who may make a job's post public: the whole rule, as a pure function.

Why it is right
    A writer promotes only after a look, made once its own draft was visible, has shown no other
    copy. Of two writers with two drafts, the one that looks later sees both, so two drafts are
    never promoted.

    A draft has one promoter: its owner, whose token it carries. Ownership lapses after the grace
    period. To take over, a writer *claims* the draft by writing its token there, waits until any
    rival claim must have landed, and looks again. The last claim stands, and only its writer goes
    on.

    The first half needs no clock. The second needs requests to land in time, which `timing.py`
    spells out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from pressonce.model.copy import Copy, Look

_RIVAL_AT_WORK = "another writer is publishing it"
_HIDDEN_RIVAL = "another user's unlisted post holds its key"


class Do(Enum):
    """What a job does next."""

    # It ends.
    ADOPT = auto()
    REMOVED = auto()
    HOLD = auto()
    # It looks again.
    WAIT = auto()
    # It writes.
    STAGE = auto()
    DISCARD = auto()
    CLAIM = auto()
    PROMOTE = auto()
    # Only `phases.choose` gives these, each as a special case of a step above.
    UPDATE = auto()
    COMPLETE = auto()
    CONFIRM = auto()
    VERIFY = auto()


@dataclass(frozen=True, slots=True)
class Step:
    do: Do
    copy: Copy | None = None
    """The post that the step is about."""
    discard: tuple[Copy, ...] = ()
    """The drafts to delete: by this step if it is DISCARD, and else once the job has ended."""
    why: str = ""


class RecordedPost(NamedTuple):
    """The post that a job's receipt names."""

    id: str
    words: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Writer:
    """What one writer knows of its own past."""

    tokens: frozenset[str] = frozenset()
    """This run's tokens, and those of earlier runs on the same ledger."""
    ready: tuple[str, str] | None = None
    """Id and token of the draft that it wrote whole, within its tenure."""
    promote_sent_for: str | None = None
    waiting: bool = False
    """A write of its own may still be running, or its claim is still settling."""
    recorded_post: RecordedPost | None = None
    has_outwaited_hidden: bool = False
    """It has stepped back for so long that a post which it may not read is no passing draft."""


def next_step(look: Look, me: Writer, grace: float) -> Step:
    """Return the one thing that this writer may do on this look."""
    copies = sorted(look.copies, key=lambda copy: copy.rank)
    staged = [copy for copy in copies if copy.state == "staged"]
    return _ending(look, staged, me, grace) or _contest(look, staged, me, grace)


def original(copies: Iterable[Copy], recorded: RecordedPost | None = None) -> Copy | None:
    """Return the job's own post: the oldest final copy if it can be, else the removed one."""
    posts = [copy for copy in copies if copy.state != "staged" and not copy.never_live]
    if recorded:
        posts = [post for post in posts if post.id == recorded.id or post.words == recorded.words]
    if not posts:
        return None
    posts.sort(key=lambda post: post.rank)
    # A clone carries the key too. Once its text differs from the first post's, it is a stranger.
    twins = [post for post in posts if post.state == "final" and post.words == posts[0].words]
    return twins[0] if twins else posts[0]


def duplicates_of(post: Copy, copies: Iterable[Copy]) -> list[Copy]:
    """Return the other final copies that are exactly it. Any difference may be a person's work."""

    def content(copy: Copy) -> tuple[str, ...]:
        return (copy.title, copy.body.strip(), copy.status, copy.post_type)

    others = [copy for copy in copies if copy.state == "final" and copy.id != post.id]
    return [copy for copy in others if content(copy) == content(post)]


def is_free(draft: Copy, me: Writer, grace: float) -> bool:
    """Whether no other writer can be about to promote this draft."""
    return draft.owner in me.tokens or draft.age > grace


def is_disposable(draft: Copy, me: Writer) -> bool:
    """Whether a draft may be deleted once it has lost.

    Not if it holds a person's work, nor if our promote may yet land on it.
    """
    return draft.state == "staged" and not draft.edited and draft.id != me.promote_sent_for


def _ending(look: Look, staged: list[Copy], me: Writer, grace: float) -> Step | None:
    """Return the last step of a job that has, or once had, its post."""
    leftovers = tuple(draft for draft in staged if is_disposable(draft, me))
    post = original(look.copies, me.recorded_post)
    if post and post.state == "final":
        return Step(Do.ADOPT, post, leftovers)
    if look.doubt:
        return Step(Do.WAIT, why="a lookup failed")
    # A rival that does not know of the removal may be promoting its draft.
    leftovers = tuple(draft for draft in leftovers if is_free(draft, me, grace))
    if post:
        return Step(Do.REMOVED, post, leftovers)
    if not me.recorded_post:
        return None
    if look.hidden:
        return Step(Do.HOLD, why=f"this user may no longer read its post, {me.recorded_post.id}")
    return Step(Do.REMOVED, discard=leftovers)


def _contest(look: Look, staged: list[Copy], me: Writer, grace: float) -> Step:
    """Return the next step of a job that has no post yet."""
    if me.waiting or look.is_busy:
        return Step(Do.WAIT, why="an earlier write may still be running")

    free = [draft for draft in staged if is_free(draft, me, grace)]
    disposable = tuple(draft for draft in free if is_disposable(draft, me))
    own = tuple(draft for draft in disposable if draft.owner in me.tokens)

    edited = [draft for draft in free if draft.edited]
    if edited:
        return Step(Do.HOLD, edited[0], own, "a person or a plugin changed its unfinished draft")

    if look.hidden:
        # Two authors cannot see which draft is older, so both step back.
        if me.has_outwaited_hidden:
            return Step(Do.HOLD, None, disposable, _HIDDEN_RIVAL)
        return Step(Do.DISCARD if disposable else Do.WAIT, None, disposable, _HIDDEN_RIVAL)

    # A promote may land at any time, so a writer that has sent one backs no other draft.
    candidates = [draft for draft in staged if me.promote_sent_for in (None, draft.id)]
    if me.promote_sent_for and not candidates:
        if len(free) < len(staged):
            return Step(Do.WAIT, why=_RIVAL_AT_WORK)
        return Step(
            Do.HOLD, None, own, "it may have gone live, and there is no post to show for it"
        )
    if not candidates:
        trashed_drafts = sorted(look.copies, key=lambda copy: copy.rank)
        return Step(Do.REMOVED, trashed_drafts[0]) if trashed_drafts else Step(Do.STAGE)

    leader = candidates[0]
    may_lead = leader in free
    rivals = [draft for draft in staged if draft is not leader]
    # Only a writer that could lead clears stale drafts; any writer withdraws its own.
    losers = tuple(draft for draft in (disposable if may_lead else own) if draft is not leader)
    if losers:
        return Step(Do.DISCARD, leader, losers)
    # A promote that is on its way would bring a draft back from the trash.
    trashed = [copy for copy in look.copies if copy.never_live]
    if not all(is_free(draft, me, grace) for draft in trashed):
        return Step(Do.WAIT, leader, why=_RIVAL_AT_WORK)
    if rivals or not may_lead:
        return Step(Do.WAIT, leader, why=_RIVAL_AT_WORK)
    if me.ready == (leader.id, leader.owner):
        return Step(Do.PROMOTE, leader)
    return Step(Do.CLAIM, leader)
