"""Adapters by name, from the entry-point group `pressonce.destinations`, loaded on demand."""

from functools import cache
from importlib.metadata import entry_points

from pressonce.destinations.protocol import Destination
from pressonce.errors import InvalidInput

GROUP = "pressonce.destinations"


def adapter_names() -> list[str]:
    """Return the names of the installed adapters, sorted, without importing any."""
    return sorted(entry_points(group=GROUP).names)


@cache  # each search reads the metadata of every installed package
def load_adapter(name: str) -> type[Destination]:
    """Import an adapter and return its class. Raises `InvalidInput` if missing or broken."""
    for entry in entry_points(group=GROUP, name=name):
        try:
            adapter: type[Destination] = entry.load()
        except ImportError as error:
            raise InvalidInput(
                f"The adapter {name!r} cannot be loaded: {error}. Reinstall its package."
            ) from None
        return adapter
    raise InvalidInput(f"There is no adapter {name!r}. Installed: {', '.join(adapter_names())}.")
