"""What closing a subset of the cube under one flip does to its discounted density.

Subsets are flags indexed [vertex, set, class]. A last axis of length 1 serves every class. The
first slot is a vertex's highest bit.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.labels import word
from oig.measures.batch import Batch
from oig.measures.columns import Column
from oig.measures.declaration import BINARY, Role, built_in
from oig.measures.densities import densest
from oig.measures.problems import Problems, agnostic_problems, orient_all
from oig_solvers.model.evidence import Listed, Orientation
from oig_solvers.support.arrays import Flags, Integers
from oig_solvers.support.limits import require

MAX_SYMMETRIZED_SLOTS = 10
_ALL_SUBSETS_SLOTS = 4  # up to which every subset is tried
_RANDOM_SUBSETS = 256
_FLAGS_AT_ONCE = 1 << 22


class Step(NamedTuple):
    """The densities of a set and of its closure. If they fall, `where` names the set and slot."""

    before: Fraction
    after: Fraction
    where: str


class _RawStep(NamedTuple):
    """A step in integers, which are far quicker to make and to hash than fractions."""

    top_before: int
    bottom_before: int
    top_after: int
    bottom_after: int
    where: str = ""

    @property
    def falls(self) -> bool:
        return self.top_after * self.bottom_before < self.top_before * self.bottom_after

    def exact(self) -> Step:
        before = Fraction(self.top_before, self.bottom_before)
        after = Fraction(self.top_after, self.bottom_after)
        return Step(before, after, self.where)


class _Densities(NamedTuple):
    """Twice the edges less credit, over twice the size."""

    tops: Integers
    bottoms: Integers


@built_in(Role.PARAMETER, invariant=True, applies_to=BINARY)
def densest_symmetrized(batch: Batch) -> Column[Step]:
    """The worst step over all densest sets.

    Each is a union of least ones, and so is its closure. The least densest set with v in it is all
    that v can pass load to in an optimal orientation.
    """
    problems = _cube(batch)
    vertices = problems.graph.vertices
    steps = []
    for classes, orientation in orient_all(problems, batch.once(densest), fractional=True):
        pays = _paying(problems, orientation, batch.universe.n, len(classes))
        for part in _parts(len(classes), vertices * vertices):
            sets = _reachable(pays[:, :, part])
            credits = problems.credits[:, classes[part]]
            steps.append((classes[part], _worst_steps(batch, sets, credits, densest_only=True)))
    return _collect(batch, steps, "every least densest set")


@built_in(Role.PARAMETER, invariant=True, applies_to=BINARY)
def any_symmetrized(batch: Batch) -> Column[Step]:
    """The worst step over all subsets, or on a larger cube over seeded random ones."""
    credits = _cube(batch).credits
    n = batch.universe.n
    is_sampled = n > _ALL_SUBSETS_SLOTS
    sets = _random_subsets(n) if is_sampled else _all_subsets(n)
    steps = [
        (part, _worst_steps(batch, sets[:, :, None], credits[:, part], densest_only=False))
        for part in _parts(len(batch), sets.size)
    ]
    method = f"{_RANDOM_SUBSETS} sampled subsets" if is_sampled else "all subsets"
    return _collect(batch, steps, method)._replace(sampled=is_sampled)


def _cube(batch: Batch) -> Problems:
    require(batch.universe.n, MAX_SYMMETRIZED_SLOTS, "slots in a check of symmetrization")
    return agnostic_problems(batch)


def _parts(classes: int, flags_each: int) -> list[Integers]:
    """The numbers below `classes`, in runs that are small enough to handle at once."""
    needed = len(range(0, classes * flags_each, _FLAGS_AT_ONCE))
    return np.array_split(np.arange(classes), min(classes, needed))


def _all_subsets(n: int) -> Flags:
    """[vertex, set], without the empty set."""
    vertices = 1 << n
    masks = np.arange(1, 1 << vertices)
    return ((masks >> np.arange(vertices)[:, None]) & 1) > 0


def _random_subsets(n: int) -> Flags:
    """[vertex, set], none of them empty."""
    vertices = 1 << n
    rng = np.random.default_rng(n)
    draws = rng.random((vertices, _RANDOM_SUBSETS))
    chances = rng.random(_RANDOM_SUBSETS) ** 3  # one a set; the cube favours small sets
    sets = draws < chances
    sure_vertices = rng.integers(vertices, size=_RANDOM_SUBSETS)
    sets[sure_vertices, np.arange(_RANDOM_SUBSETS)] = True
    return sets


def _paying(problems: Problems, orientation: Orientation[Listed], n: int, classes: int) -> Flags:
    """[slot, vertex, class]: whether the vertex pays some of its edge along that slot."""
    by_end = (orientation.shares < orientation.denominator).reshape(classes, n, -1)
    vertex_of_end = problems.graph.members.reshape(n, -1)
    pays = np.empty((n, problems.graph.vertices, classes), bool)
    pays[np.arange(n)[:, None], vertex_of_end] = by_end.transpose(1, 2, 0)
    return pays


def _reachable(pays: Flags) -> Flags:
    """Set v of each class is all that vertex v can pass load to."""
    slots, vertices, classes = pays.shape
    sets = np.repeat(np.eye(vertices, dtype=bool)[:, :, None], classes, axis=2)
    reached = np.count_nonzero(sets)
    while True:
        for slot in range(slots):
            sets |= _flipped(sets & pays[slot][:, None, :], slot)
        before = reached
        reached = np.count_nonzero(sets)
        if reached == before:
            return sets


def _flipped(sets: Flags, slot: int) -> Flags:
    return sets.reshape(1 << slot, 2, -1)[:, ::-1].reshape(sets.shape)


def _densities(sets: Flags, credits: Integers, n: int) -> _Densities:
    """Indexed [set, class]."""
    degrees = sum((sets & _flipped(sets, slot)).view(np.int8) for slot in range(n))
    tops = (degrees - 2 * credits[:, None] * sets).sum(axis=0, dtype=np.int32)
    bottoms = 2 * sets.sum(axis=0, dtype=np.int32)
    return _Densities(tops, np.broadcast_to(bottoms, tops.shape))


def _worst_steps(
    batch: Batch, sets: Flags, credits: Integers, densest_only: bool
) -> list[_RawStep]:
    """For each column of credits, the step that loses most, among all sets and slots."""
    n = batch.universe.n
    classes = np.arange(credits.shape[1])
    before = _densities(sets, credits, n)
    by_slot = [_densities(sets | _flipped(sets, slot), credits, n) for slot in range(n)]
    after = _Densities(
        np.stack([each.tops for each in by_slot]), np.stack([each.bottoms for each in by_slot])
    )

    # These floats only pick the step; its densities are compared exactly afterwards.
    start = before.tops / before.bottoms
    gain = after.tops / after.bottoms - start  # [slot, set, class]
    if densest_only:
        gain[:, start < start.max(axis=0)] = np.inf
    worst = gain.reshape(-1, len(classes)).argmin(axis=0)
    slots, chosen = np.divmod(worst, sets.shape[1])

    numbers = zip(
        before.tops[chosen, classes].tolist(),
        before.bottoms[chosen, classes].tolist(),
        after.tops[slots, chosen, classes].tolist(),
        after.bottoms[slots, chosen, classes].tolist(),
        strict=True,
    )
    steps = [_RawStep(*each) for each in numbers]
    sets_by_class = np.broadcast_to(sets, (*sets.shape[:2], len(classes)))
    for i, step in enumerate(steps):
        if step.falls:
            steps[i] = step._replace(where=_where(batch, sets_by_class[:, chosen[i], i], slots[i]))
    return steps


def _where(batch: Batch, subset: Flags, slot: int) -> str:
    shifts = np.arange(batch.universe.n)[::-1]
    codes = (np.flatnonzero(subset)[:, None] >> shifts) & 1
    words = [word(row) for row in batch.universe.hypotheses.named(codes).tolist()]
    return f"U = {{{', '.join(words)}}}, slot {slot + 1}"


def _collect(
    batch: Batch, steps: Iterable[tuple[Integers, list[_RawStep]]], method: str
) -> Column[Step]:
    """One column, from groups of classes with their steps."""
    codes = np.zeros(len(batch), np.int64)
    code_of: dict[_RawStep, int] = {}
    for classes, found in steps:
        codes[classes] = [code_of.setdefault(step, len(code_of)) for step in found]
    return Column(codes, [step.exact() for step in code_of], method)
