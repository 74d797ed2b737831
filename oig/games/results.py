"""What `minimax` and `pac_complexity` return."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, overload

from oig.arguments import door
from oig.io.text import Source
from oig.learners.proofs import FAILURE, GIVEN, Proof, Question, write_proofs
from oig.learners.tables import LookupTable
from oig.markup import Tabular
from oig.pac.distributions import Distribution
from oig_solvers.support.text import outwards


class Weighted(NamedTuple):
    """One distribution of a prior, and its probability."""

    distribution: Distribution
    weight: Fraction


class _Certifiable(Tabular):
    question: Question

    @property
    @abstractmethod
    def _proofs(self) -> list[Proof]: ...

    @door
    def write_certificate(self, path: Source) -> None:
        """Store the bounds with their evidence, for `check` and the stand-alone checker.

        Parameters
        ----------
        path : str or path
            The JSON file. It is replaced only once the new one is complete.

        Raises
        ------
        InputError
            If the file cannot be written, or its name ends in `.lean`.

        Examples
        --------
        >>> import oig
        >>> oig.minimax(oig.load("thresholds:2"), 2).write_certificate("proof.json")
        >>> oig.check("proof.json").valid
        True
        """
        write_proofs(path, self.question, self._proofs)


@dataclass(frozen=True, repr=False)
class Minimax(_Certifiable):
    """Proved bounds on a worst case over all distributions, at one number of examples.

    Attributes
    ----------
    examples : int
        The training examples, without the test point.
    lower, upper : Fraction
        The expected excess risk, or the chance of failing, lies between them.
    is_narrow : bool
        Whether they are within the tolerance. They are proved either way.
    claimed : Fraction or None
        For deterministic learners, a higher lower bound that rests on a solver's word.
    learner : LookupTable
        It stays under `upper` on every distribution. `export` writes it.
    prior : list of (Distribution, Fraction)
        Against this mixture of distributions, no learner does better than `lower`. For a learner of
        yours, the one distribution on which it does that badly.
    transductive : Fraction or None
        The best leave-one-out error on `examples + 1` slots, or your learner's own. None if that is
        past a limit.
    ratio : Fraction or None
        `transductive / upper`, and at least 1, for the expected excess risk.

    Examples
    --------
    >>> import oig
    >>> found = oig.minimax(oig.load("thresholds:2"), 2)
    >>> round(float(found.upper), 3), found.transductive
    (0.093, Fraction(1, 6))
    """

    question: Question
    proof: Proof
    is_narrow: bool
    transductive: Fraction | None

    @property
    def examples(self) -> int:
        """The training examples."""
        return self.learner.n - 1

    @property
    def lower(self) -> Fraction:
        """What the prior proves."""
        return self.proof.lower

    @property
    def upper(self) -> Fraction:
        """What the learner attains."""
        return self.proof.upper

    @property
    def claimed(self) -> Fraction | None:
        """A solver's lower bound."""
        return self.proof.claimed

    @property
    def learner(self) -> LookupTable:
        """The learner, as a table."""
        return self.proof.learner

    @cached_property
    def prior(self) -> list[Weighted]:
        """The distributions, the heaviest first."""
        hypotheses = self.question.task.hypotheses
        total = sum(weight for weight, _ in self.proof.prior)
        prior = []
        for weight, examples in self.proof.prior:
            counts = {(hypotheses.points[x], hypotheses.labels[y]): each for x, y, each in examples}
            prior.append(Weighted(Distribution(hypotheses, counts), Fraction(weight, total)))
        return prior

    @property
    def ratio(self) -> Fraction | None:
        """The transductive error is at least this many times the expected excess risk."""
        if self.transductive is None or self.question.objective == FAILURE or self.upper <= 0:
            return None
        return max(self.transductive / self.upper, Fraction(1))  # a wide bracket may hide that

    @property
    def _proofs(self) -> list[Proof]:
        return [self.proof]

    def records(self) -> list[dict[str, object]]:
        """One row, with `examples`, `lower`, `upper`, `transductive`, `ratio` and `is_narrow`."""
        keys = ["examples", "lower", "upper", "transductive", "ratio", "is_narrow"]
        if self.question.deterministic:
            keys.append("claimed")
        return [{key: getattr(self, key) for key in keys}]

    def __repr__(self) -> str:
        epsilon = self.question.epsilon
        name = f"R({self.examples})" if epsilon is None else f"δ({self.examples}, {epsilon})"
        whose = f"{self.learner.name}, " if self.question.among == GIVEN else ""
        return f"<Minimax: {whose}{name} in [{', '.join(outwards(self.lower, self.upper))}]>"


@dataclass(frozen=True, repr=False)
class MinimaxCurve(_Certifiable, Sequence[Minimax]):
    """A sequence of `Minimax`, one for each number of examples.

    Examples
    --------
    >>> import oig
    >>> curve = oig.minimax_curve(oig.load("thresholds:2"), [1, 2])
    >>> [each.transductive for each in curve]
    [Fraction(1, 3), Fraction(1, 6)]
    """

    question: Question
    results: list[Minimax]

    def __len__(self) -> int:
        return len(self.results)

    @overload
    def __getitem__(self, index: int) -> Minimax: ...
    @overload
    def __getitem__(self, index: slice) -> MinimaxCurve: ...
    def __getitem__(self, index: int | slice) -> Minimax | MinimaxCurve:
        if isinstance(index, slice):
            return MinimaxCurve(self.question, self.results[index])
        return self.results[index]

    @property
    def _proofs(self) -> list[Proof]:
        return list({each.examples: each.proof for each in self.results}.values())

    def records(self) -> list[dict[str, object]]:
        """One row for each number of examples."""
        return [record for each in self.results for record in each.records()]

    def __repr__(self) -> str:
        return f"<MinimaxCurve: {self.question.task}, {len(self)} sizes>"


@dataclass(frozen=True, repr=False)
class PacComplexity(_Certifiable):
    """The fewest examples with which some learner has excess risk at most ε with chance 1 - δ.

    Attributes
    ----------
    lower : int
        Fewer examples are proved too few.
    upper : int or None
        So many are proved enough. None if a limit came first.
    value : int
        The sample complexity. Raises `ValueError` unless the two meet.
    results : MinimaxCurve
        The brackets that prove them.
    erm, plan : int or None
        ERM's finite-class bound, and the examples that the reduction plans. None where the loss
        does not allow one.

    Examples
    --------
    >>> import oig
    >>> found = oig.pac_complexity(oig.load("thresholds:2"), 0.1, 0.05)
    >>> found.value, found.erm, found.plan
    (22, 41, 343)
    """

    question: Question
    lower: int
    upper: int | None
    results: MinimaxCurve
    erm: int | None
    plan: int | None
    reason: str = ""  # why the two do not meet

    @property
    def value(self) -> int:
        """The sample complexity."""
        if self.lower != self.upper:
            raise ValueError(f"the sample complexity is only known to be {self.extent}")
        return self.lower

    @property
    def extent(self) -> str:
        """The number, or its range, for people."""
        if self.upper is None:
            return f"at least {self.lower:,}"
        return (
            f"{self.lower:,}"
            if self.lower == self.upper
            else f"from {self.lower:,} to {self.upper:,}"
        )

    @property
    def _proofs(self) -> list[Proof]:
        return [each.proof for each in self.results]

    def records(self) -> list[dict[str, object]]:
        """One row, with `lower`, `upper`, `erm` and `plan`."""
        return [{"lower": self.lower, "upper": self.upper, "erm": self.erm, "plan": self.plan}]

    def __repr__(self) -> str:
        return f"<PacComplexity: {self.extent} examples>"
