"""A site whose plugins make every request dear, so that what counts is the server's CPU."""

import table
from inputs import new_queue
from rig import Rig
from sampling import in_turns, size

# It counts CPU time: a wait would cost the server nothing, and the clock runs on under load.
_SLOW_START = """(function () {
    $cpu = function () {
        $usage = getrusage();
        return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
            + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
    };
    for ($until = $cpu() + 0.15; $cpu() < $until;) {
        hash('sha256', str_repeat('x', 10000));
    }
})();"""
_SCRIPTS = {"bare loop": "bare_loop", "search-then-create": "search_then_create"}


def heavy():
    title = "A known site that burns 150 ms of CPU in every request"
    with Rig(title, delay=0) as rig, rig.site.plugin(_SLOW_START):
        for count in (1, size(30)):
            scripts = {
                label: rig.new_by_script(name, new_queue(count)) for label, name in _SCRIPTS.items()
            }
            _compare(rig, count, "stock", scripts)
            with rig.site.companion():
                _compare(rig, count, "companion", scripts)


def _compare(rig, count, site, scripts):
    ledger = rig.known_ledger()
    [ours] = in_turns(lambda: rig.new_by_both(count, ledger))
    work = f"{count} new, {site}"
    for label, theirs in scripts.items():
        table.speedup(work, ours, label, theirs)
    table.server_cpu(work, ours, scripts)
