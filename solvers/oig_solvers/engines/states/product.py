"""The search for a dense product of sets of labels, one set a slot. Floats guide it."""

import numpy as np

from oig_solvers.model.sequential import totals_of_the_best
from oig_solvers.model.states import States
from oig_solvers.support.arrays import Flags, Floats
from oig_solvers.support.progress import track

_MOST_SWEEPS = 50
_GAIN = 1e-9  # that a change must bring, so that rounding errors never decide


def dense_product(states: States) -> Flags:
    """[slot, label], such that changing one slot's set gains nothing. Each step reads one slot."""
    grid = states.grid
    subsets = np.ones((grid.n, grid.k), bool)  # by step
    for _ in track(range(_MOST_SWEEPS), "the search for a witness", None):
        if not _sweep(states, subsets):
            break
    by_slot = np.empty_like(subsets)
    by_slot[states.slots] = subsets
    return by_slot


def _sweep(states: States, subsets: Flags) -> bool:
    """Give each step in turn its best set, given all the others. Says whether any changed."""
    list_size = states.grid.list_size
    sizes = np.arange(1, states.grid.k + 1)
    has_changed = False
    chance: Floats = np.ones(1)  # of each state before the step
    for step, subset, values in zip(states.steps, subsets, _values(states, subsets), strict=True):
        outcomes = ((values[step.after] - step.drop) * chance).sum(axis=1)
        densities = totals_of_the_best(outcomes, 1, list_size) / sizes
        size = int(subset.sum())
        if densities.max() > outcomes[subset].mean() + max(size - list_size, 0) / size + _GAIN:
            size = int(np.argmax(densities > densities.max() - _GAIN / 2)) + 1
            subset[:] = False
            subset[np.argsort(-outcomes.round(9), kind="stable")[:size]] = True
            has_changed = True
        reached = step.after[subset].ravel()
        chance = np.bincount(reached, np.tile(chance / size, size), len(values)).astype(float)
    return has_changed


def _values(states: States, subsets: Flags) -> list[Floats]:
    """After each step: less the mean credit still to come from each state."""
    backwards: list[Floats] = [np.zeros(1)]
    for step, subset in zip(states.steps[:0:-1], subsets[:0:-1], strict=True):
        outcomes = backwards[-1][step.after[subset]] - step.drop[subset]
        backwards.append(outcomes.mean(axis=0))
    return backwards[::-1]
