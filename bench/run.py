"""pressonce beside the unsafe scripts, on a real WordPress. It fails while a must is missed.

`make bench` runs every part. `ONLY=core` runs the quick ones that hold the main floors, and
`ONLY="batch heavy"` those named.
"""

import sys
import time
import traceback

import table
from batches import batch, nearby, updates, xmlrpc
from client_costs import ledger, scale, startup
from crashes import recover, retry
from growth import features, upkeep
from heavy_site import heavy
from large_site import keyed, large, lookups
from one_article import media, one
from sampling import IS_TRIAL

CORE = [one, media, batch, updates, large, recover, retry]
FURTHER = [heavy, features, startup, lookups, keyed, nearby, xmlrpc, upkeep, ledger, scale]
CHOICES = {part.__name__: [part] for part in CORE + FURTHER}
CHOICES |= {"core": CORE, "all": CORE + FURTHER}
LEGEND = """2x means twice as fast as the script beside it, and req counts requests. A script's
two times are its whole process, beside the command, and its loop alone, beside the library."""


def run(part):
    started = time.monotonic()
    try:
        part()
    except Exception:
        # A wrong result fails the benchmark, but the other parts still have figures to give.
        traceback.print_exc()
        table.missed.append(f"the part `{part.__name__}` did not finish")
    print(f"\n`{part.__name__}` took {time.monotonic() - started:.0f} s.", flush=True)


def main():
    names = sys.argv[1:] or ["all"]
    for name in names:
        if name not in CHOICES:
            sys.exit(f"There is no part {name!r}. Choose from: {', '.join(CHOICES)}.")
    print(LEGEND)
    if IS_TRIAL:
        print("A trial: the sizes are too small for the timings to mean anything.")
    for name in names:
        for part in CHOICES[name]:
            run(part)
    if table.missed:
        sys.exit("\nMissed:\n" + "\n".join(f"- {each}" for each in table.missed))


if __name__ == "__main__":
    main()
