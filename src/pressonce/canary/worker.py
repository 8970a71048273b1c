"""A real process that publishes one job, and that can be killed or held at a chosen moment."""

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
    """What a worker is to publish, and where it is to stop."""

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
    """Carry out the order in a new process. At `wait_at` it waits for the `gate`.

    Returns the job's result, or None if the worker died as ordered.
    """
    command = [sys.executable, "-c", _START]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as worker:
        assert worker.stdin
        assert worker.stdout
        # The order holds the password, so it goes by pipe and never by command line or file.
        pickle.dump(order, worker.stdin)
        worker.stdin.flush()
        passed_gate = False
        try:
            while True:
                kind, payload = pickle.load(worker.stdout)
                if kind == "result":
                    return payload  # type: ignore[no-any-return]
                note(kind, payload)
                if kind == "crash":
                    worker.kill()
                    return None
                if kind == "gate" and gate:
                    gate.wait()
                    passed_gate = True
                    worker.stdin.write(b"\n")
                    worker.stdin.flush()
        except EOFError, threading.BrokenBarrierError:
            worker.kill()
            return Failed("A worker process ended before it reached its mark.")
        finally:
            # The others must not wait for one that will never come.
            if gate and not passed_gate:
                gate.abort()


def main() -> None:
    """Be the worker: read an order from standard input, and report on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    order: Order = pickle.load(sys.stdin.buffer)
    pipe = sys.stdout.buffer
    lock = threading.Lock()
    sys.stdout = sys.stderr  # an adapter's prints must not get into the pipe

    def send(kind: str, payload: object) -> None:
        with lock:
            pickle.dump((kind, payload), pipe)
            pipe.flush()

    def pause(kind: str, text: str) -> Callable[[], None]:
        def wait_for_parent() -> None:
            send(kind, text)
            if not sys.stdin.buffer.read(1):  # the parent is gone
                os._exit(1)

        return wait_for_parent

    faults: dict[Moment, Callable[[], None]] = {}
    if order.die_at:
        faults[order.die_at] = pause("crash", "killed with SIGKILL")
    if order.wait_at:
        faults[order.wait_at] = pause("gate", "held until all have looked")
    request_watcher.set(lambda line: send("request", line))
    destination = Faulty(order.destination, faults)
    with Publisher(
        destination, on_event=lambda event: send("step", event.step), **order.options
    ) as publisher:
        send("result", publisher.publish_many([order.job])[0])
