"""The real engine, driven through seeded faults on a virtual clock.

    time.py         processes that can be paused and killed, each with a skewed clock
    ledger.py       a store in memory that is sometimes busy
    site.py         a site with a few workers, serial batches, slow hooks and a gateway
    destination.py  the adapter between the engine and that site
    world.py        what every story has: workers, mishaps, and checks of each result
    first_post.py   the story of even seeds: racing to publish
    life.py         the story of odd seeds: updates and status changes, late and twice
    seeds.py        playing them

Run many seeds with `make simulate`, and replay one with `make simulate SEEDS="7 8"`.
"""
