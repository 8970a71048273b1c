"""pressonce beside the unsafe scripts, on a real WordPress.

`make bench ONLY="batch large"` runs parts.
"""

import os
import secrets
import sys
from functools import partial
from pathlib import Path

import baselines
import PIL.Image
from chart import bar_chart
from rig import Rig, body, in_turns, jobs, rows, seconds
from table import HEAD, compare, missed, row

from pressonce import Article, Publisher, Receipt, key_for
from pressonce.ledger import Intent, Write
from pressonce.model.copy import Copy

# The launcher lives with the tests.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers.postgres import ThrowawayPostgres

SEARCHING = "search-then-create"
THREADS = "4 bare threads"
SCRIPTS = {
    SEARCHING: "search_then_create",
    "bare loop": "bare_loop",
    THREADS: "four_threads",
    "python-wordpress-xmlrpc": "xmlrpc_library",
}


def batch(delay=0.05):
    with Rig(delay) as rig:

        def with_companion():
            with rig.site.companion():
                rig.by_library(4)
                return rig.emptied().by_command(200)

        ours, library, helped, *theirs = in_turns(
            3,
            lambda: rig.emptied().by_command(200),
            lambda: rig.emptied().by_library(200),
            with_companion,
            *(
                lambda script=script: rig.emptied().by_script(script, 200)
                for script in SCRIPTS.values()
            ),
        )
        scripts = dict(zip(SCRIPTS, theirs, strict=True))
        at = f"{delay * 1000:.0f} ms"
        musts = {SEARCHING: 6, "bare loop": 3, "companion": 1.5} if delay else {}
        for name, took in scripts.items():
            compare(f"200 new, stock {rig.version}, {at}", ours, name, took, musts.get(name))
        compare("the same through the library", library, SEARCHING, scripts[SEARCHING])
        compare(
            f"200 new, companion, {at}", helped, THREADS, scripts[THREADS], musts.get("companion")
        )
        if not delay:
            return
        chart = os.environ.get("CHART")
        if chart:
            bars = {"pressonce with its companion": helped, "pressonce": ours} | scripts
            Path(chart).write_text(
                bar_chart(f"Seconds for 200 new articles, {at} round trip", bars)
            )
        rig.emptied().by_command(200, ledger="rerun")
        rig.proxy.requests.clear()
        took = rig.command("publish", rig.queue_file(rig.queue), ledger="rerun")
        count = len(rig.proxy.requests)
        writes = len(rig.proxy.writes)
        said = f"{took:.2f} s, {count} requests, {writes} writes"
        row(
            "rerun of those 200", said, must="8 requests, no write", holds=count <= 8 and not writes
        )
        row("the same with no ledger", f"{rig.command('publish', rig.queue_file(rig.queue)):.2f} s")


def nearby():
    batch(delay=0)


def article():
    with Rig() as rig:

        def timed(publish):
            name = f"a{secrets.token_hex(4)}"  # WordPress renames a slug of digits alone
            for n in range(3):
                photo = PIL.Image.frombytes("RGB", (16, 9), os.urandom(432)).resize((1200, 675))
                photo.save(rig.folder / f"{name}{n}.jpg")
            html = body() + "".join(f'<img src="{name}{n}.jpg">' for n in range(3))
            terms = {"tags": [f"{name} {n}" for n in range(3)], "categories": ["News", "Reviews"]}
            took = seconds(
                publish, Article(title=name, slug=name, html=html, folder=rig.folder, **terms)
            )
            [post] = rig.site.sql("SELECT post_status FROM wp_posts WHERE post_name = %s", name)
            assert post["post_status"] == "publish"
            return took

        running = rig.publisher()
        warm, cold, theirs = in_turns(
            7,
            lambda: timed(lambda each: running.publish(each, job_id=each.title)),
            lambda: timed(lambda each: rig.publisher().publish(each, job_id=each.title)),
            lambda: timed(partial(baselines.whole_article, rig.http)),
        )
        compare(
            "1 article, 3 images, 3 new tags, 2 categories", warm, "sequential script", theirs, 1
        )
        compare("the same, new publisher", cold, "sequential script", theirs)


def large():
    with Rig() as rig:
        rig.fill(50_000)
        running = rig.publisher()
        site = "50,000 posts"
        script = partial(rig.by_function, "search_then_create")
        compare(f"{site}: 25 new", rig.by_library(25, running), SEARCHING, script(25), 10)
        ours, theirs = in_turns(3, partial(rig.by_library, 1, running), partial(script, 1))
        rig.proxy.requests.clear()
        rig.by_library(1, running)
        targets = [request.target for request in rig.proxy.requests]
        scans = sum(
            "%2Fposts" in each and "search=" in each and "include=" not in each for each in targets
        )
        times = f"{theirs / ours:.1f}x"
        beside = f"{SEARCHING}, {theirs:.2f} s"
        row(f"{site}: 1 new", f"{ours:.2f} s, {scans} scan", beside, times, "one scan", scans <= 1)

        job_id = rig.queue[0]["job_id"]
        assert running.find(job_id).is_live
        warm, cold, search = in_turns(
            5,
            partial(seconds, running.find, job_id),
            lambda: seconds(rig.publisher().find, job_id),
            partial(seconds, baselines.search, rig.http, key_for(job_id)),
        )
        compare(f"{site}: `find`", warm, "a search", search, 10)
        compare("the same, new publisher", cold, "a search", search)
        with rig.site.companion():
            helped = rig.publisher()
            row(
                f"{site}: the companion's first lookup, which indexes",
                f"{seconds(helped.find, job_id):.2f} s",
            )
            one, find, theirs = in_turns(
                5,
                partial(rig.by_library, 1, helped),
                partial(seconds, helped.find, job_id),
                partial(script, 1),
            )
        compare(f"{site}: 1 new, companion", one, SEARCHING, theirs, 10)
        compare(f"{site}: `find`, companion", find, "a search", search)


def keyed():
    with Rig() as rig:
        rig.fill(10_000, keyed=True)

        def measure(label, must):
            running = rig.publisher()
            rig.by_library(1, running)
            for count, rounds in ((1, 5), (25, 1)):
                script = partial(rig.by_function, "search_then_create", count)
                ours, theirs = in_turns(rounds, partial(rig.by_library, count, running), script)
                compare(f"10,000 keyed posts: {count} new, {label}", ours, SEARCHING, theirs, must)

        measure("stock", 1)
        with rig.site.companion():
            measure("companion", 1)


def scale():
    # WordPress counts a category's posts afresh on every save, so its own time grows with the
    # square of any batch.
    with Rig() as rig, rig.site.plugin("wp_defer_term_counting(true);"):
        small = rig.by_command(1000)
        big = rig.emptied().by_command(10_000)
        said = f"{big:.0f} s, {rig.peak_megabytes:.0f} MB"
        holds = big < 13 * small and rig.peak_megabytes < 200
        row(
            "10,000 new in one run",
            said,
            f"1,000 took {small:.1f} s",
            must="linear, 200 MB",
            holds=holds,
        )


def ledger():
    def keep(queue, change):
        for key, each in queue.items():
            post = Copy(
                key=key, id="1", rank=1, state="final", title=each["title"], body=each["html"]
            )
            facts = {
                "job_id": each["job_id"],
                "key": key,
                "post_id": "1",
                "url": "",
                "status": "publish",
            }
            change.keep(Receipt(outcome="created", **facts), post)

    with Rig() as rig:
        with rig.publisher("full") as full:
            for _ in range(100):
                queue = {key_for(each["job_id"]): each for each in rows(1000)}
                full.ledger.change(queue, partial(keep, queue))
        empty, took = in_turns(
            5,
            lambda: rig.emptied().by_command(200),
            lambda: rig.emptied().by_command(200, ledger="full"),
        )
        work = "200 new on a ledger of 100,000"
        beside = f"an empty ledger, {empty:.2f} s"
        row(work, f"{took:.2f} s", beside, must="within 20%", holds=took < 1.2 * empty)
        row("`status` on that ledger", f"{rig.command('status', ledger='full'):.2f} s")


def recovery():
    def by_command(ledger, queue):
        rig.kill_after_staging(queue, PRESSONCE_LEDGER=ledger)
        return rig.command("publish", rig.queue_file(queue), PRESSONCE_LEDGER=ledger)

    def by_library(ledger, queue):
        rig.kill_after_staging(queue, PRESSONCE_LEDGER=ledger)
        with Publisher(rig.site.destination(url=rig.proxy.url), ledger=ledger) as publisher:
            return seconds(publisher.publish_many, jobs(queue))

    with Rig() as rig, ThrowawayPostgres() as database:
        ledgers = {"SQLite": str(rig.folder / "killed"), "PostgreSQL": database.new_database()}
        for kind, ledger in ledgers.items():
            for caller, retry in (("command", by_command), ("library", by_library)):
                [took] = in_turns(5, partial(rig.timed, 1, partial(retry, ledger)))
                work = f"retry after kill -9, same ledger: {kind}, {caller}"
                row(work, f"{took:.2f} s", must="3 s", holds=took <= 3)


def startup():
    with Rig(delay=0) as rig:
        rig.by_library(1)
        for arguments, most in ((["--help"], 0.2), (["find", rig.queue[0]["job_id"]], 0.6)):
            [took] = in_turns(15, partial(rig.command, *arguments))
            row(f"`{arguments[0]}`, 0 ms", f"{took:.2f} s", must=f"{most} s", holds=took <= most)


def upkeep():
    def leave_unfinished(queue, change):
        for job in jobs(queue):
            record = change[key_for(job.job_id)]
            record.state = "unfinished"
            record.intent = Intent(sent=Write(kind="promote"))
            change.put(record)

    def measure(size):
        with Rig() as rig:
            xmlrpc = rig.by_command(20 * size, PRESSONCE_ADAPTER="wordpress-xmlrpc")
            rig.emptied().fill(500 * size, keyed=True)
            times = [rig.command(name, ledger="upkeep") for name in ("reconcile", "reap", "status")]
            rig.by_library(20 * size)
            rig.publisher("crashed").ledger.change([], partial(leave_unfinished, rig.queue))
            times.append(rig.command("recover", ledger="crashed"))
            assert rig.output.count("found") == 20 * size
        return [*times, xmlrpc]

    works = [f"`{name}`: 500, then 5,000 keyed posts" for name in ("reconcile", "reap", "status")]
    works += ["`recover`: 20, then 200 jobs on those sites", "XML-RPC transport: 20, then 200 new"]
    for work, small, big in zip(works, measure(1), measure(10), strict=True):
        row(work, f"{small:.2f} s, {big:.2f} s")


PARTS = {
    part.__name__: part
    for part in (batch, nearby, article, large, keyed, scale, ledger, recovery, startup, upkeep)
}
print(HEAD)
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)
