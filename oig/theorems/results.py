"""What `verify` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from oig.census.verdicts import Verdict
from oig.markup import Tabular


@dataclass(frozen=True)
class Check:
    """One comparison, on the instance where it is tightest or on its smallest counterexample.

    Numbers are exact strings: a fraction, `sqrt(…)`, or an enclosure `[low, high]`.
    """

    claim: str
    holds: bool
    fails: bool  # a simulation may do neither
    vacuous: bool
    left: str
    right: str
    slack: str
    reading: str  # the two sides, for people
    note: str
    rows: list[str]
    arguments: str  # that give this instance to `oig solve`


@dataclass(frozen=True, repr=False)
class Result:
    """A statement's verdict. `vacuous` means that its bound was no better than trivial anywhere."""

    statement: str
    verdict: Verdict
    vacuous: bool
    instances: int
    failures: int
    method: str
    checks: list[Check]
    ratio: dict[str, Any] | None

    @property
    def holds(self) -> bool:
        """Whether it was proved."""
        return self.verdict == "holds"

    def __bool__(self) -> bool:
        """True unless it fails."""
        return self.verdict != "fails"

    @property
    def tightest(self) -> Check:
        """The first comparison that fails, or else the main one."""
        return max(self.checks, key=lambda check: check.fails)

    @property
    def counterexample(self) -> list[str] | None:
        return None if self else self.tightest.rows

    def __repr__(self) -> str:
        return f"<Result: {self.statement} {self.verdict}{', vacuously' * self.vacuous}>"


@dataclass(frozen=True, repr=False)
class Verification(Tabular):
    results: list[Result]
    skipped: dict[str, str]
    coverage: str
    classes: int
    labelled: int

    @property
    def holds(self) -> bool:
        """Whether every statement was proved."""
        return all(result.holds for result in self.results)

    def __bool__(self) -> bool:
        """True unless a statement fails."""
        return all(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, name: str | int) -> Result:
        return {r.statement: r for r in self}[name] if isinstance(name, str) else self.results[name]

    def records(self) -> list[dict[str, object]]:
        facts = ("statement", "verdict", "vacuous", "instances", "method")
        return [
            {key: getattr(r, key) for key in facts}
            | {key: getattr(r.tightest, key) for key in ("left", "right", "slack")}
            for r in self
        ]

    def __repr__(self) -> str:
        held = sum(result.holds for result in self)
        classes = f"{self.classes:,} class{'es' * (self.classes > 1)}"
        unrefuted = sum(result.verdict == "unrefuted" for result in self)
        rest = f", {unrefuted} unrefuted" if unrefuted else ""
        return f"<Verification: {held} of {len(self.results)} hold on {classes}{rest}>"
