"""`minimax` and `minimax_curve`: the worst case over all distributions, size by size."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction

from oig.arguments import door
from oig.classes.hypotheses import HypothesisClass
from oig.classes.losses import LossLike
from oig.classes.task import Task
from oig.exact import Rational, number
from oig.games import brackets
from oig.games.arena import Arena, require_size
from oig.games.board import Board
from oig.games.results import Minimax, MinimaxCurve
from oig.games.rounds import Aim
from oig.graphs.rates import listed_sizes
from oig.learners.choices import ALL, require_among
from oig.learners.named import LearnerLike, as_learner, in_order
from oig.learners.proofs import FAILURE, GIVEN, RISK, Proof, Question
from oig.learners.rates import rate_finder
from oig.learners.restricted import Games
from oig_solvers.support.deadline import Deadline, within
from oig_solvers.support.errors import InputError, LimitError, Unfinished, inapplicable, option

TOLERANCES = {RISK: Fraction(1, 1000), FAILURE: Fraction(1, 50)}
_FINEST_TOLERANCE = Fraction(1, 10**6)
_BESIDE_SECONDS = 1.0  # that the transductive optimum gets even once the time is up


def ask(
    task: Task,
    epsilon: Rational | None,
    among: str = ALL,
    deterministic: bool = False,
    is_given: bool = False,
) -> Question:
    """The question that these options put, unless they do not go together."""
    require_among(task, among)
    if is_given and (among != ALL or deterministic):
        name = "deterministic" if deterministic else "among"
        raise inapplicable(name, "a given learner is not chosen among others")
    if epsilon is None:
        return Question(task, RISK, GIVEN if is_given else among, deterministic)
    allowed = number(epsilon, "ε")
    if allowed <= 0:
        raise InputError("ε must be positive")
    if task.list_size > 1:
        raise inapplicable("list_size", "the chance of failing is for learners that give one label")
    return Question(task, FAILURE, GIVEN if is_given else among, deterministic, allowed)


def read_tolerance(tolerance: Rational | None, default: Fraction) -> float:
    wanted = default if tolerance is None else number(tolerance, "the tolerance")
    if not _FINEST_TOLERANCE <= wanted <= 1:
        raise InputError(f"{option('tolerance')} is a share of the lower bound, from 1e-6 to 1")
    return float(wanted)


def is_narrow(proof: Proof, tolerance: float) -> bool:
    """Whether the bounds are within the tolerance, if need be on a solver's word."""
    lower = proof.lower if proof.claimed is None else proof.claimed
    return proof.upper - lower <= tolerance * abs(lower)


def find_curve(
    question: Question,
    sizes: Iterable[int],
    learner: LearnerLike | None,
    tolerance: Rational | None,
    deadline: Deadline,
    on_result: Callable[[Minimax], object] | None = None,
) -> MinimaxCurve:
    """At the deadline the size at hand gets the bracket so far, and later ones are left out."""
    aim = Aim(read_tolerance(tolerance, TOLERANCES[question.objective]), deadline)
    wanted = listed_sizes(sizes)
    require_size(question, max(wanted, default=0))
    if learner is None and len(wanted) > 1:
        Board(Arena(question, max(wanted)))  # which refuses too many options
    given = None if learner is None else as_learner(question.task, learner)
    beside = None if given is not None else _transductive_optima(question, deadline)

    results: list[Minimax] = []
    for examples in wanted:
        if results and deadline.left == 0:
            break
        if given is None:
            assert beside is not None
            transductive = beside(examples + 1)
            proof = brackets.optimum(question, examples, aim)
        else:
            try:
                with within(deadline):
                    proof = brackets.worst_case(question, examples, aim, given)
            except Unfinished:
                if not results:
                    raise
                break
            transductive = proof.learner.error
        narrow = is_narrow(proof, aim.tolerance)
        results.append(Minimax(question, proof, narrow, transductive))
        if on_result is not None:
            on_result(results[-1])
    return MinimaxCurve(question, results)


def _transductive_optima(
    question: Question, deadline: Deadline
) -> Callable[[int], Fraction | None]:
    """The best leave-one-out error of the same kind of learner, where that is proved in time."""
    task = question.task
    if task.agnostic and question.deterministic and question.among == ALL:
        return lambda n: None
    finder = rate_finder(Games(task, question.among, question.deterministic))

    def at(n: int) -> Fraction | None:
        # It may take half of the time that is left, so that the bracket still gets some.
        seconds = max(deadline.left / 2, _BESIDE_SECONDS)
        if question.deterministic:
            seconds = min(seconds, brackets.SURE_SECONDS)
        with suppress(LimitError, Unfinished), within(Deadline.after(seconds)):
            rate = finder.over([n])[0]
            return None if rate.status == "claimed" else rate.value
        return None

    return at


@door
def minimax(
    hypotheses: HypothesisClass,
    examples: int,
    agnostic: bool = False,
    *,
    epsilon: Rational | None = None,
    learner: LearnerLike | None = None,
    order: str | None = None,
    among: str = ALL,
    deterministic: bool = False,
    tolerance: Rational | None = None,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> Minimax:
    """The least worst-case expected excess risk over all distributions, as a proved bracket.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    examples : int
        The training examples, which are drawn independently.
    agnostic : bool, default False
        Whether any distribution may occur. Otherwise some hypothesis fits it.
    epsilon : number, optional
        With it, the objective is the chance of an excess risk above ε.
    learner : Learner, function or str, optional
        With it, the answer is this learner's worst case, and not the optimum.
    order : {"sorted", "random"}, optional
        As for `learner_from`.
    among : {"all", "proper", "erm"}, default "all"
        Whether the learner has to output a hypothesis, or one of least training loss.
    deterministic : bool, default False
        Whether it may use no randomness. The lower bound is then partly a solver's word.
    tolerance : number, optional
        The bracket's width relative to its lower end: by default 0.001, or with ε 0.02.
    loss : str, path, matrix or function, default "zero-one"
        As for `Loss.over`.
    list_size : int, default 1
        The labels in one prediction.
    time_limit : float, optional
        In seconds. The bracket so far is returned, and `is_narrow` is false.

    Returns
    -------
    Minimax
        `lower` and `upper`, the `learner`, the least favourable `prior`, and the `transductive`
        optimum beside them.

    Raises
    ------
    InputError
        If the options do not go together, or the learner has no exact law.
    LimitError
        If there are too many training sets.
    Unfinished
        If the time runs out before your learner has been tabulated.

    Examples
    --------
    The transductive optimum is an upper bound, and here nearly twice the truth:

    >>> import oig
    >>> found = oig.minimax(oig.load("thresholds:3"), 3)
    >>> round(float(found.upper), 3), found.transductive
    (0.083, Fraction(1, 6))
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    question = ask(task, epsilon, among, deterministic, learner is not None)
    deadline = Deadline.after(time_limit)
    return find_curve(question, [examples], in_order(learner, order), tolerance, deadline)[0]


@door
def minimax_curve(
    hypotheses: HypothesisClass,
    sizes: Iterable[int],
    agnostic: bool = False,
    *,
    epsilon: Rational | None = None,
    learner: LearnerLike | None = None,
    order: str | None = None,
    among: str = ALL,
    deterministic: bool = False,
    tolerance: Rational | None = None,
    loss: LossLike = "zero-one",
    list_size: int = 1,
    time_limit: float | None = None,
) -> MinimaxCurve:
    """`minimax` at several numbers of examples.

    Parameters
    ----------
    hypotheses : HypothesisClass
        The class.
    sizes : iterable of int
        The numbers of training examples.
    agnostic, deterministic : bool, default False
        As for `minimax`.
    epsilon, tolerance : number, optional
        As for `minimax`.
    learner, order, among, loss, list_size : optional
        As for `minimax`.
    time_limit : float, optional
        In seconds, for all sizes together. The curve then ends with the size at hand.

    Returns
    -------
    MinimaxCurve
        One `Minimax` a size, in the order given. `plot_minimax` draws them.

    Raises
    ------
    InputError
        If the options do not go together, or the learner has no exact law.
    LimitError
        If there are too many training sets at the largest size.

    Examples
    --------
    >>> import oig
    >>> curve = oig.minimax_curve(oig.load("thresholds:2"), range(1, 3))
    >>> [round(float(each.ratio), 1) for each in curve]
    [2.0, 1.8]
    """
    task = Task(hypotheses, agnostic, loss, list_size)
    question = ask(task, epsilon, among, deterministic, learner is not None)
    deadline = Deadline.after(time_limit)
    return find_curve(question, sizes, in_order(learner, order), tolerance, deadline)
