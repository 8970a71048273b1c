"""Sites with many posts, where a search reads them all."""

import floors
import table
from inputs import new_queue
from rig import Rig
from sampling import in_turns, size

from pressonce import key_for

SEARCHING = "search-then-create"
POSTS = size(50_000)
BATCH = size(25)

# Notes each search that must read the body of every live post, whichever API asked for it.
_SCAN_LOG = """add_filter('posts_request', function ($sql, $query) {
    $types = (array) ($query->get('post_type') ?: 'any');
    $statuses = wp_parse_list($query->get('post_status') ?: 'publish');
    if (str_contains($sql, 'post_content LIKE') && !$query->get('post__in')
        && array_intersect($types, ['post', 'any'])
        && array_intersect($statuses, ['publish', 'any'])) {
        add_user_meta(1, 'scan', 1);
    }
    return $sql;
}, 10, 2);"""


def large():
    with Rig(f"A stock site of {POSTS:,} posts") as rig:
        rig.database.fill(POSTS)
        ledger = rig.known_ledger()

        [ours] = in_turns(lambda: rig.new_by_both(BATCH))
        theirs = _script(rig, BATCH)
        table.speedup(f"{BATCH} new, new ledger", ours, SEARCHING, theirs, floors.LARGE_BATCH)

        with rig.site.plugin(_SCAN_LOG):
            scans = {"command": 0, "library": 0}

            def one_new(caller):
                cost = rig.new_by(caller, new_queue(1), ledger)
                scans[caller.name] = max(scans[caller.name], _take_scans(rig))
                return cost

            def script():
                costs = _script(rig, 1)
                assert _take_scans(rig) == 1  # so the log does see a scan
                return costs

            ours, theirs = in_turns(lambda: rig.by_both(one_new), script)
        table.speedup("1 new, known site", ours, SEARCHING, theirs, floors.LARGE_ONE)
        cells = {caller: str(count) for caller, count in scans.items()}
        table.row("1 new, known site: scans", cells, floor=floors.LARGE_ONE_SCANS, figures=scans)


def lookups():
    def search():
        return rig.by_script("search_only", [{"key": key_for(job_id)}])

    def find(caller):
        cost, outcomes = rig.metered(caller.find, ledger, job_id)
        assert outcomes == ["found"]
        return cost

    def find_again():
        cost, receipt = rig.metered(running.find, job_id)
        assert receipt.is_live
        return {"library": cost}

    with Rig(f"Lookups on a site of {POSTS:,} posts") as rig:
        rig.database.fill(POSTS)
        queue = new_queue(1)
        job_id = queue[0]["job_id"]
        ledger = rig.known_ledger(queue)
        with rig.library.publisher(ledger) as running:
            find_again()
            ours, again, theirs = in_turns(lambda: rig.by_both(find), find_again, search)
        table.speedup("`find`, stock", ours, "a search", theirs)
        table.speedup("the same, running publisher", again, "a search", theirs, floors.LARGE_FIND)

        with rig.site.companion():
            ledger = rig.new_ledger()
            indexing = {"library": find(rig.library)}
            table.seconds("the companion's first `find`, which indexes", indexing)
            ledger = rig.known_ledger()
            found, created, searching = in_turns(
                lambda: rig.by_both(find),
                lambda: rig.new_by_both(1, ledger),
                lambda: _script(rig, 1),
            )
        table.speedup("`find`, companion", found, "a search", theirs)
        table.speedup("1 new, companion", created, SEARCHING, searching, floors.LARGE_ONE_COMPANION)


def keyed():
    def measure(site, floor_for_one):
        ledger = rig.known_ledger()
        ours, theirs = in_turns(lambda: rig.new_by_both(1, ledger), lambda: _script(rig, 1))
        table.speedup(f"1 new, {site}", ours, SEARCHING, theirs, floor_for_one)
        ours = rig.new_by_both(BATCH, ledger)
        theirs = _script(rig, BATCH)
        table.speedup(f"{BATCH} new, {site}", ours, SEARCHING, theirs, floors.KEYED_BATCH)

    posts = size(10_000)
    with Rig(f"A known site of {posts:,} keyed posts") as rig:
        rig.database.fill(posts, keyed=True)
        measure("stock", None)
        with rig.site.companion():
            measure("companion", floors.KEYED_ONE_COMPANION)


def _script(rig, count):
    return rig.new_by_script("search_then_create", new_queue(count))


def _take_scans(rig):
    """Return how many scans were noted since the last call."""
    return len(rig.site.sql("DELETE FROM wp_usermeta WHERE meta_key = 'scan' RETURNING umeta_id"))
