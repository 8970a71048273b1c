"""What pressonce itself costs: its start-up, a very long run, and a very full ledger."""

from functools import partial

import floors
import table
from inputs import new_queue
from rig import Rig
from sampling import in_turns, size

from pressonce import Receipt, key_for
from pressonce.model.copy import Copy


def startup():
    def run(*arguments):
        cost, _ = rig.metered(rig.command.run, rig.new_ledger(), *arguments)
        return {"command": cost}

    with Rig("Start-up", delay=0) as rig:
        queue = new_queue(1)
        rig.known_ledger(queue)
        helping, finding = in_turns(
            partial(run, "--help"), partial(run, "find", queue[0]["job_id"]), rounds=7
        )
        table.seconds("`--help`", helping, floors.HELP_SECONDS)
        table.seconds("`find`", finding, floors.FIND_SECONDS)


def scale():
    count = size(1000)
    # WordPress counts a category's posts afresh on every save, so its own time grows with the
    # square of any batch.
    with Rig("A long run") as rig, rig.site.plugin("wp_defer_term_counting(true);"):
        small = rig.new_by(rig.command, new_queue(count))
        rig.database.empty()
        big = rig.new_by(rig.command, new_queue(10 * count))
        work = f"{10 * count:,} new"
        _growth(work, big, f"{count:,} new", small, floors.TENFOLD_BATCH_GROWTH)
        peak = rig.command.peak_megabytes
        table.row(
            f"{work}: memory",
            {"command": f"{peak:.0f} MB"},
            floor=floors.TENFOLD_BATCH_MEMORY,
            figures={"command": peak},
        )


def ledger():
    def publish(location=None):
        rig.database.empty()
        return {"command": rig.new_by(rig.command, new_queue(size(200)), location)}

    thousands = size(100)
    with Rig(f"A ledger of {thousands * 1000:,} jobs") as rig:
        full = rig.new_ledger()
        with rig.library.publisher(full) as publisher:
            for _ in range(thousands):
                rows = {key_for(row["job_id"]): row for row in new_queue(1000)}
                publisher.ledger.change(rows, partial(_record_as_published, rows))
        on_empty, on_full = in_turns(publish, partial(publish, full), rounds=5)
        floor = floors.FULL_LEDGER_GROWTH
        _growth(f"{size(200)} new", on_full["command"], "a new ledger", on_empty["command"], floor)
        cost, _ = rig.metered(rig.command.run, full, "status")
        table.seconds("`status`", {"command": cost})


def _record_as_published(rows, change):
    for key, row in rows.items():
        post = Copy(key=key, id="1", rank=1, state="final", title=row["title"], body=row["html"])
        receipt = Receipt(
            outcome="created", job_id=row["job_id"], key=key, post_id="1", url="", status="publish"
        )
        change.keep(receipt, post)


def _growth(work, cost, smaller_work, smaller_cost, floor):
    cells = {"command": f"{cost.seconds:.2f} s"}
    beside = f"{smaller_work}, {smaller_cost.seconds:.2f} s"
    table.row(work, cells, beside, floor, {"command": cost.seconds / smaller_cost.seconds})
