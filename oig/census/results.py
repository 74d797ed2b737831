"""What `search` returns."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from oig.census.verdicts import Verdict
from oig.markup import Tabular
from oig.reals import Number


class Example(NamedTuple):
    """One of the best few classes. `value` and `reading` are None unless something is maximised."""

    rows: list[str]
    arguments: str
    quantities: dict[str, str]
    value: Fraction | str | None = None
    reading: str | None = None


@dataclass(frozen=True, repr=False)
class Search(Tabular):
    """The outcome of a search. It is true unless a claim fails, so it can be asserted.

    Attributes
    ----------
    classes : int
        The classes that passed the filter. Annealing counts those that it measured, with repeats.
    labelled : int
        The labelled classes that those stand for.
    verdict : {"holds", "fails", "unrefuted"} or None
        On the claim, if there was one. Only an exhaustive census says that it holds.
    failures : int
        The classes on which the claim fails. Annealing counts its different counterexamples.
    best : Fraction, str or None
        The largest value: a fraction, or else the text `sqrt(…)` or `[low, high]`.
    best_value : int, Fraction, Real or None
        The same as a number, also where it is irrational.
    reading : str or None
        The same for people.
    example : list of str or None
        The rows of a smallest counterexample, of a maximiser, or else of a smallest match.
    arguments : str or None
        What gives the example to `oig solve`.
    quantities : dict of str to str
        The example's measures that the expression uses, as exact text.
    values : dict
        The same as numbers.
    coverage : str
        What was visited.
    exhaustive : bool
        Whether that was every class. If not, `best` is only the best that was found.
    method : str
        The method that ran.
    top : list
        The best few examples, from `example` on. Each has `rows`, `arguments` and `quantities`,
        and a `value` and a `reading` like `best` and `reading`.
    asked : dict of str to str
        `points`, and those of `where`, `claim`, `maximize` and `loss` that were given, as text.

    Examples
    --------
    >>> import oig
    >>> found = oig.search(2, where="vc > 0", maximize="agnostic / sqrt(n * vc)")
    >>> found.best, found.best_value < 1, found.values["vc"]
    ('sqrt(9/32)', True, 1)
    """

    classes: int
    labelled: int
    verdict: Verdict | None
    failures: int
    coverage: str
    exhaustive: bool
    best: Fraction | str | None = None
    reading: str | None = None
    example: list[str] | None = None
    arguments: str | None = None
    quantities: dict[str, str] = field(default_factory=dict)
    method: str = "census"
    top: list[Example] = field(default_factory=list)
    # Results are compared by their text, since two enclosures cannot be shown to be equal.
    best_value: Number | None = field(default=None, compare=False)
    values: dict[str, Number] = field(default_factory=dict, compare=False)
    asked: dict[str, str] = field(default_factory=dict, compare=False)

    def __bool__(self) -> bool:
        return self.verdict != "fails"

    def records(self) -> list[dict[str, object]]:
        """The outcome as a table of one row.

        Returns
        -------
        list of dict
            One, with `classes`, `labelled`, `verdict`, `best` and `example`.

        Examples
        --------
        >>> import oig
        >>> oig.search(1).records()
        [{'classes': 2, 'labelled': 3, 'verdict': None, 'best': None, 'example': ['0']}]
        """
        facts = ("classes", "labelled", "verdict", "best", "example")
        return [{key: getattr(self, key) for key in facts}]

    def __repr__(self) -> str:
        if self.method == "sat":
            found = "a class" if self.classes else "no such class, on CP-SAT's word"
            return f"<Search: {found}{', fails' if self.verdict == 'fails' else ''}>"
        sampled = "" if self.exhaustive else " sampled"
        if self.method == "anneal":
            sampled = " annealed"
        if not self.classes:
            return f"<Search: no{sampled} class passes the filter>"
        outcome = "counted"
        if self.verdict is not None:
            outcome = self.verdict
        elif self.reading is not None:
            outcome = f"best {self.reading}"
        return f"<Search: {self.classes:,}{sampled} classes, {outcome}>"
