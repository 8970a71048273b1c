"""How long it takes to get over a crash."""

import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import floors
import table
from inputs import new_queue
from rig import Rig
from sampling import in_turns, size

from pressonce import key_for
from pressonce.ledger import Intent, Write

# The launcher lives with the tests.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers.postgres import ThrowawayPostgres


def recover():
    def leave_unfinished(change):
        for row in queue:
            record = change[key_for(row["job_id"])]
            record.state = "unfinished"
            record.intent = Intent(sent=Write(kind="promote"))
            change.put(record)

    def measure(caller):
        ledger = rig.new_ledger()
        with rig.library.publisher(ledger) as publisher:
            publisher.ledger.change([], leave_unfinished)
        cost, _ = rig.metered(caller.recover, ledger)
        with rig.library.publisher(ledger) as publisher:
            recorded = [publisher.receipt(row["job_id"]).post_id for row in queue]
        assert recorded == [str(post["ID"]) for post in rig.database.posts(queue)]
        return cost

    posts = size(5000)
    with Rig(f"Recovery on a stock site of {posts:,} keyed posts") as rig:
        queue = new_queue(size(200))
        rig.known_ledger(queue)
        rig.database.fill(posts, keyed=True)
        [costs] = in_turns(lambda: rig.by_both(measure))
        table.seconds(f"`recover` of {len(queue)} jobs", costs, floors.RECOVER_SECONDS)


def retry():
    def measure(ledger, caller):
        queue = new_queue(1)
        with rig.database.expecting(queue):
            _kill_after_staging(rig, ledger, queue)
            cost, _ = rig.metered(caller.publish, ledger, queue)
        return cost

    with Rig("A retry after `kill -9`, same ledger") as rig, ThrowawayPostgres() as postgres:
        ledgers = {"SQLite": rig.new_ledger(), "PostgreSQL": postgres.new_database()}
        for kind, ledger in ledgers.items():
            [costs] = in_turns(partial(rig.by_both, partial(measure, ledger)))
            table.seconds(kind, costs, floors.RETRY_SECONDS)


def _kill_after_staging(rig, ledger, queue):
    """Run the command, and kill it once the site has saved its draft."""

    def kill_at_first_write(request):
        reply = request.forward()
        if request.is_write:
            worker.kill()
            return None
        return reply

    rig.proxy.rule = kill_at_first_write
    command = [sys.executable, "-m", "pressonce", "publish", rig.queue_file(queue)]
    worker = subprocess.Popen(command, env=rig.environment(PRESSONCE_LEDGER=ledger))
    assert worker.wait() == -signal.SIGKILL
    rig.proxy.rule = rig.forward_late
    [draft] = rig.database.posts(queue)
    assert draft["post_status"] == "draft"
