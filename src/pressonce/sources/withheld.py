"""Fields that hide an article in the tool it was written for, and that we cannot carry out."""

import re
from collections.abc import Iterator

from pressonce.sources.entry import Entry, Problem
from pressonce.sources.fields import NAMES
from pressonce.sources.scalars import NOTHING
from pressonce.sources.status import STATUS_NAMES

# A name, a value, and what they ask for. No message quotes a value, as it may be a password.
_SIGNS = [
    (re.compile(name), re.compile(value, re.I), meaning)
    for name, value, meaning in (
        # Any password but "false".
        ("(post)?password", r"^(?!false$)", "asks for a password, and the post would have none"),
        # An expiry with a digit in it.
        (
            "expirydate|unpublish(date|at|on)|expires(at|on)?",
            r"\d",
            "asks for an end date, and the post would stay up",
        ),
        # Hugo's two ways to build no page.
        ("headless", "^true$", "says that it has no page"),
        ("build", r"'render': '?(never|link|false)", "says that it has no page"),
        # Eleventy's, Zola's and that of Obsidian's Digital Garden.
        ("permalink|render|dgpublish", "^false$", "says that it has no page"),
        # Git it Write's. A file that plainly says yes is skipped before it comes here.
        ("skipfile", "^(?!(false|no|n|off|0)$)", "says to skip it"),
        # An embargo or schedule that holds a year, or a day and month.
        (
            ".*(embargo|schedul|golive).*",
            r"\d{4}|\d[./]\d",
            "looks like a time to publish, which goes in `date`",
        ),
        # A time of day, such as 9:30 or 9 am.
        (
            "(publish|post)?time",
            r"\d:\d\d|\d ?[ap]m",
            "looks like a time to publish, which goes in `date`",
        ),
        # Any field but a custom one whose whole value is "draft" or "unpublished".
        ("(?!meta:).+", "^(draft|unpublished)$", "calls it a draft, which goes in `status`"),
    )
]


def reasons_to_withhold(entry: Entry) -> Iterator[Problem]:
    """Yield a problem for each field that forbids making this entry public."""
    for name, value in entry.values.items():
        if name in NAMES or name in STATUS_NAMES or value is None:
            continue
        text = str(value).strip()
        if text in NOTHING:
            continue
        for name_pattern, value_pattern, meaning in _SIGNS:
            if name_pattern.fullmatch(name) and value_pattern.search(text):
                yield Problem(
                    f"It would be public, but {name!r} {meaning}. "
                    "Take that field out, or make it a draft.",
                    line=entry.line_of(name),
                )
                break
