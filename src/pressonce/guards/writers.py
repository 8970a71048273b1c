"""Keeping a laptop from doing the scheduled job's work."""

import os
from dataclasses import dataclass

from pressonce.errors import InvalidInput, Refused


@dataclass(frozen=True)
class WriterGuard:
    """Allows writes only where an environment variable has a given value."""

    variable: str
    value: str

    @classmethod
    def parse(cls, setting: str) -> WriterGuard:
        """Return the guard for a setting like `GITHUB_ACTIONS=true`. Raises InvalidInput."""
        variable, _, value = map(str.strip, setting.partition("="))
        if not (variable and value):
            raise InvalidInput("only_when must look like GITHUB_ACTIONS=true.")
        return cls(variable, value)

    def check(self) -> None:
        """Raise Refused unless this process may write."""
        if os.environ.get(self.variable) != self.value:
            raise Refused(
                f"The writer guard allows writes only where {self.variable}={self.value}. "
                "Nothing was written. Start the job there instead. "
                "Here you can use --dry-run, find and status.",
                guard="writer",
            )
