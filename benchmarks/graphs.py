"""Plain graphs against outside solvers, all timed and validated by `oig.benchmark`.

Neither the real graphs nor those solvers are in this repository. OIG_GRAPHS names a folder of
graphs. OIG_PEERS names one with the folders `integral` and `density`, which hold programs that are
run as `PROGRAM GRAPH ANSWER`.
"""

import os
from pathlib import Path

import numpy as np

import oig
from benchmarks.timing import Unavailable, duration, heading, mean, row, timed, times
from oig.bench.suites import SUITES

CLASSES = ["ball:40,4", "intervals:60,2", "intervals:30,3", "random:20,524288,1"]
REAL_MESHES = ["bunny"]
MESHES = ["grid", "delaunay", "cubic-grid"]
OTHERS = ["geometric", "power-law", "uniform", "core", "rewired", "strip", "holes", "tube", "tree"]
EDGES = 1_000_000
PATIENCE = 6  # seconds for one run


def _folder(variable):
    if variable not in os.environ:
        raise Unavailable(f"{variable} is not set")
    return Path(os.environ[variable])


def _name(instance):
    return Path(instance).name.removeprefix("realizable:").split(".")[0]


def _groups():
    files = sorted(map(str, _folder("OIG_GRAPHS").glob("*.edges*")))
    return {
        "One-inclusion graphs": [f"realizable:{name}" for name in CLASSES],
        "Real graphs": [file for file in files if _name(file) not in REAL_MESHES],
        "Meshes": [file for file in files if _name(file) in REAL_MESHES] + MESHES,
        "Other shapes": OTHERS,
    }


def _versus(job, built_in=()):
    programs = sorted((_folder("OIG_PEERS") / job).iterdir())
    engines = ["push", *built_in, *(f"run:{each} {{graph}} {{answer}}" for each in programs)]
    groups = _groups()
    yield heading("graph", "edges", "oig", "the best peer", "its time", "ratio")
    ratios = {}
    for instance in (instance for group in groups.values() for instance in group):
        ours, *others = oig.benchmark(
            instance,
            engines,
            sizes=[EDGES],
            fractional=job == "density",
            repeat=5,
            time_limit=PATIENCE,
            seed=1,
        ).runs
        assert ours.status == "certified", ours
        finished = [(run.solve_time, run.label) for run in others if run.optimal]
        seconds, label = min(finished, default=(PATIENCE, "none finished"))
        ratios[instance] = seconds / ours.solve_time
        over = ">" * (not finished)
        cells = duration(ours.solve_time), label, over + duration(seconds)
        yield row(_name(instance), f"{ours.edges:,}", *cells, over + times(ratios[instance]))
    yield ""
    for group, instances in groups.items():
        yield f"- {group}: {mean([ratios[instance] for instance in instances])}."


def integral():
    return _versus("integral", ["heiorient", "heiorient-dfs"])


def density():
    return _versus("density")


def growth():
    yield heading("shape", "300,000 edges", "3,000,000", "growth")
    for family in SUITES["hard"]:
        small, large = oig.benchmark(
            family, "push", sizes=[300_000, 3_000_000], fractional=True, time_limit=60, seed=1
        ).runs
        assert small.status == large.status == "certified"
        cells = duration(small.median), duration(large.median)
        yield row(family, *cells, times(large.median / small.median))


def levels():
    yield heading("graph", "levels", "`decompose`", "the density", "times as long", "with weights")
    groups = _groups()
    slower = []
    for instance in (*groups["One-inclusion graphs"], *groups["Real graphs"], *groups["Meshes"]):
        edges = _edges(instance)
        weights = np.random.default_rng(1).integers(1, 100, len(edges))
        weighted = np.column_stack([edges, weights])
        whole, found = timed(lambda edges=edges: oig.decompose(edges))
        first, _ = timed(lambda edges=edges: oig.orient(edges, fractional=True))
        heavy, _ = timed(lambda weighted=weighted: oig.orient(weighted, weight=True))
        slower.append(whole / first)
        cells = duration(whole), duration(first), times(slower[-1]), duration(heavy)
        yield row(_name(instance), f"{len(found.levels):,}", *cells)
    yield f"\nAll the levels over the density alone: {mean(slower)}."


def _edges(instance):
    if instance.startswith("realizable:"):
        graph = oig.realizable_graph(oig.load(_name(instance)))
    elif instance in MESHES:
        graph = oig.generate_graph(instance, EDGES, seed=1)
    else:
        graph = oig.read_graph(instance)
    return graph.problem.members.reshape(-1, 2).astype(np.int64)
