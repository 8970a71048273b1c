"""Python imports this as it starts, in each process that has this folder on its PYTHONPATH."""

import network_guard

network_guard.install()
