"""What the canary found."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

State = Literal["waiting", "running", "pass", "weakness", "fail", "inconclusive"]
Verdict = Literal["pass", "fail", "inconclusive"]


class TimelineEntry(NamedTuple):
    seconds: float
    actor: str
    kind: str
    """request, step, gate, crash or person."""
    text: str


@dataclass
class Check:
    name: str
    promise: str
    state: State = "waiting"
    detail: str = ""
    seconds: float = 0.0
    timeline: list[TimelineEntry] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic, repr=False)

    def note(self, actor: str, kind: str, text: str) -> None:
        self.timeline.append(TimelineEntry(time.monotonic() - self.started, actor, kind, text))


@dataclass
class Report:
    destination: str
    checks: list[Check]
    is_live: bool = False
    started: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def verdict(self) -> Verdict:
        states = {check.state for check in self.checks}
        return (
            "fail"
            if "fail" in states
            else "pass"
            if states <= {"pass", "weakness"}
            else "inconclusive"
        )

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def summary(self) -> str:
        if self.passed:
            weak = (
                " It has a weakness, stated above."
                if any(c.state == "weakness" for c in self.checks)
                else ""
            )
            return f"PASS: one job made one post on {self.destination}, through every fault tried.{weak}"
        cause = next(
            (check.detail for check in self.checks if check.state == self.verdict),
            "It did not finish.",
        )
        return (
            f"{self.verdict.upper()}: one post per job is not proven on {self.destination}. {cause}"
        )

    def to_html(self) -> str:
        """One self-contained page."""
        from jinja2 import Environment, PackageLoader

        templates = Environment(
            loader=PackageLoader("pressonce.canary", "."), autoescape=True, trim_blocks=True
        )
        return templates.get_template("report.html").render(report=self)

    def to_junit(self) -> str:
        from xml.etree.ElementTree import Element, SubElement, tostring

        # CI shows a skipped test as green, so an undecided check is an error.
        tags = [
            {"pass": "", "weakness": "", "fail": "failure"}.get(check.state, "error")
            for check in self.checks
        ]
        counts = {
            "tests": len(tags),
            "failures": tags.count("failure"),
            "errors": tags.count("error"),
        }
        suite = Element(
            "testsuite",
            {name: str(count) for name, count in counts.items()},
            name="pressonce canary",
        )
        for check, tag in zip(self.checks, tags, strict=True):
            case = SubElement(suite, "testcase", classname=self.destination, name=check.name)
            case.set("time", f"{check.seconds:.2f}")
            if tag:
                SubElement(case, tag, message=check.detail)
            SubElement(case, "system-out").text = f"{check.state}: {check.detail}"
        return tostring(suite, encoding="unicode", xml_declaration=False)
