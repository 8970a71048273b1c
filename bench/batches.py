"""Many articles in one call. `CHART=FILE` draws the chart of the `batch` part."""

import os
from pathlib import Path

import floors
import table
from callers import Command, Library
from chart import bar_chart
from inputs import new_queue, unique_name
from rig import Rig
from sampling import in_turns, size

COUNT = size(200)


def batch():
    with Rig(f"{COUNT} new articles, new ledger") as rig:
        stock, companion, threads, searching, bare = _contest(rig)
        table.speedup("stock", stock, "search-then-create", searching, floors.BATCH_TO_SEARCH)
        table.speedup("stock", stock, "bare loop", bare, floors.BATCH_TO_BARE_LOOP)
        table.speedup("stock", stock, "4 bare threads", threads)
        [alone] = in_turns(lambda: _script_on_empty_site(rig, "writes_alone"))
        table.speedup("stock", stock, "its three writes alone", alone)
        floor = floors.BATCH_COMPANION_TO_THREADS
        table.speedup("companion", companion, "4 bare threads", threads, floor)
        scripts = {"bare loop": bare, "search-then-create": searching, "writes alone": alone}
        table.server_cpu("stock", stock, scripts)
        table.server_cpu("companion", companion, scripts)
        _reruns(rig)

    chart = os.environ.get("CHART")
    if chart:
        contenders = {
            "pressonce with its companion": companion,
            "pressonce": stock,
            "4 bare threads": threads,
            "bare loop": bare,
            "search-then-create": searching,
        }
        bars = {name: costs["command"].seconds for name, costs in contenders.items()}
        title = f"Seconds for {COUNT} new articles, 50 ms round trip"
        Path(chart).write_text(bar_chart(title, bars))


def nearby():
    with Rig(f"{COUNT} new articles, new ledger", delay=0) as rig:
        stock, companion, threads, searching, bare = _contest(rig)
        table.speedup("stock", stock, "search-then-create", searching)
        table.speedup("stock", stock, "bare loop", bare)
        table.speedup("companion", companion, "4 bare threads", threads)


def xmlrpc():
    def ours():
        callers = (Command(rig, xmlrpc=True), Library(rig, xmlrpc=True))
        return {caller.name: _on_empty_site(rig, caller) for caller in callers}

    with Rig(f"{COUNT} new articles, new ledger") as rig:
        [costs] = in_turns(ours)
        theirs = _script_on_empty_site(rig, "xmlrpc_library")
        table.speedup("the XML-RPC adapter", costs, "python-wordpress-xmlrpc", theirs)


def updates():
    def next_version():
        version = unique_name()
        return [
            row | {"html": f"{row['html']}<p>{version}</p>", "custom_fields": {"price": version}}
            for row in queue
        ]

    def check(changed):
        for row, post in zip(changed, rig.database.posts(changed), strict=True):
            version = row["custom_fields"]["price"]
            assert post["post_status"] == "publish"
            assert version in post["post_content"]
            assert rig.site.meta(post["ID"], "price") == [version]

    def ours(caller):
        changed = next_version()
        cost, _ = rig.metered(caller.update, ledger, changed)
        check(changed)
        return cost

    def script():
        changed = next_version()
        for row, post in zip(changed, rig.database.posts(changed), strict=True):
            row["post_id"] = post["ID"]
        costs = rig.by_script("read_then_write", changed)
        check(changed)
        return costs

    with Rig(f"{COUNT} updates of the body and a custom field") as rig:
        queue = new_queue(COUNT, custom_fields={"price": "first"})
        ledger = rig.known_ledger(queue)
        [costs] = in_turns(lambda: rig.by_both(ours))
        # The script goes last: to pressonce, its writes are a person's edits.
        table.speedup("stock", costs, "read-then-write", script(), floors.UPDATES)


def _contest(rig):
    """Return the costs of pressonce, stock and with the companion, and of the three scripts."""

    def ours():
        return rig.by_both(lambda caller: _on_empty_site(rig, caller))

    def with_companion():
        with rig.site.companion():
            rig.known_ledger()  # PHP compiles the plugin, which makes its table
            return ours()

    timed_in_turns = in_turns(
        ours, with_companion, lambda: _script_on_empty_site(rig, "four_threads")
    )
    # These two are slow, and steady because they mostly wait.
    searching = _script_on_empty_site(rig, "search_then_create")
    bare = _script_on_empty_site(rig, "bare_loop")
    return *timed_in_turns, searching, bare


def _reruns(rig):
    rig.database.empty()
    queue = new_queue(COUNT)
    ledger = rig.known_ledger(queue)
    costs = rig.by_both(lambda caller: rig.rerun_by(caller, queue, ledger))
    assert not any(cost.writes for cost in costs.values())
    table.seconds("stock, rerun", costs)
    table.count("stock, rerun", costs, "requests", floors.BATCH_RERUN_REQUESTS)
    costs = rig.by_both(lambda caller: rig.rerun_by(caller, queue, rig.new_ledger()))
    table.seconds("stock, rerun with no ledger", costs)


def _on_empty_site(rig, caller):
    rig.database.empty()
    return rig.new_by(caller, new_queue(COUNT))


def _script_on_empty_site(rig, name):
    rig.database.empty()
    return rig.new_by_script(name, new_queue(COUNT))
