"""The largest loads of optimal orientations, which Lemma 7 equates with the densities."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.measures.batch import Batch
from oig.measures.columns import Column, paired, ratios
from oig.measures.declaration import Role, built_in
from oig.measures.densities import densest, density
from oig.measures.problems import Problems, agnostic_problems, orient_all, realizable_problems


class Loads(NamedTuple):
    """The largest load of an optimal orientation of each kind."""

    fractional: Fraction
    integral: Fraction


@built_in(Role.PARAMETER, invariant=True)
def loads(batch: Batch) -> Column[Loads]:
    """Of the realizable graph."""
    return _both_kinds(realizable_problems(batch), batch.once(density))


@built_in(Role.PARAMETER, invariant=True)
def agnostic_loads(batch: Batch) -> Column[Loads]:
    """Of the agnostic graph."""
    return _both_kinds(agnostic_problems(batch), batch.once(densest))


def _both_kinds(problems: Problems, densities: Column[Fraction]) -> Column[Loads]:
    fractional = _largest_loads(problems, densities, fractional=True)
    integral = _largest_loads(problems, densities, fractional=False)
    return paired(fractional, integral, "orientation by flow").mapped(Loads._make)


def _largest_loads(
    problems: Problems, densities: Column[Fraction], fractional: bool
) -> Column[Fraction]:
    tops = np.zeros(len(densities.codes), object)
    bottoms = np.zeros(len(densities.codes), object)
    for classes, orientation in orient_all(problems, densities, fractional):
        by_class = orientation.loads().reshape(len(classes), -1)
        tops[classes] = by_class.max(axis=1).tolist()
        bottoms[classes] = orientation.denominator
    return ratios(tops, bottoms)
