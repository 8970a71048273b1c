"""Virtual time. Tasks are greenlets, so they take turns in an order that the seed decides."""

import heapq
import itertools

from greenlet import GreenletExit, getcurrent, greenlet

from pressonce._util import clock


class Scheduler:
    def __init__(self):
        self.now = 0.0
        self._agenda = []
        self._order = itertools.count()
        self._main = getcurrent()
        self._tasks = []

    def at(self, moment, action):
        heapq.heappush(self._agenda, (moment, next(self._order), action))

    def spawn(self, work, delay=0.0):
        task = greenlet(work, self._main)
        self._tasks.append(task)
        self.at(self.now + delay, task.switch)

    def sleep(self, seconds):
        self.at(self.now + max(seconds, 1e-6), getcurrent().switch)
        self._main.switch()

    def suspend(self):
        """Stop the current task until something switches to it."""
        self._main.switch()

    def run(self, longest):
        """Run until nothing is left to do. Return False if that takes longer than allowed."""
        until = self.now + longest
        while self._agenda and self.now <= until:
            self.now, _, action = heapq.heappop(self._agenda)
            action()
        return not self._agenda

    def close(self):
        """Unwind the tasks of killed processes, which would otherwise never be freed."""
        for task in self._tasks:
            if task:
                task.throw(GreenletExit)


class Process(clock.Clock):
    """A worker, and its clock. It can be paused or killed wherever it waits."""

    def __init__(self, name, scheduler, skew):
        self.name = name
        self.scheduler = scheduler
        self.skew = skew
        self.is_dead = False
        self.paused_until = 0.0

    def start(self, work, delay=0.0):
        def on_own_clock():
            clock.current.set(self)
            work()

        self.scheduler.spawn(on_own_clock, delay)

    def now(self):
        return self.scheduler.now + self.skew

    def sleep(self, seconds, wake=None):
        if self.is_dead:  # it is being unwound, and its `finally` blocks must do nothing
            raise GreenletExit
        self.scheduler.sleep(seconds)
        self.go_on_if_able()

    def go_on_if_able(self):
        while self.scheduler.now < self.paused_until:
            self.scheduler.sleep(self.paused_until - self.scheduler.now)
        if self.is_dead:
            self.scheduler.suspend()

    def repeat(self, seconds, work):
        stopped = []

        def loop():
            while True:
                self.sleep(seconds)
                if stopped:
                    return
                work()

        self.start(loop)
        return lambda: stopped.append(True)
