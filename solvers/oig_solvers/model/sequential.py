"""Both bounds of a grid, in exact passes from its last states to its first.

The upper bound is the load of the best learner that looks only at the slots read before its own.
The lower bound is the density of a product of sets of labels. On the cube they meet: that learner
is Cover's predictor, and the product is the whole cube.

A state's *value* is what is still to be paid from it, less the credit still to come. A branch's
*outcome* is the value of the state that it leads to, less its drop.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oig_solvers.model.evidence import NO_EDGE, Edge, Orientation, Oriented, edges_as_html
from oig_solvers.model.grid import Grid
from oig_solvers.model.names import Product, read_word
from oig_solvers.model.states import States, Step
from oig_solvers.support.arrays import Flags, Floats, Integers, binomials, magnitude, widen
from oig_solvers.support.errors import InputError, InvalidEvidence
from oig_solvers.support.limits import require
from oig_solvers.support.progress import track
from oig_solvers.support.text import counted, html_table

MAX_EDGES_FROM_STATES = 200_000  # that are written out one by one
_SHOWN_UP_TO = 64  # slots
_KEPT_EVERY = 16  # steps; the values between are computed again when an edge needs them


class Values(NamedTuple):
    """Those of the states between two steps, as `numerators / denominator`."""

    numerators: Integers
    denominator: int

    @property
    def only(self) -> Fraction:
        """The value of the one first state."""
        return Fraction(int(self.numerators.item()), self.denominator)


_AT_THE_END = Values(np.zeros(1, np.int64), 1)


def totals_of_the_best[A: (Integers, Floats)](outcomes: A, one: int, list_size: int) -> A:
    """Row r - 1 is r times the density of the r labels with the largest outcomes.

    outcomes : (labels, states), in units of 1 / `one`
    """
    totals = np.sort(outcomes, axis=0)[::-1].cumsum(axis=0)
    for size in range(list_size + 1, len(outcomes) + 1):
        totals[size - 1] += (size - list_size) * one
    return totals


def density(states: States, subsets: Flags) -> Fraction:
    """That of the labellings whose label in each slot is among its `subsets[slot, label]`."""
    grid = states.grid
    if subsets.shape != (grid.n, grid.k) or subsets.dtype != bool or not subsets.any(axis=1).all():
        raise InvalidEvidence("a product needs some labels for each slot")
    if grid.is_cube and not subsets.all():
        raise InvalidEvidence("on the cube the witness is the whole")

    values = _AT_THE_END
    for step in track(reversed(states.steps), "the lower bound", len(states.steps)):
        size = len(step.slots)
        weights = binomials(size) if size > 1 else subsets[states.slots[step.slots[0]]].tolist()
        values = _mean(_outcomes(step, values, grid), weights, values.denominator)
    sizes, slots = np.unique(subsets.sum(axis=1), return_counts=True)
    edges_a_vertex = sum(
        Fraction(count * max(size - grid.list_size, 0), size)
        for size, count in zip(sizes.tolist(), slots.tolist(), strict=True)
    )
    return edges_a_vertex + values.only


@dataclass(frozen=True, eq=False, repr=False)
class Sequential:
    """The best orientation in which an edge looks only at the slots read before its own."""

    states: States

    @property
    def problem(self) -> Grid:
        return self.states.grid

    def largest_load(self) -> Fraction:
        """Raises `InvalidEvidence` if a probability is outside [0, 1]."""
        return self._largest_load

    def lower_bound(self, subsets: Flags) -> Fraction:
        """The `density` of a product, on the same states."""
        grid = self.problem
        if grid.is_cube and np.array_equal(subsets, np.ones((grid.n, 2), bool)):
            return self._largest_load  # which was computed as the mean over the whole cube
        return density(self.states, subsets)

    @cached_property
    def _largest_load(self) -> Fraction:
        values = _AT_THE_END
        for step in track(reversed(self.states.steps), "the upper bound", len(self.states.steps)):
            values = self._before(step, values)
        # On the cube the values leave out the 1/2 that every slot pays.
        return values.only + (Fraction(self.problem.n, 2) if self.problem.is_cube else 0)

    def _before(self, step: Step, values: Values) -> Values:
        """The values before a step, from those after it."""
        grid = self.problem
        one = values.denominator
        outcomes = _outcomes(step, values, grid)
        if grid.is_cube:
            return _mean(_at_most_one_apart(outcomes, one), binomials(len(step.slots)), one)
        return _least_worst(np.array(list(outcomes)), one, grid.list_size)

    def edge(self, first: object, second: object) -> Edge:
        """The edge that joins two labellings, which differ in one slot."""
        grid = self.problem
        word = np.array(read_word(first, grid.names.labels, grid.n))
        differences = np.flatnonzero(word != read_word(second, grid.names.labels, grid.n))
        if len(differences) != 1:
            raise InputError(NO_EDGE)
        return self._edge(word, int(differences[0]))

    def _edge(self, word: Integers, slot: int) -> Edge:
        labels = self.problem.names.labels
        named = [labels[code] for code in word.tolist()]
        members = tuple((*named[:slot], label, *named[slot + 1 :]) for label in labels)
        chances = zip(members, self._chances(word, slot), strict=True)
        return Edge(members, {member: chance for member, chance in chances if chance})

    def _chances(self, word: Integers, slot: int) -> list[Fraction]:
        """Each label's chance to be predicted in one slot. What the word has there is ignored."""
        states = self.states
        read = word[states.slots] ^ states.flipped
        place = int(np.flatnonzero(states.slots == slot)[0])
        state = 0
        index = 0
        while place not in (step := states.steps[index]).slots:
            state = step.after[read[step.slots].sum(), state]
            index += 1
        values = self._values_after(index)
        from_state = Step(step.slots, step.after[:, [state]], step.drop[:, [state]])
        by_branch = list(_outcomes(from_state, values, self.problem))

        # Within a run of copies, a label's outcome is a mean over the copies after it.
        ones = int(read[step.slots.start : place].sum())
        later = step.slots.stop - place - 1
        by_label = [
            _mean(by_branch[ones + label :], binomials(later), values.denominator).only
            for label in range(self.problem.k)
        ]
        chances = _levelling(by_label, self.problem.list_size)
        return chances[::-1] if states.flipped[place] else chances

    def _values_after(self, index: int) -> Values:
        """The values after one step, from the nearest that are kept."""
        steps = self.states.steps
        start = min(later for later in self._kept if later >= index)
        values = self._kept[start]
        for later in range(start, index, -1):
            values = self._before(steps[later], values)
            if (later - 1) % _KEPT_EVERY == 0 or len(steps) <= _KEPT_EVERY:
                self._kept[later - 1] = values
        return values

    @cached_property
    def _kept(self) -> dict[int, Values]:
        return {len(self.states.steps) - 1: _AT_THE_END}

    def explicit(self) -> Oriented:
        grid = self.problem
        cure = "ask for one edge at a time, or write a certificate"
        require(grid.edges, MAX_EDGES_FROM_STATES, "edges to write out", cure)
        chances = [edge.heads.get(member, Fraction()) for edge in self for member in edge.members]
        one = math.lcm(*{chance.denominator for chance in chances})
        shares = np.array([int(chance * one) for chance in chances], object)
        return Orientation(grid.hypergraph, widen(shares, one), one)

    def __len__(self) -> int:
        return self.problem.edges

    def __bool__(self) -> bool:
        return self.problem.edges > 0  # also where there are too many for `len`

    def __iter__(self) -> Iterator[Edge]:
        grid = self.problem
        others = Product(range(grid.k), [range(grid.k)] * (grid.n - 1))
        for slot in range(grid.n if grid.k > 1 else 0):
            for rest in others:
                yield self._edge(np.array([*rest[:slot], 0, *rest[slot:]]), slot)

    def __repr__(self) -> str:
        edges = counted(self.problem.edges, "edge")
        return f"<Orientation of {edges}, on {counted(self.states.count, 'state')}>"

    def _repr_html_(self) -> str:
        if self.problem.n > _SHOWN_UP_TO:
            return html_table([], repr(self).strip("<>"))
        return edges_as_html(self, self.problem.edges)


def _outcomes(step: Step, values: Values, grid: Grid) -> Iterator[Integers]:
    """One branch after another, over the values' denominator, in a type that holds the next."""
    one = values.denominator
    growth = 1 << len(step.slots) if grid.is_cube else math.lcm(*range(1, grid.k + 1))
    bound = 2 * grid.n * grid.k * growth * one
    numerators = widen(values.numerators, bound)
    drops = widen(np.arange(magnitude(step.drop) + 1), bound) * one
    for after, drop in zip(step.after, step.drop, strict=True):
        outcome = numerators[after]
        dropping = np.flatnonzero(drop)  # most do not, and long integers are dear
        outcome[dropping] -= drops[drop[dropping]]
        yield outcome


def _mean(outcomes: Iterable[Integers], weights: Iterable[int], one: int) -> Values:
    """The weighted mean of as many outcomes as there are weights."""
    total = None
    total_weight = 0
    for outcome, weight in zip(outcomes, weights, strict=False):
        if weight:
            term = outcome if weight == 1 else outcome * weight
            total = term if total is None else total + term
            total_weight += weight
    assert total is not None
    return Values(total, one * total_weight)


def _at_most_one_apart(outcomes: Iterator[Integers], one: int) -> Iterator[Integers]:
    """Pass the outcomes on, and check that Cover's predictor has probabilities between them.

    It leans by half the difference of two means of neighbouring outcomes.
    """
    previous = next(outcomes)
    yield previous
    for outcome in outcomes:
        difference = outcome - previous
        if difference.max() > one or difference.min() < -one:
            raise InvalidEvidence("an edge's probability is outside [0, 1]")
        yield outcome
        previous = outcome


def _least_worst(outcomes: Integers, one: int, list_size: int) -> Values:
    """The least, over predictions, of the most that a label pays plus its outcome.

    That is the optimum of one edge with credits, and so the largest density of some labels.
    """
    sizes = range(1, len(outcomes) + 1)
    common = math.lcm(*sizes)
    factors = np.array([common // size for size in sizes], outcomes.dtype)
    densities = totals_of_the_best(outcomes, one, list_size) * factors[:, None]
    return Values(densities.max(axis=0), one * common)


def _levelling(outcomes: list[Fraction], list_size: int) -> list[Fraction]:
    """The chances that keep every label's payment plus outcome down to the `_least_worst`."""
    one = math.lcm(*(outcome.denominator for outcome in outcomes))
    numerators = np.array([[int(outcome * one)] for outcome in outcomes], object)
    value = _least_worst(numerators, one, list_size).only
    chances = [max(Fraction(), 1 + outcome - value) for outcome in outcomes]
    spare = min(list_size, len(chances)) - sum(chances)  # only a list can have room left
    for label, chance in enumerate(chances):
        more = min(spare, 1 - chance)
        chances[label] += more
        spare -= more
    return chances
