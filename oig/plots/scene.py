"""What a graph's picture shows, and where, in inches. Every format draws the same scene."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oig.graphs.oneinclusion import OneInclusionGraph
from oig.graphs.orient import Graph
from oig.labels import word
from oig.plots import layout
from oig_solvers.model.evidence import Listed, ListedWitness, Orientation
from oig_solvers.model.solution import Solution
from oig_solvers.support.arrays import Floats
from oig_solvers.support.text import brief

# Inches, for 9-point monospace.
LINE = 0.16
_LETTER = 0.078
_NOTE_LETTER = 0.8  # of a name's
_SIDE_PADDING = 0.07
_TOP_PADDING = 0.04
_HUB_RADIUS = 0.04

_LONGEST_FRACTION = 7  # characters; a longer one is rounded


@dataclass(frozen=True)
class Node:
    """A vertex; or, with no `name`, the hub of an edge that is not drawn as one line."""

    at: Floats
    name: str
    note: str = ""
    dense: bool = False

    @property
    def is_hub(self) -> bool:
        return not self.name

    @property
    def half(self) -> Floats:
        """Half its width and half its height."""
        if self.is_hub:
            return np.array([_HUB_RADIUS, _HUB_RADIUS])
        letters = max(len(self.name), _NOTE_LETTER * len(self.note))
        return np.array([_LETTER * letters / 2 + _SIDE_PADDING, LINE + _TOP_PADDING])


class Link(NamedTuple):
    """A line or an arrow between two nodes, by their numbers."""

    tail: int
    head: int
    arrow: bool
    text: str = ""
    along: float = layout.MIDDLE  # where the text stands, from the tail at 0 to the head at 1


class Scene(NamedTuple):
    """The vertices come first among the nodes, and then the hubs."""

    nodes: list[Node]
    links: list[Link]
    caption: list[str]


class _Setting(NamedTuple):
    """What the picture must say beyond a plain graph's."""

    has_loss: bool = False
    has_credits: bool = False
    unit: Fraction = Fraction(1)  # of the credits

    @staticmethod
    def of(graph: Graph) -> _Setting:
        if not isinstance(graph, OneInclusionGraph):
            return _Setting()
        return _Setting(graph.task.loss is not None, graph.task.agnostic, graph.task.unit)


def compose(graph: Graph, solution: Solution, densest: Solution) -> Scene:
    """The orientation of `solution`, with the witness of `densest` shaded."""
    assert solution.orientation is not None
    assert isinstance(densest.witness, ListedWitness)
    orientation = solution.orientation.explicit()
    setting = _Setting.of(graph)
    links, hub_notes = _links(graph, orientation, setting)
    ends = [(link.tail, link.head) for link in links]

    at = None
    if isinstance(graph, OneInclusionGraph) and not hub_notes:
        at = layout.project(graph)
    if at is None:
        at = layout.relax(graph.vertices + len(hub_notes), ends)

    names = _names(graph)
    notes = _notes(graph, orientation, setting)
    dense = (densest.witness.weights > 0).tolist()
    nodes = [Node(at[v], names[v], notes[v], dense[v]) for v in range(graph.vertices)]
    nodes += [Node(at[hub], "", note) for hub, note in enumerate(hub_notes, graph.vertices)]

    halves = np.array([node.half for node in nodes])
    scale = layout.scale(at, halves, ends, [bool(link.text) for link in links])
    nodes = [Node(node.at * scale, node.name, node.note, node.dense) for node in nodes]
    for i, link in enumerate(links):
        if link.text:
            links[i] = link._replace(along=layout.place_text(at, ends, i))
    return Scene(nodes, links, _caption(solution, densest, setting, has_hubs=bool(hub_notes)))


def _names(graph: Graph) -> list[str]:
    names = graph.hypergraph.names
    if not names:
        return [str(v) for v in range(graph.vertices)]
    are_labellings = isinstance(graph, OneInclusionGraph)
    return [
        word(name) if are_labellings and isinstance(name, tuple) else str(name) for name in names
    ]


def _notes(graph: Graph, orientation: Orientation[Listed], setting: _Setting) -> list[str]:
    """What stands under each vertex's name: what it pays, and any credit."""
    notes = []
    loads = orientation.loads().tolist()
    for load, units in zip(loads, graph.hypergraph.credits.tolist(), strict=True):
        credit = units * setting.unit
        paid = _short(Fraction(load, orientation.denominator) * orientation.problem.unit + credit)
        if setting.has_credits:
            notes.append(f"{paid} − {credit}")
        elif setting.has_loss:
            notes.append(f"loss {paid}")
        else:
            notes.append(f"out {paid}")
    return notes


def _links(
    graph: Graph, orientation: Orientation[Listed], setting: _Setting
) -> tuple[list[Link], list[str]]:
    """Every edge as one link, or as a hub with a link to each member; and the hubs' notes."""
    hypergraph = graph.hypergraph
    members_by_edge = np.split(hypergraph.members, hypergraph.option_starts[1:-1])
    shares_by_edge = np.split(orientation.shares, orientation.problem.option_starts[1:-1])
    links: list[Link] = []
    hub_notes: list[str] = []
    for i, edge in enumerate(orientation):
        members = members_by_edge[i].tolist()
        chances = [Fraction(share, orientation.denominator) for share in shares_by_edge[i].tolist()]
        hub = hypergraph.vertices + len(hub_notes)
        if setting.has_loss:  # the edge chooses a label, which need not be any member's
            hub_notes.append(", ".join(_choice(*head) for head in edge.heads.items()))
            links += [Link(hub, member, arrow=False) for member in members]
        elif len(members) == 2 and hypergraph.list_size == 1:
            # Towards the likelier head. An even edge is a plain line.
            (_, tail), (chance, head) = sorted(zip(chances, members, strict=True))
            links.append(Link(tail, head, 2 * chance > 1, _unless_sure(chance)))
        else:
            hub_notes.append("")
            for member, chance in zip(members, chances, strict=True):
                links.append(Link(hub, member, chance > 0, _unless_sure(chance)))
    return links, hub_notes


def _choice(label: object, chance: Fraction) -> str:
    return f"{label} ({_short(chance)})" if chance < 1 else str(label)


def _unless_sure(chance: Fraction) -> str:
    return _short(chance) if 0 < chance < 1 else ""


def _short(value: Fraction) -> str:
    text = str(value)
    return text if len(text) <= _LONGEST_FRACTION else f"≈{float(value):.2f}"


def _caption(solution: Solution, densest: Solution, setting: _Setting, has_hubs: bool) -> list[str]:
    objective = "Fractional" if solution.fractional else "Integral"
    value = brief(solution.upper)
    if solution.status == "bounded":
        value = f"at most {value}"
    elif solution.status == "claimed":
        value = f"{value}, claimed by CP-SAT"
    shaded = "the witness of the bound" if setting.has_loss else "a densest subset, of density"
    lines = [f"{objective} optimum {value}. Shaded: {shaded} {brief(densest.lower)}."]

    if setting.has_credits:
        paid = "loss" if setting.has_loss else "out-degree"
        lines.append(f"Under each labelling: {paid} − credit.")
    if setting.has_loss:
        return [*lines, "A dot is an edge, with the label that it predicts."]

    key = "Arrows point at the head."
    if solution.fractional:
        key = "Arrows point at the head, with its probability."
    if has_hubs:
        key += " A dot is a hyperedge."
    return [*lines, key]
