"""The engines by name, the choice among them, and the one front that certifies their answers."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from oig_solvers.model.bounds import density, round_up, upper_bound
from oig_solvers.model.cube import Cube, CubeOrientation
from oig_solvers.model.problem import Problem
from oig_solvers.model.solution import Evidence, Orientation, Solution, Status, Witness
from oig_solvers.support import jit, progress
from oig_solvers.support.arrays import Array
from oig_solvers.support.deadline import NEVER, Deadline
from oig_solvers.support.errors import InputError, InvalidEvidence, unknown

Takes = Literal["cubes", "graphs", "hypergraphs", "quotients", "everything"]
_NEEDS: dict[Takes, str] = {
    "cubes": "the agnostic graph of two labels under the 0-1 loss",
    "graphs": "a plain graph: two members an edge, no credits, the 0-1 loss",
    "hypergraphs": "the 0-1 loss",
    "quotients": "the 0-1 loss",
}


@dataclass(frozen=True)
class Engine:
    """A way to solve: `(problem, fractional, deadline) -> Evidence`, or a module with `solve`."""

    run: Callable[..., Evidence] | str
    takes: Takes
    fractional: bool = True
    integral: bool = True

    def gives(self, fractional: bool) -> bool:
        return self.fractional if fractional else self.integral

    def require(self, name: str, problem: Problem | Cube) -> None:
        if not self.accepts(problem):
            raise InputError(f"the {name} engine needs {_NEEDS[self.takes]}")

    def accepts(self, problem: Problem | Cube) -> bool:
        if isinstance(problem, Cube):
            return self.takes != "graphs"
        return {
            "cubes": False,
            "graphs": problem.is_bare,
            "hypergraphs": problem.is_plain,
            "quotients": problem.loss is None,
            "everything": True,
        }[self.takes]


ENGINES = {
    "push": Engine("push", "hypergraphs"),
    "cube": Engine("cube", "cubes"),
    "maxflow": Engine("flow.maxflow", "quotients"),
    "cpsat": Engine("cpsat", "everything", fractional=False),
    "lp": Engine("lp", "everything", integral=False),
    "networkx": Engine("classic.networkx", "quotients"),
    "peeling": Engine("classic.peeling", "graphs", fractional=False),
    "path-reversal": Engine("classic.path_reversal", "graphs", fractional=False),
}


def lookup(name: str) -> Engine:
    if name not in ENGINES:
        raise unknown("engine", name, ["auto", *ENGINES])
    return ENGINES[name]


def register_function(name: str, orient: Callable[[int, Array], Any]) -> None:
    """Make an engine of a function from a plain graph to its edges' heads."""
    if name == "auto" or (name in ENGINES and isinstance(ENGINES[name].run, str)):
        raise InputError(f"{name!r} is a built-in engine; choose another name")

    def run(problem: Problem, fractional: bool, deadline: Deadline) -> Evidence:
        edges = problem.members.reshape(-1, 2).astype(np.int64)
        edges.flags.writeable = False
        try:
            answer = orient(problem.vertices, edges)
        except MemoryError:
            raise
        except Exception as error:
            raise InvalidEvidence(
                f"engine {name} failed: {type(error).__name__}: {error}"
            ) from error
        paired = isinstance(answer, tuple) and len(answer) == 2 and not np.isscalar(answer[0])
        heads, dense = answer if paired else (answer, range(problem.vertices))
        if np.shape(heads) != (problem.edges,):
            raise InvalidEvidence(f"engine {name!r} must return one head for each edge")
        shares = (edges == np.asarray(heads)[:, None]).astype(np.int8).ravel()
        subset = np.isin(np.arange(problem.vertices), list(dense))
        return Evidence(Orientation(problem, shares), subset)

    ENGINES[name] = Engine(run, "graphs", fractional=False)


def choose(problem: Problem | Cube, fractional: bool) -> str:
    """The engine behind `auto`. It depends on the problem alone, so answers repeat."""
    if isinstance(problem, Cube):
        return "cube"
    if problem.loss is not None:
        return "lp" if fractional else "cpsat"
    if problem.copies is not None:
        return "maxflow"
    size = len(problem.members)
    if size <= 64:  # less work than importing OR-Tools
        return "push"
    # `push` joins every two members of an edge, which is too many for huge edges.
    huge = problem.starts is not None and problem.sizes @ problem.sizes > 12 * size
    return "maxflow" if size <= jit.SMALL or huge else "push"


def solve(
    problem: Problem | Cube,
    fractional: bool = False,
    engine: str = "auto",
    deadline: Deadline = NEVER,
) -> Solution:
    """Run an engine, and recompute both bounds from its evidence."""
    name = choose(problem, fractional) if engine == "auto" else engine
    chosen, kind = lookup(name), "fractional" if fractional else "integral"
    if not chosen.gives(fractional):
        raise InputError(f"the {name} engine does not compute the {kind} optimum")
    chosen.require(name, problem)
    if isinstance(problem, Cube) and chosen.takes != "cubes":
        problem = problem.explicit
    run = chosen.run
    if isinstance(run, str):
        run = importlib.import_module(f"oig_solvers.engines.{run}").solve
    with progress.stage(f"{kind} optimum by {name}"):
        return certify(problem, fractional, run(problem, fractional, deadline), name)


def certify(problem: Problem | Cube, fractional: bool, found: Evidence, engine: str) -> Solution:
    """The solution that this evidence proves."""
    orientation = found.orientation
    if isinstance(problem, Cube):
        if not isinstance(orientation, CubeOrientation) or not found.weights.all():
            raise InvalidEvidence("a cube needs a cube's orientation, and itself as the witness")
        lower, upper = problem.density, orientation.largest_load()
        if not fractional:
            lower = Fraction(-(-lower // 1))
    else:
        explicit = orientation.explicit()
        if explicit.problem is not problem or not (fractional or explicit.denominator == 1):
            raise InvalidEvidence("the orientation is not of the kind that was asked for")
        lower, upper = density(problem, found.weights), upper_bound(explicit)
        if not fractional:
            lower = round_up(problem, lower)
    status: Status = "certified" if lower == upper else "bounded"
    if lower < upper and found.claimed == upper:
        lower, status = upper, "claimed"
    witness = Witness(found.weights, problem.names)
    return Solution(lower, upper, status, engine, fractional, orientation, witness)
