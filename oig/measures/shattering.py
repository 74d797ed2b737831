"""The VC, Natarajan, DS and graph dimensions. With two labels all four are the same."""

from typing import NamedTuple

import numpy as np

from oig.labels import word
from oig.measures.batch import Batch
from oig.measures.columns import Column, integers
from oig.measures.cube_search import PseudoCubes, pseudo_cubes
from oig.measures.declaration import BINARY, Role, Witness, built_in
from oig.measures.dimensions import Splits, distinct_points
from oig_solvers.support.arrays import Integers
from oig_solvers.support.rows import sorted_rows


class _Shattered(NamedTuple):
    """Class i shatters the splits `chosen[i, : sizes[i]]`, and no more than that many."""

    among: Splits
    sizes: Integers
    chosen: Integers


def _label_against_label(batch: Batch) -> _Shattered:
    splits = batch.universe.splits
    return _Shattered(splits, *splits.largest(batch.member))


def _label_against_rest(batch: Batch) -> _Shattered:
    splits = Splits(batch.universe.hypotheses.table, against_rest=True)
    return _Shattered(splits, *splits.largest(batch.member))


def _pseudo_cubes(batch: Batch) -> PseudoCubes:
    table = batch.universe.hypotheses.table
    points = np.array(distinct_points(table), np.int64)
    found = pseudo_cubes(table[:, points], batch.member)
    return found._replace(chosen=points[found.chosen])


def _on_points(points: list[str], **details: object) -> Witness:
    return Witness({"points": points, **details}, f"on {', '.join(points)}")


def _splits_witness(batch: Batch, shattered: _Shattered, both_sides: bool) -> Witness:
    """The shattered points, and at each the label on one side of its split, or on both."""
    hypotheses = batch.universe.hypotheses
    points = []
    labels = []
    for number in shattered.chosen[0, : shattered.sizes[0]]:
        split = shattered.among.splits[number]
        sides = [split.left]
        if both_sides and split.right is not None:
            sides.append(split.right)
        points.append(hypotheses.points[split.point])
        labels.append([str(hypotheses.labels[y]) for y in sides])
    return _on_points(points, labels=labels)


def _natarajan_witness(batch: Batch) -> Witness:
    return _splits_witness(batch, batch.once(_label_against_label), both_sides=True)


def _graph_witness(batch: Batch) -> Witness:
    if batch.universe.k == 2:
        return _natarajan_witness(batch)
    return _splits_witness(batch, batch.once(_label_against_rest), both_sides=False)


def _ds_witness(batch: Batch) -> Witness:
    if batch.universe.k == 2:
        return _natarajan_witness(batch)
    hypotheses = batch.universe.hypotheses
    cubes = batch.once(_pseudo_cubes)
    chosen = cubes.chosen[0, : cubes.sizes[0]]
    if len(chosen) == 0:
        return _on_points([], rows=[word([])])
    cube = sorted_rows(hypotheses.table[cubes.rows[0]][:, chosen])
    points = [hypotheses.points[x] for x in chosen]
    rows = [word(row) for row in hypotheses.named(cube).tolist()]
    return _on_points(points, rows=rows)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="VC",
    applies_to=BINARY,
    witness=_natarajan_witness,
    place=1,
    is_basic=True,
)
def vc(batch: Batch) -> Column[int]:
    """The most points on which the class takes every labelling."""
    return batch.once(natarajan)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="Natarajan",
    witness=_natarajan_witness,
    place=2,
    is_basic=True,
)
def natarajan(batch: Batch) -> Column[int]:
    """The most points, with two labels at each, on which the class takes every combination."""
    return integers(batch.once(_label_against_label).sizes)


@built_in(Role.DIMENSION, invariant=True, title="DS", witness=_ds_witness, place=3, is_basic=True)
def ds(batch: Batch) -> Column[int]:
    """The most points on which some rows each have a neighbour in every direction."""
    if batch.universe.k == 2:
        return batch.once(natarajan)
    return integers(batch.once(_pseudo_cubes).sizes)


@built_in(
    Role.DIMENSION,
    invariant=True,
    title="graph",
    key="graph",
    witness=_graph_witness,
    place=4,
    is_basic=True,
)
def graph_dimension(batch: Batch) -> Column[int]:
    """The most points, with one label at each, that the class matches on exactly any subset."""
    if batch.universe.k == 2:
        return batch.once(natarajan)
    return integers(batch.once(_label_against_rest).sizes)
