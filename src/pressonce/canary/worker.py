"""A real process that publishes one job, and that can be killed or held at a chosen moment."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pressonce.canary.faults import Faulty, Moment
from pressonce.destinations.http import request_watcher
from pressonce.destinations.protocol import Destination
from pressonce.errors import Failed
from pressonce.model.article import Job
from pressonce.model.receipt import Result
from pressonce.publisher import Publisher

# It lives for one job, and collecting garbage would take a fifth of that time.
_START = "import gc; gc.disable(); from pressonce.canary.worker import main; main(); gc.freeze()"


@dataclass(frozen=True)
class Order:
    destination: Destination
    job: Job
    options: dict[str, Any]
    """For the `Publisher`."""
    die_at: Moment | None = None
    """It gets SIGKILL at this moment."""
    wait_at: Moment | None = None


def run_worker(
    order: Order,
    note: Callable[[str, str], None] = lambda kind, text: None,
    gate: threading.Barrier | None = None,
) -> Result | None:
    """The job's result, or None if the worker died as ordered. At `wait_at` it waits for the `gate`."""
    command = [sys.executable, "-c", _START]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    pipes: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "start_new_session": True,
    }
    with subprocess.Popen(command, env=env, **pipes) as worker:
        assert worker.stdin
        assert worker.stdout
        # The order holds the password, so it goes by pipe and never by command line or file.
        pickle.dump(order, worker.stdin)
        worker.stdin.flush()
        has_passed = False
        try:
            while True:
                kind, said = pickle.load(worker.stdout)
                if kind == "result":
                    return said  # type: ignore[no-any-return]
                note(kind, said)
                if kind == "crash":
                    worker.kill()
                    return None
                if kind == "gate" and gate:
                    gate.wait()
                    has_passed = True
                    worker.stdin.write(b"\n")
                    worker.stdin.flush()
        except (EOFError, threading.BrokenBarrierError):
            worker.kill()
            return Failed("A worker process ended before it reached its mark.")
        finally:
            if gate and not has_passed:  # the others must not wait for one that will never come
                gate.abort()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    order: Order = pickle.load(sys.stdin.buffer)
    pipe, lock = sys.stdout.buffer, threading.Lock()
    sys.stdout = sys.stderr  # an adapter's prints must not get into the pipe

    def tell(kind: str, said: object) -> None:
        with lock:
            pickle.dump((kind, said), pipe)
            pipe.flush()

    def stop(kind: str, text: str) -> Callable[[], None]:
        def wait_for_parent() -> None:
            tell(kind, text)
            if not sys.stdin.buffer.read(1):  # the parent is gone
                os._exit(1)

        return wait_for_parent

    faults = {
        order.die_at: stop("crash", "killed with SIGKILL"),
        order.wait_at: stop("gate", "held until all have looked"),
    }
    request_watcher.set(lambda line: tell("request", line))
    destination = Faulty(
        order.destination, {moment: fault for moment, fault in faults.items() if moment}
    )
    with Publisher(
        destination, on_event=lambda event: tell("step", event.step), **order.options
    ) as publisher:
        tell("result", publisher.publish_many([order.job])[0])
