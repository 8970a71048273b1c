"""The two ways to call pressonce. Each call is a new process, or a new `Publisher`.

They have the same methods. Each takes a ledger's location, and returns the jobs' outcomes.
"""

import json

from inputs import jobs

from pressonce import Publisher
from pressonce.sources import read_jobs

# The peak is read in the child: what the kernel reports to a parent includes the parent's own size.
_MAIN = """import atexit, re
atexit.register(lambda: print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]))
from pressonce.cli import main; main()"""


class Command:
    name = "command"

    def __init__(self, rig, *, xmlrpc=False):
        self._rig = rig
        self._adapter = "wordpress-xmlrpc" if xmlrpc else "wordpress"
        self.peak_megabytes = 0

    def publish(self, ledger, queue):
        return self._outcomes(ledger, "publish", self._rig.queue_file(queue))

    def update(self, ledger, queue):
        return self._outcomes(ledger, "publish", self._rig.queue_file(queue), "--update")

    def publish_folder(self, ledger, folder):
        return self._outcomes(ledger, "publish", folder)

    def adopt(self, ledger, queue):
        return self._outcomes(ledger, "adopt", self._rig.queue_file(queue), "--apply")

    def set_status(self, ledger, job_id, status):
        return self._outcomes(ledger, "set-status", job_id, status)

    def find(self, ledger, job_id):
        return self._outcomes(ledger, "find", job_id)

    def recover(self, ledger):
        return self._outcomes(ledger, "recover")

    def refresh(self, ledger):
        """Return statuses, not outcomes."""
        lines = self.run(ledger, "list", "--refresh", "--json")
        return [json.loads(line)["status"] for line in lines]

    def run(self, ledger, *arguments):
        """Run any command, and return the lines that it printed."""
        settings = {"PRESSONCE_LEDGER": ledger, "PRESSONCE_ADAPTER": self._adapter}
        *lines, peak = self._rig.python("-c", _MAIN, *arguments, **settings).splitlines()
        self.peak_megabytes = int(peak) / 1024
        return lines

    def _outcomes(self, ledger, *arguments):
        return [json.loads(line)["outcome"] for line in self.run(ledger, *arguments, "--json")]


class Library:
    name = "library"

    def __init__(self, rig, *, xmlrpc=False):
        self._rig = rig
        self._xmlrpc = xmlrpc

    def publish(self, ledger, queue):
        with self.publisher(ledger) as publisher:
            return _outcomes(publisher.publish_many(jobs(queue, self._rig.folder)))

    def update(self, ledger, queue):
        with self.publisher(ledger) as publisher:
            return _outcomes(publisher.publish_many(jobs(queue), if_changed="update"))

    def publish_folder(self, ledger, folder):
        with self.publisher(ledger) as publisher:
            return _outcomes(publisher.publish_many(read_jobs([folder])))

    def adopt(self, ledger, queue):
        with self.publisher(ledger) as publisher:
            return _outcomes(publisher.adopt(jobs(queue), apply=True))

    def set_status(self, ledger, job_id, status):
        with self.publisher(ledger) as publisher:
            return _outcomes([publisher.set_status(job_id, status)])

    def find(self, ledger, job_id):
        with self.publisher(ledger) as publisher:
            return _outcomes(publisher.find_many([job_id]))

    def recover(self, ledger):
        with self.publisher(ledger) as publisher:
            return _outcomes(publisher.recover())

    def refresh(self, ledger):
        """Return statuses, not outcomes."""
        with self.publisher(ledger) as publisher:
            return [receipt.status for receipt in publisher.receipts(refresh=True)]

    def publisher(self, ledger):
        destination = self._rig.site.destination(url=self._rig.proxy.url, xmlrpc=self._xmlrpc)
        return Publisher(destination, ledger=ledger)


def _outcomes(results):
    for result in results:
        if isinstance(result, Exception):
            raise result
    return [result.outcome for result in results]
