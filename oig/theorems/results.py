"""What `verify` returns.

Results are compared by the text of their numbers, since two enclosures cannot be shown to be equal.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict, overload

from oig.census.verdicts import Verdict
from oig.markup import Tabular
from oig.reals import Number
from oig_solvers.support.text import counted


@dataclass(frozen=True)
class Check:
    """One comparison, on the instance where it is tightest or on its smallest counterexample.

    Attributes
    ----------
    claim : str
        What is claimed.
    holds, fails : bool
        Whether this instance proves it, or refutes it. A simulation may do neither.
    vacuous : bool
        Whether the bound is no better than the trivial one.
    left, right, slack : str
        The two sides, and by how much the claim is met, as exact text: a fraction, `sqrt(…)`, or
        an enclosure `[low, high]`.
    left_value, right_value, slack_value : Fraction or Real
        The same as numbers.
    reading : str
        The two sides, for people.
    note : str
        Details of the instance, such as the sample size.
    rows : list of str
        The class, unless it has more than 4,096 rows.
    arguments : str
        What gives this instance to `oig solve`.
    agnostic : bool
        Whether the claim concerns the agnostic graph.

    Examples
    --------
    >>> import oig
    >>> check = oig.verify("lemma19", oig.load("rows:0,1", [0, 1, 2]))[0].tightest
    >>> check.left, check.right, check.slack_value
    ('1/2', '1/3', Fraction(-1, 6))
    """

    claim: str
    holds: bool
    fails: bool
    vacuous: bool
    left: str = field(init=False)
    right: str = field(init=False)
    slack: str = field(init=False)
    left_value: Number = field(compare=False, repr=False)
    right_value: Number = field(compare=False, repr=False)
    slack_value: Number = field(compare=False, repr=False)
    reading: str
    note: str
    rows: list[str]
    arguments: str
    agnostic: bool = field(repr=False)

    def __post_init__(self) -> None:
        vars(self).update(
            left=str(self.left_value), right=str(self.right_value), slack=str(self.slack_value)
        )


class Ratio(TypedDict):
    """The largest value of a statement's figure, as text."""

    of: str  # the figure's name
    value: str
    reading: str
    arguments: str  # that give its class to `oig solve`


@dataclass(frozen=True, repr=False)
class Result:
    """One statement's verdict. It is true unless the statement fails, so it can be asserted.

    Attributes
    ----------
    statement : str
        Its name.
    verdict : {"holds", "fails", "unrefuted"}
        Only a proof holds. A sample or a simulation that finds nothing leaves it unrefuted.
    vacuous : bool
        Whether its bound was nowhere better than the trivial one.
    instances, failures : int
        The classes that meet its premise, and those on which it fails.
    method : str
        How its sides were computed.
    checks : list of Check
        One for each of its claims, the main one first.
    ratio : dict or None
        The largest value of its figure, if it has one: `of`, `value`, `reading` and `arguments`.
    ratio_value : Fraction, Real or None
        That value as a number.
    is_sampled : bool
        Whether a side was sampled or simulated.

    Examples
    --------
    >>> import oig
    >>> result = oig.verify("lemma20", all_classes=3)["lemma20"]
    >>> result
    <Result: lemma20 holds, vacuously>
    >>> result.ratio["value"], result.ratio_value < 16
    ('sqrt(1/3)', True)
    """

    statement: str
    verdict: Verdict
    vacuous: bool
    instances: int
    failures: int
    method: str
    checks: list[Check]
    ratio: Ratio | None
    ratio_value: Number | None = field(compare=False)
    is_sampled: bool

    @property
    def holds(self) -> bool:
        """Whether it was proved."""
        return self.verdict == "holds"

    @property
    def tightest(self) -> Check:
        """The first comparison that fails, or else the main one."""
        failing = (check for check in self.checks if check.fails)
        return next(failing, self.checks[0])

    @property
    def counterexample(self) -> list[str] | None:
        """The rows of a smallest class on which it fails, if it does."""
        return None if self else self.tightest.rows

    def __bool__(self) -> bool:
        return self.verdict != "fails"

    def __repr__(self) -> str:
        caveat = ", vacuously" if self.vacuous else ""
        return f"<Result: {self.statement} {self.verdict}{caveat}>"


@dataclass(frozen=True, repr=False)
class Verification(Tabular):
    """The results of `verify`: a sequence that is also indexed by the statements' names.

    It is true unless a statement fails, so it can be asserted.

    Attributes
    ----------
    results : list of Result
        One for each statement that was checked.
    skipped : dict of str to str
        The others, each with the reason.
    coverage : str
        What was visited.
    classes, labelled : int
        The classes that were visited, and the labelled ones that they stand for.

    Examples
    --------
    >>> import oig
    >>> found = oig.verify(["lemma19", "sauer"], all_classes=2)
    >>> len(found), found[-1], found["lemma19"].holds
    (2, <Result: sauer holds>, True)
    """

    results: list[Result]
    skipped: dict[str, str]
    coverage: str
    classes: int
    labelled: int

    @property
    def holds(self) -> bool:
        """Whether every statement was proved."""
        return all(result.holds for result in self.results)

    def records(self) -> list[dict[str, object]]:
        """The results as a table.

        Returns
        -------
        list of dict
            One for each result, with its verdict and the sides of its tightest check.

        Examples
        --------
        >>> import oig
        >>> (record,) = oig.verify("sauer", oig.load("intervals:4")).records()
        >>> record["left"], record["right"]
        ('11', '11')
        """
        return [
            {
                "statement": result.statement,
                "verdict": result.verdict,
                "vacuous": result.vacuous,
                "instances": result.instances,
                "method": result.method,
                "left": result.tightest.left,
                "right": result.tightest.right,
                "slack": result.tightest.slack,
            }
            for result in self.results
        ]

    def __bool__(self) -> bool:
        return all(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __contains__(self, item: object) -> bool:
        return any(item in (result.statement, result) for result in self.results)

    @overload
    def __getitem__(self, key: str | int) -> Result: ...

    @overload
    def __getitem__(self, key: slice) -> list[Result]: ...

    def __getitem__(self, key: str | int | slice) -> Result | list[Result]:
        if not isinstance(key, str):
            return self.results[key]
        by_name = {result.statement: result for result in self.results}
        return by_name[key]

    def __repr__(self) -> str:
        held = sum(result.holds for result in self.results)
        unrefuted = sum(result.verdict == "unrefuted" for result in self.results)
        text = f"{held} of {len(self)} hold on {counted(self.classes, 'class', 'classes')}"
        if unrefuted:
            text += f", {unrefuted} unrefuted"
        return f"<Verification: {text}>"
