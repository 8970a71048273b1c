"""Kill a worker as its post goes live, lose the ledger, retry, count the posts, run the canary."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from pressonce.testing import Proxy, Request, ThrowawayWordPress

ARTICLE = Path(__file__).with_name("hello.md")


def start(*arguments):
    print(f"\n$ pressonce {' '.join(arguments)}", flush=True)
    return subprocess.Popen([sys.executable, "-m", "pressonce", *arguments], cwd=ARTICLE.parent)


def kill_once_live(request):
    reply = request.forward()
    if site.publish_hooks("hello-1"):
        worker.kill()
        worker.wait()
    return reply


print("Starting a throwaway WordPress...", flush=True)
with (
    ThrowawayWordPress() as site,
    Proxy(site.port, kill_once_live) as proxy,
    tempfile.TemporaryDirectory() as folder,
):
    ledger = Path(folder, "ledger.sqlite3")
    for name in [name for name in os.environ if name.startswith("PRESSONCE_")]:
        del os.environ[name]
    os.environ.update(
        PRESSONCE_URL=proxy.url,
        PRESSONCE_USER="editor",
        PRESSONCE_PASSWORD=site.passwords["editor"],
        PRESSONCE_LEDGER=str(ledger),
    )

    worker = start("publish", ARTICLE.name)
    print(
        f"The post went live, and the worker was killed (signal {-worker.wait()}) "
        "before it heard so."
    )
    ledger.unlink()
    print("Its ledger is deleted too.")

    proxy.rule = Request.forward
    start("publish", ARTICLE.name).wait()

    posts, hooks = site.posts("hello-1"), site.publish_hooks("hello-1")
    print(f"\nIn the site's database: {len(posts)} post, {len(hooks)} publish hook.")
    sys.exit(start("canary").wait() or (len(posts), len(hooks)) != (1, 1))
