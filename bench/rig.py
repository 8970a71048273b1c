"""A real site behind a delay, and a meter for the work that is sent to it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import baselines
import psutil
import table
from callers import Command, Library
from database import Database
from inputs import new_queue, unique_name
from sampling import Cost

from pressonce.testing import Proxy, ThrowawayWordPress

# The tests' log of hooks is no part of a stock site.
_NO_WITNESS = "add_action('init', fn() => remove_all_actions('transition_post_status', 1));"


class Rig(ExitStack):
    """Entering starts the site, and prints the heading of the table that `title` names."""

    def __init__(self, title, delay=0.05):
        super().__init__()
        self._title = title
        self._delay = delay
        self.command = Command(self)
        self.library = Library(self)

    def __enter__(self):
        self.site = self.enter_context(ThrowawayWordPress())
        self.enter_context(self.site.plugin(_NO_WITNESS))
        self.database = Database(self.site)
        self.proxy = self.enter_context(Proxy(self.site.port, self.forward_late))
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        version = self.site.php("return get_bloginfo('version');")
        table.heading(f"{self._title}: WordPress {version}, {self._delay * 1000:.0f} ms")
        # PHP compiles each file on first use, which neither side should pay for.
        with self.undelayed():
            self.new_by_script("search_then_create", new_queue(2))
            self.new_by(self.library, new_queue(8))
        return self

    def forward_late(self, request):
        time.sleep(self._delay)
        return request.forward()

    @contextmanager
    def undelayed(self):
        """For setting up what is not measured."""
        delay = self._delay
        self._delay = 0
        try:
            yield
        finally:
            self._delay = delay

    def new_ledger(self):
        return str(self.folder / f"{unique_name()}.sqlite3")

    def known_ledger(self, queue=None):
        """Return a ledger that has met the site, by publishing the queue or one plain article."""
        ledger = self.new_ledger()
        with self.undelayed():
            self.new_by(self.library, queue or new_queue(1), ledger)
        return ledger

    def queue_file(self, queue):
        file = self.folder / f"{unique_name()}.jsonl"
        file.write_text("\n".join(map(json.dumps, queue)))
        return file

    def environment(self, **settings):
        return os.environ | {
            "PRESSONCE_URL": self.proxy.url,
            "PRESSONCE_USER": "editor",
            "PRESSONCE_PASSWORD": self.site.passwords["editor"],
            **settings,
        }

    def python(self, *arguments, **settings):
        """Run a new Python process that can log in to the site. Return what it printed."""
        env = self.environment(**settings)
        done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-500:] + done.stderr[-2000:]
        return done.stdout

    def metered(self, work, *arguments):
        """Return the `Cost` of `work(*arguments)`, and its result."""
        self.proxy.requests.clear()
        cpu_before = _server_cpu()
        started = time.perf_counter()
        result = work(*arguments)
        cost = Cost(
            seconds=time.perf_counter() - started,
            requests=len(self.proxy.requests),
            round_trips=self.proxy.round_trips,
            writes=len(self.proxy.writes),
            server_cpu=_server_cpu() - cpu_before,
        )
        return cost, result

    def by_both(self, measure):
        """Return what `measure(caller)` returns, for the command and for the library."""
        return {caller.name: measure(caller) for caller in (self.command, self.library)}

    def by_script(self, name, queue):
        """Run a script once, and return the `Cost` that stands beside each caller's.

        Beside the command that is its whole process. Beside the library it is its loop alone.
        """
        cost, output = self.metered(self.python, baselines.__file__, name, self.queue_file(queue))
        return {"command": cost, "library": cost._replace(seconds=float(output))}

    def new_by(self, caller, queue, ledger=None):
        """Publish new articles, by default with a new ledger. Check them, and return the `Cost`."""
        with self.database.expecting(queue):
            cost, _ = self.metered(caller.publish, ledger or self.new_ledger(), queue)
        self.database.check_keys(queue)
        return cost

    def new_by_both(self, count, ledger=None):
        return self.by_both(lambda caller: self.new_by(caller, new_queue(count), ledger))

    def rerun_by(self, caller, queue, ledger):
        """Publish articles that are live already. Check that no post is made or changed."""
        posts = self.database.posts(queue)
        cost, outcomes = self.metered(caller.publish, ledger, queue)
        assert outcomes == ["adopted"] * len(queue)
        assert self.database.posts(queue) == posts
        return cost

    def new_by_script(self, name, queue):
        with self.database.expecting(queue):
            return self.by_script(name, queue)


def _server_cpu():
    # Between two pieces of work, the only child processes are the site's.
    times = [child.cpu_times() for child in psutil.Process().children(recursive=True)]
    return sum(each.user + each.system for each in times)
