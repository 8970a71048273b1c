"""What a publication key looks like in text. `model/key.py` makes one from a job id."""

import re

PREFIX = "pk1"
# The prefix, then 26 characters of lower-case base 32.
KEY = re.compile(rf"{PREFIX}[a-z2-7]{{26}}")
