"""Proved bounds at one number of examples: on the optimum, or on one learner's worst case."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from oig.games.arena import ONE, Arena, Output, total_of
from oig.games.board import Board
from oig.games.cover import Cover
from oig.games.rounds import Aim, Rounds, Solver
from oig.graphs.multisets import Examples
from oig.learners.base import Learner, examples_of
from oig.learners.choices import ALL, MAX_FUNCTIONS
from oig.learners.mixtures import Mixture, MixtureTable
from oig.learners.proofs import FAILURE, Proof, Question
from oig.learners.tables import LookupTable
from oig_solvers.support.arrays import Integers, Objects
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track

SURE_SECONDS = 60.0  # for a deterministic learner, unless a time limit is given
_CLAIM_DIGITS = 10**9


def optimum(question: Question, examples: int, aim: Aim, solve: Solver | None = None) -> Proof:
    """The best learner of the kind in question, and the least favourable prior."""
    from oig.games.interior import near_optimum  # late, as it imports SciPy

    arena = Arena(question, examples)
    board = Board(arena)
    rounds = Rounds(board, aim)
    # numpy and SciPy each bring a BLAS, whose waiting threads take the cores from the other's.
    with threadpool_limits(1, "blas"):
        attained, bound = rounds.run(solve or near_optimum, aim.deadline)
    prior = rounds.prior()
    lower = board.game(prior.distributions).lower_bound(prior.weights)

    claimed = None
    if question.deterministic:  # the randomized search has left it a good list of distributions
        from oig.games.deterministic import near_sure_optimum  # late, as above

        deadline = Deadline.after(SURE_SECONDS) if aim.deadline == NEVER else aim.deadline
        attained, sure_bound = rounds.run(near_sure_optimum, deadline, bound)
        if sure_bound > bound:
            word = Fraction(math.floor(sure_bound * _CLAIM_DIGITS), _CLAIM_DIGITS)
            claimed = min(word, Fraction(attained.cover.upper, ONE)) * arena.unit
    proof = _proof(arena, lower, board.table(attained.shares), attained.cover)
    weighted = zip(prior.weights.tolist(), prior.distributions, strict=True)
    return proof._replace(
        prior=[(weight, _as_examples(arena, each)) for weight, each in weighted],
        claimed=claimed if claimed is not None and claimed > lower else None,
    )


def worst_case(question: Question, examples: int, aim: Aim, learner: Learner) -> Proof:
    """One learner's worst case, and a distribution that nearly attains it."""
    arena = Arena(question, examples)
    tabulate = _mixtures if question.objective == FAILURE else _laws
    table, costs, masses = tabulate(arena, learner)
    output = Output(costs, np.vectorize(math.ceil, [object])(masses * ONE))
    found = Cover(arena, output, lambda highest: ONE * aim.goal(highest / ONE), aim.deadline)
    corners, _ = found.worst_corners()
    lower = _value_on(arena, corners[0], costs, masses)
    prior = [(1, _as_examples(arena, corners[0]))]
    return _proof(arena, lower, table, found)._replace(prior=prior)


def _value_on(arena: Arena, distribution: Integers, costs: Integers, masses: Objects) -> Fraction:
    """The exact expected payoff of a learner that outputs each row of `costs` with these masses."""
    counts = distribution // np.gcd.reduce(distribution)
    (payoffs,), (besides,), one = arena.payoffs(counts[None], costs)
    possible, likelihoods = arena.likelihoods(counts)
    by_train = masses[possible] @ payoffs.astype(object)
    expected = Fraction(likelihoods @ by_train) / total_of(counts) ** arena.examples
    payoff: Fraction = (expected + int(besides)) * arena.unit / one
    return payoff


def _laws(arena: Arena, learner: Learner) -> tuple[LookupTable, Integers, Objects]:
    """A learner's table, and an exact `Output` whose masses are its expected loss on each atom."""
    task = arena.task
    points = range(len(task.hypotheses.points))
    trains = track(arena.labelled, "tabulating", len(arena.trains))
    laws = {train: [learner.law(train, x) for x in points] for train in trains}
    table = LookupTable(task, arena.examples + 1, laws, learner.title)
    paid = task.payments(np.array(list(laws.values()), object))
    return table, np.eye(arena.atoms, dtype=np.int64), paid.reshape(len(laws), -1).astype(object)


def _mixtures(arena: Arena, learner: Learner) -> tuple[LookupTable, Integers, Objects]:
    """A learner's table of whole functions, and its exact `Output`."""
    task = arena.task
    trains = track(arena.labelled, "tabulating", len(arena.trains))
    mixtures = {train: _mixture(learner, train) for train in trains}
    table = MixtureTable(task, arena.examples + 1, mixtures, learner.title, ALL)
    functions = sorted({function for mixture in mixtures.values() for function in mixture})
    require(len(functions), MAX_FUNCTIONS, "functions that the learner draws")
    masses = [[mixture.get(each, 0) for each in functions] for mixture in mixtures.values()]
    picks = np.array(functions)[:, :, None] == np.arange(task.k)
    return table, arena.costs_of(picks), np.array(masses, object)


def _mixture(learner: Learner, train: Examples) -> Mixture:
    mixture: Mixture = defaultdict(Fraction)
    for chance, laws in learner.predictor_law(train):
        supports = [[label for label, each in enumerate(law) if each] for law in laws]
        require(math.prod(map(len, supports)), MAX_FUNCTIONS, "functions that the learner draws")
        for function in product(*supports):
            chances = (law[label] for law, label in zip(laws, function, strict=True))
            mixture[function] += math.prod(chances, start=chance)
    return {function: chance for function, chance in mixture.items() if chance}


def _proof(arena: Arena, lower: Fraction, table: LookupTable, found: Cover) -> Proof:
    """With no prior yet."""
    rows = arena.task.hypotheses.table
    compared = (
        None if root.hypothesis is None else rows[root.hypothesis].tolist() for root in arena.roots
    )
    upper = Fraction(found.upper, ONE) * arena.unit
    return Proof(lower, upper, table, [], list(zip(compared, found.trees(), strict=True)))


def _as_examples(arena: Arena, distribution: Integers) -> Examples:
    """Its counts, in lowest terms."""
    counts = distribution // np.gcd.reduce(distribution)
    return examples_of(counts.reshape(-1, arena.task.k))
