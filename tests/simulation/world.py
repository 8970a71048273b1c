"""What every story has: workers and a person on one site, and what must be true throughout.

The site checks, as each write lands, that a job has one public post and one hook, and that nothing
of a person's is undone. This module checks that results are true and that every call ends.
"""

import random
from dataclasses import dataclass, replace
from functools import partial

from pressonce import Absent, Failed, Publisher, Receipt, RepeatGuard
from simulation.destination import SimulatedDestination
from simulation.ledger import Contents, Store
from simulation.site import Broken, Site
from simulation.time import Process, Scheduler

GRACE = 6.0
SKEW = 60.0
NO_GUARD = RepeatGuard(policy="off")

# Some faults need several rare things at once, so some seeds lean towards them.
_SEPARATE_LEDGERS = {"ledgers": 3, "writers": 3, "slows_down": False}
THEMES = [
    *[{}] * 12,
    {"jobs": 6, "writers": 1, "ledgers": 1, "hook_time": 0.01, "slows_down": True},
    {**_SEPARATE_LEDGERS, "jobs": 6, "writers": 2, "hook_time": GRACE * 2 / 3},
    {**_SEPARATE_LEDGERS, "jobs": 1, "mishap_rate": 0.5},
    {**_SEPARATE_LEDGERS, "jobs": 1, "first_dies": True, "reap_rate": 1},
    {**_SEPARATE_LEDGERS, "jobs": 1, "person_acts": 3, "route_failure_rate": 0.5},
    {**_SEPARATE_LEDGERS, "jobs": 2, "person_acts": 3, "most_keys_by_metadata": 1},
]


@dataclass
class Settings:
    jobs: int
    writers: int
    ledgers: int
    has_one_clock: bool
    workers: int
    lanes: int
    hook_time: float
    slows_down: bool
    """The hooks turn slow after they were timed. Only a shared ledger can cope with that."""
    gateway: float
    latency: float
    loss_rate: float
    late_rate: float
    route_failure_rate: float
    busy_ledger_rate: float
    most_keys_by_metadata: int
    tells_time: bool
    mishap_rate: float
    """The chance of a kill or a pause around each write."""
    reap_rate: float
    person_acts: int
    first_dies: bool = False
    """The first worker is killed as soon as its draft is on its way."""
    is_conditional: bool = False
    """The site can refuse an update to a post that has changed since it was read."""
    grace: float = GRACE
    longest_delay: float = GRACE / 12

    @classmethod
    def draw(cls, chance):
        choice = chance.choice
        ledgers = choice([1, 1, 2, 3, 3])
        jobs = choice([1, 1, 1, 1, 1, 2, 3, 6])
        settings = cls(
            jobs=jobs,
            writers=choice([1, 2] if jobs > 3 else [2, 2, 3, 4]),
            ledgers=ledgers,
            has_one_clock=chance.random() < 0.8,
            workers=choice([2, 3, 6]),
            lanes=choice([1, 2]),
            hook_time=choice([0.01, 0.01, GRACE / 6, GRACE * 2 / 3]),
            slows_down=ledgers == 1 and chance.random() < 0.5,
            gateway=choice([GRACE / 3, GRACE]),
            latency=choice([0.01, 0.05]),
            loss_rate=choice([0, 0, 0.1, 0.25]),
            late_rate=choice([0, 0.3]),
            route_failure_rate=choice([0, 0, 0.3]),
            busy_ledger_rate=choice([0, 0, 0.05]),
            most_keys_by_metadata=choice([1, 100, 100, 100]),
            tells_time=chance.random() < 0.3,
            mishap_rate=choice([0, 0.15, 0.4]),
            reap_rate=0.2,
            person_acts=choice([0, 0, 1, 3]),
        )
        return replace(settings, **choice(THEMES))


class World:
    def __init__(self, seed, trace=None):
        self.chance = random.Random(seed)
        self.settings = self.draw_settings()
        self.scheduler = Scheduler()
        self._print = trace
        self.site = Site(self.scheduler, self.settings, self.chance, self.trace)
        self.ledgers = [
            Contents(has_one_clock=self.settings.has_one_clock)
            for _ in range(self.settings.ledgers)
        ]
        self._processes = []
        self.disturbed = set()
        """The keys whose posts a person or a restore has changed."""

    def draw_settings(self):
        return Settings.draw(self.chance)

    def trace(self, *words):
        if self._print:
            self._print(f"{self.scheduler.now:8.3f} ", *words)

    def close(self):
        for process in self._processes:
            process.is_dead = True
        self.scheduler.close()

    def _run(self):
        if not self.scheduler.run(longest=100 * GRACE * self.settings.jobs):
            raise Broken("a call never ended")

    def _process(self):
        name = f"process {len(self._processes) + 1}"
        self._processes.append(Process(name, self.scheduler, self.chance.choice([0, -SKEW, SKEW])))
        return self._processes[-1]

    def _publisher(self, process, ledger, busy_rate=0):
        def delay():
            if self.site.goes_wrong(busy_rate or self.settings.busy_ledger_rate):
                return self.chance.uniform(0, 2 * GRACE)
            return 0.002

        return Publisher(
            SimulatedDestination(self.site),
            ledger=Store(ledger, process, delay),
            grace=GRACE,
            timeout=8 * GRACE,
            repeats=NO_GUARD,
            on_event=partial(self._hear, process),
        )

    # What happens.

    def _hear(self, process, event):
        """Mishaps strike around writes, where they do the most harm."""
        self.trace(process.name, event.job_id, event.step, event.result or "")
        if event.step not in ("stage", "claim", "promote", "discard", "update"):
            return
        if self.settings.first_dies and process is self._processes[0]:
            self.scheduler.at(self.scheduler.now + 0.005, partial(self._kill, process))
        elif self.site.goes_wrong(self.settings.mishap_rate):
            mishap = self.chance.choice([self._kill, self._pause])
            delay = self.chance.uniform(0, self.chance.choice([0.005, 0.2]))
            self.scheduler.at(self.scheduler.now + delay, partial(mishap, process))
        if event.step == "promote" and self.settings.slows_down and self.site.goes_wrong(0.3):
            self.site.hook_time = GRACE

    def _kill(self, process):
        self.trace(f"{process.name} is killed")
        process.is_dead = True

    def _pause(self, process):
        process.paused_until = self.scheduler.now + self.chance.uniform(0, 3 * GRACE)
        self.trace(f"{process.name} is paused until {process.paused_until:.3f}")

    def _person(self):
        posts = [post for post in self.site.posts.values() if post.key]
        if posts:
            post = self.chance.choice(posts)
            actions = ["text", "trash"] if post.token else self.person_actions
            self.site.act_as_person(post, self.chance.choice(actions))
            self.disturbed.add(post.key)

    # What must be true.

    def _check(self, result, started):
        """A result says what was so at some moment of its call."""
        posts = [post for post in self.site.posts.values() if post.key == result.key]
        if isinstance(result, Receipt):
            named = [post for post in posts if str(post.id) == result.post_id]
            if not named or result.status not in _statuses_since(named[0], started):
                raise Broken(f"a receipt is not true: {result}")
        elif isinstance(result, Absent):
            if any(post.history and post.history[0][0] < started for post in posts):
                raise Broken(f"{result.job_id} has a post, and was called absent")
        elif isinstance(result, Failed) and "was skipped" not in str(result):
            raise Broken(f"{result.job_id} failed for good on a site that works: {result}")


def _statuses_since(post, moment):
    before = [status for at, status in post.history if at <= moment]
    return before[-1:] + [status for at, status in post.history if at > moment]
