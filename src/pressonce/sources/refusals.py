"""Articles that cannot be published as they stand, and how to say so."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pressonce.errors import Failed, InvalidInput
from pressonce.model.key import key_for
from pressonce.sources.entry import Problem

# What a message quotes, or a template tag that it shows. An apostrophe in a word starts nothing.
_QUOTED = re.compile(r"""(?<!\w)(?:'.*?'|".*?")(?!\w)|\{[{%].*?(?= would be published)""")
# A path, with the marks that may end its sentence.
_PATH = re.compile(r"\S*[/\\]\S+|\S+:\d+\S*")


class ContestedJobId(Problem):
    """A later article has this one's job id. That one's problem names them both."""


@dataclass(eq=False)
class Refusal:
    """An article, or a whole file, and what is wrong with it."""

    file: str
    problems: list[Problem] = field(default_factory=list)
    job_id: str | None = None
    former_fingerprint: str | None = None
    """What format 1 made of the same input, if it could read it."""

    def __str__(self) -> str:
        return " ".join(f"{self.file}:{problem.line}: {problem}" for problem in self.problems)

    def as_result(self) -> Failed:
        """Return the result of its job in a run that goes on without it."""
        return Failed(str(self), job_id=self.job_id, key=self.job_id and key_for(self.job_id))


def refusal_of(refusals: Iterable[Refusal]) -> InvalidInput:
    """Return the one error that stops a batch for these."""
    return InvalidInput("\n".join(["Nothing was published:", *by_cause(refusals)]))


def by_cause(refusals: Iterable[Refusal]) -> list[str]:
    """Return a line for each problem. Those of one cause follow the first, which explains it."""
    groups = defaultdict(list)
    for refusal in refusals:
        for problem in refusal.problems:
            if isinstance(problem, ContestedJobId):
                continue
            groups[_cause(str(problem))].append((f"{refusal.file}:{problem.line}", str(problem)))
    lines = []
    for (first_place, first_message), *others in groups.values():
        lines.append(f"{first_place}: {first_message}")
        for place, message in others:
            lines.append(f"{place}:   {_likewise(message, first_message)}")
    return lines


def _cause(message: str) -> frozenset[str]:
    """Return its sentences without their particulars. Five missing images are one cause."""
    general = _PATH.sub("", _QUOTED.sub("", message))
    return frozenset(sentence.strip() for sentence in general.split("."))


def _likewise(message: str, first_message: str) -> str:
    """Return what sets a message apart from the first of its cause."""
    parts = _QUOTED.findall(message) + _PATH.findall(_QUOTED.sub("", message))
    own_parts = [part.rstrip(".,") for part in parts if part not in first_message]
    if not own_parts:
        return "Likewise."
    return f"Likewise: {', '.join(own_parts)}."
