"""`check`: the stand-alone checker's verdict, as Python values."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from oig.arguments import door
from oig.checker import TooCostly, exact_and_quick
from oig.checker import check as check_bytes
from oig.io.text import Source, name_of, read_bytes
from oig_solvers.support.errors import LimitError
from oig_solvers.support.text import brief, counted

_GROWTH = 30  # of a file, once it is parsed and its graph rebuilt


class Proved(NamedTuple):
    """What a certificate proves of one optimum.

    Attributes
    ----------
    lower, upper : Fraction
        The bounds that the checker recomputed.
    value : Fraction or None
        The optimum, if they meet.
    unproved : Fraction or None
        The file's claim, where that rests on a solver's word.
    evidence : str
        What the bounds come from: `"edges"`, `"multisets"`, `"states"`, or `"rounding"`, which
        takes integral bounds from the fractional ones by a theorem, with no orientation.
    """

    lower: Fraction
    upper: Fraction
    value: Fraction | None
    unproved: Fraction | None
    evidence: str

    def __repr__(self) -> str:
        return _in_full(self)

    def __str__(self) -> str:
        if self.value is None:
            return f"lies between {brief(self.lower)} and {brief(self.upper)}"
        return f"is {brief(self.value)}"


class ProvedLevel(NamedTuple):
    """One level of a dense decomposition that a certificate proves.

    Attributes
    ----------
    density : Fraction
        The load of each of its vertices.
    size : int
        How many they are.
    """

    density: Fraction
    size: int


class Asked(NamedTuple):
    """What the bounds of a game are on.

    Attributes
    ----------
    objective : str
        The worst case of the `"leave-one-out"` error, of the expected excess `"risk"`, or of the
        chance of `"failure"`, which is an excess risk above `epsilon`.
    among : str
        The learners that the optimum is over: `"all"`, `"proper"` or `"erm"`. With `"given"` the
        bounds are on the file's own learner, and on no optimum.
    deterministic : bool
        Whether those learners are deterministic.
    epsilon, delta : Fraction or None
        The excess risk, and the chance of failure, that are tolerated.
    """

    objective: str
    among: str
    deterministic: bool
    epsilon: Fraction | None
    delta: Fraction | None


class ProvedAt(NamedTuple):
    """What a game proves at one number of training examples.

    Attributes
    ----------
    examples : int
        That number.
    lower, upper : Fraction
        The bounds that the checker recomputed. They are at least as tight as the file's.
    value : Fraction or None
        Their value, if they meet.
    unproved : Fraction or None
        A higher lower bound, which rests on a solver's word.
    suffices : bool or None
        Whether the chance of failure is at most `delta`, if the bounds decide that.
    """

    examples: int
    lower: Fraction
    upper: Fraction
    value: Fraction | None
    unproved: Fraction | None
    suffices: bool | None

    def __repr__(self) -> str:
        return _in_full(self)


class Range(NamedTuple):
    """The proved range of a sample complexity.

    Attributes
    ----------
    lower : int
        No fewer examples suffice.
    upper : int or None
        So many suffice. It is None if no size in the file is shown to.
    """

    lower: int
    upper: int | None

    def __str__(self) -> str:
        if self.upper is None:
            return f"is at least {self.lower:,}"
        if self.lower == self.upper:
            return f"is {self.upper:,}"
        return f"is from {self.lower:,} to {self.upper:,}"


def _in_full(proved: Proved | ProvedAt) -> str:
    with exact_and_quick():  # a bound may have more digits than Python prints by default
        fields = ", ".join(f"{name}={value!r}" for name, value in proved._asdict().items())
    return f"{type(proved).__name__}({fields})"


@dataclass(frozen=True, repr=False)
class Checked:
    """The checker's verdict. It is true if the file is valid.

    Attributes
    ----------
    valid : bool
        Whether the file proves what it says.
    reason : str or None
        Why not.
    task : mapping or None
        What was checked: the class's size, the sample, the setting and the loss. It is None for a
        plain graph or an orientation, which `report` describes under `graph`.
    fractional, integral : Proved or None
        What a certificate proves of each optimum.
    levels : tuple of ProvedLevel
        The dense decomposition, densest first, if the certificate has it.
    error : Fraction or None
        A table's worst-case error. That no learner does better is not checked.
    among : str or None
        The learners that a game, or a table of functions, was checked to keep to.
    question : Asked or None
        What a game's bounds are on.
    results : tuple of ProvedAt
        What a game proves at each number of examples, in ascending order.
    sample_complexity : Range or None
        What follows from them, for a game with a `delta` among all randomized learners.
    report : mapping
        All of it, as `oig check --json` prints it. Its `vertices` and `edges` are integers, which
        may have more digits than Python prints before `sys.set_int_max_str_digits(0)`.

    Examples
    --------
    >>> import oig
    >>> oig.export(oig.lookup_table(oig.optimal_learner(oig.load("thresholds:3")), 3), "t.json")
    >>> checked = oig.check("t.json")
    >>> checked.error, checked.task["hypotheses"]
    (Fraction(1, 4), 4)
    """

    valid: bool
    reason: str | None
    task: Mapping[str, Any] | None
    fractional: Proved | None
    integral: Proved | None
    levels: tuple[ProvedLevel, ...]
    error: Fraction | None
    among: str | None
    question: Asked | None
    results: tuple[ProvedAt, ...]
    sample_complexity: Range | None
    report: Mapping[str, Any]

    @property
    def optima(self) -> dict[str, Proved]:
        """Those of `fractional` and `integral` that the file has, by name."""
        both = {"fractional": self.fractional, "integral": self.integral}
        return {kind: proved for kind, proved in both.items() if proved is not None}

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        if not self.valid:
            return f"<Checked: INVALID, {self.reason}>"
        if self.error is not None:
            return f"<Checked: valid table, error {brief(self.error)}>"
        if self.sample_complexity is not None:
            return f"<Checked: valid game, the sample complexity {self.sample_complexity}>"
        if self.question is not None:
            sizes = counted(len(self.results), "size", "sizes")
            return f"<Checked: valid game, bounds on {self.question.objective} at {sizes}>"
        facts = [f"the {kind} optimum {proved}" for kind, proved in self.optima.items()]
        if self.levels:
            facts.append(counted(len(self.levels), "level"))
        return f"<Checked: valid, {', '.join(facts)}>"


@door
def check(path: Source, *, limited: bool = True) -> Checked:
    """Re-check a certificate, a game, or an orientation or a table in JSON, apart from the solver.

    Parameters
    ----------
    path : str or path
        The file.
    limited : bool, default True
        Whether to give up on a file that asks for far more work than its size.

    Returns
    -------
    Checked
        Whether it is valid, which task it is about, and what it proves.

    Raises
    ------
    InputError
        If the file cannot be read. One that can be read but is wrong is invalid, and no error.
    LimitError
        If it is too large, too deeply nested or too costly to check.

    Examples
    --------
    >>> import oig
    >>> graph = oig.agnostic_graph(oig.load("thresholds:2"))
    >>> oig.write_certificate("proof.json", graph, oig.orient(graph, fractional=True))
    >>> oig.check("proof.json")
    <Checked: valid, the fractional optimum is 3/4>
    """
    try:
        report = check_bytes(read_bytes(path, growth=_GROWTH), limited=limited)
    except TooCostly as error:
        raise LimitError(f"{name_of(path)} was not checked: {error}") from None
    with exact_and_quick():  # a value may have more digits than Python reads by default
        question = _asked(report.get("question"))
        complexity = report.get("sample_complexity")
        return Checked(
            valid=report["valid"],
            reason=report.get("reason"),
            task=report.get("task"),
            fractional=_proved(report.get("fractional")),
            integral=_proved(report.get("integral")),
            levels=tuple(map(_proved_level, report.get("levels", ()))),
            error=_fraction(report.get("error")),
            among=report.get("among") if question is None else question.among,
            question=question,
            results=tuple(map(_proved_at, report.get("results", ()))),
            sample_complexity=None if complexity is None else Range(**complexity),
            report=report,
        )


def _proved(part: Mapping[str, str] | None) -> Proved | None:
    if part is None:
        return None
    return Proved(
        lower=Fraction(part["lower"]),
        upper=Fraction(part["upper"]),
        value=_fraction(part["value"]),
        unproved=_fraction(part["unproved"]),
        evidence=part["evidence"],
    )


def _proved_level(part: Mapping[str, Any]) -> ProvedLevel:
    return ProvedLevel(Fraction(part["density"]), part["size"])


def _asked(part: Mapping[str, Any] | None) -> Asked | None:
    if part is None:
        return None
    return Asked(
        objective=part["objective"],
        among=part["among"],
        deterministic=part["deterministic"],
        epsilon=_fraction(part["epsilon"]),
        delta=_fraction(part["delta"]),
    )


def _proved_at(part: Mapping[str, Any]) -> ProvedAt:
    return ProvedAt(
        examples=part["examples"],
        lower=Fraction(part["lower"]),
        upper=Fraction(part["upper"]),
        value=_fraction(part["value"]),
        unproved=_fraction(part["unproved"]),
        suffices=part["suffices"],
    )


def _fraction(text: str | None) -> Fraction | None:
    return None if text is None else Fraction(text)
