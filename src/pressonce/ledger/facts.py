"""What a site was seen to support, kept for a day so that each process need not ask again."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from pressonce.ledger.records import Fact

LIFETIME = 24 * 60 * 60  # seconds

Edits = dict[str, Fact | None]
"""The facts to store, by name. None removes one."""


def fresh_values(stored: Mapping[str, Fact], now: float) -> dict[str, Any]:
    """Return the value of each fact that is under a day old."""
    # A git ledger has no clock of its own, so a fact may be dated ahead of ours.
    return {name: fact.value for name, fact in stored.items() if abs(now - fact.at) < LIFETIME}


def edits_to_remember(values: Mapping[str, Any], stored: Mapping[str, Fact], now: float) -> Edits:
    """Return the edits that add what is new, and drop what has expired. Empty if nothing is new."""
    fresh = fresh_values(stored, now)
    new: Edits = {}
    for name, value in values.items():
        if name not in fresh or _as_text(fresh[name]) != _as_text(value):
            new[name] = Fact(value, now)
    if not new:
        return {}
    expired: Edits = dict.fromkeys(stored.keys() - fresh.keys())
    return expired | new


def edits_to_forget(names: Collection[str] | None, stored: Mapping[str, Fact]) -> Edits:
    """Return the edits that remove these facts, or all of them if `names` is None."""
    return dict.fromkeys(name for name in stored if names is None or name in names)


def _as_text(value: Any) -> str:
    # The round trip makes every key a string, as it is once stored, so that both sort alike.
    return json.dumps(json.loads(json.dumps(value)), sort_keys=True)
