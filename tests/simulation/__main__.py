"""`python -m simulation FIRST END` plays those seeds. A single seed also prints its story."""

import sys

from simulation.seeds import simulate

first, end = map(int, sys.argv[1:])
simulate(range(first, end), trace=print if end == first + 1 else None)
print(f"Seeds {first} to {end - 1} kept every promise.")
