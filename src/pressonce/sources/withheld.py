"""Fields that keep an article from the public in the tool that it was written for, and that we cannot carry out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pressonce.sources.entry import Entry, Problem
from pressonce.sources.fields import NAMES, NOTHING
from pressonce.sources.status import STATUS_NAMES

# A name, a value, and what they ask for. No message quotes a value, as it may be a password.
_SIGNS = [
    (re.compile(name), re.compile(value, re.I), meaning)
    for name, value, meaning in (
        ("(post)?password", r"^(?!false$)", "asks for a password, and the post would have none"),
        (
            "expirydate|unpublish(date|at|on)|expires(at|on)?",
            r"\d",
            "asks for an end date, and the post would stay up",
        ),
        ("headless", "^true$", "says that it has no page"),
        ("build", r"'render': '?(never|link|false)", "says that it has no page"),
        (
            ".*(embargo|schedul|golive).*",
            r"\d{4}|\d[./]\d",
            "looks like a time to publish, which goes in `date`",
        ),
        (
            "(publish|post)?time",
            r"\d:\d\d|\d ?[ap]m",
            "looks like a time to publish, which goes in `date`",
        ),
        ("(?!meta:).+", "^(draft|unpublished)$", "calls it a draft, which goes in `status`"),
    )
]


def reasons_to_withhold(entry: Entry) -> Iterator[Problem]:
    for name, value in entry.values.items():
        if (
            name in NAMES
            or name in STATUS_NAMES
            or value is None
            or (text := str(value).strip()) in NOTHING
        ):
            continue
        for names, values, meaning in _SIGNS:
            if names.fullmatch(name) and values.search(text):
                said = f"It would be public, but {name!r} {meaning}. Take that field out, or make it a draft."
                yield Problem(said, line=entry.lines.get(name, entry.line))
                break
