"""A retry on the dead worker's own ledger carries on where that worker stopped."""

import threading

import pytest
from support import Worker, assert_one_post, publish, step_of

from pressonce import Publisher
from pressonce.testing import Request

# A retry that waited for any share of this grace period would run out of time.
OPTIONS = {"grace": 36_000, "timeout": 40}


def kill_at(step, moment, destination, proxy, job, ledger):
    """Run a worker that is killed just before, or just after, the site gets this step."""
    started = threading.Event()
    steps = []

    def rule(request):
        is_second_look = not request.is_write and "stage" in steps
        steps.append("second look" if is_second_look else step_of(request))
        if steps[-1] != step:
            return request.forward()
        if moment == "after":
            request.forward()
        started.wait()
        return worker.kill()

    proxy.rule = rule
    worker = Worker(destination, [job], ledger=ledger, **OPTIONS)
    started.set()
    assert worker.results() is None, "the worker was not killed"
    proxy.rule = Request.forward


@pytest.mark.parametrize("ledger_location", ["sqlite", "postgresql"], indirect=True)
@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("step", ["stage", "stamp", "second look"])
def test_a_retry_on_the_same_ledger_sends_no_claim_and_waits_for_no_grace_period(
    site, proxy, job, ledger_location, step, moment
):
    destination = site.destination(url=proxy.url)
    kill_at(step, moment, destination, proxy, job, ledger_location)
    with Publisher(destination, ledger=ledger_location, **OPTIONS) as publisher:
        receipt = publish(publisher, job)
    assert (receipt.outcome, receipt.stamps) == ("created", ("marker", "metadata"))
    assert_one_post(site, job, receipt)
    assert site.creates(job.job_id) == 1
    assert "claim" not in map(step_of, proxy.requests)
