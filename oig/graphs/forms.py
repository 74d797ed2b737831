"""The three forms in which an agnostic graph is solved, and the choice among them.

- On its *slots*, with every vertex listed. Only this form has integral orientations.
- On its labelled *multisets*, the quotient graph, which has the same fractional optimum.
- On its *states*: exact for the cube, and otherwise a bracket.

The forms that suit a graph are tried in turn, until one is within its limits.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from oig.classes.task import Task
from oig.graphs.multisets import SortedLabellings
from oig.graphs.oneinclusion import OneInclusionGraph
from oig_solvers.engines.registry import GRIDS, HYPERGRAPHS, LISTED, lookup, solve
from oig_solvers.model.evidence import Evidence, ListedWitness, Orientation
from oig_solvers.model.incidence import MAX_INDEX
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Solution, Status
from oig_solvers.support.deadline import within
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require

Form = Callable[[OneInclusionGraph, Options], Solution]

MAX_QUOTIENT_WORK = 30_000_000  # vertices, times the squared words of their weights

# The vertices up to which the slots are too quick to avoid.
_QUICK_CUBE = 1 << 22
_QUICK_FLOW = 1 << 18
_QUICK_LP = 1000

_CUBE_FITS = 30  # slots
_FAR_FEWER = 16  # vertices for each multiset, from where on repeats count as many
_WORD = 64  # bits


def solve_in_some_form(
    graph: OneInclusionGraph, options: Options, may_list: bool = True
) -> Solution:
    """Solve a one-inclusion graph; unless it `may_list` the slots, only in the other forms."""
    forms = _forms(graph, options) if graph.task.agnostic else [_on_slots]
    if not may_list:
        forms = [form for form in forms if form is not _on_slots]
    refusals = []
    for form in forms:
        limited = options
        if form is _on_states and forms[-1] is _on_slots and graph.n <= _CUBE_FITS:
            limited = replace(options, most_work=graph.vertices)  # about half of the cube's time
        try:
            return form(graph, limited)
        except LimitError as refusal:
            refusals.append(str(refusal))
    if graph.task.agnostic and graph.task.loss is not None:
        refusals.append("only the 0-1 loss can be solved on the class's states")
    raise LimitError("; ".join(refusals))


def has_unlisted_form(graph: OneInclusionGraph, engine: str) -> bool:
    """Whether this engine can solve the graph without listing its slots."""
    if not graph.task.agnostic:
        return False
    return _forms(graph, Options(Objective.FRACTIONAL, engine)) != [_on_slots]


def is_on_multisets(solution: Solution) -> bool:
    """Whether its evidence is about the quotient graph."""
    orientation = solution.orientation
    names = orientation.problem.names if isinstance(orientation, Orientation) else None
    return isinstance(names, SortedLabellings)


def is_on_slots(solution: Solution) -> bool:
    """Whether its evidence lists the vertices of the graph itself."""
    return isinstance(solution.witness, ListedWitness) and not is_on_multisets(solution)


def _forms(graph: OneInclusionGraph, options: Options) -> list[Form]:
    """Those that an agnostic graph can take, the best first."""
    task = graph.task
    if options.engine != AUTO:
        chosen = lookup(options.engine)
        if chosen.takes is GRIDS:
            return [_on_states]
        takes_weights = chosen.takes in (HYPERGRAPHS, LISTED)
        if graph.has_repeats and takes_weights and Objective.FRACTIONAL in chosen.gives:
            is_listable = graph.n * graph.vertices <= MAX_INDEX
            return [_on_slots, _on_multisets] if is_listable else [_on_multisets]
        return [_on_slots]

    has_many_repeats = _FAR_FEWER * graph.quotient.vertices < graph.vertices
    if task.is_cube:
        wants_no_orientation = options.fractional or has_many_repeats or graph.n > _CUBE_FITS
        if graph.vertices > _QUICK_CUBE and wants_no_orientation:
            return [_on_states, _on_slots]
        return [_on_slots, _on_states]

    forms: list[Form] = [_on_slots]
    if graph.has_repeats:
        forms = [_on_slots, _on_multisets]
        quick = _QUICK_FLOW if task.loss is None else _QUICK_LP
        if options.fractional and has_many_repeats and graph.vertices > quick:
            forms.reverse()
    return [*forms, _on_states] if task.loss is None else forms


def _on_slots(graph: OneInclusionGraph, options: Options) -> Solution:
    if graph.task.loss is None:
        return solve(graph.problem, options)
    if graph.task.agnostic:
        from oig_solvers.engines.lp import MAX_OPTIONS  # late, as only other losses need it

        graph.grid.require_room()
        require(graph.edges * graph.task.k, MAX_OPTIONS, "variables of the LP")

    # Under a loss the integral search starts from the LP, which is the costly part.
    solution = solve(graph.problem, replace(options, start=graph.relaxation))
    if options.fractional and solution.status == "certified":
        assert solution.orientation is not None
        assert isinstance(solution.witness, ListedWitness)
        graph.relaxation = Evidence(solution.orientation, solution.witness.weights)
    return solution


def _on_multisets(graph: OneInclusionGraph, options: Options) -> Solution:
    words = 1 + graph.vertices.bit_length() // _WORD
    work = graph.quotient.vertices * words**2
    require(work, MAX_QUOTIENT_WORK, "steps on the labelled multisets")
    solution = solve(graph.quotient_problem, replace(options, objective=Objective.FRACTIONAL))
    return solution if options.fractional else rounded(graph.task, solution)


def _on_states(graph: OneInclusionGraph, options: Options) -> Solution:
    with within(options.deadline):
        solution = solve(graph.grid, replace(options, objective=Objective.FRACTIONAL))
    return solution if options.fractional else rounded(graph.task, solution)


def rounded(task: Task, fractional: Solution) -> Solution:
    """The bounds on the slots' integral optimum that follow from those on the fractional one.

    Under the 0-1 loss it is the ceiling, since flows are integral. Under another, rounding adds at
    most what one prediction costs all labels together; docs/structure.md has the proof.
    """
    if task.loss is None:
        lower = Fraction(math.ceil(fractional.lower))
        upper = Fraction(math.ceil(fractional.upper))
    else:
        losses = task.loss.units.tolist()
        step = task.unit * (math.gcd(*(loss for row in losses for loss in row)) or 1)
        most_added = task.unit * max(map(sum, losses))
        lower = math.ceil(fractional.lower / step) * step
        upper = math.floor((fractional.upper + most_added) / step) * step
    status: Status = "formula" if lower == upper else "bounded"
    return Solution(lower, upper, status, fractional.engine, fractional=False)
