"""The learner's options in an arena, and its `Game` against any list of distributions.

A *play* is what a learner may output: a label or a list at one point, or a whole function. It has
to make one play of each *group*, which is a point or else the whole domain. So the game's edges are
the pairs of a training multiset and a group, and its options those of a multiset and a play.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from oig.classes.task import Task
from oig.games.arena import ONE, Arena, Output, total_of
from oig.learners.choices import ALL, choices
from oig.learners.mixtures import MixtureTable
from oig.learners.optimal import version_spaces
from oig.learners.proofs import FAILURE, Question
from oig.learners.tables import LookupTable
from oig.learners.view import ClassView
from oig_solvers.model.game import Costs, Game
from oig_solvers.support.arrays import Flags, Floats, Integers
from oig_solvers.support.limits import require

MAX_MINIMAX_OPTIONS = 400_000


class Plays(NamedTuple):
    picks: Flags  # [play, point, label]
    group: Integers  # rising
    allowed: Flags  # [training multiset, play]


class Board:
    """An arena's plays and options, and its `Game` against any list of distributions."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.plays = plays = _plays(arena)
        self.costs = arena.costs_of(plays.picks)
        self.train, self.play = np.nonzero(plays.allowed)  # of each option
        edge = self.train * len(plays.group) + plays.group[self.play]
        self.option_starts = np.flatnonzero(np.diff(edge, prepend=-1, append=-1))

    def matrix(self, distributions: Integers) -> tuple[Floats, Floats]:
        """The game in floats and in the arena's `unit`: [option, distribution], and each's base."""
        payoffs, besides, one = self.arena.payoffs(distributions, self.costs)
        by_play = (payoffs.T / one).astype(float)
        chances = self.arena.chances(distributions)
        return chances[self.train] * by_play[self.play], (besides / one).astype(float)

    def game(self, distributions: Integers) -> Game:
        """The same game exactly, with one vertex for each distribution."""
        arena = self.arena
        distributions = distributions // np.gcd.reduce(distributions, axis=None)
        payoffs, besides, one = arena.payoffs(distributions, self.costs)
        parts = []
        for vertex, distribution in enumerate(distributions):
            likelihood = np.zeros(len(arena.trains), object)
            possible, numerators = arena.likelihoods(distribution)
            likelihood[possible] = numerators
            pays = np.isin(self.train, possible) & (payoffs[vertex, self.play] != 0)
            options = np.flatnonzero(pays)
            amounts = likelihood[self.train[options]] * payoffs[vertex, self.play[options]]
            parts.append(Costs(np.full(len(options), vertex), options, amounts))
        certain = total_of(distributions) ** arena.examples
        return Game(
            option_starts=self.option_starts,
            base=besides.astype(object) * certain,
            costs=Costs(*map(np.concatenate, zip(*parts, strict=True))),
            unit=arena.unit / (one * certain),
        )

    def output(self, shares: Integers) -> Output:
        """The learner that gives each option this share of `ONE`."""
        masses = np.zeros(self.plays.allowed.shape, np.int64)
        masses[self.train, self.play] = shares
        return Output(self.costs, masses)

    def table(self, shares: Integers) -> LookupTable:
        """The same learner as a table."""
        arena = self.arena
        question = arena.question
        masses = self.output(shares).masses
        name = "minimax deterministic" if question.deterministic else "minimax"
        if question.among != ALL:
            name += f" {question.among}"
        chance = cache(lambda share: Fraction(share, ONE))
        if _is_pointwise(question):
            picks = self.plays.picks.astype(np.int64)
            by_train = np.tensordot(masses, picks, 1).tolist()  # [training multiset, point, label]
            laws = ([tuple(map(chance, law)) for law in by_point] for by_point in by_train)
            return LookupTable(
                arena.task, arena.examples + 1, dict(zip(arena.labelled, laws, strict=True)), name
            )

        functions = list(map(tuple, self.plays.picks.argmax(axis=2).tolist()))
        mixtures = {
            train: {
                each: chance(share) for each, share in zip(functions, row, strict=True) if share
            }
            for train, row in zip(arena.labelled, masses.tolist(), strict=True)
        }
        return MixtureTable(arena.task, arena.examples + 1, mixtures, name, question.among)


def _is_pointwise(question: Question) -> bool:
    """Whether only the law at each point matters, and may be any."""
    return question.among == ALL and question.objective != FAILURE


def _pointwise(task: Task, size: int) -> tuple[Flags, Integers]:
    """The picks and the groups of the plays that give that many labels at one point."""
    points = len(task.hypotheses.points)
    lists = np.array(list(combinations(range(task.k), size)))
    group, which = np.divmod(np.arange(points * len(lists)), len(lists))
    picks = np.zeros((len(group), points, task.k), bool)
    picks[np.arange(len(group))[:, None], group[:, None], lists[which]] = True
    return picks, group


def _plays(arena: Arena) -> Plays:
    """What a learner of the kind in question may do, less what is never better."""
    task = arena.task
    among = arena.question.among
    size = min(task.list_size, task.k)
    if _is_pointwise(arena.question):
        count = len(task.hypotheses.points) * math.comb(task.k, size)
        require(count * len(arena.trains), MAX_MINIMAX_OPTIONS, "options of the learner")
        picks, group = _pointwise(task, size)
        allowed = np.ones((len(arena.trains), len(picks)), bool)
    else:
        functions, allowed = choices(task, arena.counts, among)
        picks = functions[:, :, None] == np.arange(task.k)
        group = np.zeros(len(picks), np.int64)
    if among == ALL and size == 1 and not task.agnostic:
        is_needless = ~_worth_predicting(arena).reshape(len(allowed), -1)  # [multiset, atom]
        is_picked = picks.reshape(len(picks), -1)  # [play, atom]
        needless_picks = is_needless.astype(np.float32) @ is_picked.T
        allowed &= needless_picks == 0
    require(int(allowed.sum()), MAX_MINIMAX_OPTIONS, "options of the learner")
    return Plays(picks, group, allowed)


def _worth_predicting(arena: Arena) -> Flags:
    """[training multiset, point, label], in the realizable setting.

    Where the fitting hypotheses agree, their label is best. Under the 0-1 loss, one of their
    labels always is.
    """
    task = arena.task
    view = ClassView(Task(task.hypotheses))
    fitting = version_spaces(view, arena.counts)
    possible = view.votes(fitting, range(len(task.hypotheses.points)))
    count = possible.sum(axis=2)
    possible[:, :, 0] |= count == 0
    if task.loss is not None:
        possible[count > 1] = True
    return possible
