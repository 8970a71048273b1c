"""What users and adapter authors test with. The throwaway servers need pressonce[testing]."""

lazy from pressonce.testing.memory import Crash, MemoryDestination
lazy from pressonce.testing.proxy import Proxy, Reply, Request
lazy from pressonce.testing.wordpress import ThrowawayWordPress

__all__ = ["Crash", "MemoryDestination", "Proxy", "Reply", "Request", "ThrowawayWordPress"]
