"""Who may make a job's post public: the whole rule, as a pure function.

Why it is right
    A writer promotes only after a look, made once its own draft was visible, has shown no other
    copy. Of two writers with two drafts, the one that looks later sees both, so two drafts are
    never promoted.

    A draft has one promoter: its owner, whose token it carries. Ownership lapses after the grace
    period. To take over, a writer *claims* the draft by writing its token there, waits until any
    rival claim must have landed, and looks again. The last claim stands, and only its writer
    goes on.

    The first half needs no clock. The second needs requests to land in time, which `Timing`
    spells out.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from pressonce.model.copy import Copy, Look


@dataclass(frozen=True, slots=True)
class Timing:
    """All from one setting. A write is taken to land within `settle` of the look that led to it."""

    grace: float

    @property
    def settle(self) -> float:
        return self.grace / 3

    @property
    def tenure(self) -> float:
        """How long after writing its draft an owner's promote still lands before any claim."""
        return self.grace - self.settle

    @property
    def fresh_look(self) -> float:
        return min(5.0, self.settle)


class Do(Enum):
    ADOPT = auto()
    REMOVED = auto()
    HOLD = auto()
    WAIT = auto()
    STAGE = auto()
    DISCARD = auto()
    CLAIM = auto()
    PROMOTE = auto()
    UPDATE = auto()  # never the election's own choice: the caller asks for it in place of ADOPT


@dataclass(frozen=True, slots=True)
class Step:
    do: Do
    copy: Copy | None = None
    discard: tuple[Copy, ...] = ()
    why: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Writer:
    """What one writer knows of its own past."""

    tokens: frozenset[str] = frozenset()
    """This run's token, and those of earlier runs on the same ledger."""
    ready: tuple[str, str] | None = None
    """Id and token of the draft that it wrote whole, within its tenure."""
    pledged: str | None = None
    """The id that a promote was sent for."""
    waiting: bool = False
    """A write of its own may still be running, or its claim is still settling."""
    had: tuple[str, str] | None = None
    """Id and `words` of the post in its receipt."""


def next_step(look: Look, me: Writer, grace: float) -> Step:
    copies = sorted(look.copies, key=lambda copy: copy.rank)
    staged = [copy for copy in copies if copy.state == "staged"]
    return _ending(copies, staged, look.hidden, me) or _contest(copies, staged, look, me, grace)


def original(copies: Iterable[Copy], had: tuple[str, str] | None = None) -> Copy | None:
    """The job's own post: the oldest final copy if it can be, else the removed one."""
    posts = sorted(
        (c for c in copies if c.state != "staged" and not c.never_live), key=lambda c: c.rank
    )
    if had:
        posts = [copy for copy in posts if copy.id == had[0] or copy.words == had[1]]
    # A clone carries the key too. Once its text differs from the first post's, it is a stranger.
    twins = (copy for copy in posts if copy.state == "final" and copy.words == posts[0].words)
    return next(twins, posts[0] if posts else None)


def duplicates_of(post: Copy, copies: Iterable[Copy]) -> list[Copy]:
    """The other final copies that match it exactly. One that differs may be a person's work."""
    same = (post.title, post.body.strip(), post.status, post.post_type)
    finals = (copy for copy in copies if copy.state == "final" and copy.id != post.id)
    return [
        copy
        for copy in finals
        if (copy.title, copy.body.strip(), copy.status, copy.post_type) == same
    ]


def _ending(copies: list[Copy], staged: list[Copy], hidden: int, me: Writer) -> Step | None:
    leftovers = tuple(copy for copy in staged if not copy.edited and copy.id != me.pledged)
    if post := original(copies, me.had):
        return Step(Do.ADOPT if post.state == "final" else Do.REMOVED, post, leftovers)
    if me.had and hidden:
        return Step(Do.HOLD, why=f"this user may no longer read its post, {me.had[0]}")
    return Step(Do.REMOVED, discard=leftovers) if me.had else None


def _contest(copies: list[Copy], staged: list[Copy], look: Look, me: Writer, grace: float) -> Step:
    def is_free(copy: Copy) -> bool:
        return copy.owner in me.tokens or copy.age > grace

    # A promote may land at any time, so a pledged draft is never given up.
    spare = tuple(c for c in staged if c.owner in me.tokens and c.id != me.pledged and not c.edited)
    if me.waiting or look.is_busy:
        return Step(Do.WAIT, why="an earlier write may still be running")
    if edited := next((copy for copy in staged if copy.edited and is_free(copy)), None):
        return Step(Do.HOLD, edited, spare, "a person or a plugin changed its unfinished draft")
    if look.hidden:
        # Two authors cannot see which draft is older, so both step back.
        free = tuple(copy for copy in staged if is_free(copy) and copy.id != me.pledged)
        return Step(
            Do.DISCARD if free else Do.WAIT,
            None,
            free,
            "another user's unlisted post holds its key",
        )

    leader = next((copy for copy in staged if me.pledged in (None, copy.id)), None)
    if me.pledged and not leader:
        if not all(map(is_free, staged)):
            return Step(Do.WAIT, why="another writer is publishing it")
        return Step(
            Do.HOLD, None, spare, "it may have gone live, and there is no post to show for it"
        )
    if not leader:
        return Step(Do.REMOVED, copies[0]) if copies else Step(Do.STAGE)

    rivals = [copy for copy in staged if copy is not leader]
    # Only a writer that could lead clears stale drafts; any writer withdraws its own.
    losers = tuple(c for c in rivals if c in spare or (is_free(leader) and is_free(c)))
    if losers:
        return Step(Do.DISCARD, leader, losers)
    if rivals or not is_free(leader):
        return Step(Do.WAIT, leader, why="another writer is publishing it")
    return Step(Do.PROMOTE if me.ready == (leader.id, leader.owner) else Do.CLAIM, leader)
