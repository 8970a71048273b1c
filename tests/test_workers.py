"""At-least-once delivery to many workers that die, on a ledger whose database restarts."""

import itertools
import queue
import random
import threading
import time

import pytest
from support import _forks, assert_one_post, new_job, side_by_side

from pressonce import Publisher, Receipt

WORKERS, GRACE = 8, 9


def serve(pipe, destination, ledger):
    with Publisher(destination, ledger=ledger, grace=GRACE) as publisher:
        while job := pipe.recv():
            pipe.send(publisher.publish_many([job])[0])


@pytest.mark.timeout(0)  # it has a limit of its own, which grows with --jobs
def test_each_job_delivered_three_times_makes_one_post(site, database, request):
    jobs = [new_job() for _ in range(request.config.getoption("--jobs"))]
    chance, ledger, deliveries = random.Random(8), database.new_database(), queue.SimpleQueue()
    # A job's deliveries come close together, so that they race.
    for _, job in sorted(
        (n + chance.uniform(0, 4), job) for n, job in enumerate(jobs) for _ in range(3)
    ):
        deliveries.put(job)
    receipts, busy, kills, setbacks = [], {}, itertools.count(), []

    give_up = time.monotonic() + 120 + len(jobs)

    def is_running():
        return len(receipts) < 3 * len(jobs) and time.monotonic() < give_up

    def consume(slot):
        while is_running():
            pipe, theirs = _forks.Pipe()
            (
                process := _forks.Process(
                    target=serve, args=(theirs, site.destination(), ledger), daemon=True
                )
            ).start()
            theirs.close()
            while is_running():
                try:
                    job = deliveries.get(timeout=0.2)
                    busy[slot] = process
                    pipe.send(job)
                    result = pipe.recv()
                except queue.Empty:
                    continue
                except EOFError, OSError:
                    deliveries.put(job)
                    break
                finally:
                    busy.pop(slot, None)
                if isinstance(result, Receipt) or not result.retryable:
                    receipts.append((job, result))
                else:
                    setbacks.append(result)
                    time.sleep(0.3)
                    deliveries.put(job)
            process.kill()
            process.join()

    def wreak_havoc():
        marks = sorted(chance.sample(range(3 * len(jobs) - WORKERS), max(6, len(jobs) // 15)))
        for n, mark in enumerate(marks):
            while len(receipts) < mark and is_running():
                time.sleep(0.02)
            if n == len(marks) // 2:
                database.kill()
                time.sleep(1)
                database.start()
            if victims := list(busy.values()):
                chance.choice(victims).kill()
                next(kills)

    (havoc := threading.Thread(target=wreak_havoc)).start()
    side_by_side(consume, range(WORKERS), threads=WORKERS)
    havoc.join()
    assert len(receipts) == 3 * len(jobs)

    with Publisher(site.destination(), ledger=ledger) as publisher:
        for job, receipt in receipts:
            assert_one_post(site, job, receipt, publisher.receipt(job.job_id))
    killed = next(kills)
    print(f"{len(jobs)} jobs, {len(receipts)} receipts, {killed} kills, {len(setbacks)} deferred")
    assert killed >= 3
    assert setbacks
