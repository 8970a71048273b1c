"""Which status an entry asks for. Any doubt is an error, since a guess could leak a draft."""

from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from pressonce.model.article import PUBLIC
from pressonce.sources.entry import Entry, Problem, plain
from pressonce.sources.fields import NAMES
from pressonce.sources.scalars import TRUTH

# What each flag means when true and when false.
_FLAGS = {
    **dict.fromkeys(("draft", "isdraft", "hidden", "unlisted", "unpublished"), ("draft", None)),
    **dict.fromkeys(("published", "ispublished", "publish", "public"), ("publish", "draft")),
    "private": ("private", None),
}
_WORDS = {
    **{word: word for word in ("publish", "draft", "pending", "private", "future")},
    "published": "publish",
    "public": "publish",
    "scheduled": "future",
    "pendingreview": "pending",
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
    """Return the status that the entry asks for, or None where it does not say."""
    statuses: dict[str, str] = {}
    may_be_empty = entry.is_row and has_default
    for name, value in entry.values.items():
        line = entry.line_of(name)
        if name in STATUS_NAMES:
            status = _read(name, value, line, may_be_empty=may_be_empty, is_row=entry.is_row)
            if status:
                statuses[name] = status
            continue
        meant = _near_miss(name) or _nested(value)
        if meant:
            raise Problem(
                f"{name!r} looks as if it sets {meant!r}. "
                "Write that name itself, at the top level.",
                line=line,
            )
    # This says who may read the post, not that it is ready.
    if statuses.get("visibility") == "publish":
        del statuses["visibility"]
    if not statuses:
        return None
    names = list(statuses)
    if len({status in PUBLIC for status in statuses.values()}) > 1:
        raise Problem(f"{' and '.join(names)} contradict each other.", line=entry.line_of(names[0]))
    return statuses.get("status") or statuses.get("poststatus") or statuses[names[0]]


def _read(name: str, value: Any, line: int, *, may_be_empty: bool, is_row: bool) -> str | None:
    text = "" if value is None else str(value).strip().casefold()
    if not text:
        # In a spreadsheet, an empty "draft" cell is how people say no.
        no_means_nothing = name in _FLAGS and _FLAGS[name][1] is None
        if may_be_empty or (is_row and no_means_nothing):
            return None
        raise Problem(
            f"{name} is empty. Fill it in{', or pass --status' if is_row else ''}.", line=line
        )
    if name not in _FLAGS:
        return read_word(value, line)
    if text not in TRUTH:
        raise Problem(f"{name} must be true or false, not {value!r}.", line=line)
    when_true, when_false = _FLAGS[name]
    return when_true if TRUTH[text] else when_false


@lru_cache(maxsize=1024)
def _near_miss(name: str) -> str | None:
    if name in _HARMLESS or name.startswith("meta:"):
        return None
    # With no space after its colon, `draft:true` is read as one name.
    for known in ("draft", "status"):
        if name.startswith(known) and name.removeprefix(known) in (*TRUTH, *_WORDS):
            return known
    close = get_close_matches(name, ("draft", "published", "status"), n=1, cutoff=0.8)
    return close[0] if close else None


def _nested(value: object) -> str | None:
    """In TOML, a line added at the end falls into the last table."""
    return "draft" if isinstance(value, dict) and "draft" in map(plain, value) else None
