"""A Redis server that stores nothing on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import redis

from pressonce.testing import debian
from pressonce.testing.process import Server, free_port

CACHE = "redis"


@contextmanager
def throwaway_redis(home: Path) -> Iterator[str]:
    """Run Redis in the folder `home`, and yield its URL."""
    # The program is a link to a file of redis-tools, which this machine may have installed.
    packages = ["redis-server", "redis-tools"]
    root = debian.build_once(CACHE, lambda folder: debian.unpack(folder, packages))
    port = free_port()
    url = f"redis://127.0.0.1:{port}/0"
    command = [root / "usr/bin/redis-server", "--bind", "127.0.0.1", "--port", str(port)]
    with redis.Redis.from_url(url) as client:
        server = Server(
            [*command, "--save", ""],
            home / "redis.log",
            client.ping,
            cwd=home,
            env=debian.environment(root),
        )
    try:
        yield url
    finally:
        server.stop()
