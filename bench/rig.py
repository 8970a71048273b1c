"""A real site behind a delay, new articles, and a stopwatch that checks the database."""

import json
import os
import random
import secrets
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import baselines

from pressonce import Article, Job, Publisher, key_for
from pressonce.content.marker import add_marker
from pressonce.testing import Proxy, ThrowawayWordPress

_chance = random.Random(1)
_WORDS = [
    "".join(_chance.choices("etaoinshrdlcumwfgypbvk", k=_chance.randint(2, 10)))
    for _ in range(5000)
]
# The peak is read in the child: what the kernel reports to a parent includes the parent's own size.
_COMMAND = """import atexit, os, re
atexit.register(lambda: print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]))
from pressonce.cli import main; main()"""


def body():
    """About 5 KB."""
    return "\n".join(
        f"<p>{' '.join(random.choices(_WORDS, k=70)).capitalize()}.</p>" for _ in range(10)
    )


def rows(count):
    run = secrets.token_hex(4)
    titles = (f"{run} {' '.join(random.choices(_WORDS, k=5))}" for _ in range(count))
    return [
        {"job_id": f"job-{run}-{n}x", "title": title, "html": body()}
        for n, title in enumerate(titles)
    ]


def jobs(queue):
    return [Job(row["job_id"], Article(title=row["title"], html=row["html"])) for row in queue]


def in_turns(rounds, *measures):
    """Return the median of each. They take turns, so that a slow minute falls on all alike."""
    samples = [[] for _ in measures]
    for _ in range(rounds):
        for times, measure in zip(samples, measures, strict=True):
            times.append(measure())
    return [statistics.median(times) for times in samples]


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


class Rig(ExitStack):
    def __init__(self, delay=0.05):
        super().__init__()
        self.delay = delay

    def __enter__(self):
        self.site = self.enter_context(ThrowawayWordPress())
        # The tests' log of hooks is no part of a stock site.
        self.enter_context(
            self.site.plugin(
                "add_action('init', fn() => remove_all_actions('transition_post_status', 1));"
            )
        )
        self.proxy = self.enter_context(Proxy(self.site.port, self._forward_late))
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.login = (self.proxy.url, "editor", self.site.passwords["editor"])
        self.http = self.enter_context(baselines.client(*self.login))
        self.version = self.site.php("return get_bloginfo('version');")
        # PHP compiles each file on first use, which neither side should pay for.
        baselines.search_then_create(self.http, rows(2))
        self.publisher().publish_many(jobs(rows(8)))
        return self

    def _forward_late(self, request):
        time.sleep(self.delay)
        return request.forward()

    def publisher(self, ledger=None, **options):
        destination = self.site.destination(url=self.proxy.url, **options)
        return self.enter_context(
            Publisher(destination, ledger=self.folder / (ledger or secrets.token_hex(4)))
        )

    def queue_file(self, queue):
        file = self.folder / f"{secrets.token_hex(4)}.jsonl"
        file.write_text("\n".join(map(json.dumps, queue)))
        return file

    def environment(self, ledger=None, **settings):
        url, user, password = self.login
        return os.environ | {
            "PRESSONCE_URL": url,
            "PRESSONCE_USER": user,
            "PRESSONCE_PASSWORD": password,
            "PRESSONCE_LEDGER": str(self.folder / (ledger or secrets.token_hex(4))),
            **settings,
        }

    def process(self, *arguments, **options):
        env = self.environment(**options)
        started = time.perf_counter()
        done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-500:] + done.stderr[-2000:]
        self.output = done.stdout
        return time.perf_counter() - started

    def command(self, *arguments, **options):
        took = self.process("-c", _COMMAND, *arguments, **options)
        self.peak_megabytes = int(self.output.split()[-1]) / 1024
        return took

    def kill_after_staging(self, queue, **options):
        """Run the command, and kill it once the site has saved its draft."""

        def kill(request):
            reply = self._forward_late(request)
            return worker.kill() if request.is_write else reply

        self.proxy.rule = kill
        command = [sys.executable, "-m", "pressonce", "publish", self.queue_file(queue)]
        worker = subprocess.Popen(command, env=self.environment(**options))
        assert worker.wait() == -signal.SIGKILL
        self.proxy.rule = self._forward_late

    def timed(self, count, publish):
        """Return the seconds that `publish(queue)` reports. Each article must be live just once."""
        self.queue = queue = rows(count)
        newest = self.site.sql("SELECT COALESCE(MAX(ID), 0) AS id FROM wp_posts")[0]["id"]
        took = publish(queue)
        made = self.site.sql(
            "SELECT post_title, post_status FROM wp_posts WHERE ID > %s AND post_type = 'post'",
            newest,
        )
        stored = [(post["post_title"], post["post_status"]) for post in made]
        expected = [(row["title"], "publish") for row in queue]
        assert sorted(stored) == sorted(expected)
        return took

    def by_command(self, count, **options):
        took = self.timed(
            count,
            lambda queue: self.command("publish", self.queue_file(queue), "--json", **options),
        )
        assert self.output.count('"stamps": ["marker", "metadata"]') == count
        return took

    def by_library(self, count, publisher=None):
        def publish(queue):
            (publisher or self.publisher()).publish_many(jobs(queue))

        return self.timed(count, lambda queue: seconds(publish, queue))

    def by_script(self, name, count):
        return self.timed(
            count, lambda queue: self.process(baselines.__file__, name, self.queue_file(queue))
        )

    def by_function(self, name, count):
        return self.timed(count, lambda queue: seconds(getattr(baselines, name), self.http, queue))

    def emptied(self):
        """So that no contender meets a larger site than another."""
        for table in ("wp_posts", "wp_postmeta", "wp_term_relationships"):
            self.site.sql(f"DELETE FROM {table}")
        return self

    def fill(self, count, *, keyed=False):
        """Old posts, straight into the database."""
        columns = (
            "post_title, post_name, post_content, post_author, post_excerpt, "
            "to_ping, pinged, post_content_filtered"
        )
        columns += ", post_date, post_date_gmt, post_modified, post_modified_gmt"
        row = (
            "(%s, %s, %s, 2, '', '', '', '', '2020-01-01', "
            "'2020-01-01', '2020-01-01', '2020-01-01')"
        )
        for start in range(0, count, 500):
            queue = rows(min(500, count - start))
            values = []
            for each in queue:
                html = add_marker(each["html"], key_for(each["job_id"])) if keyed else each["html"]
                values += [each["title"], each["job_id"], html]
            self.site.sql(
                f"INSERT INTO wp_posts ({columns}) VALUES {', '.join([row] * len(queue))}", *values
            )
        self.site.sql("ANALYZE TABLE wp_posts")
