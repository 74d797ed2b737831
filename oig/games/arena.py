"""The game between a learner with m examples and an adversary who picks their distribution.

An *atom* is an example (point, label), numbered point × k + label. A distribution is a row of whole
numbers, one an atom, that add up to `TOTAL`, or for exact sums to a smaller total that all share.
"""

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig.games.bernstein import lattice
from oig.graphs.multisets import Examples, count_multisets
from oig.learners.base import examples_of
from oig.learners.proofs import FAILURE, Question
from oig.pac.chance import monomials, orders
from oig_solvers.support.arrays import (
    Flags,
    Floats,
    Integers,
    Objects,
    number_columns,
    offsets,
    widen,
)
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require

TOTAL = 1 << 40
ONE = 10**9 << 10  # the share that stands for probability 1, and for a payoff of one unit
MAX_MINIMAX_EXAMPLES = 1999  # so that a table's n can be scored
MAX_COEFFICIENTS = 200_000  # over all roots
MAX_CORNERS = 64
_LOG_OF_ZERO = -1e6  # far enough below any logarithm of a probability, and safe to multiply by 0


class Root(NamedTuple):
    """A simplex of distributions, and the hypothesis that a learner is compared with on it."""

    hypothesis: int | None  # None for the best one on each distribution
    atoms: Integers  # its corners
    trains: Integers  # the training multiset at each row of the lattice of degree m


class Output(NamedTuple):
    """A learner, as far as its payoff goes: it outputs each row of `costs` with some mass."""

    costs: Integers  # [play, atom], in the task's units
    masses: Integers  # [training multiset, play], over `ONE`


class Arena:
    """One question at one number of examples."""

    def __init__(self, question: Question, examples: int) -> None:
        require_size(question, examples)
        self.question = question
        self.task = task = question.task
        self.examples = examples
        self.degree = examples if question.objective == FAILURE else examples + 1  # of the payoff
        self.atoms = len(task.hypotheses.points) * task.k
        self.largest_cost = max(1, int(task.costs.max()))
        # The payoff that floats call 1.
        self.unit = Fraction(1) if question.objective == FAILURE else self.largest_cost * task.unit
        self.hypothesis_costs = task.costs[task.hypotheses.table].reshape(-1, self.atoms)

        simplices = _simplices(question)
        blocks = [self._spread(atoms) for _, atoms in simplices]
        stacked = np.concatenate(blocks)
        distinct, number = number_columns(stacked.T)
        self.trains = stacked[distinct]  # [training multiset, atom]
        numbers = np.split(number, offsets(np.array([len(block) for block in blocks]))[1:-1])
        self.roots = [
            Root(*simplex, each) for simplex, each in zip(simplices, numbers, strict=True)
        ]

    def _spread(self, atoms: Integers) -> Integers:
        """The training multisets on these atoms, in the lattice's order."""
        draws = lattice(len(atoms), self.examples).draws
        counts = np.zeros((len(draws), self.atoms), np.int16)
        counts[:, atoms] = draws
        return counts

    @property
    def counts(self) -> Integers:
        """[training multiset, point, label]."""
        return self.trains.reshape(len(self.trains), -1, self.task.k).astype(np.int64)

    @cached_property
    def labelled(self) -> list[Examples]:
        """The training multisets, as a learner takes them."""
        return [examples_of(counts) for counts in self.counts]

    def costs_of(self, picks: Flags) -> Integers:
        """[play, atom]: what each pays, in the task's units. It pays nothing where it is silent."""
        paid = self.task.payments(picks.astype(np.int64)) * picks.any(axis=2, keepdims=True)
        return paid.reshape(len(picks), self.atoms)

    def risks(self, distributions: Integers, costs: Integers) -> Integers:
        """[..., row of `costs`], in the task's units and times the distributions' total."""
        bound = TOTAL * self.largest_cost
        return np.asarray(widen(distributions, bound) @ widen(costs, bound).T)

    def best_risks(self, distributions: Integers) -> Integers:
        return np.asarray(self.risks(distributions, self.hypothesis_costs).min(axis=-1))

    def excesses(self, distributions: Integers, costs: Integers) -> Integers:
        """[..., function], in the same units as the risks."""
        return self.risks(distributions, costs) - self.best_risks(distributions)[..., None]

    def fails(self, distributions: Integers, costs: Integers) -> Flags:
        """[..., function]: whether its excess risk is above ε."""
        assert self.question.epsilon is not None
        allowed = math.floor(self.question.epsilon / self.task.unit * total_of(distributions))
        excess = self.excesses(distributions, costs)
        return np.asarray(excess > min(allowed, TOTAL * self.largest_cost), bool)

    def payoffs(self, distributions: Integers, costs: Integers) -> tuple[Integers, Integers, int]:
        """What each distribution gets from each play, and besides; and the value of one `unit`."""
        if self.question.objective == FAILURE:
            fails = self.fails(distributions, costs).astype(np.int64)
            return fails, np.zeros(len(distributions), np.int64), 1
        besides = -self.best_risks(distributions)
        return (
            self.risks(distributions, costs),
            besides,
            total_of(distributions) * self.largest_cost,
        )

    def chances(self, distributions: Integers) -> Floats:
        """[training multiset, distribution], in floats."""
        shares = distributions / TOTAL
        logs = np.log(shares, where=shares > 0, out=np.full(shares.shape, _LOG_OF_ZERO))
        return np.asarray(np.exp(self.trains @ logs.T + self._log_orders[:, None]))

    def likelihoods(self, distribution: Integers) -> tuple[Integers, Objects]:
        """The training multisets that it can draw, and their chances times its total to the m."""
        possible = np.flatnonzero(~self.trains[:, distribution == 0].any(axis=1))
        one_order = monomials(distribution, self.trains[possible], self.examples)
        return possible, self._orders[possible] * one_order

    @cached_property
    def _orders(self) -> Objects:
        return orders(self.trains, self.examples)

    @cached_property
    def _log_orders(self) -> Floats:
        return np.array([math.log(count) for count in self._orders.tolist()])


def total_of(distributions: Integers) -> int:
    """What each of them adds up to."""
    return int(distributions.reshape(-1, distributions.shape[-1])[0].sum())


def require_size(question: Question, examples: int) -> None:
    """Refuse a game that is too large, before any of it is built."""
    require(examples, MAX_MINIMAX_EXAMPLES, "examples in a minimax game")
    corners = [len(atoms) for _, atoms in _simplices(question)]
    require(max(corners), MAX_CORNERS, "possible examples in a distribution", "take fewer points")
    coefficients = sum(count_multisets(count, examples + 1) for count in corners)
    cure = "take fewer examples or points"
    require(coefficients, MAX_COEFFICIENTS, "labelled samples, counted for each hypothesis,", cure)


def _simplices(question: Question) -> list[tuple[int | None, Integers]]:
    """Each root's hypothesis and atoms. Together they cover all distributions of the setting."""
    task = question.task
    table = task.hypotheses.table
    if task.agnostic:
        every = np.arange(table.shape[1] * task.k)
        compared = [None] if question.objective == FAILURE else range(len(table))
        return [(hypothesis, every) for hypothesis in compared]
    atoms = np.arange(table.shape[1]) * task.k + table
    fitted: list[tuple[int | None, Integers]] = [
        (hypothesis, atoms[hypothesis, row >= 0])
        for hypothesis, row in enumerate(table)
        if (row >= 0).any()
    ]
    if not fitted:
        raise InputError("no hypothesis is defined anywhere")
    return fitted
