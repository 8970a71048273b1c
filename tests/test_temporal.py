"""The activity, on Temporal's real development server."""

import asyncio
from datetime import timedelta

import pytest
from support import _forks, assert_one_post, new_job, step_of
from temporalio import workflow
from temporalio.client import Client, WorkflowFailureError
from temporalio.common import RetryPolicy
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError
from temporalio.testing import ActivityEnvironment
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from pressonce import AsyncPublisher
from pressonce.temporal import publish_activity, set_status_activity
from pressonce.testing import MemoryDestination, Reply, debian
from pressonce.testing.process import Server, free_port, listens


@workflow.defn
class Publish:
    @workflow.run
    async def run(self, job: dict) -> dict:
        return await workflow.execute_activity(
            "pressonce.publish",
            job,
            task_queue="activities",
            start_to_close_timeout=timedelta(minutes=5),
            heartbeat_timeout=timedelta(seconds=3),
            retry_policy=RetryPolicy(initial_interval=timedelta(seconds=0.2)),
        )


def serve(address, destination, ledger):
    async def main():
        async with AsyncPublisher(destination, ledger=ledger, grace=9) as publisher:
            await Worker(
                await Client.connect(address),
                task_queue="activities",
                activities=[publish_activity(publisher)],
            ).run()

    asyncio.run(main())


@pytest.fixture
def temporal(need, tmp_path):
    need("temporal")
    program, port = (
        debian.from_conda_forge("temporal", "temporalio-cli") / "bin/temporal",
        free_port(),
    )
    command = [
        program,
        "server",
        "start-dev",
        "--headless",
        "--ip",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    server = Server(
        command,
        tmp_path / "temporal.log",
        lambda: listens(port),
        env={"HOME": str(tmp_path), "PATH": "/bin"},
    )
    yield f"127.0.0.1:{port}"
    server.stop()


def test_workers_killed_in_mid_publish_leave_one_post_per_workflow(site, proxy, temporal, tmp_path):
    jobs, workers, traps = [new_job() for _ in range(4)], [], ["promote", "stage"]
    outage = [Reply(503)] * 3

    def start_worker():  # each has a disk of its own
        arguments = (temporal, site.destination(url=proxy.url), tmp_path / f"ledger-{len(workers)}")
        workers.append(_forks.Process(target=serve, args=arguments, daemon=True))
        workers[-1].start()

    def rule(request):
        reply = outage.pop() if outage else request.forward()
        if traps and step_of(request) == traps[-1]:
            traps.pop()
            workers[-1].kill()
            start_worker()
        return reply

    async def main():
        for _ in range(100):  # it listens a moment before its namespace exists
            client = await Client.connect(temporal)
            try:
                await client.count_workflows()
                break
            except RPCError:
                await asyncio.sleep(0.2)

        def run(job, name, **changes):
            fields = {
                "job_id": job.job_id,
                "title": job.article.title,
                "html": job.article.html,
            } | changes
            return client.execute_workflow(Publish.run, fields, id=name, task_queue="workflows")

        async with Worker(
            client,
            task_queue="workflows",
            workflows=[Publish],
            workflow_runner=UnsandboxedWorkflowRunner(),
        ):
            receipts = await asyncio.gather(*(run(job, job.job_id) for job in jobs))
            with pytest.raises(WorkflowFailureError) as failure:
                await run(jobs[0], "conflict", title="Other")
        return receipts, failure.value.cause.cause

    proxy.rule = rule
    start_worker()
    try:
        receipts, conflict = asyncio.run(asyncio.wait_for(main(), 180))
    finally:
        workers[-1].kill()
    assert len(workers) == 3
    assert [receipt["post_id"] for receipt in receipts] == [
        str(assert_one_post(site, job)["ID"]) for job in jobs
    ]
    assert (conflict.type, conflict.non_retryable, conflict.details[0]["post_id"]) == (
        "Conflict",
        True,
        receipts[0]["post_id"],
    )


def test_the_activities_take_a_post_down_and_a_late_revision_leaves_it_down(job):
    site = MemoryDestination()
    article = {"job_id": job.job_id, "title": "Title", "html": "<p>One.</p>"}

    async def main():
        async with AsyncPublisher(site, ledger=":memory:") as publisher:
            run = ActivityEnvironment().run
            publish, set_status = publish_activity(publisher), set_status_activity(publisher)
            await run(publish, article | {"revision": 1})
            down = await run(set_status, {"job_id": job.job_id, "status": "trash", "revision": 3})
            late = {"html": "<p>Two.</p>", "revision": 2, "if_changed": "update"}
            adopted = await run(publish, article | late)
            assert (down["status"], adopted["outcome"], site.live) == ("trash", "adopted", [])
            for wrong in ({}, {"status": "publish", "when": "now"}, {"status": "future"}):
                with pytest.raises(ApplicationError) as failure:
                    await run(set_status, {"job_id": job.job_id} | wrong)
                assert (failure.value.type, failure.value.non_retryable) == ("InvalidInput", True)
            return await publisher.set_status(job.job_id, "publish", revision=4)

    assert asyncio.run(main()).is_live
    assert ["One." in post.body for post in site.live] == [True]
