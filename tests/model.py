"""A model of writers and a site, whose every interleaving is explored against an election module.

Each look, landing, crash and lapse of time is a separate move. The moves grant only what the protocol
assumes: a write to an existing post lands before a claim settles and before that post goes stale. A
create may land at any time, even under an id lower than those already visible.
"""

from collections import deque
from functools import cache
from typing import NamedTuple

from pressonce.model.copy import Copy, Look


class Post(NamedTuple):
    id: int
    state: str
    owner: str
    stale: bool = False


class Sent(NamedTuple):
    do: str
    id: int
    token: str
    writer: int | None  # None once its writer has lost its ledger


class Mind(NamedTuple):
    tokens: frozenset = frozenset()
    ready: tuple | None = None
    pledged: int | None = None
    awaits: frozenset = frozenset()  # writes that must be over before it goes on
    hears: bool = True  # whether it will get the answer to its request
    phase: str = "new"


class World(NamedTuple):
    minds: tuple
    posts: frozenset = frozenset()
    flying: frozenset = frozenset()
    creates: int = 0
    claims: int = 0
    faults: int = 0
    hooks: int = 0


class Broken(Exception):
    pass


def explore(election, *, writers=3, creates=3, claims=2, faults=1, stalls=False):
    """The number of states reached. Raises `Broken` at the first that breaks a promise.

    With `stalls`, a writer stops waiting for its own promote while that is still running.
    """

    @cache
    def decide(posts, tokens, ready, pledged, waiting):
        copies = tuple(
            Copy(key="k", id=str(p.id), rank=p.id, state=p.state, owner=p.owner, age=99 * p.stale)
            for p in posts
        )
        me = election.Writer(
            tokens=tokens, ready=ready, pledged=pledged and str(pledged), waiting=waiting
        )
        step = election.next_step(Look(copies), me, grace=30)
        return (
            step.do.name,
            step.copy and int(step.copy.id),
            tuple(int(copy.id) for copy in step.discard),
        )

    def with_mind(world, n, **changes):
        return world._replace(
            minds=(*world.minds[:n], world.minds[n]._replace(**changes), *world.minds[n + 1 :])
        )

    def look(world, n):
        mind = world.minds[n]
        do, target, discard = decide(
            world.posts, mind.tokens, mind.ready, mind.pledged, bool(mind.awaits)
        )
        writes, changes = {Sent("DISCARD", each, "", n) for each in discard}, {"phase": "busy"}
        if do in ("STAGE", "CLAIM"):
            world = world._replace(
                creates=world.creates + (do == "STAGE"), claims=world.claims + (do == "CLAIM")
            )
            if world.creates > creates or world.claims > claims:
                return
            token = f"s{world.creates}" if do == "STAGE" else f"c{world.claims}"
            writes.add(Sent(do, target or world.creates, token, n))
            changes |= {"tokens": mind.tokens | {token}, "ready": None}
        elif do == "PROMOTE":
            writes.add(Sent(do, target, "", n))
            changes["pledged"] = target
        elif do in ("ADOPT", "REMOVED", "HOLD"):
            ended = world._replace(
                flying=world.flying | {write._replace(writer=None) for write in writes}
            )
            yield with_mind(ended, n, **Mind(phase="done")._asdict())
            return
        if writes:
            world = world._replace(flying=world.flying | writes)
            yield with_mind(world, n, awaits=frozenset(writes), hears=True, **changes)

    def land(world, write):
        post = next((p for p in world.posts if p.id == write.id), None)
        posts, hooks = world.posts - {post}, world.hooks
        if post and post.state != "staged" and not (stalls and write.do != "DISCARD"):
            raise Broken(f"{write.do} landed on a post that had gone live")
        if write.do == "STAGE" or (post and write.do == "CLAIM"):
            posts |= {Post(write.id, "staged", write.token)}
        elif post and write.do == "PROMOTE":
            posts, hooks = posts | {Post(write.id, "final", "")}, hooks + 1
        if sum(p.state != "staged" for p in posts) > 1 or (hooks > 1 and not stalls):
            raise Broken("a second post went live")
        mind = None if write.writer is None else world.minds[write.writer]
        is_heard = mind and mind.hears and write in mind.awaits
        world = over(world._replace(posts=posts, hooks=hooks), write)
        if is_heard and write.token:
            rivals = frozenset(w for w in world.flying if w.do != "STAGE" and write.do == "CLAIM")
            world = with_mind(
                world, write.writer, ready=(str(write.id), write.token), awaits=rivals
            )
        return world

    def over(world, write):
        minds = tuple(mind._replace(awaits=mind.awaits - {write}) for mind in world.minds)
        return world._replace(flying=world.flying - {write}, minds=minds)

    def mishaps(world, n):
        world = world._replace(faults=world.faults + 1)
        own = frozenset(w for w in world.flying if w.writer == n)
        # The answer is lost, or the process restarts on the same ledger. It may outwait a create.
        slow = frozenset(w for w in own if w.do == "STAGE" or (stalls and w.do == "PROMOTE"))
        for awaits in {own, own - slow}:
            yield with_mind(world, n, ready=None, hears=False, awaits=awaits)
        for write in own:  # the request never arrives
            yield with_mind(over(world, write), n, ready=None, hears=False)
        if not stalls:  # it restarts with no ledger
            orphans = {w: w._replace(writer=None) for w in own}
            minds = tuple(
                m._replace(awaits=frozenset(orphans.get(w, w) for w in m.awaits))
                for m in world.minds
            )
            world = world._replace(
                minds=minds, flying=frozenset(orphans.get(w, w) for w in world.flying)
            )
            yield with_mind(world, n, **Mind(phase="busy")._asdict())

    def moves(world):
        for n, mind in enumerate(world.minds):
            is_turn = (
                mind.phase != "new" or n == 0 or world.minds[n - 1].phase != "new"
            )  # writers are alike
            is_mid_request = mind.hears and any(w.writer == n for w in mind.awaits)
            if mind.phase != "done" and is_turn and not is_mid_request:
                yield from look(world, n)
            if mind.phase == "busy" and world.faults < faults:
                yield from mishaps(world, n)
        for write in world.flying:
            yield land(world, write)
        for post in world.posts:
            rest = world.posts - {post}
            if post.state == "final":  # a person trashes it
                yield world._replace(posts=rest | {post._replace(state="removed")})
            elif post.state == "staged" and not any(
                w.do == "PROMOTE" and w.id == post.id for w in world.flying
            ):
                lapsed = (str(post.id), post.owner)
                minds = tuple(
                    m._replace(ready=None) if m.ready == lapsed else m for m in world.minds
                )
                yield world._replace(posts=rest | {post._replace(stale=True)}, minds=minds)

    start = World((Mind(),) * writers)
    seen, frontier = {start}, deque([start])
    while frontier:
        for world in moves(frontier.popleft()):
            if world not in seen:
                seen.add(world)
                frontier.append(world)
    if not any(world.hooks and world.claims for world in seen):
        raise Broken("no takeover ever publishes")
    return len(seen)
