"""The search for a dense product of sets of labels, one set a slot. Floats guide it."""

import random

import numpy as np

from oig_solvers.model.sequential import totals_of_the_best
from oig_solvers.model.states import States
from oig_solvers.support.arrays import Flags, Floats
from oig_solvers.support.progress import track

_MOST_SWEEPS = 50
_MOST_RESTARTS = 6
_RESTARTED_WORK = 400_000  # states, summed over the restarts
_STEP_WORK = 1000  # the states that take as long as a step's own overhead
_DIGITS = 9  # that are compared, so that rounding errors do not decide
_GAIN = 10.0**-_DIGITS


def dense_product(states: States) -> Flags:
    """[slot, label], such that changing one slot's set gains nothing. Each step reads one slot."""
    grid = states.grid
    best = np.ones((grid.n, grid.k), bool)  # by step
    highest = _climb(states, best)

    rng = random.Random(0)
    work = states.count + _STEP_WORK * grid.n
    for _ in range(min(_MOST_RESTARTS, _RESTARTED_WORK // work)):
        subsets = np.zeros_like(best)
        for subset in subsets:
            subset[rng.choices(range(grid.k), k=2)] = True
        density = _climb(states, subsets)
        if density > highest + _GAIN:
            best = subsets
            highest = density

    by_slot = np.empty_like(best)
    by_slot[states.slots] = best
    return by_slot


def _climb(states: States, subsets: Flags) -> float:
    """Improve `subsets` in place for as long as that gains, and return about their density."""
    for _ in track(range(_MOST_SWEEPS), "the search for a witness", None):
        values = _values(states, subsets)
        if not _sweep(states, subsets, values[1:]):
            break
    sizes = subsets.sum(axis=1)
    edges_a_vertex = np.maximum(sizes - states.grid.list_size, 0) / sizes
    return float(edges_a_vertex.sum() + values[0].item())


def _values(states: States, subsets: Flags) -> list[Floats]:
    """Before each step and after the last: minus the mean credit still to come from each state."""
    backwards: list[Floats] = [np.zeros(1)]
    for step, subset in zip(reversed(states.steps), subsets[::-1], strict=True):
        outcomes = backwards[-1][step.after[subset]] - step.drop[subset]
        backwards.append(outcomes.mean(axis=0))
    return backwards[::-1]


def _sweep(states: States, subsets: Flags, values_after: list[Floats]) -> bool:
    """Give each step in turn its best set, given all the others. Says whether any changed."""
    list_size = states.grid.list_size
    sizes = np.arange(1, states.grid.k + 1)
    has_changed = False
    chance: Floats = np.ones(1)  # of each state before the step
    for step, subset, values in zip(states.steps, subsets, values_after, strict=True):
        outcomes = ((values[step.after] - step.drop) * chance).sum(axis=1).round(_DIGITS)
        size = int(subset.sum())
        present = outcomes[subset].mean() + max(size - list_size, 0) / size
        densities = totals_of_the_best(outcomes, 1, list_size) / sizes
        if densities.max() > present + _GAIN:
            size = int(densities.argmax()) + 1
            subset[:] = False
            subset[np.argsort(-outcomes, kind="stable")[:size]] = True
            has_changed = True
        reached = step.after[subset].ravel()
        chance = np.bincount(reached, np.tile(chance, size), len(values)) / size
    return has_changed
