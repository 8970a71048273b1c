"""pytest fixtures, which pytest finds by itself once pressonce is installed.

They import nothing until used, since every test run on the machine loads this file. A `lazy`
import would not do: pytest reads every name here as it looks for fixtures.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pressonce.publisher import Publisher
    from pressonce.testing.memory import MemoryDestination
    from pressonce.testing.wordpress import ThrowawayWordPress

pytest.register_assert_rewrite(
    "pressonce.testing.conformance",
    "pressonce.testing.one_shot_conformance",
    "pressonce.testing.subject",
)


@pytest.fixture
def pressonce_memory() -> MemoryDestination:
    """An empty `MemoryDestination`."""
    from pressonce.testing.memory import MemoryDestination

    return MemoryDestination()


@pytest.fixture
def pressonce_publisher(pressonce_memory: MemoryDestination, tmp_path: Path) -> Iterator[Publisher]:
    """On `pressonce_memory`, with a ledger of its own and the shortest grace period."""
    from pressonce.publisher import Publisher

    with Publisher(pressonce_memory, ledger=tmp_path / "pressonce.sqlite3", grace=1) as publisher:
        yield publisher


@pytest.fixture(scope="session")
def pressonce_wordpress() -> Iterator[ThrowawayWordPress]:
    """A running `ThrowawayWordPress`, shared by the whole test session."""
    from pressonce.testing.wordpress import ThrowawayWordPress

    with ThrowawayWordPress() as site:
        yield site
