"""The true PAC sample complexity. The least chance of failing never rises with more examples."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, probability
from oig.games import brackets
from oig.games.arena import require_size
from oig.games.curves import ask, is_narrow, read_tolerance
from oig.games.results import Minimax, MinimaxCurve, PacComplexity
from oig.games.rounds import Aim
from oig.learners.proofs import Proof, Question
from oig.pac.experiment import Setup
from oig.pac.finite_classes import erm_sample_sizes
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import InputError, LimitError

_TOLERANCE = Fraction(1, 500)  # of a bracket that still holds δ; any other stops far sooner
_LEAST_DELTA = Fraction(1, 10**6)
_GROWTH = 4  # the size grows by this share, as its cost rises steeply


class _Search:
    """Brackets at some sizes, each only as narrow as it takes to tell it from δ."""

    def __init__(self, question: Question, delta: Fraction, aim: Aim) -> None:
        self._question = question
        self._delta = delta
        self._aim = aim
        self.proofs: dict[int, Proof] = {}
        self.obstacle = ""  # what kept a size from being tried

    def is_too_few(self, examples: int) -> bool:
        proof = self._at(examples)
        return proof is not None and proof.lower > self._delta

    def is_not_enough(self, examples: int) -> bool:
        """Whether it was tried, and is not proved enough."""
        proof = self._at(examples)
        return proof is not None and proof.upper > self._delta

    def _at(self, examples: int) -> Proof | None:
        if examples not in self.proofs:
            if self._aim.deadline.left == 0:
                self.obstacle = "the time limit ran out"
                return None
            try:
                self.proofs[examples] = brackets.optimum(self._question, examples, self._aim)
            except LimitError as refusal:
                self.obstacle = str(refusal).partition("; ")[0]  # its cure would be fewer examples
                return None
        return self.proofs[examples]


def _first_false(holds: Callable[[int], bool], start: int) -> int:
    """The first size from `start` on at which a condition fails. Once false, it stays so."""
    last_true = start - 1
    size = start
    while holds(size):
        last_true = size
        size += 1 + (size - start) // _GROWTH
    while size - last_true > 1:
        middle = (last_true + size) // 2
        if holds(middle):
            last_true = middle
        else:
            size = middle
    return size


def find_complexity(
    task: Task, epsilon: Rational, delta: Rational, tolerance: Rational | None, deadline: Deadline
) -> PacComplexity:
    """The sample complexity, or its range where a bracket straddles δ or a limit comes first."""
    chance = probability(delta, "δ")
    if chance < _LEAST_DELTA:
        raise LimitError(f"δ must be at least {float(_LEAST_DELTA)}, since floats guide the search")
    question = ask(task, epsilon)._replace(delta=chance)
    require_size(question, 0)
    aim = Aim(read_tolerance(tolerance, _TOLERANCE), deadline, float(chance))
    search = _Search(question, chance, aim)
    _first_false(search.is_not_enough, _first_false(search.is_too_few, 0))

    too_few = [size for size, proof in search.proofs.items() if proof.lower > chance]
    enough = [size for size, proof in search.proofs.items() if proof.upper <= chance]
    deciding = [search.proofs[size] for size in sorted(too_few)[-1:] + sorted(enough)[:1]]
    results = [Minimax(question, each, is_narrow(each, aim.tolerance), None) for each in deciding]
    lower = max(too_few, default=-1) + 1
    upper = min(enough, default=None)
    reason = "" if lower == upper else search.obstacle or "the brackets between them hold δ"
    erm, plan = _promised(question, chance)
    return PacComplexity(question, lower, upper, MinimaxCurve(question, results), erm, plan, reason)


def _promised(question: Question, delta: Fraction) -> tuple[int | None, int | None]:
    """ERM's bound and the reduction's plan, where they apply."""
    task = question.task
    assert question.epsilon is not None
    erm = None
    plan = None
    with suppress(InputError):
        task.require_unit_loss("a bound")
        sizes = erm_sample_sizes(len(task.hypotheses), question.epsilon, delta)
        erm = sizes["agnostic" if task.agnostic else "realizable"]
        plan = Setup(task, None, None, None, None).plan(question.epsilon, delta, None).examples
    return erm, plan


@door
def pac_complexity(
    hypotheses: HypothesisClass,
    epsilon: Rational,
    delta: Rational,
    agnostic: bool = False,
    *,
    tolerance: Rational | None = None,
    loss: LossLike = "zero-one",
    time_limit: float | None = None,
) -> PacComplexity:
    """The fewest examples with which some learner is PAC on every distribution.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    epsilon : number
        The excess risk to reach.
    delta : number
        The chance of failing to.
    agnostic : bool, default False
        Whether any distribution may occur. Otherwise some hypothesis fits it.
    tolerance : number, default 0.002
        How narrow a bracket that still holds δ becomes, relative to its lower end.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    time_limit : float, optional
        In seconds. The range so far is returned.

    Returns
    -------
    PacComplexity
        Proved ends `lower` and `upper`, which as a rule meet, beside ERM's bound and the
        reduction's plan.

    Raises
    ------
    InputError
        If ε is not positive, or δ is not strictly between 0 and 1.
    LimitError
        If the domain is too large for any number of examples.

    Examples
    --------
    >>> import oig
    >>> oig.pac_complexity(oig.load("thresholds:3"), 0.2, 0.05)
    <PacComplexity: 12 examples>
    """
    task = Task(hypotheses, agnostic, loss)
    return find_complexity(task, epsilon, delta, tolerance, Deadline.after(time_limit))
