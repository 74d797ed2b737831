"""The dense decomposition, by splitting at the mean density.

Try a part's mean density as the bound on its loads. If a flow meets it, every load equals it.
Otherwise the flow's cut holds all the levels above the mean, and none below.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np

from oig_solvers.engines.flow.maxflow import max_flow
from oig_solvers.engines.flow.network import _attempt
from oig_solvers.model.evidence import Oriented
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.levels import Layers, first_levels
from oig_solvers.support.arrays import Integers, add_at, holding


class _Part(NamedTuple):
    """Some consecutive levels, with the denser ones contracted and the others giving way."""

    graph: Hypergraph
    vertices: Integers  # its own, as the whole problem numbers them
    places: Integers  # likewise


class _Even(NamedTuple):
    """A part in which every vertex has the same load."""

    vertices: Integers
    places: Integers
    density: Fraction
    orientation: Oriented


def decompose(problem: Hypergraph) -> Layers:
    """The levels, with an orientation that `certify_levels` accepts."""
    parts = _even_parts(replace(problem, unit=Fraction(1)))
    # A cut may pass through the level at the mean itself, which is put together again here.
    levels = [list(alike) for _, alike in groupby(parts, lambda part: part.density)]
    denominators = [math.lcm(*(part.orientation.denominator for part in own)) for own in levels]
    kind = holding(max(denominators) * problem.heaviest)

    shares = np.zeros(len(problem.members), kind)
    part_of = np.empty(problem.vertices, np.int32)
    level_of_part: list[int] = []
    for number, own in enumerate(levels):
        for part in own:
            factor = denominators[number] // part.orientation.denominator
            shares[part.places] = part.orientation.shares.astype(kind) * factor
            part_of[part.vertices] = len(level_of_part)
            level_of_part.append(number)
    level = np.array(level_of_part, np.int32)[part_of]
    layers = Layers(level, np.array(denominators, kind), shares)
    _give_lone_heads(problem, part_of, layers)
    return layers


def _even_parts(problem: Hypergraph) -> Iterator[_Even]:
    """The densest first."""
    waiting = [_Part(problem, np.arange(problem.vertices), np.arange(len(problem.members)))]
    while waiting:
        graph, vertices, places = waiting.pop()
        mean = graph.lower_bound(np.ones(graph.vertices, bool))
        orientation, cut = _attempt(max_flow, graph, mean, None)
        if cut is None:
            yield _Even(vertices, places, mean, orientation)
            continue
        for side, (rest, origin) in ((~cut, graph.contract(cut)), (cut, graph.restrict(cut))):
            waiting.append(_Part(rest, vertices[side], places[origin]))


def _give_lone_heads(problem: Hypergraph, part_of: Integers, layers: Layers) -> None:
    """An edge with just one member in its first part was in no flow. That member takes it all."""
    is_first = part_of[problem.members] == first_levels(problem, part_of)[problem.edge_of]
    firsts = add_at(problem.edges, problem.edge_of, is_first.astype(np.int64))
    lone = np.flatnonzero(is_first & (firsts == 1)[problem.edge_of])
    denominators = layers.denominators[layers.level[problem.members[lone]]]
    layers.shares[lone] = denominators * problem.payments[lone]
