"""What closing a subset of the cube under one flip does to its discounted density."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from oig.labels import word
from oig.measures.batch import Batch, Column, quantity
from oig.measures.quantities import agnostic_problems, orient_all, require_binary
from oig_solvers.support.arrays import Array
from oig_solvers.support.limits import require

MAX_SLOTS = 10
_ALL_SUBSETS = 4  # slots up to which every subset is tried
_CELLS = 1 << 22

Step = tuple[int, int, int, int, str]  # the densities before and after, as two ratios, and where


@quantity
def densest_symmetrized(batch: Batch) -> Column:
    """The worst step over all densest sets.

    Each is a union of least ones, and so is its closure. The least densest set with v in it is all
    that v can pass load to in an optimal orientation.
    """
    n, credits = _cube(batch)
    graph, steps = batch.universe.agnostic_graph, []
    for lanes, orientation in orient_all(graph, credits, batch["densest"], True):
        pays = (orientation.shares < orientation.denominator).reshape(len(lanes), n, -1)
        out = np.empty((n, 1 << n, len(lanes)), bool)
        out[np.arange(n)[:, None], graph.members.reshape(n, -1)] = pays.transpose(1, 2, 0)
        for part in _parts(len(lanes), 1 << 2 * n):
            reach = np.repeat(np.eye(1 << n, dtype=bool)[:, :, None], len(part), axis=2)
            size = 0
            while size < (size := int(np.count_nonzero(reach))):
                for slot in range(n):
                    reach |= _flip(reach & out[slot][:, None, part], slot)
            steps.append((lanes[part], _worst(batch, reach, credits[:, lanes[part]], True)))
    return _collect(batch, steps, "every least densest set")


@quantity
def any_symmetrized(batch: Batch) -> Column:
    """The worst step over all subsets, or on a larger cube over seeded random ones."""
    n, credits = _cube(batch)
    if n <= _ALL_SUBSETS:
        sets = np.arange(1, 1 << (1 << n)) >> np.arange(1 << n)[:, None] & 1 > 0
    else:
        rng = np.random.default_rng(n)
        sets = rng.random((1 << n, 256)) < rng.random(256) ** 3
        sets[rng.integers(1 << n, size=256), np.arange(256)] = True
    steps = [
        (part, _worst(batch, sets[:, :, None], credits[:, part], False))
        for part in _parts(len(batch), sets.size)
    ]
    if n <= _ALL_SUBSETS:
        return _collect(batch, steps, "all subsets")
    return _collect(batch, steps, "256 sampled subsets")._replace(sampled=True)


def _cube(batch: Batch) -> tuple[int, Array]:
    require_binary(batch)
    require(batch.universe.n, MAX_SLOTS, "slots in a check of symmetrization")
    return batch.universe.n, agnostic_problems(batch)[1]


def _parts(lanes: int, cells: int) -> list[Array]:
    return np.array_split(np.arange(lanes), min(lanes, -(-lanes * cells // _CELLS)))


def _flip(sets: Array, slot: int) -> Array:
    return sets.reshape(1 << slot, 2, -1)[:, ::-1].reshape(sets.shape)


def _density(sets: Array, credits: Array) -> Array:
    """Twice the edges less credit, and twice the size, of sets indexed [vertex, set, class]."""
    degrees = sum(
        (sets & _flip(sets, slot)).view(np.int8) for slot in range(len(sets).bit_length() - 1)
    )
    tops = (degrees - 2 * credits[:, None] * sets).sum(axis=0, dtype=np.int32)
    return np.array(np.broadcast_arrays(tops, 2 * sets.sum(axis=0, dtype=np.int32)))


def _worst(batch: Batch, sets: Array, credits: Array, densest_only: bool) -> list[Step]:
    """For each class: the densities before and after the step that loses most, and its set."""
    n, lanes = batch.universe.n, np.arange(credits.shape[1])
    before = _density(sets, credits)
    after = np.stack([_density(sets | _flip(sets, slot), credits) for slot in range(n)], axis=1)
    # These floats only pick the step; its densities are compared exactly afterwards.
    values = before[0] / before[1]
    gain = after[0] / after[1] - values
    if densest_only:
        gain[:, values < values.max(axis=0)] = np.inf
    slots, chosen = np.divmod(gain.reshape(-1, len(lanes)).argmin(axis=0), sets.shape[1])
    numbers = np.vstack([before[:, chosen, lanes], after[:, slots, chosen, lanes]]).T.tolist()
    steps: list[Step] = []
    for lane, (a, b, c, d) in enumerate(numbers):
        where = ""
        if c * b < a * d:
            members = np.flatnonzero(sets[:, chosen[lane], min(lane, sets.shape[2] - 1)])
            labels = batch.universe.hypotheses.named(members[:, None] >> np.arange(n)[::-1] & 1)
            where = f"U = {{{', '.join(map(word, labels.tolist()))}}}, slot {slots[lane] + 1}"
        steps.append((a, b, c, d, where))
    return steps


def _collect(batch: Batch, steps: Iterable[tuple[Array, list[Step]]], method: str) -> Column:
    codes, seen = np.zeros(len(batch), int), dict[Step, int]()
    for lanes, found in steps:
        codes[lanes] = [seen.setdefault(step, len(seen)) for step in found]
    values = [(Fraction(a, b), Fraction(c, d), where) for a, b, c, d, where in seen]
    return Column(codes, values, method)
