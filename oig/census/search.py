"""Conjecture search: a claim's smallest counterexample, or the class that maximises a value."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from oig.arguments import door
from oig.census.annealing import by_annealing
from oig.census.exhaustion import by_census
from oig.census.hunt import Hunt, Run
from oig.census.loss import read_loss, stored_loss
from oig.census.questions import QuestionLike, as_question
from oig.census.request import Request
from oig.census.results import Search
from oig.census.sat import by_sat
from oig.classes.losses import ZERO_ONE, LossLike
from oig.io.text import Source
from oig.labels import declared
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import InputError, option, refuse_given, unknown
from oig_solvers.support.limits import require

MAX_TOP = 1000

METHODS: dict[str, Callable[[Hunt, Request, Run], Search]] = {
    "census": by_census,
    "anneal": by_annealing,
    "sat": by_sat,
}


@door
def search(
    points: int,
    *,
    where: QuestionLike | None = None,
    claim: QuestionLike | None = None,
    maximize: QuestionLike | None = None,
    invariant: bool = False,
    labels: Iterable[object] | None = None,
    loss: LossLike = ZERO_ONE,
    within: str | None = None,
    method: str | None = None,
    symmetry: str | None = None,
    top: int | None = None,
    time_limit: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
) -> Search:
    """Visit the classes on that many points that satisfy `where`; test `claim`, or `maximize`.

    A census visits every non-empty class, once up to permuting points and each point's labels. A
    function or a measure of your own may tell such classes apart, so it runs on every labelled
    class, unless it is declared invariant. Where there are too many classes, annealing walks among
    them, on up to 12 points. It can refute a claim, but never proves one.

    Parameters
    ----------
    points : int
        The number of points.
    where : str or callable, optional
        Keep only the classes for which this is true: an expression over measures, such as
        `"vc == 2"`, or a function of a `HypothesisClass`. Expressions are evaluated exactly.
    claim : str or callable, optional
        Find a counterexample to this, with the fewest rows.
    maximize : str or callable, optional
        Find the class where this is largest, with the fewest rows among ties.
    invariant : bool, default False
        Whether the functions given here respect permuting the points, and each point's labels.
    labels : iterable, optional
        The label set. By default 0 and 1.
    loss : str, path, matrix or callable, default "zero-one"
        The loss of `rate(n)` and `agnostic_rate(n)`, as for `Loss.over`. Any other than 0-1 tells
        labels apart, so a census then visits every labelled class.
    within : str, optional
        Visit only one family of binary classes, on up to six points: `"ample"`, `"vc1"` for VC
        dimension at most 1, or `"size:S"` for at most S rows, where S is at most 8.
    method : {"census", "anneal", "sat"}, optional
        By default a census if one visits every class, or if `samples` or `within` is given, and
        else annealing. Annealing skips a class on which a question is undefined or past a limit.
        `"sat"` asks CP-SAT for one class, by expressions in `vc`, `size`, `min_degree` and
        `least_teaching`. That none exists is then only the solver's word.
    symmetry : {"cyclic"}, optional
        With `"sat"`: only classes that rotating the points leaves as they are.
    top : int, optional
        How many of the best examples the result lists, at most. By default 1.
    time_limit : float, optional
        Seconds. Annealing goes on until then; without it, it does a fixed amount of work, and its
        answer depends only on the seed. A census that has not ended by then is given up.
    samples : int, optional
        With more than two labels and too many classes, visit that many random ones. By default
        200, if the method is `"census"`.
    seed : int, optional
        For annealing, or for those classes. By default 0.
    checkpoint : path, optional
        A file to save progress in, and to resume from.
    scheduler : str, optional
        The address of a Dask scheduler to run on. By default, this machine's cores.

    Returns
    -------
    Search
        The counts, the verdict or the best value, and an example.

    Raises
    ------
    InputError
        If a question cannot be read, or has no value on some class of a census; if both `claim`
        and `maximize` are given; if an option has no effect; or if `checkpoint` comes with a
        function or a measure of your own.
    LimitError
        If there are too many points.
    Unfinished
        If the time runs out during a census, or before the solver has an answer.

    Examples
    --------
    >>> import oig
    >>> oig.search(3, where="vc == 1", maximize="density").best
    Fraction(3, 4)
    >>> oig.search(4, claim="density <= vc / 2").example
    ['0000', '0001', '0010']
    >>> oig.search(6, labels=[0, 1, 2], where="natarajan == 2", claim="density <= 1").verdict
    'fails'
    """
    if claim is not None and maximize is not None:
        raise InputError("give a claim or something to maximise, not both")
    if top == 0:
        raise InputError(f"{option('top')} must be at least 1")
    require(top or 1, MAX_TOP, "examples to list")
    deadline = Deadline.after(time_limit)
    asked = [where, claim, maximize]
    labels = (0, 1) if labels is None else declared(labels)
    matrix = read_loss(loss, labels, asked)
    questions = [None if each is None else as_question(each, invariant, matrix) for each in asked]
    given = [each for each in questions if each is not None]
    if checkpoint is not None:
        for question in given:
            question.require_resumable()

    is_invariant = all(question.is_invariant for question in given)
    request = Request.of(points, labels, is_invariant, samples, seed, within)
    chosen = _choose(method, request, samples, seed)
    if chosen != "sat":
        refuse_given(f"it goes with {option('method', 'sat')}", symmetry=symmetry)
    options = stored_loss(matrix)
    if top is not None:
        options.append(top)
    to_pass, to_refute, to_maximize = questions
    hunt = Hunt(to_pass, to_refute, to_maximize, top or 1)
    run = Run(asked, options, checkpoint, scheduler, deadline, symmetry)
    words = _in_words(where=where, claim=claim, maximize=maximize)
    if matrix is not None:
        words["loss"] = matrix.name
    return replace(METHODS[chosen](hunt, request, run), asked={"points": str(points), **words})


def _in_words(**questions: QuestionLike | None) -> dict[str, str]:
    """Those that were given, each as its expression or its function's name."""
    return {
        key: each if isinstance(each, str) else getattr(each, "__name__", "a function")
        for key, each in questions.items()
        if each is not None
    }


def _choose(method: str | None, request: Request, samples: int | None, seed: int | None) -> str:
    """The method's name. Options that it has no use for are refused."""
    if method is None:
        asks_for_census = samples is not None or request.within is not None
        method = "census" if asks_for_census or request.has_census else "anneal"
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method != "census":
        refuse_given("it is for a census", samples=samples, within=request.within)
    elif request.has_census:
        refuse_given("every class is visited", seed=seed)
    return method
