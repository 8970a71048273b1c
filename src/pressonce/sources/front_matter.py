"""The YAML or TOML that a document starts with."""

import re
lazy import tomllib

lazy import yaml

from pressonce.sources.entry import Entry, Problem, by_plain_name, plain
lazy from pressonce.sources.yaml_text import OverLimit, read_pairs

MAX_FRONT_MATTER = 100_000
# The line of --- or +++ that opens front matter.
_OPENING = re.compile(r"[\s\ufeff]*+(---|\+\+\+)[^\S\n]*\n")
_YAML_CLOSING = re.compile(r"^(?:---|\.\.\.)[^\S\n]*$\n?", re.M)  # a line of --- or ...
_TOML_CLOSING = re.compile(r"^\+\+\+[^\S\n]*$\n?", re.M)  # a line of +++


def split_front_matter(text: str) -> tuple[Entry, str]:
    """Split a document into its front matter and its body."""
    opening = _OPENING.match(text)
    if not opening:
        return Entry({}), text
    line = opening[0].count("\n") + 1
    is_yaml = opening[1] == "---"
    fence = _YAML_CLOSING if is_yaml else _TOML_CLOSING
    closing = fence.search(text, opening.end(), opening.end() + MAX_FRONT_MATTER)
    if not closing:
        raise Problem(
            f"The front matter is not closed by a line of {opening[1]}, or is over 100 KB.",
            line=line - 1,
        )
    matter = text[opening.end() : closing.start()]
    try:
        pairs = read_pairs(matter) if is_yaml else list(tomllib.loads(matter).items())
    except OverLimit as error:
        raise Problem(f"The front matter is refused: {error.problem}.", line=line) from None
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or error
        raise Problem(
            f"The front matter cannot be read: {reason}. A value with a colon in it needs quotes.",
            line=line + (mark.line if mark else 0),
        ) from None
    if pairs is None:
        raise Problem("The front matter is not a list of `name: value` lines.", line=line)
    lines: dict[str, int] = {}
    for number, setting in enumerate(matter.split("\n"), line):
        name = re.split("[:=]", setting)[0]
        lines.setdefault(plain(name), number)
    entry = Entry(by_plain_name(pairs, line), line, lines, is_toml=not is_yaml)
    entry.typed_names = {plain(name): str(name) for name, _ in pairs}
    return entry, text[closing.end() :]
