"""One seed's story: workers, a reaper and a person on one site, and what must be true throughout.

The site checks, as each write lands, that a job has one public post and one hook, and that nothing
of a person's is undone. This module checks that results are true and that every job ends.
"""

import random
from dataclasses import dataclass, replace
from functools import partial
from unittest import mock

from pressonce import Absent, Article, Failed, Held, Job, Publisher, Receipt, RepeatGuard, key_for
from pressonce._util import clock
from pressonce.errors import Deferred
from simulation.destination import SimulatedDestination
from simulation.ledger import Contents, Store
from simulation.site import Broken, Site
from simulation.time import Process, Scheduler

GRACE = 6.0
SKEW = 60.0
JOBS = [Job(f"job {n}", Article(title=f"Title {n}", html=f"Text {n}.")) for n in range(8)]
REWORDED = [Job(job.job_id, Article(title="Reworded", html=f"{job.job_id}!")) for job in JOBS]
NO_GUARD = RepeatGuard(policy="off")

# Some faults need several rare things at once, so some seeds lean towards them.
_SEPARATE_LEDGERS = {"ledgers": 3, "writers": 3, "slows_down": False}
THEMES = [
    *[{}] * 12,
    {"jobs": 6, "writers": 1, "ledgers": 1, "hook_time": 0.01, "slows_down": True},
    {**_SEPARATE_LEDGERS, "jobs": 6, "writers": 2, "hook_time": GRACE * 2 / 3},
    {**_SEPARATE_LEDGERS, "jobs": 1, "mishap_rate": 0.5},
    {**_SEPARATE_LEDGERS, "jobs": 1, "mishap_rate": 0.4, "reap_rate": 1, "busy_ledger_rate": 0.2},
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
        self.settings = Settings.draw(self.chance)
        self.scheduler = Scheduler()
        self._print = trace
        self.site = Site(self.scheduler, self.settings, self.chance, self.trace)
        self.jobs = JOBS[: self.settings.jobs]
        self.ledgers = [
            Contents(has_one_clock=self.settings.has_one_clock)
            for _ in range(self.settings.ledgers)
        ]
        self._processes = []
        self.disturbed = set()
        """The keys whose posts a person or a restore has changed."""

    def trace(self, *words):
        if self._print:
            self._print(f"{self.scheduler.now:8.3f} ", *words)

    def play(self):
        self.trace(self.settings)
        chance = self.chance
        backups = []
        self.scheduler.at(chance.choice([0, 0.2, 2]), lambda: backups.append(self.site.backup()))
        self._disorder()
        if chance.random() < 0.15:
            self.site.restore(backups[0], new_posts=chance.randint(0, 4))
            self.disturbed.update(key_for(job.job_id) for job in self.jobs)
            self._disorder()
        self.site.is_healthy = True
        self.site.hook_time = self.settings.hook_time
        for job in self.jobs:
            # On a ledger with no clock of its own, a dead worker's lease lasts longer by the skew.
            delay = 0 if self.settings.has_one_clock else 2 * SKEW
            self._process().start(partial(self._finish, job, chance.choice(self.ledgers)), delay)
            self._run()

    def close(self):
        for process in self._processes:
            process.is_dead = True
        self.scheduler.close()

    def _disorder(self):
        """Let everybody loose at about the same time, and wait until the site is quiet again."""
        chance = self.chance
        now = self.scheduler.now

        def soon():
            return chance.uniform(0, chance.choice([0.1, 1, GRACE, 3 * GRACE]))

        for n in range(self.settings.writers):
            process = self._process()
            start = soon() if n else 0
            process.start(
                partial(self._publish, process, self.ledgers[n % len(self.ledgers)]), start
            )
        errands = {self._reap: self.settings.reap_rate, self._find: 0.3, self._recover: 0.1}
        for errand, rate in errands.items():
            if chance.random() < rate:
                process = self._process()
                process.start(partial(errand, process, chance.choice(self.ledgers)), soon())
        for _ in range(self.settings.person_acts):
            self.scheduler.at(now + soon(), self._person)
        self._run()

    def _run(self):
        if not self.scheduler.run(longest=100 * GRACE * self.settings.jobs):
            raise Broken("a call never ended")

    def _process(self):
        name = f"process {len(self._processes) + 1}"
        self._processes.append(Process(name, self.scheduler, self.chance.choice([0, -SKEW, SKEW])))
        return self._processes[-1]

    def _publisher(self, process, ledger):
        def delay():
            if self.site.goes_wrong(self.settings.busy_ledger_rate):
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
        if event.step not in ("stage", "claim", "promote", "discard"):
            return
        if self.site.goes_wrong(self.settings.mishap_rate):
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
            actions = ["edit", "trash"] if post.token else ["edit", "trash", "unpublish"]
            actions += [] if post.token else ["remove the marker"] * 2
            self.site.act_as_person(post, self.chance.choice(actions))
            self.disturbed.add(post.key)

    def _publish(self, process, ledger):
        # Text that is generated anew for each delivery differs from one writer to the next.
        texts = REWORDED if self.chance.random() < 0.2 else JOBS
        jobs = self.chance.sample(texts[: len(self.jobs)], len(self.jobs))
        started = self.scheduler.now
        jobs = jobs[: self.chance.choice([1, len(jobs), len(jobs)])]
        for result in self._publisher(process, ledger).publish_many(jobs, if_changed="adopt"):
            self._check(result, started)

    def _find(self, process, ledger):
        started = self.scheduler.now
        for result in self._publisher(process, ledger).find_many(job.job_id for job in self.jobs):
            self._check(result, started)

    def _recover(self, process, ledger):
        started = self.scheduler.now
        for result in self._publisher(process, ledger).recover():
            self._check(result, started)

    def _reap(self, process, ledger):
        try:
            self.trace(self._publisher(process, ledger).reap(apply=True))
        except (Deferred, Failed) as error:
            self.trace(f"reap: {error}")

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

    def _finish(self, job, ledger):
        """With the site well again, one more delivery ends the job."""
        process = clock.current.get()
        started = self.scheduler.now
        publisher = self._publisher(process, ledger)
        [result] = publisher.publish_many([job], if_changed="adopt")
        if isinstance(result, Deferred):  # it may have had to outwait a whole batch
            [result] = publisher.publish_many([job], if_changed="adopt")
        self._check(result, started)
        if isinstance(result, Deferred):
            raise Broken(f"{job.job_id} does not end: {result}")
        # A promote that went unanswered, for a draft that is gone, is for a person to judge.
        is_in_doubt = isinstance(result, Held) and result.key in self.site.discarded
        if not (getattr(result, "is_live", False) or is_in_doubt or result.key in self.disturbed):
            raise Broken(f"nobody touched {job.job_id}, and it has no live post: {result!r}")


def _statuses_since(post, moment):
    before = [status for at, status in post.history if at <= moment]
    return before[-1:] + [status for at, status in post.history if at > moment]


def simulate(seeds, trace=None):
    """Play each seed. Raises `Broken`, naming the seed, at the first that breaks a promise."""
    with (
        mock.patch("pressonce.ledger.ledger.open_store", lambda store: store),
        mock.patch("pressonce.model.events.log.disabled", True),
        mock.patch("pressonce._util.concurrency._THREADS", 1),
    ):
        for seed in seeds:
            random.seed(seed)  # the engine's own jitter
            world = World(seed, trace)
            try:
                world.play()
            except Exception as error:
                replay = f'make simulate SEEDS="{seed} {seed + 1}"'
                raise Broken(f"Seed {seed}: {error}\nTo replay it: {replay}") from error
            finally:
                world.close()
