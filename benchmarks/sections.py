"""Each function measures one table of docs/benchmarks.md, and yields its lines."""

import math
import os
import platform
import random
import statistics
import sys
import tempfile
from dataclasses import replace
from fractions import Fraction
from importlib.metadata import version
from itertools import combinations_with_replacement, count
from pathlib import Path

import numpy as np

import oig
from benchmarks import peers
from benchmarks.timing import at_most, command, duration, heading, mean, row, timed, times
from oig.bench.suites import SUITES
from oig.census.sources import Orbits
from oig.measures.problems import agnostic_problems
from oig_solvers.engines.registry import solve
from oig_solvers.model.options import Objective, Options
from oig_solvers.support import jit

PATIENCE = 30  # seconds that a peer gets


def machine():
    cpu = Path("/proc/cpuinfo").read_text().split("model name")[1].split("\n")[0].strip("\t: ")
    packages = ("numpy", "numba", "ortools", "scipy", "chszlablib")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    yield f"{cpu}, {os.cpu_count()} cores, Python {platform.python_version()}, {versions}."


def _certified(solution):
    assert solution.status == "certified"
    return solution.value


def _just_below_an_integer(n):
    """Random rows, for as long as the agnostic value stays at most 5."""
    rows = np.random.default_rng(n).integers(2, size=(200, n))
    for size in count(2):
        if oig.orient(oig.agnostic_graph(oig.HypothesisClass(rows[: size + 1])), True).value > 5:
            return oig.HypothesisClass(rows[:size])
    return None


def cube():
    yield heading("class", "Φ", "oig", "OR-Tools", "ratio")
    ratios = []
    for n in (20, 22):
        classes = {
            name: oig.load(name)
            for name in (f"thresholds:{n}", f"intervals:{n}", f"random:{n},100,1", f"ball:{n},3")
        }
        classes[f"a 4-dimensional subcube of {n}"] = oig.HypothesisClass.from_masks(range(16), n)
        classes[f"random rows on {n}, tight"] = _just_below_an_integer(n)
        for name, H in classes.items():
            ours, value = timed(lambda H=H: _certified(oig.orient(oig.agnostic_graph(H))), 9)
            cube = oig.agnostic_graph(H).problem
            budget = cube.credits.astype(int) + int(value)
            theirs, met = timed(
                peers.ortools_flow(cube.hypergraph.members.reshape(-1, 2), budget), 1
            )
            assert met
            ratios.append(theirs / ours)
            yield row(
                name,
                f"{float(cube.density):.4f}",
                duration(ours),
                duration(theirs),
                times(ratios[-1]),
            )
    yield f"\nRatio: {mean(ratios)}."


def _versus_maxflow(name, problem, ratios):
    ours, value = timed(
        lambda: _certified(solve(replace(problem), Options(Objective.FRACTIONAL, "push"))), 3
    )
    theirs, found = at_most(
        2 * PATIENCE,
        lambda: _certified(solve(replace(problem), Options(Objective.FRACTIONAL, "maxflow"))),
    )
    assert found in (value, None)
    ratios[name] = theirs / ours
    over = ">" * (found is None)
    return (
        name,
        f"{problem.edges:,}",
        duration(ours),
        over + duration(theirs),
        over + times(ratios[name]),
    )


def _three_labels(n, rows=20, seed=0, labels=range(3)):
    table = np.array(labels, object)[np.random.default_rng([n, seed]).integers(3, size=(rows, n))]
    return oig.HypothesisClass(table, labels=labels)


def hypergraphs():
    yield heading("class", "hyperedges", "`push`", "`maxflow`", "ratio")
    ratios = {}
    for n in (10, 11, 12):
        rising = oig.HypothesisClass(list(combinations_with_replacement(range(3), n)))
        for name, H in {
            f"20 random rows on {n}": _three_labels(n),
            f"non-decreasing on {n}": rising,
        }.items():
            yield row(*_versus_maxflow(name, oig.agnostic_graph(H).problem, ratios))
    yield f"\nRatio: {mean(list(ratios.values()))}."


def largest():
    yield heading("job, with both orientations certified", "edges", "time", "peak memory")
    rows = "rows:" + ",".join(_three_labels(14).words())
    jobs = {
        "`oig solve intervals:24 --agnostic --engine cube`": ("intervals:24", "cube", 24 * 2**23),
        "`oig solve intervals:30 --agnostic --engine cube`": ("intervals:30", "cube", 30 * 2**29),
        "agnostic, 20 random rows over 3 labels on 14 points": (rows, "auto", 14 * 3**13),
    }
    for name, (source, engine, edges) in jobs.items():
        seconds, peak = command(["solve", source, "--agnostic", "--engine", engine])
        yield row(name, f"{edges:,}", duration(seconds), f"{peak:.1f} GiB")


def startup():
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        pairs = [
            (
                command(["solve", "thresholds:8"])[0],
                command(["-c", "import numpy"], sys.executable)[0],
            )
            for _ in range(21)
        ]
        del os.environ["NUMBA_CACHE_DIR"]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    yield f"`oig solve thresholds:8` takes {duration(ours)} with nothing compiled."
    yield f"Importing numpy takes {duration(theirs)}: a ratio of **{times(ours / theirs)}**."


def census():
    ours = command(["verify", "lemma19", "lemma20", "--all-classes", "5"])[0]
    batches = [Orbits(5).batch(shard) for shard in range(5, 300, 30)]
    credits = np.hstack([agnostic_problems(b)[1] for b in batches if len(b)]).T.astype(np.int64)
    edges = batches[0].universe.agnostic_graph.members.reshape(-1, 2)
    theirs, holds = timed(peers.min_cut_loop(edges, credits), 1)
    assert holds
    each, peer = ours / 1_228_157, theirs / len(credits)
    yield f"`oig verify lemma19 lemma20 --all-classes 5` takes {duration(ours)} on two cores, or"
    yield f"{each * 1e6:.1f} µs a class, enumeration included."
    yield f"A loop that only calls one OR-Tools min cut takes {peer * 1e6:.0f} µs a class"
    yield f"on one core ({len(credits):,} of them). The ratio is **{times(peer / each)}**."


def rates():
    yield heading("`oig rate intervals:10 --n 1..10`", "time", "one `maxflow` a multiset", "ratio")
    H = oig.load("intervals:10")
    multisets = [m for n in range(1, 11) for m in combinations_with_replacement(H.points, n)]
    chosen = random.Random(0).sample(multisets, 300)
    for setting, build in {
        "realizable": oig.realizable_graph,
        "agnostic": oig.agnostic_graph,
    }.items():
        ours = command(
            ["rate", "intervals:10", "--n", "1..10", *["--agnostic"] * (setting == "agnostic")]
        )[0]
        seconds, _ = timed(
            lambda b=build: [oig.orient(b(H, m), True, "maxflow") for m in chosen], 1
        )
        theirs = seconds / len(chosen) * len(multisets)
        yield row(setting, duration(ours), f"about {duration(theirs)}", times(theirs / ours))

    H = oig.load("intervals:60")
    train = oig.Distribution.uniform(H, noise=0.1).draw(10_000, 0)
    optimal, erm = (
        timed(lambda a=a: a.predict(train, "x7", 0), 50)[0]
        for a in (oig.optimal_learner(H, True), oig.erm(H))
    )
    yield "\nAn agnostic prediction from 10,000 examples on `intervals:60`"
    yield f"takes {duration(optimal)}, which is **{times(optimal / erm)}** one ERM fit.\n"
    yield heading("`oig export thresholds:8 --agnostic`", "entries", "time", "an entry")
    with tempfile.TemporaryDirectory() as folder:
        for n in (4, 5, 6, 7, 8):
            entries = 8 * math.comb(16 + n - 2, n - 1)
            seconds = command(
                f"export thresholds:8 --agnostic --n {n} -o t.json".split(), folder=folder
            )[0]
            yield row(
                f"n = {n}", f"{entries:,}", duration(seconds), f"{seconds / entries * 1e6:.0f} µs"
            )


def losses():
    yield heading("points", "loss", "oig", "GLOP", "PDLP", "ratio", "integral, within 10 s")
    for n, seed in [(5, 0), (6, 0), (7, 0), (8, 0), (8, 1), (9, 0), (10, 0)]:
        H = _three_labels(n, seed=seed, labels=[0, Fraction(1, 2), 1])
        for loss in ("absolute", "squared"):
            graph = oig.agnostic_graph(H, loss=loss)
            ours = timed(
                lambda g=graph: _certified(solve(replace(g.problem), Options(Objective.FRACTIONAL)))
            )[0]
            simplex = timed(peers.ortools_lp(graph.problem, "GLOP"))[0] if n <= 8 else math.inf
            gradient = timed(peers.ortools_lp(graph.problem, "PDLP"))[0]
            status = oig.orient(graph, time_limit=10).status if n <= 7 else ""
            shown = (
                duration(each) if each < math.inf else "" for each in (ours, simplex, gradient)
            )
            yield row(n, loss, *shown, times(min(simplex, gradient) / ours), status)


def prepare():
    """Compile every kernel that small inputs would leave interpreted."""
    jit.SMALL = 0
    for name in (*SUITES["graphs"], *SUITES["tight"], *SUITES["hard"]):
        for engine in ("push", "maxflow"):
            oig.orient(oig.generate_graph(name, 5000), True, engine)
