"""One engine on one instance, in a process of its own. It reports each event to its log."""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from oig.bench.events import Failed, Job, Solved, Started, report
from oig.classes.families import load
from oig.graphs.oneinclusion import OneInclusionGraph, agnostic_graph, realizable_graph
from oig.graphs.orient import Graph, engine_named
from oig.graphs.reading import read_graph
from oig_solvers.engines.registry import GRIDS, lookup, solve
from oig_solvers.model.cube import Cube
from oig_solvers.model.grid import Grid
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Problem
from oig_solvers.support import jit
from oig_solvers.support.errors import InputError, InvalidEvidence

_GRAPH_OF_A_CLASS = {"realizable": realizable_graph, "agnostic": agnostic_graph}

# The problems to compile on.
_SMALL_CLASS = "random:8,9,0"
_SMALL_VERTICES = 40
_SMALL_EDGES = 150


def build(source: str) -> Graph:
    """The graph of `realizable:CLASS`, of `agnostic:CLASS` or of a file."""
    setting, _, name = source.partition(":")
    if setting in _GRAPH_OF_A_CLASS:
        return _GRAPH_OF_A_CLASS[setting](load(name))
    return read_graph(source)


def main(job: Job) -> None:
    """Do the job, and report a failure as an event like any other."""
    log = Path(job.log)
    try:
        _time_runs(job, log)
    except InputError as error:
        report(log, Failed("refused", str(error)))
    except InvalidEvidence as error:
        has_raised = error.__cause__ is not None
        report(log, Failed("crashed" if has_raised else "invalid", str(error)))
    except MemoryError:
        report(log, Failed("out of memory"))


def _time_runs(job: Job, log: Path) -> None:
    start = time.perf_counter()
    jit.SMALL = 0  # the compiled kernels are what is timed, even on a small instance
    graph = build(job.source)
    engine = engine_named(job.engine)
    problem = _problem(graph, engine)
    options = Options(Objective.of(job.fractional), engine, repeatable=False)
    is_built_in = engine == job.engine
    if is_built_in:  # a user's engine may not expect any other input
        solve(_small(problem), options)
    report(log, Started(time.perf_counter() - start))

    for _ in range(job.repeat + 1):
        report(log, _time_one(problem, options))


def _problem(graph: Graph, engine: str) -> Problem:
    """The graph with its vertices listed, unless the engine takes it without."""
    takes_grids = engine != AUTO and lookup(engine).takes is GRIDS
    if takes_grids and isinstance(graph, OneInclusionGraph) and graph.task.agnostic:
        return graph.grid
    return graph.problem


def _time_one(problem: Problem, options: Options) -> Solved:
    fresh = replace(problem)  # without what an earlier run has cached
    start = time.perf_counter()
    solution = solve(fresh, options)
    seconds = time.perf_counter() - start
    return Solved(seconds, _peak_mib(), solution.status, str(solution.lower), str(solution.upper))


def _small(problem: Problem) -> Problem:
    """A little problem of the same kind, to compile on before the clock starts."""
    if isinstance(problem, Grid):
        return agnostic_graph(load(_SMALL_CLASS)).grid
    if isinstance(problem, Cube):
        return agnostic_graph(load(_SMALL_CLASS)).problem
    rng = np.random.default_rng(0)
    edges = rng.integers(_SMALL_VERTICES, size=(_SMALL_EDGES, 2)).astype(np.uint32)
    is_loop = edges[:, 0] == edges[:, 1]
    return Hypergraph(_SMALL_VERTICES, edges[~is_loop].ravel())


def _peak_mib() -> int:
    """The most memory held so far, where the system records it; else 0."""
    try:
        status = Path("/proc/self/status").read_text()
    except OSError:
        return 0
    kib = status.split("VmHWM:")[1].split()[0]
    return int(kib) // 1024


if __name__ == "__main__":
    main(Job(*json.loads(sys.argv[1])))
