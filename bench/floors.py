"""What the benchmark holds pressonce to. A missed must fails it; a missed goal is only shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Floor:
    unit: str
    must: float | None = None
    goal: float | None = None
    callers: tuple[str, ...] = ("command", "library")
    """Those whose figures are held to it."""


class AtLeast(Floor):
    def is_met(self, figure, limit):
        return figure >= limit


class AtMost(Floor):
    def is_met(self, figure, limit):
        return figure <= limit


# One article
PLAIN_ROUND_TRIPS = AtMost(" round trips", must=5, goal=4)
PLAIN_REQUESTS = AtMost(" requests", must=10, goal=8)
TERMS_ROUND_TRIPS = AtMost(" round trips", must=5, goal=4)
TERMS_REQUESTS = AtMost(" requests", must=12, goal=9)
COMPANION_REQUESTS = AtMost(" request", must=1)
RERUN_REQUESTS = AtMost(" request", must=1)
MEDIA = AtLeast("x", must=1.5, goal=2)
MEDIA_COMPANION = AtLeast("x", must=3, goal=5)

# Batches of 200
BATCH_TO_SEARCH = AtLeast("x", must=8, goal=12)
BATCH_TO_BARE_LOOP = AtLeast("x", must=4, goal=6)
BATCH_COMPANION_TO_THREADS = AtLeast("x", must=2, goal=3)
BATCH_RERUN_REQUESTS = AtMost(" requests", must=8)
UPDATES = AtLeast("x", must=3, goal=6)

# A site of 50,000 posts
LARGE_BATCH = AtLeast("x", must=10, goal=20)
LARGE_ONE_SCANS = AtMost(" scan", must=1)
LARGE_ONE = AtLeast("x", goal=0.9)
LARGE_ONE_COMPANION = AtLeast("x", must=10, callers=("library",))
LARGE_FIND = AtLeast("x", must=10, callers=("library",))

# A site of 10,000 keyed posts. One article on a stock site has no floor: it needs the script's
# search, and more.
KEYED_BATCH = AtLeast("x", must=1)
KEYED_ONE_COMPANION = AtLeast("x", must=1, callers=("library",))

# After a crash. The limits for `recover` are 3 and 10 times as fast as 11 s.
RECOVER_SECONDS = AtMost(" s", must=11 / 3, goal=11 / 10)
RETRY_SECONDS = AtMost(" s", must=3, goal=1)

# Start-up and scale
HELP_SECONDS = AtMost(" s", must=0.2)
FIND_SECONDS = AtMost(" s", must=0.6)
TENFOLD_BATCH_GROWTH = AtMost(" times as long", must=13)
TENFOLD_BATCH_MEMORY = AtMost(" MB", must=200)
FULL_LEDGER_GROWTH = AtMost(" times as long", must=1.2)
