"""`verify`: the front door to the statements, on one class or on a census."""

from collections.abc import Iterable
from typing import Any

from oig.arguments import door
from oig.census.request import Request
from oig.census.sources import Tally
from oig.census.visit import visit
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import SampleLike, read_sample
from oig.exact import Rational, probability
from oig.io.text import Source
from oig.learners.named import LearnerLike, in_order, needs_every_labelling, require_resumable
from oig.measures.batch import Batch
from oig.pac.distributions import Distribution
from oig.theorems.judge import Judge
from oig.theorems.panel import Panel, VerifyPart
from oig.theorems.results import Verification
from oig.theorems.statements import STATEMENTS
from oig.theorems.study import Settings
from oig_solvers.support.errors import InputError, inapplicable, refuse_given, unknown


@door
def verify(
    statements: str | Iterable[str] | None = None,
    hypotheses: HypothesisClass | None = None,
    *,
    all_classes: int | None = None,
    sample: SampleLike = None,
    labels: Iterable[object] | None = None,
    within: str | None = None,
    samples: int | None = None,
    seed: int | None = None,
    checkpoint: Source | None = None,
    scheduler: str | None = None,
    learner: LearnerLike | None = None,
    order: str | None = None,
    distribution: Distribution | None = None,
    n: int | None = None,
    k: int | None = None,
    epsilon: Rational | None = None,
    delta: Rational | None = None,
    trials: int | None = None,
) -> Verification:
    """Check statements on one class, or on all classes on `all_classes` points.

    No float decides a verdict, and only a proof holds: a claim that survives a sample of classes
    or a simulation is unrefuted. The census is that of `search`. The options from `learner` on are
    for the statements about learners, and one that no chosen statement reads is refused.

    Parameters
    ----------
    statements : str or iterable of str, optional
        Names from `oig.statements()`. By default all that apply, except those known to be false
        there, and those that are slow on a large census.
    hypotheses : HypothesisClass, optional
        The one class to check.
    all_classes : int, optional
        In place of that, the number of points of a census.
    sample : list of points, mapping from points to copies, or str such as "x1,x2:3", optional
        For one class. By default, every point once.
    labels : iterable, optional
        The label set. By default the class's own, or 0 and 1 in a census.
    within : str, optional
        Visit only one family of binary classes, on up to six points: `"ample"`, `"vc1"` for VC
        dimension at most 1, or `"size:S"` for at most S rows, where S is at most 8.
    samples : int, optional
        The number of random classes, where a census cannot visit all. By default 200. Over three
        or more labels and more than nine possible rows, it asks for a sample in place of a census.
    seed : int, optional
        For those classes, and for simulations. By default 0.
    checkpoint : path, optional
        A file in which a census saves its progress, and from which it resumes.
    scheduler : str, optional
        The address of a Dask scheduler to run a census on. By default, this machine's cores.
    learner : Learner, callable or str, optional
        As in `score`. It is credited with the proven rate. By default, one that meets that rate.
    order : {"sorted", "random"}, optional
        How a function of your own gets its examples, if that matters to it.
    distribution : Distribution, optional
        For one class. By default a realizable or a noisy one, as each statement needs.
    n : int, optional
        The sample size. Each statement has its own default.
    k : int, optional
        The number of prefixes in the agnostic claims. By default 4,000.
    epsilon, delta : number, optional
        The accuracy and the confidence. By default 1/5 and 1/4.
    trials : int, optional
        The runs of a simulation. By default 30.

    Returns
    -------
    Verification
        A result for each statement, with both sides on its tightest instance or on a
        counterexample with the fewest rows.

    Raises
    ------
    InputError
        If a name is unknown; if a named statement does not apply, or none does; if an option has
        no effect; or if `checkpoint` comes with a statement or a learner of your own.
    LimitError
        If the census, or a named statement, is past a limit.

    Examples
    --------
    Lemma 19 is true with two labels, and false with three.

    >>> import oig
    >>> oig.verify("lemma19", all_classes=3)
    <Verification: 1 of 1 hold on 21 classes>
    >>> oig.verify("lemma19", all_classes=1, labels=[0, 1, 2])["lemma19"].counterexample
    ['0', '1']
    """
    names = _names(statements)
    by_name = bool(names)
    judges = [Judge(STATEMENTS[name]) for name in names or STATEMENTS]
    given = _given(
        learner=in_order(learner, order),
        distribution=distribution,
        n=n,
        k=k,
        epsilon=None if epsilon is None else probability(epsilon, "epsilon"),
        delta=None if delta is None else probability(delta, "delta"),
        trials=trials,
        seed=seed,
    )
    settings = Settings(**given)

    if hypotheses is not None and all_classes is None:
        refuse_given(
            "it goes with a census",
            within=within,
            samples=samples,
            checkpoint=checkpoint,
            scheduler=scheduler,
        )
        _require_read(given, judges)
        if labels is not None:
            hypotheses = hypotheses.with_labels(labels)
        batch = Batch.of(hypotheses, read_sample(hypotheses, sample))
        panel = Panel(judges, by_name, settings, census=None)
        return panel.merge([panel.examine(batch)], str(batch.universe.hypotheses))
    if hypotheses is not None or all_classes is None:
        raise InputError("give either one class, or a number of points for all classes")

    refuse_given("it goes with one class", sample=sample, distribution=distribution)
    # Without names, the panel skips what is not invariant.
    needs_labelled = by_name and not all(judge.is_invariant for judge in judges)
    up_to_symmetry = not (needs_labelled or needs_every_labelling(learner))
    request = Request.of(all_classes, labels, up_to_symmetry, samples, seed, within)
    census = request.census()
    read_by_census = set() if census.is_exhaustive else {"seed"}
    _require_read(given.keys() - read_by_census, judges)
    if checkpoint is not None:
        require_resumable(learner)
        if not all(judge.statement.is_built_in for judge in judges):
            raise InputError("a checkpoint cannot tell whether your statement has changed")

    panel = Panel(judges, by_name, settings, census)
    job = ["verify", names, request.job(), vars(settings)]
    parts = visit(census, panel.examine, VerifyPart, job, checkpoint, scheduler)
    return panel.merge(parts, census.coverage(Tally.total(part.visited for part in parts)))


def _names(statements: str | Iterable[str] | None) -> list[str]:
    """The distinct names that were asked for."""
    if statements is None:
        return []
    names = [statements] if isinstance(statements, str) else list(dict.fromkeys(statements))
    for name in names:
        if name not in STATEMENTS:
            raise unknown("statement", name, STATEMENTS)
    return names


def _given(**options: object) -> dict[str, Any]:
    """The options that are not None, to be passed on as keywords."""
    return {name: value for name, value in options.items() if value is not None}


def _require_read(options: Iterable[str], judges: list[Judge]) -> None:
    chosen = [judge.statement for judge in judges]
    for name in sorted(options):
        if not any(name in each.reads for each in chosen):
            names = " or ".join(each.name for each in chosen)
            raise inapplicable(name, f"it has no effect on {names}")
