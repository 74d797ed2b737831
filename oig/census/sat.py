"""A search by CP-SAT, for one class within bounds on a few measures."""

import ast
from itertools import pairwise

from oig.census.boxes import Box, boxes
from oig.census.expressions import Expression
from oig.census.hunt import Hunt, Run
from oig.census.request import Request
from oig.census.results import Search
from oig.census.verdicts import verdict_of
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import read_sample
from oig.measures.batch import HUGE_EXPONENT, Batch
from oig_solvers.support.deadline import within
from oig_solvers.support.errors import (
    InputError,
    InvalidEvidence,
    option,
    refuse_given,
    unknown,
)
from oig_solvers.support.limits import require
from oig_solvers.support.text import counted

MAX_SAT_ROWS = 4096  # as many as a result writes out
SYMMETRIES = ("cyclic",)

_BOUNDED = ("vc", "min_degree", "least_teaching", "size")
_CONSTANT = ("n", "labels")


def by_sat(hunt: Hunt, request: Request, run: Run) -> Search:
    """A class that it finds is measured again, without the solver. That none exists is its word.

    Raises `Unfinished` at the deadline.
    """
    from oig.census.encoding import find_class  # late, as it imports OR-Tools

    _require_suitable(hunt, request, run)
    is_cyclic = run.symmetry is not None
    with within(run.deadline):
        wanted = _wanted(hunt, request)
        rows = find_class(request.points, len(request.labels), is_cyclic, wanted, request.seed)

    kind = "cyclic class" if is_cyclic else "class"
    scope = f"on {counted(request.points, 'point')} with {len(request.labels)} labels"
    if rows is None:
        coverage = f"no such {kind} exists {scope}, on CP-SAT's word alone"
        verdict = None if hunt.claim is None else verdict_of(0, exhaustive=False)
        return Search(0, 0, verdict, 0, coverage, exhaustive=False, method="sat")

    labels = request.labels
    found = HypothesisClass(
        [[labels[code] for code in row] for row in rows.tolist()], labels=labels
    )
    part = hunt.examine(Batch.of(found, read_sample(found, None)))
    if part.find is None:
        raise InvalidEvidence("CP-SAT's class does not have the measures that were asked for")
    coverage = f"CP-SAT found a {kind} {scope}, which was measured again without it"
    verdict = None if hunt.claim is None else verdict_of(part.failures, exhaustive=False)
    outcome = Search(1, 1, verdict, part.failures, coverage, exhaustive=False, method="sat")
    return hunt.with_examples(outcome, part.finds)


def _require_suitable(hunt: Hunt, request: Request, run: Run) -> None:
    top = None if hunt.top == 1 else hunt.top
    refuse_given("the solver finds one class", maximize=hunt.maximize, top=top)
    refuse_given("the solver runs in one piece", checkpoint=run.checkpoint, scheduler=run.scheduler)
    if run.symmetry not in (None, *SYMMETRIES):
        raise unknown("symmetry", run.symmetry, SYMMETRIES)
    if request.points < 1 or len(request.labels) < 2:
        raise InputError("a search needs a point and two labels, at least")
    rows = len(request.labels) ** min(request.points, HUGE_EXPONENT)
    require(rows, MAX_SAT_ROWS, "possible rows for the solver")


def _wanted(hunt: Hunt, request: Request) -> list[Box]:
    """The values that pass the filter and refute the claim."""
    truths = []
    for question, truth in ((hunt.where, True), (hunt.claim, False)):
        if question is not None:
            truths.append((_readable(question.expression, request), truth))
    constants = {"n": request.points, "labels": len(request.labels)}

    def holds(values: dict[str, int]) -> bool:
        try:
            return all(bool(each(**values, **constants)) == truth for each, truth in truths)
        except ArithmeticError, ValueError:  # a class with no value is no example
            return False

    expressions = [each for each, _ in truths]
    used = [name for name in _BOUNDED if any(name in each.measures for each in expressions)]
    pieces = {name: [range(v, v + 1) for v in range(request.points + 1)] for name in used}
    if "size" in used:
        pieces["size"] = _sizes(expressions, len(request.labels) ** request.points)
    return boxes(pieces, holds)


def _readable(expression: Expression | None, request: Request) -> Expression:
    known = {*_BOUNDED, *_CONSTANT}
    used = [] if expression is None else expression.measures.values()
    if expression is None or not all(each.is_built_in and each.name in known for each in used):
        raise InputError(f"{option('method', 'sat')} takes expressions in {', '.join(_BOUNDED)}")
    if "vc" in expression.measures and len(request.labels) > 2:
        raise InputError(f"{expression.text}: vc needs two labels")
    return expression


def _sizes(expressions: list[Expression], most: int) -> list[range]:
    """The sizes from 1, in few pieces where they are only compared with whole numbers."""
    cuts = {1, most + 1}
    uses = 0
    for node in (node for each in expressions for node in ast.walk(each.tree)):
        uses += _is_size(node)
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
            numbers = [side.value for side in sides if isinstance(side, ast.Constant)]
            wholes = [number for number in numbers if isinstance(number, int)]
            if len(wholes) == len(sides) - 1 and any(map(_is_size, sides)):
                uses -= 1
                cuts |= {cut for whole in wholes for cut in (whole, whole + 1) if 1 <= cut <= most}
    ends = range(1, most + 2) if uses else sorted(cuts)
    return [range(start, stop) for start, stop in pairwise(ends)]


def _is_size(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "size"
