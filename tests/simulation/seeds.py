"""Playing seeds."""

import random
from unittest import mock

from simulation.first_post import FirstPost
from simulation.life import Life
from simulation.site import Broken


def simulate(seeds, trace=None):
    """Play each seed. Raises `Broken`, naming the seed, at the first that breaks a promise."""
    with (
        mock.patch("pressonce.ledger.ledger.open_store", lambda store: store),
        mock.patch("pressonce.model.events.log.disabled", True),
        mock.patch("pressonce._util.concurrency._THREADS", 1),
    ):
        for seed in seeds:
            random.seed(seed)  # the engine's own jitter
            world = (Life if seed % 2 else FirstPost)(seed // 2, trace)
            try:
                world.play()
            except Exception as error:
                replay = f'make simulate SEEDS="{seed} {seed + 1}"'
                raise Broken(f"Seed {seed}: {error}\nTo replay it: {replay}") from error
            finally:
                world.close()
