"""One engine on one instance, in a process of its own. It reports each event to its log."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from oig.bench.answers import read_answer_file
from oig.bench.events import Clock, Failed, Job, Solved, Started, report
from oig.bench.instances import build
from oig.bench.processes import adopt_orphans, cpu_seconds, end_with_parent, kill_descendants
from oig.bench.program import Crashed, Program, is_program
from oig.bench.verdicts import printed_number
from oig.classes.families import load
from oig.graphs.oneinclusion import OneInclusionGraph, agnostic_graph
from oig.graphs.orient import Graph, engine_named
from oig.graphs.plain import PlainGraph
from oig_solvers.engines import function
from oig_solvers.engines.registry import GRAPHS, GRIDS, lookup, solve
from oig_solvers.model.answer import Answer
from oig_solvers.model.cube import Cube
from oig_solvers.model.grid import Grid
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import AUTO, Objective, Options
from oig_solvers.model.solution import Problem
from oig_solvers.support import jit
from oig_solvers.support.errors import InputError, InvalidEvidence

# The problems to compile on.
_SMALL_CLASS = "random:8,9,0"
_SMALL_VERTICES = 40
_SMALL_EDGES = 150


@dataclass
class _Stopwatch:
    """The wall and processor time of the latest run."""

    log: Path
    seconds: float = 0
    cpu: float = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        report(self.log, Clock(is_running=True))
        cpu_start = cpu_seconds()
        start = time.perf_counter()
        yield
        self.seconds = time.perf_counter() - start
        self.cpu = cpu_seconds() - cpu_start
        report(self.log, Clock(is_running=False))


TimedRun = Callable[[_Stopwatch], Solved]


def main(job: Job) -> None:
    """Do the job, and report a failure as an event like any other."""
    log = Path(job.log)
    adopt_orphans()
    end_with_parent()
    try:
        _time_runs(job, log)
    except InputError as error:
        report(log, Failed("refused", str(error)))
    except Crashed as error:
        report(log, Failed("crashed", str(error)))
    except InvalidEvidence as error:
        has_raised = error.__cause__ is not None
        report(log, Failed("crashed" if has_raised else "invalid", str(error)))
    except MemoryError:
        report(log, Failed("out of memory"))
    finally:
        kill_descendants(os.getpid())


def _time_runs(job: Job, log: Path) -> None:
    start = time.perf_counter()
    objective = Objective.of(job.fractional)
    if is_program(job.engine):
        run = _prepare_program(Program.of(job.engine), build(job.source), objective, log.parent)
    else:
        run = _prepare_engine(job.engine, job.source, objective)
    report(log, Started(time.perf_counter() - start))

    for _ in range(job.repeat + 1):
        report(log, run(_Stopwatch(log)))


def _prepare_program(
    program: Program, graph: Graph, objective: Objective, folder: Path
) -> TimedRun:
    if isinstance(graph, OneInclusionGraph) and graph.task.agnostic:
        raise InputError("a graph file has no place for the credits of an agnostic graph")
    program.write_graph(graph.hypergraph, folder)
    return partial(_run_program, program, graph.hypergraph, objective, folder)


def _prepare_engine(reference: str, source: str, objective: Objective) -> TimedRun:
    engine = engine_named(reference, objective is Objective.FRACTIONAL)
    is_built_in = engine == reference
    if is_built_in:
        jit.SMALL = 0  # the compiled kernels are what is timed, even on a small instance
    problem = _problem(build(source), engine)
    options = Options(objective, engine, repeatable=False)
    if is_built_in:  # a user's engine may not expect any other input
        solve(_small(problem), options)
    if engine not in function.FUNCTIONS:
        return partial(_run_ours, _maker(problem), options)
    lookup(engine).require(problem)
    assert isinstance(problem, Hypergraph)
    return partial(_run_function, engine, problem, objective)


def _problem(graph: Graph, engine: str) -> Problem:
    """The graph with its vertices listed, unless the engine takes it without."""
    takes_grids = engine != AUTO and lookup(engine).takes is GRIDS
    if takes_grids and isinstance(graph, OneInclusionGraph) and graph.task.agnostic:
        return graph.grid
    return graph.problem


def _maker(problem: Problem) -> Callable[[], Problem]:
    """What makes the problem anew, so that no run gains from what an earlier one has cached."""
    if GRAPHS.includes(problem):
        assert isinstance(problem, Hypergraph)
        edges = problem.members.reshape(-1, 2).astype(np.int64)
        return lambda: PlainGraph.of(edges).problem
    return partial(replace, problem)


def _run_ours(make: Callable[[], Problem], options: Options, clock: _Stopwatch) -> Solved:
    """Our own engines are timed as `orient` runs: from an array of edges to a certified answer."""
    from oig.bench.compiling import off_the_clock  # late, as it imports numba

    with off_the_clock(clock.log), clock.running():
        solution = solve(make(), options)
    is_claimed = solution.status == "claimed"
    lower = None if is_claimed else str(solution.lower)
    upper = str(solution.upper)
    return Solved(clock.seconds, clock.cpu, _peak_mib(), lower, upper, is_claimed=is_claimed)


def _run_function(name: str, graph: Hypergraph, objective: Objective, clock: _Stopwatch) -> Solved:
    edges = function.edges_of(graph)
    with clock.running():
        returned = function.call(name, graph.vertices, edges)
    solved = _validated(function.read_answer(name, graph, returned), graph, objective, clock)
    return solved._replace(peak_mib=_peak_mib())


def _run_program(
    program: Program, graph: Hypergraph, objective: Objective, folder: Path, clock: _Stopwatch
) -> Solved:
    program.answer(folder).unlink(missing_ok=True)  # that of the run before
    with clock.running():
        program.run(folder)
    kill_descendants(os.getpid())
    answer, remark = read_answer_file(program.answer(folder), graph, program.layout.first)
    return _validated(answer, graph, objective, clock)._replace(remark=remark)


def _validated(
    answer: Answer, graph: Hypergraph, objective: Objective, clock: _Stopwatch
) -> Solved:
    if answer.value is not None and printed_number(answer.value) is None:
        raise InvalidEvidence(f"a value is a number from 0, not {answer.value[:30]!r}")
    bounds = (answer.lower(graph, objective), answer.upper(objective))
    lower, upper = (None if bound is None else str(bound) for bound in bounds)
    return Solved(
        clock.seconds,
        clock.cpu,
        peak_mib=0,
        lower=lower,
        upper=upper,
        offers_subset=answer.subset is not None,
        value=answer.value,
        reported=answer.seconds,
    )


def _small(problem: Problem) -> Problem:
    """A little problem of the same kind, to compile on before the clock starts."""
    if isinstance(problem, Grid):
        return agnostic_graph(load(_SMALL_CLASS)).grid
    if isinstance(problem, Cube):
        return agnostic_graph(load(_SMALL_CLASS)).problem
    pairs = np.column_stack(np.triu_indices(_SMALL_VERTICES, 1)).astype(np.uint32)
    edges = np.random.default_rng(0).choice(pairs, _SMALL_EDGES, replace=False)
    return Hypergraph(_SMALL_VERTICES, edges.ravel())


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
