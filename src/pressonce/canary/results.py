"""What the canary found."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple
lazy from xml.etree.ElementTree import Element, SubElement, tostring

lazy from jinja2 import Environment, PackageLoader

State = Literal["waiting", "running", "pass", "weakness", "fail", "inconclusive"]
Verdict = Literal["pass", "fail", "inconclusive"]

_PASSING = {"pass", "weakness"}


class TimelineEntry(NamedTuple):
    """One thing that happened, so many seconds into a check."""

    seconds: float
    actor: str
    kind: str
    """request, step, gate, crash or person."""
    text: str


@dataclass
class Check:
    """One promise that the canary tests: its state, what was seen, and a timeline."""

    name: str
    promise: str
    state: State = "waiting"
    detail: str = ""
    seconds: float = 0.0
    timeline: list[TimelineEntry] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic, repr=False)

    def note(self, actor: str, kind: str, text: str) -> None:
        """Add to the timeline what `actor` did just now."""
        self.timeline.append(TimelineEntry(time.monotonic() - self.started, actor, kind, text))


@dataclass
class Report:
    """The checks of one canary run, and the verdict that follows from them."""

    destination: str
    checks: list[Check]
    is_live: bool = False
    started: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def verdict(self) -> Verdict:
        """One of "fail" if a check failed, "pass" if all passed, and else "inconclusive"."""
        states = {check.state for check in self.checks}
        if "fail" in states:
            return "fail"
        if states <= _PASSING:
            return "pass"
        return "inconclusive"

    @property
    def passed(self) -> bool:
        """Whether every check passed. A weakness counts as a pass."""
        return self.verdict == "pass"

    @property
    def summary(self) -> str:
        """The verdict in words, with the first cause if it is not a pass."""
        if self.passed:
            summary = (
                f"PASS: one job made one post on {self.destination}, through every fault tried."
            )
            if any(check.state == "weakness" for check in self.checks):
                summary += " It has a weakness, stated above."
            return summary
        causes = (check.detail for check in self.checks if check.state == self.verdict)
        cause = next(causes, "It did not finish.")
        return (
            f"{self.verdict.upper()}: one post per job is not proven on {self.destination}. {cause}"
        )

    def to_html(self) -> str:
        """Return the report as one self-contained page."""
        templates = Environment(
            loader=PackageLoader("pressonce.canary", "."), autoescape=True, trim_blocks=True
        )
        return templates.get_template("report.html").render(report=self)

    def to_junit(self) -> str:
        """Return the report as JUnit XML, with a test case for each check."""
        tags = [_junit_tag(check) for check in self.checks]
        suite = Element(
            "testsuite",
            tests=str(len(tags)),
            failures=str(tags.count("failure")),
            errors=str(tags.count("error")),
            name="pressonce canary",
        )
        for check, tag in zip(self.checks, tags, strict=True):
            case = SubElement(suite, "testcase", classname=self.destination, name=check.name)
            case.set("time", f"{check.seconds:.2f}")
            if tag:
                SubElement(case, tag, message=check.detail)
            SubElement(case, "system-out").text = f"{check.state}: {check.detail}"
        return tostring(suite, encoding="unicode", xml_declaration=False)


def _junit_tag(check: Check) -> str | None:
    if check.state in _PASSING:
        return None
    if check.state == "fail":
        return "failure"
    # CI shows a skipped test as green, so an undecided check is an error.
    return "error"
