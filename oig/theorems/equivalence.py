"""The two directions between the transductive optimum and the PAC one, at one size."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from oig.classes.task import Task
from oig.games import brackets
from oig.games.arena import Arena
from oig.games.board import Board
from oig.games.rounds import Aim
from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import orient
from oig.graphs.rates import Rate, RateSearch
from oig.learners.choices import ALL
from oig.learners.optimal import optimal
from oig.learners.proofs import RISK, Proof, Question
from oig.learners.scoring import worst_case
from oig.learners.wrappers import Resampled
from oig.theorems.comparisons import Comparison
from oig.theorems.statements import statement
from oig.theorems.study import Study
from oig_solvers.support import deadline
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require

MAX_VERIFIED_CORNERS = 8  # possible examples in a distribution
_DEFAULT_SIZE = 2
_BY_BRACKET = "a minimax bracket; the sides have a proved bound in place of each risk"
# Any bracket will do, and a narrow one only shows in the figures.
_TOLERANCE = 0.05
_ROUNDS = 2


def _minimax(task: Task, examples: int) -> Proof:
    corners = len(task.hypotheses.points) * (task.k if task.agnostic else 1)
    require(corners, MAX_VERIFIED_CORNERS, "possible examples in a distribution")
    aim = Aim(_TOLERANCE, deadline.current(), most_rounds=_ROUNDS)
    return brackets.optimum(Question(task, RISK, ALL), examples, aim)


@statement("expected-below-transductive", reads=("n",), most_classes=30)
def expected_below_transductive(realizable: Study, noisy: Study) -> list[Comparison]:
    """The least worst-case expected excess risk from n - 1 examples is at most ε(n)."""
    comparisons = [_below_transductive(realizable)]
    with suppress(LimitError):  # the agnostic game is far larger; each claim names its setting
        comparisons.append(_below_transductive(noisy))
    return comparisons


def _below_transductive(study: Study) -> Comparison:
    task = study.task
    n = study.settings.n or _DEFAULT_SIZE
    proof = _minimax(task, n - 1)
    error = RateSearch(task).at(n).value
    left = proof.upper
    method = _BY_BRACKET
    if proof.lower > error:
        left = proof.lower
    elif proof.upper > error:  # as at a tie, which no bracket can settle
        left = worst_case(task, optimal(task), n).error
        method = (
            "the optimal learner's Bernstein coefficients, which give an upper bound in R's place"
        )
    return Comparison(f"{task}: R(n - 1) ≤ ε(n)", left, "≤", error, note=f"n = {n}", method=method)


@statement("transductive-below-pac", reads=("n",), most_classes=30)
def transductive_below_pac(realizable: Study) -> list[Comparison]:
    """Realizable: ε(n) ≤ R(n - 1) / (1 - 1/n)^(n - 1), and resampling attains that."""
    task = realizable.task
    n = realizable.settings.n or _DEFAULT_SIZE
    missed = (1 - Fraction(1, n)) ** (n - 1)  # the chance that n - 1 draws miss a slot
    proof = _minimax(task, n - 1)
    rate = RateSearch(task).at(n)
    lower = max(proof.lower, _on_the_worst_sample(task, rate))
    wrapped = worst_case(task, Resampled(proof.learner, n - 1), n).error

    def at_most(claim: str, left: Fraction, right: Fraction) -> Comparison:
        return Comparison(claim, left, "≤", right, note=f"n = {n}", method=_BY_BRACKET)

    return [
        at_most("ε(n) ≤ R(n - 1) / (1 - 1/n)^(n - 1)", rate.value, lower / missed),
        at_most("resampled error ≤ its risk / (1 - 1/n)^(n - 1)", wrapped, proof.upper / missed),
    ]


def _on_the_worst_sample(task: Task, rate: Rate) -> Fraction:
    """The Bayes risk if the witness picks a labelling, and examples are uniform on its slots."""
    witness = orient(OneInclusionGraph(task, rate.copies), fractional=True).witness
    assert witness is not None
    hypotheses = task.hypotheses
    slots = [hypotheses.point(name) for name in rate.sample]
    counts = np.zeros((len(witness), len(hypotheses.points), task.k), np.int64)
    for table, labelling in zip(counts, witness, strict=True):
        assert isinstance(labelling, tuple)
        np.add.at(table, (slots, [hypotheses.label(label) for label in labelling]), 1)
    board = Board(Arena(Question(task, RISK, ALL), rate.n - 1))
    weights = np.array(list(witness.values()), object)
    return board.game(counts.reshape(len(counts), -1)).lower_bound(weights)
