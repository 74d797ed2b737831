"""A finite game in floats, as the searches for its optimum take it."""

from typing import NamedTuple

import numpy as np

from oig_solvers.support.arrays import Floats, Integers


class Matrix(NamedTuple):
    """As a `Game`, but dense."""

    costs: Floats  # [option, vertex]
    base: Floats
    option_starts: Integers

    def loads(self, chances: Floats) -> Floats:
        return np.asarray(chances @ self.costs + self.base)

    def bayes(self, weights: Floats) -> float:
        """The lower bound of weights that add up to 1."""
        cheapest = np.minimum.reduceat(self.costs @ weights, self.option_starts[:-1])
        return float(cheapest.sum() + self.base @ weights)


class Play(NamedTuple):
    """Both sides' strategies."""

    chances: Floats  # of the options
    weights: Floats | None  # of the vertices, if they prove the bound
    bound: float  # no learner does better
