"""The engines by name, the choice among them, and the one front that certifies their answers."""

import importlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from oig_solvers.model.cube import Cube
from oig_solvers.model.evidence import AnyOrientation, Evidence
from oig_solvers.model.game import Game
from oig_solvers.model.grid import Grid
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Problem, Solution, certify
from oig_solvers.support import jit, progress
from oig_solvers.support.errors import InputError, unknown

Run = Callable[[Any, Options], Evidence[AnyOrientation]]
"""An engine's function. Its first parameter has the type of the problems that it takes."""

_TINY = 64  # places; interpreting `push` on so few is less work than importing OR-Tools


class Takes(NamedTuple):
    """A kind of problem: how to say it, and how to tell it."""

    description: str
    includes: Callable[[Problem], bool]


CUBES = Takes(
    "the agnostic graph of two labels under the 0-1 loss",
    lambda problem: isinstance(problem, Cube),
)
GRAPHS = Takes(
    "a plain graph: two members an edge, no weights or credits, the 0-1 loss",
    lambda problem: isinstance(problem, Hypergraph) and problem.is_ordinary,
)
UNFOLDED = Takes(
    "the 0-1 loss",
    lambda problem: isinstance(problem, Hypergraph) and problem.vertex_weights is None,
)
HYPERGRAPHS = Takes("the 0-1 loss", lambda problem: isinstance(problem, Hypergraph))
LISTED = Takes("a list of edges", lambda problem: isinstance(problem, Hypergraph | Game))
GRIDS = Takes(
    "the agnostic graph of a class under the 0-1 loss",
    lambda problem: isinstance(problem, Grid) and problem.is_zero_one,
)


@dataclass(frozen=True)
class Engine:
    """A way to find evidence, with what it can be asked."""

    name: str
    run: Run
    takes: Takes
    gives: Collection[Objective]
    is_built_in: bool

    def accepts(self, problem: Problem) -> bool:
        """Whether it takes this problem, if need be once a cube's edges are listed."""
        if isinstance(problem, Cube):
            return self.takes not in (GRAPHS, GRIDS)
        return self.takes.includes(problem)

    def require(self, problem: Problem) -> None:
        if not self.accepts(problem):
            raise InputError(f"the {self.name} engine needs {self.takes.description}")


ENGINES: dict[str, Engine] = {}
"""Those that are registered. A built-in one is, from the first `lookup` of its name."""


def engine[R: Run](
    name: str,
    takes: Takes,
    gives: Collection[Objective] = tuple(Objective),
    *,
    is_built_in: bool = True,
) -> Callable[[R], R]:
    """Register a function from a problem and its options to evidence."""

    def register(run: R) -> R:
        ENGINES[name] = Engine(name, run, takes, gives, is_built_in)
        return run

    return register


def find(name: str) -> Engine | None:
    """The engine of that name, if any. Only its own module is imported, as some are slow."""
    if name not in ENGINES:
        for module in _modules():
            if module.rpartition(".")[2] == name.replace("-", "_"):
                importlib.import_module(module)
    return ENGINES.get(name)


def lookup(name: str) -> Engine:
    """Like `find`, but a wrong name is an error."""
    found = find(name)
    if found is None:
        raise unknown("engine", name, [AUTO, *names()])
    return found


def names() -> list[str]:
    """Every engine's name. This imports them all."""
    for module in _modules():
        importlib.import_module(module)
    return sorted(ENGINES)


def _modules() -> Iterator[str]:
    folder = Path(__file__).parent
    for file in sorted(folder.rglob("*.py")):
        parts = file.relative_to(folder).with_suffix("").parts
        yield ".".join([__package__, *parts]).removesuffix(".__init__")


def choose(problem: Problem, objective: Objective) -> str:
    """The engine behind `auto`. It depends on the problem alone, so answers repeat."""
    if isinstance(problem, Grid):
        return "states"
    if isinstance(problem, Cube):
        return "cube"
    if isinstance(problem, Game):
        return "lp" if objective is Objective.FRACTIONAL else "cpsat"
    if problem.weights is not None and objective is Objective.INTEGRAL:  # it is NP-hard
        return "cpsat"
    if problem.vertex_weights is not None:
        return "maxflow"
    places = len(problem.members)
    if places <= _TINY:
        return "push"
    if places <= jit.SMALL:  # too small to repay compiling
        return "maxflow"
    return "push"


def solve(problem: Problem, options: Options) -> Solution:
    """Run an engine, and recompute both bounds from its evidence."""
    objective = options.objective
    chosen = lookup(choose(problem, objective) if options.engine == AUTO else options.engine)
    if objective not in chosen.gives:
        raise InputError(f"the {chosen.name} engine does not compute the {objective} optimum")
    chosen.require(problem)
    if isinstance(problem, Cube) and not chosen.takes.includes(problem):
        problem = problem.hypergraph
    with progress.stage(f"{objective} optimum by {chosen.name}"):
        return certify(problem, objective, chosen.run(problem, options), chosen.name)
