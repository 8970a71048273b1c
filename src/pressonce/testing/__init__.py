"""What users and adapter authors test with. The throwaway servers need pressonce[testing]."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pressonce.testing.memory import Crash, MemoryDestination
    from pressonce.testing.proxy import Proxy, Reply, Request
    from pressonce.testing.wordpress import ThrowawayWordPress

_MODULE_OF = {
    "Crash": "memory",
    "MemoryDestination": "memory",
    "Proxy": "proxy",
    "Reply": "proxy",
    "Request": "proxy",
    "ThrowawayWordPress": "wordpress",
}
__all__ = ["Crash", "MemoryDestination", "Proxy", "Reply", "Request", "ThrowawayWordPress"]


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'pressonce.testing' has no attribute {name!r}")
    return getattr(import_module(f"pressonce.testing.{_MODULE_OF[name]}"), name)
