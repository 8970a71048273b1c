"""Commands with no script to race, each timed once at two sizes ten times apart."""

from functools import partial

import table
from inputs import new_queue, unique_name, write_linked_files
from rig import Rig
from sampling import size

FEW = size(30)
OLD_POSTS_PER_JOB = 10


def features():
    measures = {
        "`set-status` of one of them": _set_status,
        "`list --refresh`": _refresh,
        "`adopt --apply`": _adopt,
        "a folder whose files each link to 3 others": _linked_folder,
    }

    def on_filled_site(measure, count, caller):
        rig.database.empty()
        rig.database.fill(count * OLD_POSTS_PER_JOB)
        return measure(rig, caller, new_queue(count))

    title = f"{FEW} jobs; then {10 * FEW}, beside {OLD_POSTS_PER_JOB} times as many old posts"
    with Rig(title) as rig:
        for work, measure in measures.items():
            small = rig.by_both(partial(on_filled_site, measure, FEW))
            big = rig.by_both(partial(on_filled_site, measure, 10 * FEW))
            table.two_sizes(work, small, big)


def upkeep():
    def measure(posts):
        rig.database.empty()
        rig.database.fill(posts, keyed=True)
        ledger = rig.new_ledger()
        costs = {}
        for name in ("reconcile", "reap", "status"):
            cost, _ = rig.metered(rig.command.run, ledger, name)
            costs[name] = {"command": cost}
        with rig.library.publisher(ledger) as publisher:
            assert len(publisher.receipts()) == posts
        return costs

    posts = size(500)
    with Rig(f"{posts} keyed posts; then {10 * posts:,}") as rig:
        small = measure(posts)
        big = measure(10 * posts)
        for name in small:
            table.two_sizes(f"`{name}`", small[name], big[name])


def _set_status(rig, caller, queue):
    ledger = rig.known_ledger(queue)
    cost, _ = rig.metered(caller.set_status, ledger, queue[0]["job_id"], "draft")
    statuses = [post["post_status"] for post in rig.database.posts(queue)]
    assert statuses == ["draft"] + ["publish"] * (len(queue) - 1)
    return cost


def _refresh(rig, caller, queue):
    ledger = rig.known_ledger(queue)
    rig.site.sql("UPDATE wp_posts SET post_status = 'private'")
    cost, statuses = rig.metered(caller.refresh, ledger)
    assert statuses == ["private"] * len(queue)
    return cost


def _adopt(rig, caller, queue):
    ledger = rig.known_ledger()
    rig.database.insert(queue)
    with rig.database.expecting([]):
        cost, _ = rig.metered(caller.adopt, ledger, queue)
    rig.database.check_keys(queue)
    return cost


def _linked_folder(rig, caller, queue):
    ledger = rig.known_ledger()
    folder = rig.folder / unique_name()
    write_linked_files(folder, queue)
    with rig.database.expecting(queue):
        cost, _ = rig.metered(caller.publish_folder, ledger, folder)
    for post in rig.database.posts(queue):
        assert post["post_content"].count(f'href="{rig.proxy.url}') == min(3, len(queue) - 1)
    return cost
