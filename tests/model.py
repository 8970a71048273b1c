"""A model of writers and a site, whose every interleaving is explored against an election module.

Each look, landing, crash and lapse of time is a separate move. The moves grant only what the
protocol assumes: a write to an existing post lands before a claim settles and before that post goes
stale. A create may land at any time, even under an id lower than those already visible.
"""

from collections import deque
from functools import cache
from typing import NamedTuple

from pressonce.model.copy import Copy, Look


class ModelPost(NamedTuple):
    id: int
    state: str
    owner: str
    stale: bool = False


class Sent(NamedTuple):
    """A write that is on its way to the site."""

    do: str
    id: int
    token: str
    writer: int | None  # None once its writer has lost its ledger


class Mind(NamedTuple):
    """What one writer knows."""

    tokens: frozenset = frozenset()
    ready: tuple | None = None
    pledged: int | None = None
    awaits: frozenset = frozenset()  # writes that must be over before it goes on
    hears: bool = True  # whether it will get the answer to its request
    phase: str = "new"


class World(NamedTuple):
    minds: tuple
    flying: frozenset = frozenset()
    posts: frozenset = frozenset()
    hooks: int = 0
    # How much of each bound has been spent:
    creates: int = 0
    claims: int = 0
    faults: int = 0


class Broken(Exception):
    pass


def explore(election, *, writers=3, creates=3, claims=2, faults=1, stalls=False):
    """Return the number of states reached. Raises `Broken` at the first that breaks a promise.

    With `stalls`, a writer stops waiting for its own promote while that is still running.
    """
    moves = Moves(election, creates=creates, claims=claims, faults=faults, stalls=stalls)
    start = World((Mind(),) * writers)
    seen = {start}
    frontier = deque([start])
    while frontier:
        for world in moves.after(frontier.popleft()):
            if world not in seen:
                seen.add(world)
                frontier.append(World._make(world))
    if not any(world.hooks and world.claims for world in map(World._make, seen)):
        raise Broken("no takeover ever publishes")
    return len(seen)


class Moves:
    """Everything that can happen next, within the bounds."""

    def __init__(self, election, *, creates, claims, faults, stalls):
        self.election = election
        self.max_creates = creates
        self.max_claims = claims
        self.max_faults = faults
        self.stalls = stalls
        # Each of these reads only a part of the world, and far fewer parts exist than worlds.
        self.decide = cache(self.decide)
        self.look = cache(self.look)
        self.land = cache(self.land)
        self.mishaps = cache(self.mishaps)
        self.may_look = cache(may_look)
        self.hear = cache(hear)
        self.left_alone = cache(left_alone)
        self.lapse = cache(lapse)

    def after(self, world):
        """Yield each next world, as a plain tuple: most were seen before, and a `World` is slow."""
        minds, flying, posts, hooks, creates, claims, faults = world
        for n in self.may_look(minds):
            acted = self.look(minds[n], n, posts, creates, claims)
            if acted:
                mind, writes, new_creates, new_claims = acted
                new_minds = with_mind(minds, n, mind)
                yield new_minds, flying | writes, posts, hooks, new_creates, new_claims, faults
        if faults < self.max_faults:
            for new_minds, new_flying in self.mishaps(minds, flying):
                yield new_minds, new_flying, posts, hooks, creates, claims, faults + 1
        for write, new_minds, new_flying in self.hear(minds, flying):
            new_posts, new_hooks = self.land(posts, hooks, write)
            yield new_minds, new_flying, new_posts, new_hooks, creates, claims, faults
        for new_posts, stale_draft in self.left_alone(posts, flying):
            new_minds = self.lapse(minds, stale_draft) if stale_draft else minds
            yield new_minds, flying, new_posts, hooks, creates, claims, faults

    def decide(self, posts, tokens, ready, pledged, waiting):
        """Ask the real election. Return its step, the post that it is about, and ids to discard."""
        copies = tuple(
            Copy(key="k", id=str(p.id), rank=p.id, state=p.state, owner=p.owner, age=99 * p.stale)
            for p in posts
        )
        me = self.election.Writer(
            tokens=tokens, ready=ready, promote_sent_for=pledged and str(pledged), waiting=waiting
        )
        step = self.election.next_step(Look(copies), me, grace=30)
        target = step.copy and int(step.copy.id)
        return step.do.name, target, [int(copy.id) for copy in step.discard]

    def look(self, mind, n, posts, creates, claims):
        """Writer `n` looks and acts. Return its mind, its writes, and the creates and claims spent.

        Return None if it only waits, or would go past a bound.
        """
        is_waiting = bool(mind.awaits)
        do, target, discard = self.decide(posts, mind.tokens, mind.ready, mind.pledged, is_waiting)
        writes = {Sent("DISCARD", post_id, "", n) for post_id in discard}
        if do in ("ADOPT", "REMOVED", "HOLD"):
            return Mind(phase="done"), disown(writes, n), creates, claims
        if do in ("STAGE", "CLAIM"):
            creates += do == "STAGE"
            claims += do == "CLAIM"
            if creates > self.max_creates or claims > self.max_claims:
                return None
            token = f"s{creates}" if do == "STAGE" else f"c{claims}"
            writes.add(Sent(do, target or creates, token, n))
            mind = mind._replace(tokens=mind.tokens | {token}, ready=None)
        elif do == "PROMOTE":
            writes.add(Sent(do, target, "", n))
            mind = mind._replace(pledged=target)
        if not writes:
            return None
        mind = mind._replace(awaits=frozenset(writes), hears=True, phase="busy")
        return mind, mind.awaits, creates, claims

    def land(self, posts, hooks, write):
        """The site carries a write out. Return its posts and how often it has published."""
        post = next((post for post in posts if post.id == write.id), None)
        may_land_late = self.stalls and write.do != "DISCARD"
        if post and post.state != "staged" and not may_land_late:
            raise Broken(f"{write.do} landed on a post that had gone live")
        posts -= {post}
        if write.do == "STAGE" or (post and write.do == "CLAIM"):
            posts |= {ModelPost(write.id, "staged", write.token)}
        elif post and write.do == "PROMOTE":
            posts |= {ModelPost(write.id, "final", "")}
            hooks += 1
        ever_live = sum(post.state != "staged" for post in posts)
        if ever_live > 1 or (hooks > 1 and not self.stalls):
            raise Broken("a second post went live")
        return posts, hooks

    def mishaps(self, minds, flying):
        """Return the minds and the writes in flight after each fault that any writer could meet."""
        outcomes = []
        for n, mind in enumerate(minds):
            if mind.phase == "busy":
                outcomes += self.mishaps_of(n, minds, flying)
        return outcomes

    def mishaps_of(self, n, minds, flying):
        own = frozenset(write for write in flying if write.writer == n)
        # The answer is lost, or the process restarts on the same ledger. It may outwait a create.
        slow_steps = ("STAGE", "PROMOTE") if self.stalls else ("STAGE",)
        prompt = frozenset(write for write in own if write.do not in slow_steps)
        for awaits in {own, prompt}:
            mind = minds[n]._replace(ready=None, hears=False, awaits=awaits)
            yield with_mind(minds, n, mind), flying
        # The request never arrives.
        for write in own:
            new_minds = stop_awaiting(minds, write)
            mind = new_minds[n]._replace(ready=None, hears=False)
            yield with_mind(new_minds, n, mind), flying - {write}
        # It restarts with no ledger.
        if not self.stalls:
            new_minds = tuple(mind._replace(awaits=disown(mind.awaits, n)) for mind in minds)
            yield with_mind(new_minds, n, Mind(phase="busy")), disown(flying, n)


def may_look(minds):
    """Return the writers that are free to look."""
    free = []
    for n, mind in enumerate(minds):
        # Writers are alike, so they need only start in one order.
        is_turn = mind.phase != "new" or n == 0 or minds[n - 1].phase != "new"
        is_mid_request = mind.hears and any(write.writer == n for write in mind.awaits)
        if mind.phase != "done" and is_turn and not is_mid_request:
            free.append(n)
    return free


def hear(minds, flying):
    """Return each write in flight, with the minds and the writes in flight once it has landed."""
    outcomes = []
    for write in flying:
        rest = flying - {write}
        new_minds = stop_awaiting(minds, write)
        sender = None if write.writer is None else minds[write.writer]
        if write.token and sender and sender.hears and write in sender.awaits:
            # A claim settles only after every write to an existing post has landed.
            rivals = frozenset()
            if write.do == "CLAIM":
                rivals = frozenset(other for other in rest if other.do != "STAGE")
            sender = sender._replace(ready=(str(write.id), write.token), awaits=rivals)
            new_minds = with_mind(new_minds, write.writer, sender)
        outcomes.append((write, new_minds, rest))
    return outcomes


def left_alone(posts, flying):
    """Return each way that the posts change with no writer, and the draft that went stale in it."""
    being_promoted = {write.id for write in flying if write.do == "PROMOTE"}
    outcomes = []
    for post in posts:
        rest = posts - {post}
        if post.state == "final":  # a person trashes it
            outcomes.append((rest | {post._replace(state="removed")}, None))
        elif post.state == "staged" and post.id not in being_promoted:
            outcomes.append((rest | {post._replace(stale=True)}, (str(post.id), post.owner)))
    return outcomes


def lapse(minds, draft):
    """Nobody is ready to promote a draft that has gone stale."""
    return tuple(mind._replace(ready=None) if mind.ready == draft else mind for mind in minds)


def with_mind(minds, n, mind):
    return (*minds[:n], mind, *minds[n + 1 :])


def stop_awaiting(minds, write):
    return tuple(
        mind._replace(awaits=mind.awaits - {write}) if write in mind.awaits else mind
        for mind in minds
    )


def disown(writes, n):
    """The same writes, once writer `n` no longer knows of its own."""
    return frozenset(
        write._replace(writer=None) if write.writer == n else write for write in writes
    )
