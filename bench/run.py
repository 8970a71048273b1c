"""pressonce beside the unsafe scripts, on a real WordPress. `make bench ONLY="batch large"` runs parts."""

import os
import secrets
import sys
from pathlib import Path

import baselines
import PIL.Image
from chart import bar_chart
from rig import Rig, body, jobs, median, rows, seconds

from pressonce import Article, Receipt, key_for
from pressonce.copies import Copy
from pressonce.ledger import Intent, Write

SCRIPTS = {
    "search_then_create": "search-then-create",
    "bare_loop": "bare loop",
    "four_threads": "4 bare threads",
    "xmlrpc_library": "python-wordpress-xmlrpc",
}
missed = []


def report(work, ours, beside="", theirs=None, must=None, holds=None):
    times = f"{theirs / ours:.1f}x" if theirs else ""
    if isinstance(must, int | float):
        must, holds = f"{must}x", theirs / ours >= must
    verdict = "" if must is None else f"{must}: {'met' if holds else 'MISSED'}"
    missed.extend([work] if must and not holds else [])
    ours = ours if isinstance(ours, str) else f"{ours:.2f} s"
    print(f"| {work} | {ours} | {f'{beside} {theirs:.2f} s' if theirs else beside} | {times} | {verdict} |", flush=True)


def batch():
    for delay in (0.05, 0):
        with Rig() as rig:
            rig.delay, at, musts = (
                delay,
                f"{delay * 1000:.0f} ms",
                {"search_then_create": 6, "bare_loop": 3} if delay else {},
            )
            ours = median(lambda: rig.emptied().by_command(200), 3)
            scripts = {name: rig.emptied().by_script(name, 200) for name in SCRIPTS}
            for name, theirs in scripts.items():
                report(f"200 new, stock {rig.version}, command, {at}", ours, SCRIPTS[name], theirs, musts.get(name))
            report(
                f"the same, library, {at}",
                rig.emptied().by_library(200),
                "search-then-create",
                scripts["search_then_create"],
            )
            if delay:
                rig.emptied().by_command(200, ledger="rerun")
                rig.proxy.requests.clear()
                took = rig.command("publish", rig.queue_file(rig.queue), ledger="rerun")
                count, writes = len(rig.proxy.requests), len(rig.proxy.writes)
                said = f"{took:.2f} s, {count} requests, {writes} writes"
                report("rerun of those 200", said, must="8 requests, no write", holds=count <= 8 and not writes)
                report("the same with no ledger", rig.command("publish", rig.queue_file(rig.queue)))
            with rig.site.companion():
                rig.by_library(4)
                helped = median(lambda: rig.emptied().by_command(200), 3)
            report(
                f"200 new, companion, command, {at}",
                helped,
                "4 bare threads",
                scripts["four_threads"],
                (delay and 1.5) or None,
            )
            if delay and os.environ.get("CHART"):
                bars = {"pressonce with its companion": helped, "pressonce": ours} | {
                    SCRIPTS[n]: s for n, s in scripts.items()
                }
                Path(os.environ["CHART"]).write_text(bar_chart(f"Seconds for 200 new articles, {at} round trip", bars))


def article():
    with Rig() as rig:

        def timed(publish):
            name = secrets.token_hex(4)
            for n in range(3):
                PIL.Image.frombytes("RGB", (16, 9), os.urandom(432)).resize((1200, 675)).save(
                    rig.folder / f"{name}{n}.jpg"
                )
            html = body() + "".join(f'<img src="{name}{n}.jpg">' for n in range(3))
            terms = {"tags": [f"{name} {n}" for n in range(3)], "categories": ["News", "Reviews"]}
            took = seconds(publish, Article(title=name, slug=name, html=html, folder=rig.folder, **terms))
            assert (
                len(rig.site.sql("SELECT 1 FROM wp_posts WHERE post_name = %s AND post_status = 'publish'", name)) == 1
            )
            return took

        def by(publisher):
            return median(lambda: timed(lambda each: publisher().publish(each, job_id=each.title)))

        theirs, running = median(lambda: timed(lambda each: baselines.whole_article(rig.http, each))), rig.publisher()
        work = "1 article, 3 images, 3 new tags, 2 categories"
        report(f"{work}, running publisher", by(lambda: running), "sequential script", theirs, 1)
        report("the same, new publisher", by(rig.publisher), "sequential script", theirs)


def large():
    with Rig() as rig:
        rig.fill(50_000)
        running, name = rig.publisher(), "50,000 posts"
        report(
            f"{name}: 25 new", rig.by_library(25), "search-then-create", rig.by_function("search_then_create", 25), 10
        )
        theirs = median(lambda: rig.by_function("search_then_create", 1), 3)
        rig.proxy.requests.clear()
        took = rig.by_library(1, running)
        scans = sum(
            "%2Fposts" in r.target and "search=" in r.target and "include=" not in r.target for r in rig.proxy.requests
        )
        report(f"{name}: 1 new ({scans} scan)", took, "search-then-create", theirs, "one scan", scans <= 1)
        job_id = rig.queue[0]["job_id"]
        search = median(lambda: seconds(baselines.search, rig.http, key_for(job_id)), 3)
        assert running.find(job_id).is_live
        report(
            f"{name}: find, running publisher", median(lambda: seconds(running.find, job_id)), "a search", search, 10
        )
        report("the same, new publisher", median(lambda: seconds(rig.publisher().find, job_id)), "a search", search)
        with rig.site.companion():
            running = rig.publisher()
            report(f"{name}: the companion's first lookup, which indexes", seconds(running.find, job_id))
            report(
                f"{name}: 1 new, companion, running publisher",
                median(lambda: rig.by_library(1, running)),
                "search-then-create",
                theirs,
                10,
            )
            report(
                f"{name}: find, companion, running publisher",
                median(lambda: seconds(running.find, job_id)),
                "a search",
                search,
            )


def keyed():
    with Rig() as rig:
        rig.fill(10_000, keyed=True)
        running = rig.publisher()
        rig.by_library(1, running)
        for count, times in ((1, 7), (25, 1)):
            theirs = median(lambda: rig.by_function("search_then_create", count), times)  # noqa: B023
            ours = median(lambda: rig.by_library(count, running), times)  # noqa: B023
            report(f"10,000 keyed posts: {count} new, running publisher", ours, "search-then-create", theirs, 1)
            with rig.site.companion():
                rig.by_library(1, helped := rig.publisher())
                ours = median(lambda: rig.by_library(count, helped), times)  # noqa: B023
            report("the same, companion", ours, "search-then-create", theirs)


def scale():
    # WordPress counts a category's posts afresh on every save, so its own time grows with the square of any batch.
    with Rig() as rig, rig.site.plugin("wp_defer_term_counting(true);"):
        small, big = rig.by_command(1000), rig.emptied().by_command(10_000)
        said, holds = f"{big:.0f} s, {rig.peak_megabytes:.0f} MB", big < 13 * small and rig.peak_megabytes < 200
        report("10,000 new in one run", said, f"1,000 took {small:.1f} s", must="linear, 200 MB", holds=holds)
    with Rig() as rig:
        full = rig.publisher("full")
        for _ in range(100):
            keys = {key_for(row["job_id"]): row for row in rows(1000)}

            def keep(change, keys=keys):
                for key, row in keys.items():
                    post = Copy(key=key, id="1", rank=1, state="final", title=row["title"], body=row["html"])
                    change.keep(
                        Receipt(
                            job_id=row["job_id"], key=key, outcome="created", post_id="1", url="", status="publish"
                        ),
                        post,
                    )

            full.ledger.change(keys, keep)
        with rig.site.companion():  # so that the site's growth between the two does not count
            empty, took = (median(lambda: rig.emptied().by_command(200, ledger=name), 3) for name in (None, "full"))  # noqa: B023
        report(
            "200 new on a ledger of 100,000",
            took,
            f"an empty ledger {empty:.2f} s",
            must="flat",
            holds=took < 1.2 * empty,
        )
        report("status on that ledger", rig.command("status", ledger="full"))


def startup():
    with Rig() as rig:
        rig.delay = 0
        rig.by_library(1)
        for arguments, most in ((["--help"], 0.2), (["find", rig.queue[0]["job_id"]], 0.6)):
            took = median(lambda: rig.command(*arguments), 9)  # noqa: B023
            report(f"`{arguments[0]}`, 0 ms", took, must=f"{most} s", holds=took <= most)


def upkeep():
    times = {}
    for size in (1, 10):
        with Rig() as rig:
            rig.fill(500 * size, keyed=True)
            for name in ("reconcile", "reap", "status"):
                times.setdefault(f"{name}: 500, then 5,000 keyed posts", []).append(rig.command(name, ledger="upkeep"))
            crashed = rig.publisher("crashed")
            rig.by_library(20 * size)

            def leave_unfinished(change, queue=rig.queue):
                for job in jobs(queue):
                    record = change[key_for(job.job_id)]
                    record.state, record.intent = "unfinished", Intent(sent=Write(kind="promote"))
                    change.put(record)

            crashed.ledger.change([], leave_unfinished)
            times.setdefault("recover: 20, then 200 jobs on those sites", []).append(
                rig.command("recover", ledger="crashed")
            )
            assert rig.output.count("found") == 20 * size
        with Rig() as rig:
            took = rig.by_command(20 * size, PRESSONCE_ADAPTER="wordpress-xmlrpc")
            times.setdefault("XML-RPC transport: 20, then 200 new", []).append(took)
    for work, pair in times.items():
        report(work, ", ".join(f"{took:.2f} s" for took in pair))


PARTS = {part.__name__: part for part in (batch, article, large, keyed, scale, startup, upkeep)}
print("| Work | pressonce | Beside | Faster by | Must |\n|---|---|---|---|---|")
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)
