"""Workers race to publish, beside a reaper and a person, and a backup may be restored."""

from functools import partial

from pressonce import Article, Deferred, Failed, Held, Job, key_for
from pressonce._util import clock
from simulation.site import Broken
from simulation.world import GRACE, SKEW, World

JOBS = [Job(f"job {n}", Article(title=f"Title {n}", html=f"Text {n}.")) for n in range(8)]
REWORDED = [Job(job.job_id, Article(title="Reworded", html=f"{job.job_id}!")) for job in JOBS]


class FirstPost(World):
    person_actions = ("text", "trash", "unpublish", "remove the marker", "remove the marker")

    @property
    def jobs(self):
        return JOBS[: self.settings.jobs]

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

    def _disorder(self):
        """Let everybody loose at about the same time, and wait until the site is quiet again."""
        chance = self.chance
        now = self.scheduler.now

        def soon():
            return chance.uniform(0, chance.choice([0.1, 1, GRACE, 3 * GRACE]))

        for n in range(self.settings.writers):
            process = self._process()
            start = soon() if n else 0
            if n and self.settings.first_dies:  # so that a reaper may get there first
                start += GRACE / 2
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
            self.trace(self._publisher(process, ledger, busy_rate=0.4).reap(apply=True))
        except (Deferred, Failed) as error:
            self.trace(f"reap: {error}")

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
