"""Which status an entry asks for. Whatever is not understood is an error, since a guess could leak a draft."""

from __future__ import annotations

from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from pressonce.model.article import PUBLIC
from pressonce.sources.entry import Entry, Problem, plain
from pressonce.sources.fields import NAMES

_TRUTH = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
# What each flag means when true and when false.
_FLAGS = {
    **dict.fromkeys(("draft", "isdraft", "hidden", "unlisted", "unpublished"), ("draft", None)),
    **dict.fromkeys(("published", "ispublished", "publish", "public"), ("publish", "draft")),
    "private": ("private", None),
}
_WORDS = {
    **{word: word for word in ("publish", "draft", "pending", "private", "future")},
    **{
        "published": "publish",
        "public": "publish",
        "scheduled": "future",
        "pendingreview": "pending",
    },
}
STATUS_NAMES = frozenset({*_FLAGS, "status", "poststatus", "visibility"})
_HARMLESS = ("publisher", "stats", "states", *NAMES)


def read_word(value: object, line: int = 1) -> str:
    if not isinstance(value, str) or plain(value) not in _WORDS:
        raise Problem(
            f"The status {value!r} is none of publish, draft, pending, private and future.",
            line=line,
        )
    return _WORDS[plain(value)]


def status_of(entry: Entry, *, has_default: bool) -> str | None:
    """None where the entry does not say."""
    said: dict[str, str] = {}
    for name, value in entry.values.items():
        line = entry.lines.get(name, entry.line)
        if name in STATUS_NAMES:
            if status := _read(
                name, value, line, may_be_empty=entry.is_row and has_default, is_row=entry.is_row
            ):
                said[name] = status
        elif meant := _near_miss(name) or _nested(value):
            raise Problem(
                f"{name!r} looks as if it sets {meant!r}. Write that name itself, at the top level.",
                line=line,
            )
    if said.get("visibility") == "publish":  # it says who may read the post, not that it is ready
        del said["visibility"]
    if len({status in PUBLIC for status in said.values()}) > 1:
        names = " and ".join(said)
        raise Problem(
            f"{names} contradict each other.", line=entry.lines.get(next(iter(said)), entry.line)
        )
    return said.get("status") or said.get("poststatus") or next(iter(said.values()), None)


def _read(name: str, value: Any, line: int, *, may_be_empty: bool, is_row: bool) -> str | None:
    text = "" if value is None else str(value).strip().casefold()
    if not text:
        # In a spreadsheet, an empty "draft" cell is how people say no.
        if may_be_empty or (is_row and _FLAGS.get(name, ("", ""))[1] is None):
            return None
        raise Problem(
            f"{name} is empty. Fill it in{', or pass --status' if is_row else ''}.", line=line
        )
    if name not in _FLAGS:
        return read_word(value, line)
    if text not in _TRUTH:
        raise Problem(f"{name} must be true or false, not {value!r}.", line=line)
    return _FLAGS[name][0 if _TRUTH[text] else 1]


@lru_cache(maxsize=1024)
def _near_miss(name: str) -> str | None:
    if name in _HARMLESS or name.startswith("meta:"):
        return None
    glued = (
        known
        for known in ("draft", "status")
        if name.startswith(known) and name[len(known) :] in (*_TRUTH, *_WORDS)
    )
    return next(glued, None) or next(
        iter(get_close_matches(name, ("draft", "published", "status"), 1, 0.8)), None
    )


def _nested(value: object) -> str | None:
    """In TOML, a line added at the end falls into the last table."""
    return "draft" if isinstance(value, dict) and "draft" in map(plain, value) else None
