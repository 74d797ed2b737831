"""One engine on one instance, in a process of its own. It appends a JSON line for each event."""

import json
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from oig.classes.families import load
from oig.graphs.oneinclusion import agnostic_graph, realizable_graph
from oig.graphs.orient import engine_named
from oig.graphs.reading import read_graph
from oig_solvers.engines.registry import solve
from oig_solvers.model.cube import Cube
from oig_solvers.model.hypergraph import Hypergraph
from oig_solvers.model.options import Objective, Options
from oig_solvers.model.solution import Problem
from oig_solvers.support import jit
from oig_solvers.support.errors import InputError, InvalidEvidence

SETTINGS = {"realizable": realizable_graph, "agnostic": agnostic_graph}


def build(source: str) -> Any:
    setting, _, name = source.partition(":")
    return SETTINGS[setting](load(name)) if setting in SETTINGS else read_graph(source)


def _small(problem: Problem) -> Problem:
    """A little problem of the same kind, to compile on before the clock starts."""
    if isinstance(problem, Cube):
        return agnostic_graph(load("random:8,9,0")).problem
    edges = np.random.default_rng(0).integers(40, size=(150, 2)).astype(np.uint32)
    return Hypergraph(40, edges[edges[:, 0] != edges[:, 1]].ravel())


def _peak() -> int:
    """The most memory held so far, in MiB, where the system records it."""
    with suppress(OSError):
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
    return 0


def main(source: str, engine: str, fractional: bool, repeat: int, log: str) -> None:
    def report(**event: Any) -> None:
        with Path(log).open("a") as file:
            file.write(json.dumps(event) + "\n")

    try:
        start, jit.SMALL = time.perf_counter(), 0
        problem, name = build(source).problem, engine_named(engine)
        options = Options(Objective.of(fractional), name, repeatable=False)
        if name == engine:  # a user's engine may not expect any other input
            solve(_small(problem), options)
        report(startup=time.perf_counter() - start)
        for _ in range(repeat + 1):
            fresh, start = replace(problem), time.perf_counter()  # without what a run has cached
            solution = solve(fresh, options)
            report(seconds=time.perf_counter() - start, peak_mib=_peak(), **solution.summary())
            del solution
    except InputError as error:
        report(failure="refused", detail=str(error))
    except InvalidEvidence as error:
        report(failure="crashed" if error.__cause__ else "invalid", detail=str(error))
    except MemoryError:
        report(failure="out of memory")


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
